#include <bit>
#include <set>

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/property.hpp"
#include "support/errors.hpp"
#include "topology/generate/graphs.hpp"
#include "topology/recognise/grid_recognition.hpp"

namespace ibweave::testing {

namespace {

using Edges = std::set<std::pair<unsigned, unsigned>>;

Edges labelled_edges(const Graph& graph) {
    Edges edges;
    const auto label = [&](unsigned node) {
        return static_cast<unsigned>(std::stoul(graph.nodes[node].name.substr(2)));
    };
    for (const auto& [one, other] : graph.edges)
        edges.emplace(std::min(label(one), label(other)), std::max(label(one), label(other)));
    return edges;
}

struct Facts {
    std::size_t least_degree = no_index;
    std::size_t most_degree = 0;
    unsigned diameter = 0;

    explicit Facts(const Graph& graph) {
        std::vector<std::vector<unsigned>> neighbours(graph.nodes.size());
        for (const auto& [one, other] : graph.edges) {
            neighbours[one].push_back(other);
            neighbours[other].push_back(one);
        }
        for (unsigned start = 0; start < neighbours.size(); ++start) {
            least_degree = std::min(least_degree, neighbours[start].size());
            most_degree = std::max(most_degree, neighbours[start].size());
            std::vector<unsigned> distance(neighbours.size(), no_index);
            std::vector<unsigned> queue{start};
            distance[start] = 0;
            for (std::size_t next = 0; next < queue.size(); ++next) {
                for (const unsigned peer : neighbours[queue[next]]) {
                    if (distance[peer] == no_index)
                        distance[queue.emplace_back(peer)] = distance[queue[next]] + 1;
                }
            }
            diameter = std::max(diameter, std::ranges::max(distance));
        }
    }
};

std::string recognised(Inventory inventory) {
    const auto embedding = recognise_grid(SwitchGraph(Fabric(std::move(inventory))));
    if (!embedding) return "nothing";
    std::vector<Grid::Axis> axes = embedding->grid.axes();
    std::ranges::sort(axes, std::greater{}, &Grid::Axis::side);
    return Grid(axes).name();
}

}  // namespace

TEST(HypercubeFamily, HasThePublishedEdges) {
    EXPECT_EQ(labelled_edges(supercube(6)),
              (Edges{{0, 1}, {0, 2}, {1, 3}, {2, 3}, {0, 4}, {1, 5}, {4, 5}, {2, 4}, {3, 5}}));
    Edges extensible = labelled_edges(hypercube_graph(3));
    extensible.insert({{12, 13}, {12, 14}, {2, 14}, {6, 14}, {0, 12}, {4, 12}, {1, 13}, {5, 13}});
    EXPECT_EQ(labelled_edges(extensible_hypercube(11)), extensible);
    for (const auto& [size, super, extended] :
         {std::tuple(11U, 22U, 20U), {13, 27, 23}, {100, 356, 324}, {200, 812, 748}}) {
        EXPECT_EQ(supercube(size).edges.size(), super);
        EXPECT_EQ(extensible_hypercube(size).edges.size(), extended);
    }
}

TEST(HypercubeFamily, HasThePublishedDegreesAndDiameters) {
    for (unsigned size = 2; size <= 200; ++size) {
        SCOPED_TRACE(size);
        const unsigned dimensions = static_cast<unsigned>(std::bit_width(size)) - 1;
        const unsigned big = 2 * size >= 3 * std::bit_floor(size) ? 1 : 0;
        const Facts super(supercube(size));
        const Facts flexible(random_flexible_hypercube(size, size));
        const Facts extensible(extensible_hypercube(size));
        EXPECT_EQ(super.least_degree, dimensions + big);
        EXPECT_GE(flexible.least_degree, dimensions);
        EXPECT_LE(std::max(super.most_degree, flexible.most_degree), 2 * dimensions);
        EXPECT_TRUE(super.diameter == dimensions && flexible.diameter == dimensions);
        EXPECT_EQ(extensible.least_degree, dimensions);
        EXPECT_EQ(extensible.most_degree, dimensions + (std::has_single_bit(size) ? 0 : 1));
        EXPECT_EQ(extensible.diameter, dimensions + big);
    }
}

TEST(Graphs, HaveTheirDegreesAndDiameters) {
    const auto facts = [](const Graph& graph) {
        const Facts found(graph);
        return std::tuple(graph.nodes.size(), found.least_degree, found.most_degree,
                          found.diameter);
    };
    EXPECT_EQ(facts(grid_graph(std::array{5U, 6U, 7U}, true)), std::tuple(210, 6, 6, 8));
    EXPECT_EQ(facts(grid_graph(std::array{5U, 6U}, false)), std::tuple(30, 2, 4, 9));
    EXPECT_EQ(facts(hyperx_graph(std::array{4U, 5U})), std::tuple(20, 7, 7, 2));
    EXPECT_EQ(facts(dragonfly_graph(4, 2)), std::tuple(36, 5, 5, 3));
    EXPECT_EQ(facts(dragonfly_plus_graph(3, 2, 2)), std::tuple(25, 2, 5, 4));
    const Graph random = random_regular_graph(50, 5, 1);
    EXPECT_TRUE(Facts(random).least_degree == 5 && Facts(random).most_degree == 5 &&
                Facts(random).diameter <= 5);
    EXPECT_EQ(labelled_edges(random).size(), 125U);
    EXPECT_THROW(hypercube_graph(14), InputError);
    EXPECT_THROW(random_regular_graph(7, 3, 1), InputError);
    EXPECT_THROW(build_network(hypercube_graph(3), 252), InputError);
}

TEST(GridRecognition, NamesEachKindAndNothingElse) {
    const Damage scrambled{.scramble = true};
    EXPECT_EQ(recognised(grid({7, 5, 3}, true, scrambled)), "7x5x3 torus");
    EXPECT_EQ(recognised(grid({6, 3, 2}, false, scrambled)), "6x3x2 mesh");
    EXPECT_EQ(recognised(grid({4, 4, 2}, true, scrambled)), "5-dimensional hypercube");
    EXPECT_EQ(recognised(build_network(supercube(24), 1)), "3x2x2x2 torus");
    EXPECT_EQ(recognised(ring(9)), "ring of 9 switches");
    for (const Graph& other :
         {supercube(22), extensible_hypercube(21), hyperx_graph(std::array{4U, 4U}),
          dragonfly_graph(4, 2), random_regular_graph(64, 4, 1)})
        EXPECT_EQ(recognised(build_network(other, 1)), "nothing");
    EXPECT_EQ(recognised(mport(4, 3)), "nothing");
}

TEST(GridRecognition, SeesThroughFaults) {
    check_property(150, [] {
        std::vector<unsigned> sides(draw<std::size_t>(2, 3));
        for (unsigned& side : sides) side = draw(6U, 9U);
        std::ranges::sort(sides, std::greater{});
        const bool wraps = draw(0, 1) == 1;
        const unsigned most = sides.size() == 2 ? 2 : 20;
        const Damage damage{.dead_links = draw(0U, most),
                            .dead_switches = draw(0U, most / 2),
                            .scramble = true,
                            .seed = draw<std::uint64_t>(0, 9999)};
        EXPECT_EQ(recognised(grid(sides, wraps, damage)), recognised(grid(sides, wraps)));
    });
}

}  // namespace ibweave::testing
