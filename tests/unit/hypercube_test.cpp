#include "harness/bliss.hpp"
#include "harness/expectations.hpp"
#include "harness/property.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"
#include "theses/hypercube/connectivity.hpp"
#include "theses/hypercube/cube_multicast.hpp"
#include "theses/hypercube/symmetry.hpp"
#include "theses/hypercube/tree_embedding.hpp"
#include "topology/generate/graphs.hpp"

#include <fmt/format.h>
#include <numeric>
#include <set>

namespace ibweave::testing {
namespace {

using ::testing::UnorderedElementsAre;

Adjacency joined(unsigned size, std::vector<std::pair<Node, Node>> edges) {
    return adjacency_of(Graph{std::vector<Graph::Node>(size), std::move(edges)});
}

/// A ring with a chord from each node, in Lederberg's notation.
Adjacency chorded_ring(unsigned size, const std::vector<int>& chords) {
    std::vector<std::pair<Node, Node>> edges;
    for (Node node = 0; node < size; ++node) {
        edges.emplace_back(node, (node + 1) % size);
        edges.emplace_back(node, (node + size + chords[node % chords.size()]) % size);
    }
    return joined(size, edges);
}

LabelledCube extensible(unsigned size) {
    return recognise_extensible_hypercube(adjacency_of(extensible_hypercube(size))).value();
}

std::vector<Node> some_order(std::size_t size, std::uint64_t seed) {
    std::vector<Node> nodes(size);
    std::iota(nodes.begin(), nodes.end(), 0);
    std::mt19937_64 random(seed);
    shuffle_repeatably(nodes, random);
    return nodes;
}

/// Tries every set of nodes.
unsigned plain_connectivity(const Adjacency& graph) {
    const unsigned all = (1U << graph.size()) - 1;
    unsigned least = static_cast<unsigned>(graph.size()) - 1;
    for (unsigned left = 1; left <= all; ++left) {
        unsigned reached = left & -left;
        for (std::size_t round = 0; round < graph.size() * graph.size(); ++round) {
            const std::size_t node = round % graph.size();
            for (const Node next : graph[node]) reached |= (reached >> node & 1) << next & left;
        }
        if (reached != left) least = std::min<unsigned>(least, std::popcount(all & ~left));
    }
    return least;
}

TEST(Hypercubes, EachOfTheSixTypesHasItsExample) {
    SKIP_WITHOUT_BLISS();
    EXPECT_EQ(classify(adjacency_of(hypercube_graph(4))).type(), "I");
    EXPECT_EQ(classify(chorded_ring(6, {3, -2, 2})).type(), "II");
    EXPECT_EQ(classify(chorded_ring(20, {5, -7, -7, 5})).type(), "III");
    EXPECT_EQ(classify(chorded_ring(12, {-5, -2, -4, 2, 5, -2, 2, 5, -2, -5, 4, 2})).type(), "IV");
    EXPECT_EQ(classify(joined(5, {{0, 2}, {0, 3}, {0, 4}, {1, 2}, {1, 3}, {1, 4}})).type(), "V");
    EXPECT_EQ(classify(joined(4, {{0, 1}, {1, 2}, {2, 3}})).type(), "VI");
}

TEST(Hypercubes, ExtensibleOnesHaveTheStatedFigures) {
    SKIP_WITHOUT_BLISS();
    for (unsigned size = 2; size <= 200; ++size) {
        const unsigned bits = std::bit_width(size) - 1;
        const bool whole = std::has_single_bit(size);
        const Classification found = classify(adjacency_of(extensible_hypercube(size)));
        EXPECT_EQ(found.type(), whole ? "I" : size == 3 ? "V" : "VI") << size;
        EXPECT_EQ(
            std::tuple(found.least_degree, found.most_degree, found.diameter, found.connectivity),
            std::tuple(bits, bits + (whole ? 0 : 1), bits + (size >> (bits - 1) & 1), bits))
            << size;
    }
}

TEST(Hypercubes, SupercubesHaveTheStatedFigures) {
    SKIP_WITHOUT_BLISS();
    for (unsigned size = 2; size <= 200; ++size) {
        const unsigned bits = std::bit_width(size) - 1;
        const unsigned degree = bits + (size >> (bits - 1) & 1);
        const Classification found = classify(adjacency_of(supercube(size)));
        const bool is_triple = size % 3 == 0 && std::has_single_bit(size / 3);
        EXPECT_EQ(found.type(), std::has_single_bit(size) || size == 3 ? "I"
                                : is_triple                            ? "II"
                                                                       : "VI")
            << size;
        EXPECT_EQ(std::tuple(found.least_degree, found.diameter, found.connectivity),
                  std::tuple(degree, bits, degree))
            << size;
        EXPECT_LE(found.most_degree, 2 * bits);
        const Classification flexible =
            classify(adjacency_of(random_flexible_hypercube(size, size)));
        EXPECT_EQ(flexible.diameter, bits);
        EXPECT_GE(flexible.connectivity, bits);
    }
}

TEST(Hypercubes, ConnectivityIsThatOfAPlainSearch) {
    check_property(150, [] {
        const Node size = draw(2U, 9U);
        std::vector<std::pair<Node, Node>> edges;
        for (Node node = 1; node < size; ++node) edges.emplace_back(draw(0U, node - 1), node);
        for (int left = draw(0, 40); left > 0; --left)
            edges.emplace_back(draw(0U, size - 1), draw(0U, size - 1));
        std::erase_if(edges, [](const auto& edge) { return edge.first == edge.second; });
        EXPECT_EQ(node_connectivity(joined(size, edges)), plain_connectivity(joined(size, edges)));
    });
}

TEST(Hypercubes, VariantsAreRecognisedUnderAnyNames) {
    SKIP_WITHOUT_BLISS();
    for (unsigned size = 2; size <= 200; ++size) {
        for (const bool is_flexible : {false, true}) {
            const Adjacency graph =
                renamed(adjacency_of(is_flexible ? random_flexible_hypercube(size, size)
                                                 : extensible_hypercube(size)),
                        some_order(size, size));
            const auto cube = (is_flexible ? recognise_flexible_hypercube
                                           : recognise_extensible_hypercube)(graph);
            ASSERT_TRUE(cube) << size << " " << is_flexible;
            EXPECT_EQ(renamed(cube->graph, cube->switches), graph);
        }
    }
    EXPECT_FALSE(recognise_flexible_hypercube(chorded_ring(8, {4})));
    EXPECT_FALSE(recognise_extensible_hypercube(adjacency_of(supercube(11))));
}

TEST(Hypercubes, MulticastsTakeTheStatedHops) {
    const auto hops = [](unsigned size, CubeMethod method, unsigned source,
                         std::vector<Node> labels) {
        const LabelledCube cube = extensible(size);
        for (Node& label : labels) label = cube.node_labelled(label);
        const CubeTree tree = multicast_on_cube(cube, method, cube.node_labelled(source), labels);
        std::vector<std::string> words{fmt::format("depth {}", tree.depth)};
        for (const auto& [from, to] : tree.hops)
            words.push_back(fmt::format("{}>{}", cube.labels[from], cube.labels[to]));
        return words;
    };
    EXPECT_THAT(hops(16, CubeMethod::Lan, 0, {3, 5, 7, 12}),
                UnorderedElementsAre("depth 3", "0>1", "0>4", "1>3", "1>5", "3>7", "4>12"));
    EXPECT_THAT(hops(11, CubeMethod::ClosestImage, 14, {1, 2, 3, 13}),
                UnorderedElementsAre("depth 3", "14>2", "14>12", "12>13", "2>3", "3>1"));
    EXPECT_THAT(hops(11, CubeMethod::Lan, 14, {1, 2, 3, 13}),
                AllOf(Contains("depth 4"), ::testing::SizeIs(1 + 6)));
}

TEST(Hypercubes, MulticastsReachAllDestinationsAtEverySize) {
    for (unsigned size = 2; size <= 200; ++size) {
        const LabelledCube cube = extensible(size);
        for (const unsigned count : {2U, 2 + size / 8, size}) {
            std::vector<Node> nodes = some_order(size, count);
            nodes.resize(count);
            std::vector<unsigned> depths;
            for (const auto& [name, method] : cube_methods) {
                const CubeTree tree = multicast_on_cube(cube, method, nodes.front(), nodes);
                std::set<Node> reached{nodes.front()};
                for (const auto& [from, to] : tree.hops) {
                    ASSERT_TRUE(reached.contains(from) && are_joined(cube.graph, from, to));
                    reached.insert(to);
                }
                ASSERT_THAT(nodes, ::testing::IsSubsetOf(reached)) << name << " " << size;
                depths.push_back(tree.depth);
            }
            EXPECT_LE(depths[0], depths[1]) << size;
        }
    }
}

TEST(Hypercubes, TheTreeIsEmbeddedAndRepairedAsStated) {
    const LabelledCube cube = recognise_flexible_hypercube(adjacency_of(supercube(14))).value();
    const auto embedded = [&](Health of_node_two) {
        std::vector<Health> health(14);
        health[2] = of_node_two;
        return embed_binary_tree(cube, health, SpareOrder::BitOrdering).value();
    };
    EXPECT_THAT(embedded(Health::Sound).nodes, ElementsAre(0, 2, 5, 3, 6, 1, 7));
    EXPECT_THAT(embedded(Health::Sound).paths[2], ElementsAre(0, 4, 5));
    const Placement repaired = embedded(Health::Faulty);
    EXPECT_THAT(repaired.nodes, ElementsAre(0, 10, 5, 3, 6, 1, 7));
    EXPECT_THAT(repaired.paths[1], ElementsAre(0, 2, 10));
    EXPECT_THAT(repaired.paths[3], ElementsAre(10, 11, 3));
    EXPECT_THAT(repaired.paths[4], ElementsAre(10, 6));
    EXPECT_THAT(embedded(Health::Dead).paths[1], ElementsAre(0, 8, 10));
}

TEST(Hypercubes, EveryEmbeddingKeepsItsBounds) {
    check_property(200, [] {
        const unsigned bits = draw(3U, 6U);
        const unsigned base = 1U << bits;
        const bool as_claimed = draw(0, 1) == 1;
        const unsigned size = as_claimed ? 2 * base - 2 : draw(base, 2 * base - 1);
        const LabelledCube cube = recognise_flexible_hypercube(
                                      adjacency_of(random_flexible_hypercube(size, draw(1, 1000))))
                                      .value();
        std::vector<Health> health(size);
        for (unsigned fault = 0; fault < bits - 2; ++fault)
            health[draw(0U, (as_claimed ? base : size) - 1)] =
                as_claimed ? Health::Faulty : static_cast<Health>(draw(1, 2));
        const auto placement = embed_binary_tree(cube, health, static_cast<SpareOrder>(draw(0, 1)));
        ASSERT_TRUE(placement || !as_claimed);
        if (!placement) return discard_case();
        const PlacementCost cost = check_placement(cube.graph, health, *placement);
        EXPECT_EQ(placement->nodes.size(), base - 1);
        EXPECT_LE(cost.dilation, 4);
        EXPECT_EQ(std::pair(cost.congestion, cost.load), std::pair(1U, 1U));
    });
}

TEST(Hypercubes, ThePlacementCheckerFindsPlantedFaults) {
    const Adjacency path = joined(4, {{0, 1}, {1, 2}, {2, 3}});
    const Placement crowded{{0, 3, 3}, {{}, {0, 1, 2, 3}, {0, 1, 2, 3}}};
    const PlacementCost cost = check_placement(path, std::vector<Health>(4), crowded);
    EXPECT_EQ(std::tuple(cost.dilation, cost.congestion, cost.load, cost.expansion),
              std::tuple(3U, 2U, 2U, 4.0 / 3));
    const auto verdict = [&](Node node, Health state, const Placement& placement) {
        std::vector<Health> health(4);
        health[node] = state;
        return thrown<RoutingError>([&] { check_placement(path, health, placement); });
    };
    EXPECT_THAT(verdict(3, Health::Faulty, crowded), HasSubstr("on a faulty node"));
    EXPECT_THAT(verdict(1, Health::Dead, crowded), HasSubstr("through a dead node"));
    EXPECT_THAT(verdict(0, Health::Sound, {{0, 1, 2}, {{}, {0, 1}, {0, 2}}}), HasSubstr("no link"));
    EXPECT_THAT(verdict(0, Health::Sound, {{0, 1, 2}, {{}, {0, 1}, {1, 2}}}), HasSubstr("no path"));
    EXPECT_THAT(verdict(0, Health::Sound, {{0, 1}, {{}, {0, 1}}}),
                HasSubstr("no complete binary tree"));
}

}  // namespace
}  // namespace ibweave::testing
