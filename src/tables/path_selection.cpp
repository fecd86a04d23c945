#include "tables/path_selection.hpp"

namespace ibweave {

namespace {

unsigned subtree_rank(const PathSelection& selection, unsigned source, unsigned destination) {
    const unsigned largest = selection.host_count / (2 * selection.arity);
    unsigned subtree = largest;
    while (subtree > 1 && source / subtree == destination / subtree) subtree /= selection.arity;
    return source % subtree;
}

}  // namespace

Lid select_lid(const PathSelection& selection, const LidMap& lids, EndpointIndex source,
               EndpointIndex destination) {
    const LidBlock block = lids.block(destination);
    const unsigned from = selection.position[source];
    const unsigned to = selection.position[destination];
    if (from == no_index || to == no_index || block.size <= 1) return block.base;
    const unsigned choice = selection.rule == PathSelection::Rule::SubtreeRank
                                ? subtree_rank(selection, from, to)
                                : (from + selection.host_count - to) % selection.host_count;
    return block.base + choice % block.size;
}

}  // namespace ibweave
