#include "plugin/lane_step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "support/text.hpp"

namespace ibweave {

namespace {

/// The tables are proven for all traffic on one lane, and parting that traffic only removes
/// dependencies.
constexpr std::uint8_t priority_lane = 1;

constexpr unsigned first_low_priority_block = 0;
constexpr unsigned first_high_priority_block = 2;

/// In units of 64 bytes: one packet of the largest size.
constexpr std::uint8_t weight_of_a_turn = 64;

/// From the code in PortInfo to 1, 2, 4, 8 or 16, of which the last is for management.
unsigned decode_lanes(unsigned code) {
    return 1U << (std::clamp(code, 1U, 5U) - 1);
}

/// OpenSM takes each lane modulo this, after the engine has had its say.
unsigned lane_modulus(const osm_physp_t& port) {
    return decode_lanes(ib_port_info_get_op_vls(&port.port_info));
}

struct Limit {
    unsigned lanes;
    std::string cause;
};

/// OpenSM writes the maps under a port's present number of lanes, and changes that number later.
Limit limit_of_switches(const osm_subn_t& live, unsigned asked) {
    Limit limit{asked};
    for_each_in<osm_switch_t>(live.sw_guid_tbl, [&](const osm_switch_t& node) {
        const osm_physp_t* own = osm_node_get_physp_ptr(node.p_node, 0);
        if (own != nullptr && (own->port_info.capability_mask & IB_PORT_CAP_HAS_SL_MAP) == 0)
            limit = {1, fmt::format("switch {} cannot map service levels",
                                    quote(node.p_node->print_desc))};
        for (unsigned number = 1; number < osm_node_get_num_physp(node.p_node); ++number) {
            const osm_physp_t* port = osm_node_get_physp_ptr(node.p_node, number);
            if (port == nullptr || port->p_remote_physp == nullptr ||
                port->p_remote_physp->p_node->sw == nullptr)
                continue;
            const unsigned lanes = std::min(
                {lane_modulus(*port), decode_lanes(ib_port_info_get_vl_cap(&port->port_info)),
                 decode_lanes(live.opt.max_op_vls)});
            if (lanes < limit.lanes)
                limit = {
                    lanes,
                    fmt::format("port {} of switch {} has no more, or max_op_vls allows no more",
                                number, quote(node.p_node->print_desc))};
        }
    });
    return limit;
}

Limit find_limit(const osm_subn_t& live, unsigned asked) {
    if (live.opt.qos == 0) return {1, "qos is not TRUE"};
    // OpenSM reads the policy only after it has routed.
    if (live.opt.qos_policy_file != nullptr && std::filesystem::exists(live.opt.qos_policy_file))
        return {1, "the QoS policy sets service levels of its own"};
    Limit limit = limit_of_switches(live, asked);
    for_each_in<osm_prtn_t>(live.prtn_pkey_tbl, [&](const osm_prtn_t& partition) {
        if (partition.sl != 0)
            limit = {1, fmt::format("partition {} sets a service level of its own",
                                    quote(partition.name))};
    });
    return limit;
}

}  // namespace

LaneStep::LaneStep(const osm_subn_t& live, const Subnet& subnet, const PluginOptions& options,
                   Log log)
    : live_(live),
      subnet_(subnet),
      log_(std::move(log)),
      lanes_asked_(options.settings.lanes),
      priority_level_(options.multicast_service_level) {
    if (!priority_level_ || (live.opt.qos != 0 && lanes_asked_ == 1)) return;
    log_(Severity::Error, "ibweave.multicast-sl is ignored: it needs qos TRUE and ibweave.lanes=1");
    priority_level_.reset();
}

unsigned LaneStep::usable_lanes() {
    if (lanes_asked_ == 1) return 1;
    const auto [lanes, cause] = find_limit(live_, lanes_asked_);
    if (std::exchange(last_complaint_, cause) != cause && !cause.empty())
        log_(Severity::Warning, fmt::format("routing on at most {} of the {} lanes asked for: {}",
                                            lanes, lanes_asked_, cause));
    return lanes;
}

std::uint8_t LaneStep::path_level(std::uint8_t sites_level, Lid source,
                                  Lid destination) const noexcept {
    if (!routed_on_lanes()) return sites_level;
    const EndpointIndex one = subnet_.lids().owner(source);
    const EndpointIndex other = subnet_.lids().owner(destination);
    if (one == no_index || other == no_index) return sites_level;
    const auto endpoints = subnet_.fabric().endpoints();
    return static_cast<std::uint8_t>(subnet_.unicast().lanes.level(
        endpoints[one].attached_switch, endpoints[other].attached_switch));
}

void LaneStep::map_levels(const osm_physp_t& port, Port in, Port out,
                          ib_slvl_table_t& map) const noexcept {
    if (priority_level_) {
        for (std::uint8_t level = 0; level < service_level_count; ++level) {
            const unsigned lane = ib_slvl_table_get(&map, level);
            if (lane != IB_DROP_VL && lane % lane_modulus(port) == priority_lane)
                ib_slvl_table_set(&map, level, 0);
        }
        ib_slvl_table_set(&map, *priority_level_, priority_lane);
    }
    if (!routed_on_lanes()) return;
    map = {};
    const Fabric& fabric = subnet_.fabric();
    const auto at = fabric.find_switch(Guid{cl_ntoh64(osm_node_get_node_guid(port.p_node))});
    if (!at || number(std::max(in, out)) >= fabric.links_of(*at).size()) return;
    for (std::uint8_t level = 0; level < service_level_count; ++level) {
        const Lane lane = subnet_.unicast().lanes.lane(fabric.link_index(*at, in),
                                                       fabric.link_index(*at, out), level);
        ib_slvl_table_set(&map, level, static_cast<std::uint8_t>(lane));
    }
}

/// A lane with no weight would starve, and OpenSM's default gives lane 0 half of each link.
void LaneStep::arbitrate(const osm_physp_t& port, unsigned block,
                         std::span<ib_vl_arb_element_t> entries) const noexcept {
    if (!priority_level_ && !routed_on_lanes()) return;
    std::ranges::fill(entries, ib_vl_arb_element_t{});
    auto next = entries.begin();
    for (std::uint8_t lane = 0; lane < std::min<unsigned>(lane_modulus(port), IB_DROP_VL); ++lane) {
        const unsigned home = priority_level_ && lane == priority_lane ? first_high_priority_block
                                                                       : first_low_priority_block;
        if (block == home && next != entries.end()) *next++ = {lane, weight_of_a_turn};
    }
}

}  // namespace ibweave
