// The hypercube-variants thesis. These claims are about graphs, and need no simulation.

#include "theses/experiments/theses.hpp"

#include "fabric/identifiers.hpp"
#include "support/sequences.hpp"
#include "theses/hypercube/cube_multicast.hpp"
#include "theses/hypercube/symmetry.hpp"
#include "theses/hypercube/tree_embedding.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ibweave {

namespace {

std::vector<Node> shuffled_nodes(std::size_t count, std::mt19937_64& random) {
    std::vector nodes = indices(count);
    shuffle_repeatably(nodes, random);
    return nodes;
}

using GraphFamily = std::function<Graph(unsigned nodes, std::uint64_t seed)>;

/// The seeds take the sizes in turn.
Design::Measure share_without_symmetry(const GraphFamily& family, unsigned largest) {
    return [=](std::uint64_t seed) {
        double sizes = 0;
        double found = 0;
        for (auto nodes = static_cast<unsigned>(seed + 1); nodes <= largest; nodes += seed_count) {
            found += classify(adjacency_of(family(nodes, seed))).type() == "VI" ? 1 : 0;
            ++sizes;
        }
        return Sample{found / sizes, 1};
    };
}

Graph hypercube_within(unsigned nodes) {
    return hypercube_graph(std::max(3, static_cast<int>(std::bit_width(nodes)) - 1));
}

/// Sums over random multicasts.
struct TreeCosts {
    std::array<double, cube_methods.size()> links{};
    std::array<double, cube_methods.size()> depth{};
    double receivers = 0;
    double farthest = 0;
};

TreeCosts costs_on_extensible_cube(unsigned size, unsigned trials, std::uint64_t seed) {
    const LabelledCube cube =
        recognise_extensible_hypercube(adjacency_of(extensible_hypercube(size))).value();
    std::mt19937_64 random(seed);
    TreeCosts costs;
    for (unsigned trial = 0; trial < trials; ++trial) {
        std::vector<Node> nodes = shuffled_nodes(size, random);
        nodes.resize(2 + random() % (size / 2));
        for (const auto& [name, method] : cube_methods) {
            const CubeTree tree = multicast_on_cube(cube, method, nodes.front(), nodes);
            costs.links[number(method)] += static_cast<double>(tree.hops.size());
            costs.depth[number(method)] += tree.depth;
        }
        const std::vector<unsigned> hops = distances_from(cube.graph, nodes.front());
        costs.farthest += hops[std::ranges::max(nodes, {}, [&](Node node) { return hops[node]; })];
        costs.receivers += static_cast<double>(nodes.size() - 1);
    }
    return costs;
}

struct EmbeddingCase {
    unsigned dimensions;
    unsigned faults;
    Health health;
    SpareOrder order;
    unsigned trials;
};

/// The faults fall on any nodes, spares included. The checker has to confirm the thesis's bounds.
Sample share_embedded(const EmbeddingCase& which, std::uint64_t seed) {
    const unsigned size = (2U << which.dimensions) - 2;
    const LabelledCube cube = recognise_flexible_hypercube(adjacency_of(supercube(size))).value();
    std::mt19937_64 random(seed);
    double found = 0;
    for (unsigned trial = 0; trial < which.trials; ++trial) {
        std::vector<Health> health(size);
        const std::vector<Node> nodes = shuffled_nodes(size, random);
        for (const Node node : std::span(nodes).first(which.faults)) health[node] = which.health;
        const std::optional<Placement> placement = embed_binary_tree(cube, health, which.order);
        if (!placement) continue;
        const PlacementCost cost = check_placement(cube.graph, health, *placement);
        if (cost.dilation <= 4 && cost.congestion == 1 && cost.load == 1 && cost.expansion <= 2)
            ++found;
    }
    return {found / which.trials, 1};
}

}  // namespace

/// "Almost all" is taken to mean nine in ten. The six types are our own.
Design hypercube_types(Size size) {
    const unsigned largest = size == Size::Full ? 200 : 30;
    Design design{fmt::format("The share of the sizes from 2 to {} that are of type VI", largest),
                  "all sizes"};
    const auto add = [&](const char* name, Role role, const GraphFamily& family) {
        design.add({name, above(0.9), role, role == Role::Aside},
                   share_without_symmetry(family, largest));
    };
    add("extensible hypercubes", Role::Undefined,
        [](unsigned nodes, std::uint64_t) { return extensible_hypercube(nodes); });
    add("supercubes", Role::Undefined,
        [](unsigned nodes, std::uint64_t) { return supercube(nodes); });
    add("flexible hypercubes", Role::Undefined, random_flexible_hypercube);
    add("hypercubes that lack one link", Role::Aside, [](unsigned nodes, std::uint64_t) {
        Graph graph = hypercube_within(nodes);
        graph.edges.pop_back();
        return graph;
    });
    add("whole hypercubes", Role::FailingControl,
        [](unsigned nodes, std::uint64_t) { return hypercube_within(nodes); });
    return design;
}

Design hypercube_multicast(Size size) {
    Design design{"The rival's links or depth over those of closest-image trees",
                  "one link for each receiver, and the distance to the farthest"};
    const unsigned trials = size == Size::Full ? 500 : 15;
    const auto costs_on = [&](unsigned nodes) {
        return remembered(
            [=](std::uint64_t seed) { return costs_on_extensible_cube(nodes, trials, seed); });
    };
    const auto links_of = [](const auto& costs, CubeMethod rival) {
        return [=](std::uint64_t seed) {
            const TreeCosts sums = costs(seed);
            const double theirs = sums.links[number(rival)];
            return Sample{theirs / sums.links[0], theirs / sums.receivers};
        };
    };
    for (const unsigned nodes :
         size == Size::Full ? std::vector{11U, 23U, 45U, 100U, 200U} : std::vector{11U, 23U}) {
        const auto costs = costs_on(nodes);
        design.add({fmt::format("{} nodes, links of Lan's trees", nodes)},
                   links_of(costs, CubeMethod::Lan));
        design.add({fmt::format("{} nodes, depth of Lan's trees", nodes)}, [=](std::uint64_t seed) {
            const TreeCosts sums = costs(seed);
            const double theirs = sums.depth[number(CubeMethod::Lan)];
            return Sample{theirs / sums.depth[0], theirs / sums.farthest};
        });
        design.add({fmt::format("{} nodes, links of the stand-in for Sheu and Su's", nodes),
                    above(1), Role::Undefined},
                   links_of(costs, CubeMethod::SheuSu));
    }
    design.add({"a whole hypercube, links of the stand-in", above(1), Role::FailingControl, true},
               links_of(costs_on(64), CubeMethod::SheuSu));
    return design;
}

Design hypercube_embedding(Size size) {
    Design design{"The share of random sets of faults round which a tree is embedded", "all sets"};
    const unsigned most = size == Size::Full ? 6 : 4;
    for (const SpareOrder order : {SpareOrder::BitOrdering, SpareOrder::TableLookup}) {
        const auto add = [&](unsigned dimensions, unsigned faults, Health health, Role role) {
            const EmbeddingCase which{dimensions, faults, health, order,
                                      size == Size::Full ? 100U : 5U};
            design.add(
                {fmt::format("{}, n = {}, {} nodes {}",
                             order == SpareOrder::BitOrdering ? "bit ordering" : "table lookup",
                             dimensions, faults,
                             health == Health::Dead ? "dead" : "faulty but forwarding"),
                 always_one, role, health == Health::Dead},
                [which](std::uint64_t seed) { return share_embedded(which, seed); });
        };
        for (const Health health : {Health::Faulty, Health::Dead}) {
            for (unsigned dimensions = 4; dimensions <= most + 1; ++dimensions)
                add(dimensions, dimensions - 2, health, Role::Test);
        }
        const unsigned base = 1U << most;
        for (const unsigned faults : {base / 8, base / 4})
            add(most, faults, Health::Dead, Role::Aside);
        add(most, base / 2, Health::Dead, Role::FailingControl);
    }
    return design;
}

}  // namespace ibweave
