#include "tables/path_selection.hpp"

namespace ibweave {

namespace {

unsigned subtree_rank(const PathSelection& selection, unsigned source, unsigned destination,
                      unsigned lids_per_host) {
    unsigned subtree = selection.host_count / (2 * selection.arity);
    // With fewer LIDs than roots, the reduced scheme takes the low bits of the source's position.
    if (lids_per_host < subtree) return source;
    while (subtree > 1 && source / subtree == destination / subtree) subtree /= selection.arity;
    return source % subtree;
}

}  // namespace

HostPlace place_of(const Fabric& fabric, EndpointIndex host) {
    const Endpoint& port = fabric.endpoints()[host];
    return {fabric.switches()[port.attached_switch].guid, port.attached_port};
}

std::optional<HostOrder> order_of(const PathSelection& selection) {
    if (selection.places.empty()) return std::nullopt;
    return HostOrder{selection.rule, selection.arity, selection.places};
}

PathSelection select_in_order(const Fabric& fabric, HostOrder order) {
    PathSelection selection{order.rule, std::vector(fabric.endpoint_count(), no_index),
                            static_cast<unsigned>(order.places.size()), order.arity,
                            std::move(order.places)};
    for (unsigned position = 0; position < selection.host_count; ++position) {
        const auto [guid, port] = selection.places[position];
        const std::optional<SwitchIndex> at = fabric.find_switch(guid);
        if (at && fabric.leads_to_host(fabric.link_at(*at, port)))
            selection.position[fabric.link_at(*at, port).peer_endpoint] = position;
    }
    return selection;
}

bool is_a_tree_size(unsigned arity, std::size_t hosts) {
    std::size_t size = std::size_t{2} * arity;
    while (arity > 1 && size < hosts) size *= arity;
    return size > 0 && size == hosts;
}

Lid select_lid(const PathSelection& selection, const LidMap& lids, EndpointIndex source,
               EndpointIndex destination) {
    const LidBlock block = lids.block(destination);
    const unsigned from = selection.position[source];
    const unsigned to = selection.position[destination];
    if (from == no_index || to == no_index || block.size <= 1) return block.base;
    const unsigned choice = selection.rule == PathSelection::Rule::SubtreeRank
                                ? subtree_rank(selection, from, to, block.size)
                                : (from + selection.host_count - to) % selection.host_count;
    return block.base + choice % block.size;
}

PathSelection select_by_separation(const Fabric& fabric, std::span<const SwitchIndex> switches) {
    PathSelection selection{.rule = PathSelection::Rule::Separation};
    selection.position.assign(fabric.endpoint_count(), no_index);
    for (const SwitchIndex at : switches) {
        for (EndpointIndex endpoint = fabric.management_endpoint(at);
             endpoint < fabric.end_of_endpoints(at); ++endpoint) {
            if (fabric.endpoints()[endpoint].carries_traffic())
                selection.position[endpoint] = selection.host_count++;
        }
    }
    return selection;
}

}  // namespace ibweave
