#include "live/subnet_scan.hpp"

#include "fabric/rate.hpp"
#include "formats/topology/link_list.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <infiniband/ibnetdisc.h>
#include <infiniband/umad.h>
#include <infiniband/verbs.h>
#include <algorithm>
#include <bit>

namespace ibweave {

namespace {

constexpr unsigned ports_in_a_mask = 16;
constexpr unsigned masks_in_a_block = 32;
constexpr unsigned position_shift =
    28;  ///< Where a MulticastForwardingTable modifier names the 16 ports.

/// rdma-core leaves it to the kernel to free the agents of a port that is closed. ibsim does not,
/// and would run out of them after a few scans. On a real port this finds none.
void free_stale_agents(Access access) {
    const int port = umad_open_port(access.adapter.data(), static_cast<int>(access.port));
    if (port < 0) return;
    for (int agent = 0; agent < UMAD_CA_MAX_AGENTS; ++agent) umad_unregister(port, agent);
    umad_close_port(port);
}

PortInfo port_info_of(const ibnd_port_t& port) {
    return std::to_array(port.info);
}

Rate rate_of(ibnd_port_t& port) {
    const ibnd_node_t& node = *port.node;
    const ibnd_port_t* capable = node.type == IB_NODE_SWITCH ? node.ports[0] : &port;
    if (capable == nullptr) return {};
    constexpr unsigned fdr10 = 1;
    return decode_rate(
        port_info_of(port), port_info_of(*capable),
        (mad_get_field(port.ext_info, 0, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F) & fdr10) != 0);
}

LinkEnd end_of(const ibnd_port_t& port) {
    const ibnd_node_t& node = *port.node;
    const bool is_switch = node.type == IB_NODE_SWITCH;
    const NodeType type = is_switch                     ? NodeType::Switch
                          : node.type == IB_NODE_ROUTER ? NodeType::Router
                                                        : NodeType::Adapter;
    return {.node = {type, Guid{node.guid}},
            .guid = Guid{port.guid},
            .port = static_cast<Port>(port.portnum),
            .lid = Lid{is_switch ? node.smalid : port.base_lid},
            .description = node.nodedesc,
            .port_count = static_cast<unsigned>(node.numports),
            .lmc = is_switch ? node.smalmc : port.lmc,
            .enhanced_port_zero = node.smaenhsp0 != 0,
            .device_id = mad_get_field(port.node->info, 0, IB_NODE_DEVID_F)};
}

bool is_unanswered(ibnd_port_t* port) {
    constexpr unsigned link_up = 5;
    return port == nullptr || (port->remoteport == nullptr &&
                               mad_get_field(port->info, 0, IB_PORT_PHYS_STATE_F) == link_up);
}

/// IBV_PORT_NOP if the port has not answered.
unsigned state_of(ibnd_port_t* port) {
    return port != nullptr ? mad_get_field(port->info, 0, IB_PORT_STATE_F) : 0;
}

/// Whether data may pass the port, to or from something that has not answered.
bool is_open_end(ibnd_port_t* port) {
    const auto may_be_active = [](ibnd_port_t* end) {
        return state_of(end) == IBV_PORT_NOP || state_of(end) > IBV_PORT_INIT;
    };
    return port == nullptr ||
           (may_be_active(port) && may_be_active(port->remoteport) &&
            (state_of(port) == IBV_PORT_NOP || state_of(port->remoteport) == IBV_PORT_NOP));
}

void list_open_ends(ibnd_fabric_t& found, Switch& node) {
    ibnd_port_t** ports = ibnd_find_node_guid(&found, number(node.guid))->ports;
    for (unsigned port = 1; port <= node.port_count; ++port) {
        if (is_open_end(ports[port])) node.ports_without_peer.push_back(static_cast<Port>(port));
    }
}

bool is_active(ibnd_port_t& port) {
    return state_of(&port) == IBV_PORT_ACTIVE && state_of(port.remoteport) == IBV_PORT_ACTIVE;
}

/// Calls `visit(port)` for both ends of each link.
template <typename Visit>
void for_each_link_end(const ibnd_fabric_t& found, Visit visit) {
    for (const ibnd_node_t* node = found.nodes; node != nullptr; node = node->next) {
        for (ibnd_port_t* port : std::span(node->ports + 1, node->numports)) {
            if (port != nullptr && port->remoteport != nullptr) visit(*port);
        }
    }
}

/// Zero if the switch has not given its SwitchInfo.
unsigned switch_field(ibnd_fabric_t& found, const Switch& node, MAD_FIELDS field) {
    ibnd_node_t* live = ibnd_find_node_guid(&found, number(node.guid));
    return live != nullptr ? mad_get_field(live->switchinfo, 0, field) : 0;
}

/// Of these it is not even known how long their tables are.
std::set<SwitchIndex> without_switch_info(ibnd_fabric_t& found, const Fabric& fabric) {
    std::set<SwitchIndex> switches;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        if (switch_field(found, fabric.switches()[at], IB_SW_LINEAR_FDB_CAP_F) == 0)
            switches.insert(at);
    }
    return switches;
}

/// How many multicast LIDs a switch forwards.
unsigned mft_size(ibnd_fabric_t& found, const Switch& node) {
    const unsigned room =
        std::min(multicast_lid_count, switch_field(found, node, IB_SW_MCAST_FDB_CAP_F));
    // A top of 0 means that the switch has none, and one below the first LID an empty table.
    const unsigned end = switch_field(found, node, IB_SW_MCAST_FDB_TOP_F) + 1;
    return end >= number(first_multicast_lid) ? std::min(room, end - number(first_multicast_lid))
                                              : room;
}

/// `size` is that of the switch's table.
void add_masks(SwitchIndex at, std::uint32_t modifier, const SmpData& block, unsigned size,
               Mfts& tables) {
    const unsigned first_port = (modifier >> position_shift) * ports_in_a_mask;
    const unsigned first = modifier % (1U << position_shift) * masks_in_a_block;
    for (unsigned slot = 0; slot < masks_in_a_block && first + slot < size; ++slot) {
        const auto bytes = std::span(block).subspan(std::size_t{2} * slot);
        for (unsigned mask = bytes[0] << 8 | bytes[1]; mask != 0; mask &= mask - 1)
            tables[first_multicast_lid + (first + slot)].push_back(
                {at, static_cast<Port>(first_port + std::countr_zero(mask))});
    }
}

/// To a switch, or on through one of its ports. An adapter's own path may lead to another of its
/// ports.
DirectedRoute route_to(const ibnd_node_t& node, Port onward = Port{0}) {
    const ib_dr_path_t& path = node.path_portid.drpath;
    DirectedRoute route;
    for (const std::uint8_t port : std::span(path.p + 1, path.cnt)) route.push_back(Port{port});
    if (onward != Port{0}) route.push_back(onward);
    return route;
}

DirectedRoute route_to(ibnd_fabric_t& found, const Switch& node) {
    return route_to(*ibnd_find_node_guid(&found, number(node.guid)));
}

[[noreturn]] void refuse_deaf_switch(const Fabric& fabric, SwitchIndex at) {
    throw RoutingError("{} does not give its tables; try again when the subnet is calm",
                       switch_name(fabric, at));
}

}  // namespace

SubnetScan::SubnetScan(const Access& access) : found_(nullptr, ibnd_destroy_fabric) {
    Access local = find_port(access);
    free_stale_agents(local);
    // libibnetdisc does not say why it fails, and under ibsim it needs the port to itself.
    std::make_unique<SmpPort>(local).reset();
    ibnd_config_t configuration{.timeout_ms = local.timeout_ms,
                                .retries = local.retries,
                                .flags = IBND_CONFIG_MLX_EPI,
                                .mkey = local.management_key};
    found_.reset(ibnd_discover_fabric(local.adapter.data(), static_cast<int>(local.port), nullptr,
                                      &configuration));
    if (!found_ || found_->nodes == nullptr)
        throw RoutingError(
            "the subnet does not answer; if it has an M_Key, give that with --m-key");
    port_ = std::make_unique<SmpPort>(local);
}

CableEnds SubnetScan::inactive_ends() const {
    CableEnds ends;
    for_each_link_end(*found_, [&](ibnd_port_t& port) {
        if (port.node->type == IB_NODE_SWITCH && !is_active(port) && !is_open_end(&port))
            ends.emplace(Guid{port.node->guid}, static_cast<Port>(port.portnum));
    });
    return ends;
}

Inventory SubnetScan::inventory(Links links) const {
    LinkList list;
    std::size_t count = 0;
    for_each_link_end(*found_, [&](ibnd_port_t& port) {
        if (links == Links::All || is_active(port))
            list.add_link(++count, end_of(port), end_of(*port.remoteport), rate_of(port));
    });
    try {
        Inventory found = assemble(std::move(list).records(), "link");
        for (Switch& node : found.switches) {
            if (links == Links::Active) list_open_ends(*found_, node);
        }
        return found;
    } catch (const InputError& error) {
        throw RoutingError("the subnet has duplicate GUIDs, or changed while it was read: {}",
                           error.what());
    }
}

Fabric SubnetScan::largest_subnet() const {
    std::vector<Inventory> subnets = split_into_subnets(inventory());
    if (subnets.empty()) throw RoutingError("this port leads to no switch");
    return Fabric(std::move(subnets.front()));
}

std::vector<std::string> SubnetScan::unanswered_ports() const {
    std::vector<std::string> ports;
    for (const ibnd_node_t* node = found_->nodes; node != nullptr; node = node->next) {
        // An adapter's other ports may lead to other subnets.
        if (node->type != IB_NODE_SWITCH) continue;
        for (int index = 1; index <= node->numports; ++index) {
            if (is_unanswered(node->ports[index]))
                ports.push_back(fmt::format("port {} of {} ({})", index, quote(node->nodedesc),
                                            to_string(Guid{node->guid})));
        }
    }
    std::ranges::sort(ports);
    return ports;
}

std::vector<std::optional<SmpData>> SubnetScan::ask_for_table(
    const Fabric& fabric, std::uint16_t attribute, std::span<const TableBlock> blocks) const {
    std::vector<SmpGet> requests;
    for (const auto [at, modifier] : blocks)
        requests.push_back({route_to(*found_, fabric.switches()[at]), attribute, modifier});
    return port_->get(requests);
}

std::vector<SmpData> SubnetScan::read_lft_blocks(const Fabric& fabric,
                                                 std::span<const LftBlock> blocks) const {
    std::vector<TableBlock> wanted;
    for (const LftBlock block : blocks) wanted.push_back({block.at, block.index});
    std::vector<SmpData> held;
    for (const auto& answer : ask_for_table(fabric, IB_ATTR_LINEARFORWTBL, wanted)) {
        if (!answer) refuse_deaf_switch(fabric, blocks[held.size()].at);
        held.push_back(*answer);
    }
    return held;
}

std::vector<EndpointIndex> SubnetScan::silent_among(
    const Fabric& fabric, std::span<const EndpointIndex> endpoints) const {
    std::vector<EndpointIndex> silent;
    std::vector<EndpointIndex> asked;
    std::vector<SmpGet> requests;
    for (const EndpointIndex endpoint : endpoints) {
        const Link& link = fabric.links()[fabric.link_to(endpoint)];
        const ibnd_node_t* via =
            ibnd_find_node_guid(found_.get(), number(fabric.switches()[link.owner].guid));
        (via != nullptr ? asked : silent).push_back(endpoint);
        if (via != nullptr) requests.push_back({route_to(*via, link.port), IB_ATTR_NODE_INFO});
    }
    const std::vector<std::optional<SmpData>> answers = port_->get(requests);
    for (std::size_t index = 0; index < asked.size(); ++index) {
        if (!answers[index]) silent.push_back(asked[index]);
    }
    return silent;
}

std::optional<Guid> SubnetScan::find_master_sm() const {
    constexpr unsigned is_sm = 2;
    constexpr unsigned master = 3;
    std::vector<SmpGet> requests;
    const auto ask = [&](ibnd_port_t* port, const ibnd_node_t& via, int onward) {
        if (port != nullptr && (mad_get_field(port->info, 0, IB_PORT_CAPMASK_F) & is_sm) != 0)
            requests.push_back({route_to(via, static_cast<Port>(onward)), IB_ATTR_SMINFO});
    };
    for (ibnd_node_t* node = found_->switches; node != nullptr; node = node->type_next)
        ask(node->ports[0], *node, 0);
    for_each_link_end(*found_, [&](ibnd_port_t& port) {
        if (port.node->type == IB_NODE_SWITCH && port.remoteport->node->type != IB_NODE_SWITCH)
            ask(port.remoteport, *port.node, port.portnum);
    });
    for (std::optional<SmpData>& info : port_->get(requests)) {
        if (info && mad_get_field(info->data(), 0, IB_SMINFO_STATE_F) == master)
            return Guid{mad_get_field64(info->data(), 0, IB_SMINFO_GUID_F)};
    }
    return std::nullopt;
}

Lid SubnetScan::highest_routed_lid() const {
    unsigned highest = 0;
    for (ibnd_node_t* node = found_->switches; node != nullptr; node = node->type_next)
        highest = std::max(highest, mad_get_field(node->switchinfo, 0, IB_SW_LINEAR_FDB_TOP_F));
    return static_cast<Lid>(std::min(highest, number(last_unicast_lid)));
}

Lfts SubnetScan::read_unicast(const Fabric& fabric, Lid highest) const {
    auto [tables, deaf] = try_read_unicast(fabric, highest);
    if (!deaf.empty()) refuse_deaf_switch(fabric, *deaf.begin());
    return std::move(tables);
}

/// The switches take turns, so that they can answer side by side.
std::pair<Lfts, std::set<SwitchIndex>> SubnetScan::try_read_unicast(const Fabric& fabric,
                                                                    Lid highest) const {
    std::set<SwitchIndex> deaf = without_switch_info(*found_, fabric);
    std::vector<unsigned> tops;
    std::vector<TableBlock> blocks;
    for (const Switch& node : fabric.switches())
        tops.push_back(
            std::min(number(highest), switch_field(*found_, node, IB_SW_LINEAR_FDB_TOP_F)));
    for (unsigned index = 0; index <= number(highest) / lft_block_size; ++index) {
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            if (index <= tops[at] / lft_block_size && !deaf.contains(at))
                blocks.push_back({at, index});
        }
    }
    const auto held = ask_for_table(fabric, IB_ATTR_LINEARFORWTBL, blocks);
    Lfts tables(fabric.switch_count(), highest);
    for (std::size_t read = 0; read < blocks.size(); ++read) {
        const auto [at, index] = blocks[read];
        const std::optional<SmpData>& block = held[read];
        if (!block) {
            deaf.insert(at);
            continue;
        }
        const unsigned first = index * lft_block_size;
        for (unsigned slot = 0; slot < lft_block_size && first + slot <= tops[at]; ++slot)
            tables.column(static_cast<Lid>(first + slot))[at] = Port{(*block)[slot]};
    }
    return {std::move(tables), std::move(deaf)};
}

Mfts SubnetScan::read_multicast(const Fabric& fabric) const {
    auto [tables, deaf] = try_read_multicast(fabric);
    if (!deaf.empty()) refuse_deaf_switch(fabric, *deaf.begin());
    return std::move(tables);
}

std::pair<Mfts, std::set<SwitchIndex>> SubnetScan::try_read_multicast(const Fabric& fabric) const {
    std::set<SwitchIndex> deaf = without_switch_info(*found_, fabric);
    std::vector<unsigned> sizes;
    std::vector<TableBlock> blocks;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        const Switch& node = fabric.switches()[at];
        sizes.push_back(mft_size(*found_, node));
        for (unsigned position = 0; position <= node.port_count / ports_in_a_mask; ++position) {
            for (unsigned index = 0; index * masks_in_a_block < sizes[at]; ++index)
                blocks.push_back({at, position << position_shift | index});
        }
    }
    std::ranges::stable_sort(blocks, {}, &TableBlock::modifier);
    const auto held = ask_for_table(fabric, IB_ATTR_MULTICASTFORWTBL, blocks);
    Mfts tables;
    for (std::size_t read = 0; read < blocks.size(); ++read) {
        const auto [at, modifier] = blocks[read];
        if (const std::optional<SmpData>& block = held[read])
            add_masks(at, modifier, *block, sizes[at], tables);
        else
            deaf.insert(at);
    }
    for (auto& [lid, tree] : tables) std::ranges::sort(tree);
    return {std::move(tables), std::move(deaf)};
}

}  // namespace ibweave
