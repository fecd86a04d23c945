#include "topology/generate/graphs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include "fabric/grid.hpp"
#include "support/disjoint_sets.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"
#include "topology/generate/inventory_builder.hpp"

namespace ibweave {

namespace {

Grid grid_of(std::span<const unsigned> sides, bool wraps) {
    std::vector<Grid::Axis> axes;
    std::uint64_t size = 1;
    for (const unsigned side : sides) {
        if (side < 2) throw InputError("each side must be at least 2");
        require_room_for(size *= side, 0, 0);
        axes.push_back({side, wraps});
    }
    return Grid(std::move(axes));
}

Graph nodes_of(const Grid& grid) {
    Graph graph;
    for (Grid::Place place = 0; place < grid.size(); ++place) {
        std::string name = "S";
        for (std::size_t axis = grid.axes().size(); axis-- > 0;)
            name += fmt::format("-{}", grid.coordinate(place, axis));
        graph.nodes.push_back({name});
    }
    return graph;
}

Graph labelled_nodes(std::span<const unsigned> labels) {
    Graph graph;
    for (const unsigned label : labels) graph.nodes.push_back({fmt::format("S-{}", label)});
    return graph;
}

unsigned dimensions_within(unsigned size) {
    if (size < 2) throw InputError("a hypercube needs at least 2 switches");
    require_room_for(size, 0, 0);
    return static_cast<unsigned>(std::bit_width(size)) - 1;
}

/// Joins each two groups. The last `gateways` nodes of a group have its global cables.
void join_groups(Graph& graph, unsigned group_size, unsigned gateways, unsigned global_ports) {
    const unsigned first = group_size - gateways;
    for (unsigned later = 1; later <= gateways * global_ports; ++later) {
        for (unsigned earlier = 0; earlier < later; ++earlier)
            graph.edges.emplace_back(earlier * group_size + first + (later - 1) / global_ports,
                                     later * group_size + first + earlier / global_ports);
    }
}

bool is_connected(const Graph& graph) {
    DisjointSets pieces(graph.nodes.size());
    std::size_t joins = 0;
    for (const auto& [one, other] : graph.edges) joins += pieces.join(one, other) ? 1 : 0;
    return joins + 1 == graph.nodes.size();
}

/// Crosses over random pairs of cables, which keeps every degree.
void rewire(Graph& graph, std::mt19937_64& random) {
    constexpr std::size_t swaps_per_edge = 10;
    const auto sorted = [](std::uint32_t one, std::uint32_t other) {
        return std::pair(std::min(one, other), std::max(one, other));
    };
    std::set<std::pair<std::uint32_t, std::uint32_t>> present;
    for (const auto& [one, other] : graph.edges) present.insert(sorted(one, other));
    for (std::size_t swap = 0; swap < swaps_per_edge * graph.edges.size(); ++swap) {
        auto& one = graph.edges[random() % graph.edges.size()];
        auto& other = graph.edges[random() % graph.edges.size()];
        if (random() % 2 == 0) std::swap(other.first, other.second);
        const std::array crossed{sorted(one.first, other.second), sorted(other.first, one.second)};
        if (std::ranges::any_of(crossed, [&](auto edge) {
                return edge.first == edge.second || present.contains(edge);
            }))
            continue;
        present.erase(sorted(one.first, one.second));
        present.erase(sorted(other.first, other.second));
        present.insert(crossed.begin(), crossed.end());
        std::swap(one.second, other.second);
    }
}

}  // namespace

Graph grid_graph(std::span<const unsigned> sides, bool wraps) {
    const Grid grid = grid_of(sides, wraps);
    Graph graph = nodes_of(grid);
    for (std::size_t axis = 0; axis < sides.size(); ++axis) {
        for (Grid::Place place = 0; place < grid.size(); ++place) {
            if (const Grid::Place next = grid.next(place, axis, true); next != no_index)
                graph.edges.emplace_back(place, next);
        }
    }
    return graph;
}

Graph hypercube_graph(unsigned dimensions) {
    return flexible_hypercube(dimensions, {});
}

Graph enhanced_hypercube(std::span<const unsigned> cables) {
    Graph graph = hypercube_graph(static_cast<unsigned>(cables.size()));
    require_room_for(0, 0, std::accumulate(cables.begin(), cables.end(), 0U));
    for (const auto& [one, other] : std::exchange(graph.edges, {}))
        graph.edges.insert(graph.edges.end(), cables[std::countr_zero(one ^ other)], {one, other});
    return graph;
}

Graph hyperx_graph(std::span<const unsigned> sides) {
    const Grid grid = grid_of(sides, false);
    require_room_for(0, 0, std::accumulate(sides.begin(), sides.end(), 0U) - sides.size());
    Graph graph = nodes_of(grid);
    for (std::size_t axis = 0; axis < sides.size(); ++axis) {
        for (Grid::Place place = 0; place < grid.size(); ++place) {
            for (unsigned value = grid.coordinate(place, axis) + 1; value < sides[axis]; ++value)
                graph.edges.emplace_back(place, grid.with(place, axis, value));
        }
    }
    return graph;
}

Graph flexible_hypercube(unsigned dimensions, std::span<const unsigned> twinned) {
    const unsigned cube = grid_of(std::vector(dimensions, 2U), false).size();
    std::vector<unsigned> labels = indices(cube);
    std::vector<std::uint32_t> stand_in(labels.begin(), labels.end());
    for (const unsigned node : twinned) {
        stand_in[node] = static_cast<std::uint32_t>(labels.size());
        labels.push_back(cube + node);
    }
    Graph graph = labelled_nodes(labels);
    for (unsigned bit = 1; bit < cube; bit *= 2) {
        for (unsigned node = 0; node < cube; ++node) {
            if ((node & bit) != 0) continue;
            graph.edges.emplace_back(node, node | bit);
            if (std::max(stand_in[node], stand_in[node | bit]) >= cube)
                graph.edges.emplace_back(stand_in[node], stand_in[node | bit]);
        }
    }
    for (const unsigned node : twinned) graph.edges.emplace_back(node, stand_in[node]);
    return graph;
}

Graph supercube(unsigned size) {
    const unsigned dimensions = dimensions_within(size);
    return flexible_hypercube(dimensions, indices(size - (1U << dimensions)));
}

Graph random_flexible_hypercube(unsigned size, std::uint64_t seed) {
    const unsigned dimensions = dimensions_within(size);
    std::vector<unsigned> twinned = indices(1U << dimensions);
    std::mt19937_64 random(seed);
    shuffle_repeatably(twinned, random);
    twinned.resize(size - twinned.size());
    std::ranges::sort(twinned);
    return flexible_hypercube(dimensions, twinned);
}

/// The subcube of dimension i has ones down to bit i + 1, a zero there, and i free bits.
std::vector<unsigned> extensible_hypercube_labels(unsigned size) {
    const unsigned end = 2U << dimensions_within(size);
    std::vector<unsigned> labels;
    for (unsigned subcube = end / 2; subcube > 0; subcube /= 2) {
        for (unsigned offset = 0; offset < (size & subcube); ++offset)
            labels.push_back(end - 2 * subcube + offset);
    }
    return labels;
}

Graph extensible_hypercube(unsigned size) {
    const std::vector<unsigned> labels = extensible_hypercube_labels(size);
    Graph graph = labelled_nodes(labels);
    const auto join = [&](unsigned node, unsigned label) {
        graph.edges.emplace_back(
            node,
            static_cast<std::uint32_t>(std::ranges::lower_bound(labels, label) - labels.begin()));
    };
    for (unsigned subcube = 1; subcube <= size; subcube *= 2) {
        if ((size & subcube) == 0) continue;
        const unsigned smaller = size & (subcube - 1);
        for (unsigned node = size - smaller - subcube; node < size - smaller; ++node) {
            for (unsigned bit = 1; bit < subcube; bit *= 2) {
                if ((labels[node] & bit) == 0) join(node, labels[node] | bit);
            }
        }
        for (unsigned node = size - smaller; node < size; ++node) {
            const unsigned image = labels[node] & ~subcube;
            join(node, image);
            for (unsigned bit = 2 * std::bit_floor(smaller); bit < subcube; bit *= 2)
                join(node, image ^ bit);
        }
    }
    return graph;
}

Graph dragonfly_graph(unsigned group_size, unsigned global_ports) {
    const unsigned groups = group_size * global_ports + 1;
    require_room_for(std::uint64_t{groups} * group_size, 0, group_size - 1 + global_ports);
    Graph graph;
    for (unsigned node = 0; node < groups * group_size; ++node) {
        graph.nodes.push_back({fmt::format("G{}-{}", node / group_size, node % group_size)});
        for (unsigned mate = node - node % group_size; mate < node; ++mate)
            graph.edges.emplace_back(mate, node);
    }
    join_groups(graph, group_size, group_size, global_ports);
    return graph;
}

Graph dragonfly_plus_graph(unsigned leaves, unsigned spines, unsigned global_ports) {
    const unsigned groups = spines * global_ports + 1;
    const unsigned group_size = leaves + spines;
    require_room_for(std::uint64_t{groups} * group_size, 0,
                     std::max(spines, leaves + global_ports));
    Graph graph;
    for (unsigned node = 0; node < groups * group_size; ++node) {
        const unsigned place = node % group_size;
        const bool leaf = place < leaves;
        graph.nodes.push_back({fmt::format("G{}-L{}-{}", node / group_size, leaf ? 1 : 2,
                                           leaf ? place : place - leaves),
                               leaf});
        for (unsigned child = 0; !leaf && child < leaves; ++child)
            graph.edges.emplace_back(node - place + child, node);
    }
    join_groups(graph, group_size, spines, global_ports);
    return graph;
}

Graph random_regular_graph(unsigned size, unsigned degree, std::uint64_t seed) {
    require_room_for(size, 0, degree);
    if (degree < 3 || degree >= size || size * degree % 2 != 0)
        throw InputError(
            "the degree must be at least 3 and less than the number of switches, and one of the "
            "two even");
    Graph graph = labelled_nodes(indices(size));
    for (unsigned node = 0; node < size; ++node) {
        for (unsigned stride = 1; stride <= degree / 2; ++stride)
            graph.edges.emplace_back(node, (node + stride) % size);
        if (degree % 2 != 0 && node < size / 2) graph.edges.emplace_back(node, node + size / 2);
    }
    std::mt19937_64 random(seed);
    do {
        rewire(graph, random);
    } while (!is_connected(graph));
    return graph;
}

Inventory build_network(const Graph& graph, unsigned hosts_per_switch, Rate rate) {
    require_room_for(graph.nodes.size(),
                     std::ranges::count_if(graph.nodes, &Graph::Node::has_hosts) * hosts_per_switch,
                     0);
    Inventory inventory;
    const auto next_port = [&](SwitchIndex at) {
        require_room_for(0, 0, ++inventory.switches[at].port_count);
        return SwitchPort{at, static_cast<Port>(inventory.switches[at].port_count)};
    };
    for (SwitchIndex at = 0; at < graph.nodes.size(); ++at) {
        add_generated_switch(inventory, graph.nodes[at].name, 0);
        for (unsigned host = 0; graph.nodes[at].has_hosts && host < hosts_per_switch; ++host)
            add_generated_host(inventory, next_port(at), rate);
    }
    for (const auto& [one, other] : graph.edges)
        inventory.cables.push_back({next_port(one), next_port(other), rate});
    return inventory;
}

}  // namespace ibweave
