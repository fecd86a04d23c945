// Finds the cables within a level without knowing the levels.
//
// Idea. A tree's levels alternate, so its switches fall into two sides with every cable between
// them. A lateral cable joins two switches of one side. Colouring by breadth-first search finds the
// sides of a pure tree, but one lateral cable misleads it about a whole branch. So the colours are
// relaxed: again and again each switch moves towards the opposite of its neighbours' mean. That is
// power iteration for the most alternating eigenvector, whose signs a few cables cannot turn.
//
// Invariant. The result is connected: a lateral cable stays if nothing else joins its ends.
//
// Cost. One pass over the links for a pure tree, and `relaxation_rounds` passes otherwise.

#include "topology/recognise/lateral_links.hpp"

#include "support/disjoint_sets.hpp"
#include "topology/host_distances.hpp"

namespace ibweave {

namespace {

constexpr int relaxation_rounds = 128;
constexpr std::size_t fewest_links_for_each_lateral_one = 5;

using Colours = std::vector<double>;

bool on_one_side(const Colours& colours, SwitchIndex one, SwitchIndex other) {
    return (colours[one] < 0) == (colours[other] < 0);
}

Colours alternating_colours(const SwitchGraph& graph) {
    const Layers layers(graph, {0});
    Colours colours(graph.switch_count(), 0);
    for (const SwitchIndex at : layers.nearest_first)
        colours[at] = layers.distance[at] % 2 == 0 ? 1 : -1;
    return colours;
}

std::size_t count_lateral_links(const SwitchGraph& graph, const Colours& colours) {
    std::size_t count = 0;
    for (SwitchIndex at = 0; at < graph.switch_count(); ++at) {
        for (const Bundle& bundle : graph.neighbours(at)) {
            if (on_one_side(colours, at, bundle.peer)) count += bundle.count;
        }
    }
    return count;
}

void relax(const SwitchGraph& graph, Colours& colours) {
    for (SwitchIndex at = 0; at < graph.switch_count(); ++at) {
        double sum = 0;
        unsigned links = 0;
        for (const Bundle& bundle : graph.neighbours(at)) {
            sum += colours[bundle.peer] * bundle.count;
            links += bundle.count;
        }
        colours[at] = (colours[at] - sum / links) / 2;
    }
}

Colours relaxed_colours(const SwitchGraph& graph) {
    Colours colours = alternating_colours(graph);
    if (count_lateral_links(graph, colours) == 0) return colours;
    for (int round = 0; round < relaxation_rounds; ++round) relax(graph, colours);
    return colours;
}

DisjointSets pieces_without_laterals(const SwitchGraph& graph, const Colours& colours) {
    DisjointSets pieces(graph.switch_count());
    for (SwitchIndex at = 0; at < graph.switch_count(); ++at) {
        for (const Bundle& bundle : graph.neighbours(at)) {
            if (!on_one_side(colours, at, bundle.peer)) pieces.join(at, bundle.peer);
        }
    }
    return pieces;
}

}  // namespace

std::vector<bool> find_sides(const SwitchGraph& graph) {
    std::vector<bool> sides;
    for (const double colour : relaxed_colours(graph)) sides.push_back(colour < 0);
    return sides;
}

bool is_bipartite(const SwitchGraph& graph) {
    return count_lateral_links(graph, alternating_colours(graph)) == 0;
}

bool has_levels(const SwitchGraph& graph) {
    constexpr std::size_t links_for_each_stray_one = 50;
    return count_lateral_links(graph, relaxed_colours(graph)) * links_for_each_stray_one <=
           graph.link_count();
}

std::optional<SwitchGraph> without_lateral_links(const Fabric& fabric, const SwitchGraph& graph) {
    const Colours colours = relaxed_colours(graph);
    const std::size_t lateral = count_lateral_links(graph, colours);
    if (lateral == 0 || lateral * fewest_links_for_each_lateral_one > graph.link_count())
        return std::nullopt;

    DisjointSets pieces = pieces_without_laterals(graph, colours);
    SwitchGraph fewer(fabric, [&](SwitchIndex one, SwitchIndex other) {
        return !on_one_side(colours, one, other) || pieces.leader(one) != pieces.leader(other);
    });
    return fewer != graph ? std::optional(std::move(fewer)) : std::nullopt;
}

}  // namespace ibweave
