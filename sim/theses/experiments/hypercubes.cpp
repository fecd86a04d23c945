// The hypercube-variants thesis. These claims are about graphs, and need no simulation.

#include "theses/experiments/theses.hpp"

#include "support/sequences.hpp"
#include "theses/hypercube/cube_multicast.hpp"
#include "theses/hypercube/symmetry.hpp"
#include "theses/hypercube/tree_embedding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace ibweave {

namespace {

std::vector<Node> shuffled_nodes(std::size_t count, std::mt19937_64& random) {
    std::vector nodes = indices(count);
    shuffle_repeatably(nodes, random);
    return nodes;
}

/// Sums over random multicasts, by method.
struct TreeCosts {
    std::array<double, cube_methods.size()> links{};
    std::array<double, cube_methods.size()> depth{};
};

TreeCosts costs_on_extensible_cube(unsigned size) {
    const LabelledCube cube =
        recognise_extensible_hypercube(adjacency_of(extensible_hypercube(size))).value();
    std::mt19937_64 random(size);
    TreeCosts costs;
    for (int trial = 0; trial < 500; ++trial) {
        std::vector<Node> nodes = shuffled_nodes(size, random);
        nodes.resize(2 + random() % (size / 2));
        for (const auto& [name, method] : cube_methods) {
            const CubeTree tree = multicast_on_cube(cube, method, nodes.front(), nodes);
            costs.links[number(method)] += static_cast<double>(tree.hops.size());
            costs.depth[number(method)] += tree.depth;
        }
    }
    return costs;
}

/// In percent of random trials: the embeddings that the checker finds within the thesis's bounds.
double embeddings_found(unsigned dimensions, unsigned spares, unsigned faults, SpareOrder order) {
    constexpr int trials = 100;
    const unsigned base = 1U << dimensions;
    std::mt19937_64 random(base);
    int found = 0;
    for (int trial = 0; trial < trials; ++trial) {
        const LabelledCube cube =
            recognise_flexible_hypercube(
                adjacency_of(random_flexible_hypercube(base + spares, random())))
                .value();
        std::vector<Health> health(cube.graph.size());
        const std::vector<Node> nodes = shuffled_nodes(base, random);
        for (const Node node : std::span(nodes).first(faults)) health[node] = Health::Faulty;
        const std::optional<Placement> placement = embed_binary_tree(cube, health, order);
        if (!placement) continue;
        const PlacementCost cost = check_placement(cube.graph, health, *placement);
        found += cost.dilation <= 4 && cost.congestion == 1 && cost.load == 1 && cost.expansion <= 2
                     ? 1
                     : 0;
    }
    return 100.0 * found / trials;
}

}  // namespace

/// "Almost all" is taken to mean nine in ten.
Finding hypercube_types(const Workers& workers) {
    std::vector<unsigned> sizes(199);
    std::iota(sizes.begin(), sizes.end(), 2);
    const std::map<std::string, Graph (*)(unsigned)> families{
        {"extensible", extensible_hypercube},
        {"supercube", supercube},
        {"flexible", [](unsigned size) { return random_flexible_hypercube(size, 1); }}};
    Finding finding{
        .plots = {{"Diameter", "Nodes", "Hops"}, {"Node connectivity", "Nodes", "Nodes"}}};
    std::vector<std::string> parts;
    std::size_t holding = 0;
    for (const auto& family : families) {
        const auto results = measure_each(sizes, workers, [&](unsigned size) {
            return classify(adjacency_of(family.second(size)));
        });
        const std::size_t last_type = std::ranges::count(results, "VI", &Classification::type);
        holding += 10 * last_type >= 9 * sizes.size() ? 1 : 0;
        parts.push_back(fmt::format("{} {}", family.first, last_type));
        for (std::size_t index = 0; index < sizes.size(); index += 6) {
            finding.plots[0].add(family.first, sizes[index], results[index].diameter);
            finding.plots[1].add(family.first, sizes[index], results[index].connectivity);
        }
    }
    finding.measured = fmt::format("Of the {} sizes from 2 to 200, these many are of type VI: {}",
                                   sizes.size(), fmt::join(parts, ", "));
    finding.verdict = verdict_of(holding, families.size());
    return finding;
}

Finding hypercube_multicast(const Workers& workers) {
    const std::vector<unsigned> sizes{11, 13, 23, 45, 77, 100, 150, 200};
    const std::vector<TreeCosts> results = measure_each(sizes, workers, costs_on_extensible_cube);
    Finding finding{.plots = {{"Links used", "Nodes", "Closest image over the baseline"},
                              {"Depth", "Nodes", "Closest image over the baseline"}}};
    std::vector<std::string> parts;
    std::size_t better = 0;
    for (const auto& [name, method] : std::span(cube_methods).subspan(1)) {
        std::vector<double> links;
        std::vector<double> depths;
        for (std::size_t index = 0; index < sizes.size(); ++index) {
            links.push_back(results[index].links[0] / results[index].links[number(method)]);
            depths.push_back(results[index].depth[0] / results[index].depth[number(method)]);
            finding.plots[0].add(std::string(name), sizes[index], links.back());
            finding.plots[1].add(std::string(name), sizes[index], depths.back());
            better += links.back() < 1 && depths.back() <= 1 ? 1 : 0;
        }
        parts.push_back(fmt::format(
            "{:.3f} to {:.3f} times the links of {} and {:.2f} to {:.2f} times its depth",
            std::ranges::min(links), std::ranges::max(links), name, std::ranges::min(depths),
            std::ranges::max(depths)));
    }
    finding.measured = fmt::format("Closest image has {}. It is better in both in {} of {} cases",
                                   fmt::join(parts, ", and "), better, 2 * sizes.size());
    finding.verdict = verdict_of(better, 2 * sizes.size());
    return finding;
}

Finding hypercube_embedding(const Workers& workers) {
    const std::vector<unsigned> dimensions{3, 4, 5, 6, 7};
    Finding finding{.plots = {{"n - 2 faults", "Dimensions, n", "Embeddings found, in percent"}}};
    std::vector<std::string> parts;
    std::size_t whole = 0;
    for (const SpareOrder order : {SpareOrder::BitOrdering, SpareOrder::TableLookup}) {
        const char* name = order == SpareOrder::BitOrdering ? "bit ordering" : "table lookup";
        std::array<double, 2> means{};
        for (const bool few : {false, true}) {
            const std::vector<double> found = measure_each(dimensions, workers, [&](unsigned size) {
                return embeddings_found(size, few ? (1U << size) / 4 : (1U << size) - 2, size - 2,
                                        order);
            });
            for (std::size_t index = 0; index < found.size(); ++index) {
                finding.plots[0].add(fmt::format("{}, expansion {}", name, few ? "1.25" : "2"),
                                     dimensions[index], found[index]);
                means[few ? 1 : 0] += found[index] / static_cast<double>(found.size());
                whole += !few && found[index] == 100 ? 1 : 0;
            }
        }
        parts.push_back(
            fmt::format("{} {:.1f}% at expansion 2 and {:.1f}% at 1.25", name, means[0], means[1]));
    }
    finding.measured = fmt::format("Embeddings within those bounds, with n - 2 faults: {}",
                                   fmt::join(parts, "; "));
    finding.verdict = verdict_of(whole, 2 * dimensions.size());
    return finding;
}

}  // namespace ibweave
