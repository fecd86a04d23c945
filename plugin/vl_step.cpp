#include "plugin/vl_step.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "plugin/live_fabric.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

/// The tables are proven for all traffic on one VL, and parting that traffic only removes
/// dependencies.
constexpr std::uint8_t priority_vl = 1;

constexpr unsigned first_low_priority_block = 0;
constexpr unsigned first_high_priority_block = 2;

/// In units of 64 bytes: one packet of the largest size.
constexpr std::uint8_t weight_of_a_turn = 64;

/// From the code in PortInfo to 1, 2, 4, 8 or 16, of which the last is for management.
unsigned decode_vls(unsigned code) {
    return 1U << (std::clamp(code, 1U, 5U) - 1);
}

/// OpenSM takes each VL modulo this, after the engine has had its say.
unsigned vl_modulus(const osm_physp_t& port) {
    return decode_vls(ib_port_info_get_op_vls(&port.port_info));
}

struct Limit {
    unsigned vls;
    std::string cause;
};

/// The code for the VLs that OpenSM will have the link run, whatever it runs now.
std::uint8_t due_vls(const osm_subn_t& live, const osm_physp_t& port) {
    return std::min({ib_port_info_get_vl_cap(&port.port_info),
                     ib_port_info_get_vl_cap(&port.p_remote_physp->port_info),
                     live.opt.max_op_vls});
}

/// Calls `visit(port)` for the switches' ports that lead to switches.
template <typename Visit>
void for_each_inner_port(const osm_subn_t& live, Visit visit) {
    for_each_in<osm_switch_t>(live.sw_guid_tbl, [&](const osm_switch_t& node) {
        for (unsigned number = 1; number < osm_node_get_num_physp(node.p_node); ++number) {
            osm_physp_t* port = osm_node_get_physp_ptr(node.p_node, number);
            if (port != nullptr && port->p_remote_physp != nullptr &&
                port->p_remote_physp->p_node->sw != nullptr)
                visit(*port);
        }
    });
}

Limit limit_of_switches(const osm_subn_t& live, unsigned asked) {
    Limit limit{asked};
    for_each_in<osm_switch_t>(live.sw_guid_tbl, [&](const osm_switch_t& node) {
        const osm_physp_t* own = osm_node_get_physp_ptr(node.p_node, 0);
        if (own != nullptr && (own->port_info.capability_mask & IB_PORT_CAP_HAS_SL_MAP) == 0)
            limit = {
                1, fmt::format("switch {} has no SL-to-VL tables", quote(node.p_node->print_desc))};
    });
    for_each_inner_port(live, [&](const osm_physp_t& port) {
        if (const unsigned vls = decode_vls(due_vls(live, port)); vls < limit.vls)
            limit = {
                vls,
                fmt::format(
                    "the link at port {} of switch {} has no more, or max_op_vls allows no more",
                    port.port_num, quote(port.p_node->print_desc))};
    });
    return limit;
}

Limit find_limit(const osm_subn_t& live, unsigned asked) {
    if (live.opt.qos == 0) return {1, "qos is not TRUE"};
    // OpenSM reads the policy only after it has routed, and under the same lock.
    if (live.opt.qos_policy_file != nullptr && std::filesystem::exists(live.opt.qos_policy_file))
        return {1, "the QoS policy sets SLs of its own"};
    Limit limit = limit_of_switches(live, asked);
    for_each_in<osm_prtn_t>(live.prtn_pkey_tbl, [&](const osm_prtn_t& partition) {
        if (partition.sl != 0)
            limit = {1, fmt::format("partition {} sets an SL of its own", quote(partition.name))};
    });
    return limit;
}

/// The keys of opensm.conf that set SL-to-VL tables or VL arbitration.
std::vector<std::string> qos_settings_in(const osm_subn_opt_t& options) {
    std::vector<std::string> keys;
    for (const auto& [prefix, set] : {std::pair{"qos", &options.qos_options},
                                      {"qos_ca", &options.qos_ca_options},
                                      {"qos_sw0", &options.qos_sw0_options},
                                      {"qos_swe", &options.qos_swe_options},
                                      {"qos_rtr", &options.qos_rtr_options}}) {
        for (const auto& [key, value] : {std::pair{"sl2vl", set->sl2vl},
                                         {"vlarb_high", set->vlarb_high},
                                         {"vlarb_low", set->vlarb_low}}) {
            if (value != nullptr) keys.push_back(fmt::format("{}_{}", prefix, key));
        }
    }
    return keys;
}

}  // namespace

VlStep::VlStep(const osm_subn_t& live, const Controller& controller, const LiveOptions& options,
               Log log)
    : live_(live),
      controller_(controller),
      log_(std::move(log)),
      vls_asked_(options.settings.vls),
      priority_sl_(options.multicast_sl) {
    if (!priority_sl_ || (live.opt.qos != 0 && vls_asked_ == 1)) return;
    log_(Notice::OptionIgnored,
         "ibweave.multicast-sl is ignored: it needs qos TRUE and ibweave.vls=1");
    priority_sl_.reset();
}

unsigned VlStep::usable_vls() {
    if (vls_asked_ == 1) return 1;
    const auto [vls, cause] = find_limit(live_, vls_asked_);
    if (std::exchange(last_complaint_, cause) != cause && !cause.empty())
        log_(Notice::FewerVls, fmt::format("routing on at most {} of the {} lanes asked for: {}",
                                           vls, vls_asked_, cause));
    return vls;
}

void VlStep::report_replaced_settings() {
    std::vector<std::string> keys;
    if (priority_sl_ || routed_on_vls()) keys = qos_settings_in(live_.opt);
    if (std::exchange(replaced_settings_, keys) == keys || keys.empty()) return;
    log_(Notice::QosReplaced,
         fmt::format("ibweave.{} overrides {}", priority_sl_ ? "multicast-sl" : "vls",
                     fmt::join(keys, ", ")));
}

VlStep::RunningVls VlStep::show_due_vls() const {
    RunningVls ports;
    if (!is_needed()) return ports;
    for_each_inner_port(live_, [&](osm_physp_t& port) {
        const std::uint8_t running = ib_port_info_get_op_vls(&port.port_info);
        if (running >= due_vls(live_, port)) return;
        ports.emplace_back(&port, running);
        ib_port_info_set_op_vls(&port.port_info, due_vls(live_, port));
    });
    return ports;
}

void VlStep::show_running_vls(const RunningVls& running) {
    for (const auto& [port, vls] : running) ib_port_info_set_op_vls(&port->port_info, vls);
}

std::uint8_t VlStep::path_sl(std::uint8_t sites_sl, Lid source, Lid destination) const noexcept {
    if (!routed_on_vls()) return sites_sl;
    const EndpointIndex one = sweep().lids().owner(source);
    const EndpointIndex other = sweep().lids().owner(destination);
    if (one == no_index || other == no_index) return sites_sl;
    const auto endpoints = sweep().fabric().endpoints();
    return static_cast<std::uint8_t>(
        sweep().unicast().vls.sl(endpoints[one].attached_switch, endpoints[other].attached_switch));
}

void VlStep::map_sls(const osm_physp_t& port, Port in, Port out,
                     ib_slvl_table_t& map) const noexcept {
    if (priority_sl_) {
        for (std::uint8_t sl = 0; sl < sl_count; ++sl) {
            const unsigned vl = ib_slvl_table_get(&map, sl);
            if (vl != IB_DROP_VL && vl % vl_modulus(port) == priority_vl)
                ib_slvl_table_set(&map, sl, 0);
        }
        ib_slvl_table_set(&map, *priority_sl_, priority_vl);
    }
    if (!routed_on_vls()) return;
    map = {};
    const Fabric& fabric = sweep().fabric();
    const auto at = fabric.find_switch(Guid{cl_ntoh64(osm_node_get_node_guid(port.p_node))});
    if (!at || number(std::max(in, out)) >= fabric.links_of(*at).size()) return;
    for (std::uint8_t sl = 0; sl < sl_count; ++sl) {
        const Vl vl =
            sweep().unicast().vls.vl(fabric.link_index(*at, in), fabric.link_index(*at, out), sl);
        ib_slvl_table_set(&map, sl, static_cast<std::uint8_t>(vl));
    }
}

void VlStep::note_map(const osm_physp_t& port, Port in, ib_slvl_table_t& map,
                      SwitchRecords& records) const {
    if (port.p_node->sw == nullptr) return;
    SwitchRecord& record = records[guid_of(*port.p_node->sw)];
    const ib_slvl_table_t& copy = *osm_physp_get_slvl_tbl(&port, static_cast<std::uint8_t>(in));
    const bool is_forced = port.need_update != 0 || live_.need_update != 0;
    if (record.ignores(Attribute::Sl2Vl) && !is_forced) {
        map = copy;
        return;
    }
    for (std::uint8_t sl = 0; sl < sl_count; ++sl) {
        if (const unsigned vl = ib_slvl_table_get(&map, sl); vl != IB_DROP_VL)
            ib_slvl_table_set(&map, sl, static_cast<std::uint8_t>(vl % vl_modulus(port)));
    }
    const BlockId id{Attribute::Sl2Vl, number(in) << 8U | port.port_num};
    if (is_forced || record.unconfirmed.contains(id) ||
        !std::ranges::equal(map.raw_vl_by_sl, copy.raw_vl_by_sl))
        record.note_sent(id, block_of(map.raw_vl_by_sl));
}

/// A VL with no weight would starve, and OpenSM's default gives VL 0 half of each link.
void VlStep::arbitrate(const osm_physp_t& port, unsigned block,
                       std::span<ib_vl_arb_element_t> entries) const noexcept {
    if (!priority_sl_ && !routed_on_vls()) return;
    std::ranges::fill(entries, ib_vl_arb_element_t{});
    auto next = entries.begin();
    for (std::uint8_t vl = 0; vl < std::min<unsigned>(vl_modulus(port), IB_DROP_VL); ++vl) {
        const unsigned home = priority_sl_ && vl == priority_vl ? first_high_priority_block
                                                                : first_low_priority_block;
        if (block == home && next != entries.end()) *next++ = {vl, weight_of_a_turn};
    }
}

}  // namespace ibweave
