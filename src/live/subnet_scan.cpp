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

ibmad_port* open_port(Access access) {
    std::array<int, 2> classes{IB_SMI_CLASS, IB_SMI_DIRECT_CLASS};
    ibmad_port* port = mad_rpc_open_port(access.adapter.data(), static_cast<int>(access.port),
                                         classes.data(), classes.size());
    if (port == nullptr) refuse_locked_port(access);
    smp_mkey_set(port, access.management_key);
    mad_rpc_set_timeout(port, static_cast<int>(access.timeout_ms));
    // libibmad counts the first try too.
    mad_rpc_set_retries(port, static_cast<int>(access.retries) + 1);
    return port;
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

bool is_active(ibnd_port_t& port) {
    return mad_get_field(port.info, 0, IB_PORT_STATE_F) == IBV_PORT_ACTIVE &&
           mad_get_field(port.remoteport->info, 0, IB_PORT_STATE_F) == IBV_PORT_ACTIVE;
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

unsigned switch_field(ibnd_fabric_t& found, const Switch& node, MAD_FIELDS field) {
    return mad_get_field(ibnd_find_node_guid(&found, number(node.guid))->switchinfo, 0, field);
}

}  // namespace

SubnetScan::SubnetScan(const Access& access)
    : port_(nullptr, mad_rpc_close_port), found_(nullptr, ibnd_destroy_fabric) {
    Access local = find_port(access);
    free_stale_agents(local);
    // libibnetdisc does not say why it fails, and under ibsim it needs the port to itself.
    mad_rpc_close_port(open_port(local));
    ibnd_config_t configuration{.timeout_ms = local.timeout_ms,
                                .retries = local.retries,
                                .flags = IBND_CONFIG_MLX_EPI,
                                .mkey = local.management_key};
    found_.reset(ibnd_discover_fabric(local.adapter.data(), static_cast<int>(local.port), nullptr,
                                      &configuration));
    if (!found_ || found_->nodes == nullptr)
        throw RoutingError(
            "the subnet does not answer; if it has an M_Key, give that with --m-key");
    port_.reset(open_port(local));
}

CableEnds SubnetScan::inactive_ends() const {
    CableEnds ends;
    for_each_link_end(*found_, [&](ibnd_port_t& port) {
        if (port.node->type == IB_NODE_SWITCH && !is_active(port))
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
        return assemble(std::move(list).records(), "link");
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

SubnetScan::Block SubnetScan::query(const Switch& node, unsigned attribute,
                                    unsigned modifier) const {
    Block block{};
    ib_portid_t path = ibnd_find_node_guid(found_.get(), number(node.guid))->path_portid;
    if (smp_query_via(block.data(), &path, attribute, modifier, 0, port_.get()) == nullptr)
        throw RoutingError("{} ({}) does not give its tables; try again when the subnet is calm",
                           quote(node.description), to_string(node.guid));
    return block;
}

SubnetScan::Block SubnetScan::read_lft_block(const Switch& node, unsigned block) const {
    return query(node, IB_ATTR_LINEARFORWTBL, block);
}

bool SubnetScan::finds_a_master_sm() const {
    constexpr unsigned is_sm = 2;
    constexpr unsigned master = 3;
    const auto is_master = [&](ibnd_port_t* port, ib_portid_t path) {
        Block info{};
        return port != nullptr && (mad_get_field(port->info, 0, IB_PORT_CAPMASK_F) & is_sm) != 0 &&
               smp_query_via(info.data(), &path, IB_ATTR_SMINFO, 0, 0, port_.get()) != nullptr &&
               mad_get_field(info.data(), 0, IB_SMINFO_STATE_F) == master;
    };
    bool found = false;
    for (ibnd_node_t* node = found_->switches; node != nullptr; node = node->type_next)
        found = found || is_master(node->ports[0], node->path_portid);
    // An adapter's own path may lead to another of its ports.
    for_each_link_end(*found_, [&](ibnd_port_t& port) {
        ib_portid_t path = port.node->path_portid;
        if (found || port.node->type != IB_NODE_SWITCH ||
            port.remoteport->node->type == IB_NODE_SWITCH ||
            path.drpath.cnt + 1 >= IB_SUBNET_PATH_HOPS_MAX)
            return;
        path.drpath.p[++path.drpath.cnt] = static_cast<std::uint8_t>(port.portnum);
        found = is_master(port.remoteport, path);
    });
    return found;
}

Lid SubnetScan::highest_routed_lid() const {
    unsigned highest = 0;
    for (ibnd_node_t* node = found_->switches; node != nullptr; node = node->type_next)
        highest = std::max(highest, mad_get_field(node->switchinfo, 0, IB_SW_LINEAR_FDB_TOP_F));
    return static_cast<Lid>(std::min(highest, number(last_unicast_lid)));
}

Lfts SubnetScan::read_unicast(const Fabric& fabric, Lid highest) const {
    Lfts tables(fabric.switch_count(), highest);
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        const Switch& node = fabric.switches()[at];
        const unsigned top =
            std::min(number(highest), switch_field(*found_, node, IB_SW_LINEAR_FDB_TOP_F));
        Block block{};
        for (unsigned lid = 0; lid <= top; ++lid) {
            if (lid % lft_block_size == 0) block = read_lft_block(node, lid / lft_block_size);
            tables.column(static_cast<Lid>(lid))[at] = Port{block[lid % lft_block_size]};
        }
    }
    return tables;
}

void SubnetScan::read_masks(const Fabric& fabric, SwitchIndex at, Mfts& tables) const {
    const Switch& node = fabric.switches()[at];
    unsigned count =
        std::min(multicast_lid_count, switch_field(*found_, node, IB_SW_MCAST_FDB_CAP_F));
    // A top of 0 means that the switch has none, and one below the first LID an empty table.
    if (const unsigned end = switch_field(*found_, node, IB_SW_MCAST_FDB_TOP_F) + 1;
        end >= number(first_multicast_lid))
        count = std::min(count, end - number(first_multicast_lid));
    for (unsigned first = 0; first <= node.port_count; first += ports_in_a_mask) {
        Block block{};
        for (unsigned index = 0; index < count; ++index) {
            const std::size_t slot = index % masks_in_a_block;
            if (slot == 0)
                block = query(node, IB_ATTR_MULTICASTFORWTBL,
                              first / ports_in_a_mask << position_shift | index / masks_in_a_block);
            for (unsigned mask = block[2 * slot] << 8 | block[2 * slot + 1]; mask != 0;
                 mask &= mask - 1)
                tables[first_multicast_lid + index].push_back(
                    {at, static_cast<Port>(first + std::countr_zero(mask))});
        }
    }
}

Mfts SubnetScan::read_multicast(const Fabric& fabric) const {
    Mfts tables;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) read_masks(fabric, at, tables);
    return tables;
}

}  // namespace ibweave
