// The multiple-LID scheme for m-port n-trees (Lin, Chung and Huang, 2004).
//
// Idea. A host has one LID for each root. A switch above the host sends all of them down; any other
// goes up by one digit of the LID's way, v. Sources choose the offset that equals their own rank,
// so each link up carries one source only.
//
// The paper takes v = LID - 1, which holds only if k is a power of two and LIDs need no alignment.
// Here v is the offset within the host's block. If there are fewer LIDs than roots, the host's
// position supplies the missing digits, and at LMC 0 that is D-mod-k.
//
// Invariant. Host routes go up the tree and then down. The scheme does not say how to reach a
// switch, so those LIDs are routed under a ranking in which all of the tree's paths are legal.
// Shortest paths to the switches would close credit loops.
//
// Cost. Constant time for each entry, in parallel over the hosts.

#include "unicast/registry.hpp"

#include "lids/lmc_choice.hpp"
#include "support/sequences.hpp"
#include "topology/recognise/mport_tree.hpp"
#include "topology/updown/switch_ranks.hpp"
#include "unicast/switch_routes.hpp"

namespace ibweave {

namespace {

Ranks depths_by_height(const MportTree& tree) {
    std::vector top_down = sorted_indices(tree.places.size(), std::greater{},
                                          [&](SwitchIndex at) { return tree.places[at].height; });
    return inverse_permutation(top_down);
}

void fill_column(const MportTree& tree, unsigned host, unsigned way, std::span<Port> column) {
    struct Digits {
        unsigned subtree, down, up;
    };
    std::vector<Digits> by_height;
    for (unsigned height = 0; height < tree.levels; ++height) {
        const unsigned children = height + 1 == tree.levels ? 2 * tree.arity : tree.arity;
        by_height.push_back({host / children, host % children, way % tree.arity});
        host /= children;
        way /= tree.arity;
    }
    for (std::size_t at = 0; at < column.size(); ++at) {
        const MportTree::Place& place = tree.places[at];
        const Digits digits = by_height[place.height];
        column[at] =
            place.subtree == digits.subtree ? place.down[digits.down] : place.up[digits.up];
    }
}

/// The first digit of a way is spent first, and so ends up as the highest of the root's plane.
SwitchIndex root_of_way(const MportTree& tree, unsigned way) {
    unsigned plane = 0;
    for (unsigned height = 1; height < tree.levels; ++height, way /= tree.arity)
        plane = plane * tree.arity + way % tree.arity;
    return tree.roots[plane];
}

UnicastRouting route_mlid(const Fabric& fabric, const LidMap& lids, const Workers& workers) {
    const MportTree tree = recognise_mport_tree(fabric);
    const SwitchGraph graph(fabric);
    const auto rank = rank_switches(fabric, graph, depths_by_height(tree));
    const auto host_count = static_cast<unsigned>(tree.hosts.size());
    const std::vector<std::uint32_t> unset(fabric.endpoint_count(), no_index);
    UnicastRouting routing{
        .lfts = route_up_down(fabric, lids, UpDownPaths(fabric, graph, rank, workers), workers),
        .rank = rank,
        .path_selection = {PathSelection::Rule::SubtreeRank, unset, host_count, tree.arity},
        .own_root = unset};

    workers.for_each(host_count, [&](std::size_t item, unsigned) {
        const auto host = static_cast<unsigned>(item);
        const LidBlock block = lids.block(tree.hosts[host]);
        const unsigned first_way = block.size < tree.roots.size() ? block.size * host : 0;
        for (unsigned offset = 0; offset < block.size; ++offset)
            fill_column(tree, host, first_way + offset, routing.lfts.column(block.base + offset));
        routing.path_selection.position[tree.hosts[host]] = host;
        routing.own_root[tree.hosts[host]] = root_of_way(tree, host);
    });
    return routing;
}

class MlidEngine : public Engine {
public:
    MlidEngine()
        : Engine({.name = "mlid",
                  .fallback = "tree",
                  .routes_any_fabric = false,
                  .needs_lid_offsets = true}) {}

    UnicastRouting route(const Request& request) const override {
        return route_mlid(request.fabric, request.lids, request.workers);
    }

    std::optional<LidLayout> lid_layout(const Fabric& fabric) const override {
        const MportTree tree = recognise_mport_tree(fabric);
        return LidLayout{tree.hosts, lmc_for(tree.roots.size())};
    }
};

}  // namespace

const Engine& mlid_engine() {
    static const MlidEngine engine;
    return engine;
}

}  // namespace ibweave
