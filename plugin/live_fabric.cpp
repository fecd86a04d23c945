#include "plugin/live_fabric.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <unordered_map>

#include "fabric/rate.hpp"
#include "lids/lid_space.hpp"

namespace ibweave {

namespace {

Guid guid_of(ib_net64_t guid) {
    return Guid{cl_ntoh64(guid)};
}

Lid lid_of(const osm_physp_t& port) {
    return Lid{cl_ntoh16(port.port_info.base_lid)};
}

/// The bytes of a PortInfo are all there, although OpenSM's structure names only those it knows.
Rate rate_of(const osm_physp_t& switch_port) {
    return decode_rate(
        std::bit_cast<PortInfo>(switch_port.port_info),
        std::bit_cast<PortInfo>(osm_node_get_physp_ptr(switch_port.p_node, 0)->port_info),
        (switch_port.ext_port_info.link_speed_active & FDR10) != 0);
}

/// By the node's own description, since `print_desc` is the name from the node-name map.
EndpointKind kind_of(const osm_node_t& node) {
    if (osm_node_get_type(&node) == IB_NODE_TYPE_ROUTER) return EndpointKind::Router;
    const auto* own = reinterpret_cast<const char*>(node.node_desc.description);
    return adapter_kind({own, strnlen(own, IB_NODE_DESCRIPTION_SIZE)},
                        cl_ntoh16(node.node_info.device_id));
}

/// Null unless the port has a cable to a switch.
const osm_physp_t* far_switch_port(const osm_physp_t* near) {
    const osm_physp_t* far = near != nullptr ? near->p_remote_physp : nullptr;
    return far != nullptr && far->p_remote_physp == near && far->p_node->sw != nullptr ? far
                                                                                       : nullptr;
}

/// An Armed port takes data, and turns Active by itself when the first comes.
bool carries_data(const osm_physp_t& near) {
    const unsigned own = osm_physp_get_port_state(&near);
    const unsigned other = osm_physp_get_port_state(near.p_remote_physp);
    return std::min(own, other) >= IB_LINK_ARMED && std::max(own, other) >= IB_LINK_ACTIVE;
}

/// A port whose PortInfo was lost may be in any state.
bool may_be_active(osm_node_t& node, unsigned port) {
    const osm_physp_t* own = osm_node_get_physp_ptr(&node, port);
    return own == nullptr || node.physp_discovered[port] == 0 ||
           osm_physp_get_port_state(own) >= IB_LINK_ARMED;
}

const osm_physp_t* port_at(osm_subn_t& subnet, CableEnd end) {
    const osm_switch_t* live = find_live_switch(subnet, end.first);
    return live != nullptr ? osm_node_get_physp_ptr(live->p_node, number(end.second)) : nullptr;
}

/// What one switch is cabled to.
struct Neighbourhood {
    Inventory found;
    std::vector<Port> ports_without_peer;
    CableEnds unhealthy;
    std::vector<CableEnd> inactive;
};

class LiveInventory {
public:
    LiveInventory(osm_subn_t& subnet, const Workers& workers) : subnet_(subnet) {
        for_each_in<osm_switch_t>(subnet.sw_guid_tbl,
                                  [&](const osm_switch_t& live) { add_switch(live); });
        // The time goes into waiting for OpenSM's scattered objects, which threads can do together.
        std::vector<Neighbourhood> parts(nodes_.size());
        workers.for_each(parts.size(), [&](std::size_t at, unsigned) {
            parts[at] = links_of(static_cast<SwitchIndex>(at));
        });
        inventory_.endpoints.reserve(cl_qmap_count(&subnet.port_guid_tbl));
        for (SwitchIndex at = 0; at < parts.size(); ++at) {
            Neighbourhood& part = parts[at];
            inventory_.switches[at].ports_without_peer = std::move(part.ports_without_peer);
            std::ranges::move(part.found.endpoints, std::back_inserter(inventory_.endpoints));
            std::ranges::copy(part.found.cables, std::back_inserter(inventory_.cables));
            unhealthy.merge(part.unhealthy);
            inactive.insert(inactive.end(), part.inactive.begin(), part.inactive.end());
        }
    }

    Inventory take() { return std::move(inventory_); }

    CableEnds unhealthy;
    std::vector<CableEnd> inactive;

private:
    /// Until OpenSM has dropped them, ports that have vanished are still in its tables.
    bool is_present(const osm_physp_t& port) const {
        const osm_port_t* known = osm_get_port_by_guid(&subnet_, port.port_guid);
        return known != nullptr && known->discovery_count > 0 && port.p_node->discovery_count > 0;
    }

    void add_switch(const osm_switch_t& live) {
        const osm_physp_t* port_zero = osm_node_get_physp_ptr(live.p_node, 0);
        if (port_zero == nullptr || !is_present(*port_zero)) return;
        index_[live.p_node] = static_cast<SwitchIndex>(nodes_.size());
        nodes_.push_back(live.p_node);
        // The capacity counts entries, and the first entry is for LID 0.
        const unsigned capacity = std::clamp<unsigned>(cl_ntoh16(live.switch_info.lin_cap), 1,
                                                       number(first_multicast_lid));
        inventory_.switches.push_back(
            {.guid = guid_of(osm_node_get_node_guid(live.p_node)),
             .port_guid = guid_of(port_zero->port_guid),
             .description = live.p_node->print_desc,
             .port_count = osm_node_get_num_physp(live.p_node) - 1U,
             .lid = lid_of(*port_zero),
             .lmc = ib_port_info_get_lmc(&port_zero->port_info),
             .enhanced_port_zero = ib_switch_info_is_enhanced_port0(&live.switch_info) != 0,
             .last_routable_lid = static_cast<Lid>(capacity - 1)});
    }

    Neighbourhood links_of(SwitchIndex at) const {
        const unsigned port_count = inventory_.switches[at].port_count;
        for (unsigned port = 1; port <= port_count; ++port) {
            const osm_physp_t& near = nodes_[at]->physp_table[port];
            if (near.p_remote_physp == nullptr) continue;
            __builtin_prefetch(&near.port_info);
            __builtin_prefetch(&near.p_remote_physp->port_info);
            __builtin_prefetch(&near.p_remote_physp->p_remote_physp);
        }
        Neighbourhood around;
        around.found.cables.reserve(port_count);
        for (unsigned port = 1; port <= port_count; ++port) {
            if (!add_link({at, static_cast<Port>(port)}, around) &&
                may_be_active(*nodes_[at], port))
                around.ports_without_peer.push_back(static_cast<Port>(port));
        }
        return around;
    }

    /// False if the port has no peer.
    bool add_link(SwitchPort place, Neighbourhood& around) const {
        const osm_physp_t* near = osm_node_get_physp_ptr(nodes_[place.owner], number(place.port));
        const osm_physp_t* far = near != nullptr ? near->p_remote_physp : nullptr;
        if (far == nullptr || far->p_remote_physp != near) return false;
        if (far->p_node->sw == nullptr) {
            if (osm_node_get_type(far->p_node) == IB_NODE_TYPE_SWITCH || !is_present(*far))
                return false;
            around.found.endpoints.push_back(endpoint_of(*far, place, rate_of(*near)));
            return true;
        }
        const auto peer = index_.find(far->p_node);
        if (peer == index_.end()) return false;
        const SwitchPort other_end{peer->second, Port{far->port_num}};
        if (place >= other_end) return true;
        around.found.cables.push_back(
            {place, other_end, slower_known(rate_of(*near), rate_of(*far))});
        const std::initializer_list<CableEnd> ends{
            {inventory_.switches[place.owner].guid, place.port},
            {inventory_.switches[other_end.owner].guid, other_end.port}};
        if (osm_link_is_healthy(near) == 0) around.unhealthy.insert(ends);
        if (!carries_data(*near)) around.inactive.insert(around.inactive.end(), ends);
        return true;
    }

    static Endpoint endpoint_of(const osm_physp_t& port, SwitchPort place, Rate rate) {
        const osm_node_t& node = *port.p_node;
        return {.kind = kind_of(node),
                .guid = guid_of(port.port_guid),
                .node_guid = guid_of(osm_node_get_node_guid(&node)),
                .node_port = Port{port.port_num},
                .description = node.print_desc,
                .attached_switch = place.owner,
                .attached_port = place.port,
                .rate = rate,
                .lid = lid_of(port),
                .lmc = ib_port_info_get_lmc(&port.port_info)};
    }

    osm_subn_t& subnet_;
    Inventory inventory_;
    std::vector<osm_node_t*> nodes_;
    std::unordered_map<const osm_node_t*, SwitchIndex> index_;
};

}  // namespace

std::optional<LiveFabric> read_live_fabric(osm_subn_t& subnet, const SiteLists& site,
                                           const Workers& workers, const Log& log,
                                           const Fabric* last) {
    LiveInventory live(subnet, workers);
    Inventory inventory = live.take();
    SilentParts silent = last != nullptr ? add_silent_parts(inventory, *last) : SilentParts{};
    const std::size_t switch_count = inventory.switches.size();
    for (const std::string& warning : apply_site_lists(site, inventory))
        log(Notice::GuidFileMatchesNothing, warning);
    std::vector<Inventory> pieces = split_into_subnets(std::move(inventory));
    if (pieces.empty()) return std::nullopt;
    const auto own = std::ranges::find_if(pieces, [&](const Inventory& piece) {
        return piece.has_guid(guid_of(subnet.sm_port_guid));
    });
    Fabric fabric(std::move(own != pieces.end() ? *own : pieces.front()));
    if (pieces.size() > 1) {
        log(Notice::SwitchesCutOff, fmt::format("{} switches are cut off, and get no routes",
                                                switch_count - fabric.switch_count()));
    }
    return LiveFabric{std::move(fabric), std::move(live.unhealthy), std::move(live.inactive),
                      std::move(silent)};
}

CableEnds read_inactive_ends(const osm_subn_t& subnet) {
    CableEnds ends;
    for_each_in<osm_switch_t>(subnet.sw_guid_tbl, [&](const osm_switch_t& live) {
        for (unsigned port = 1; port < osm_node_get_num_physp(live.p_node); ++port) {
            const osm_physp_t* far = far_switch_port(osm_node_get_physp_ptr(live.p_node, port));
            if (far != nullptr && !carries_data(*far))
                ends.emplace(guid_of(live), static_cast<Port>(port));
        }
    });
    return ends;
}

bool is_up_without_peer(osm_subn_t& subnet, CableEnd end) {
    const osm_physp_t* port = port_at(subnet, end);
    return port != nullptr && port->p_remote_physp == nullptr &&
           osm_physp_get_port_state(port) != IB_LINK_DOWN;
}

bool is_taken_for_up(osm_subn_t& subnet, CableEnd end) {
    const osm_physp_t* port = port_at(subnet, end);
    return port != nullptr && osm_physp_get_port_state(port) >= IB_LINK_ARMED;
}

LidMap read_live_lids(osm_subn_t& subnet, const Fabric& fabric) {
    std::vector<LidBlock> blocks;
    blocks.reserve(fabric.endpoint_count());
    const Lid limit = LidSpace(fabric, false).limit();
    for (const Endpoint& endpoint : fabric.endpoints()) {
        LidBlock& block = blocks.emplace_back(LidBlock{endpoint.lid, 0});
        const auto is_its_own = [&](Lid lid) {
            if (lid == no_lid || lid > limit ||
                number(lid) >= cl_ptr_vector_get_size(&subnet.port_lid_tbl))
                return false;
            const osm_port_t* owner =
                osm_get_port_by_lid_ho(&subnet, static_cast<std::uint16_t>(lid));
            // A silent port keeps its LIDs for as long as nobody else is given them.
            return owner != nullptr
                       ? guid_of(owner->guid) == endpoint.guid
                       : osm_get_port_by_guid(&subnet, cl_hton64(number(endpoint.guid))) == nullptr;
        };
        while (block.size < (1U << endpoint.lmc) && is_its_own(block.base + block.size))
            ++block.size;
    }
    return {std::move(blocks), subnet.opt.lmc};
}

osm_switch_t* find_live_switch(osm_subn_t& subnet, Guid guid) {
    return osm_get_switch_by_guid(&subnet, cl_hton64(number(guid)));
}

bool is_discovered(const osm_switch_t& live) {
    return live.p_node->discovery_count > 0 && live.p_node->physp_discovered[0] != 0;
}

}  // namespace ibweave
