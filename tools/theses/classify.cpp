#include "theses/hypercube/symmetry.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/output.hpp"

#include <fmt/format.h>

#include <iostream>

namespace ibweave {

namespace {

struct ClassifyOptions {
    FabricSource fabric;
    bool json = false;
};

ExitCode classify_fabric(const ClassifyOptions& options) {
    const Adjacency graph = adjacency_of(load_fabric(options.fabric));
    const Classification found = classify(graph);
    if (options.json) {
        print_json({{"type", found.type()},
                    {"regular", found.is_regular()},
                    {"vertex_transitive", found.is_vertex_transitive()},
                    {"edge_transitive", found.is_edge_transitive()},
                    {"switches", graph.size()},
                    {"edges", found.edges},
                    {"switch_orbits", found.node_orbits},
                    {"edge_orbits", found.edge_orbits},
                    {"min_degree", found.least_degree},
                    {"max_degree", found.most_degree},
                    {"diameter", found.diameter},
                    {"connectivity", found.connectivity}});
        return ExitCode::Sound;
    }
    const auto negation = [](bool holds) { return holds ? "" : "not "; };
    std::cout << fmt::format(
                     "Type          {}: {}regular, {}vertex-transitive, {}edge-transitive\n",
                     found.type(), negation(found.is_regular()),
                     negation(found.is_vertex_transitive()), negation(found.is_edge_transitive()))
              << fmt::format("Switches      {}\nEdges         {}\n", graph.size(), found.edges)
              << fmt::format("Orbits        {} of switches, {} of edges\n", found.node_orbits,
                             found.edge_orbits)
              << fmt::format("Degree        {} to {}\n", found.least_degree, found.most_degree)
              << fmt::format("Diameter      {}\nConnectivity  {}\n", found.diameter,
                             found.connectivity);
    return ExitCode::Sound;
}

}  // namespace

void add_classify_command(Commands& commands) {
    auto [command, options] =
        commands.add(classify_fabric, "classify",
                     "Give the symmetry, degree, diameter and connectivity of the switches");
    add_fabric(command, options.fabric, options.json);
}

}  // namespace ibweave
