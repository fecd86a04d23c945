// The plugin beside the stock engines, in the real OpenSM under ibsim.
//   engines_benchmark PLOT [DUMP...]   prints Markdown tables, and draws time against size

#include "benchmarks/timed_subnet.hpp"
#include "formats/topology/topology_file.hpp"
#include "harness/fabrics.hpp"
#include "study/plot.hpp"

#include <fmt/format.h>
#include <fstream>
#include <iostream>
#include <sstream>

namespace ibweave::testing {

namespace {

struct Trial {
    std::string name;
    Words shape;  ///< For generate; empty if the name is a file's.
    Words engines;
    bool is_plotted = false;
};

std::vector<Trial> standard_trials() {
    const Words general{"minhop", "dfsssp", "nue"};
    return {{"36-port 2-tree", {"mport", "36", "2"}, {"ftree", "minhop", "dfsssp"}, true},
            {"16-port 3-tree", {"mport", "16", "3"}, {"ftree", "minhop", "dfsssp"}, true},
            {"24-port 3-tree", {"mport", "24", "3"}, {"ftree", "minhop", "dfsssp"}, true},
            {"36-port 3-tree", {"mport", "36", "3"}, {"ftree"}, true},
            {"24-port 3-tree, 1% degraded",
             {"mport", "24", "3", "--scramble", "--dead-links", "69"},
             {"ftree", "minhop"}},
            {"24-port 3-tree, 5% degraded",
             {"mport", "24", "3", "--scramble", "--dead-links", "346", "--dead-switches", "4",
              "--dead-hosts", "100"},
             {"minhop"}},
            {"Two directors, shifted", {"director", "36", "9", "2", "shifted"}, general},
            {"One director, random", {"director", "36", "9", "1", "random"}, general},
            {"Sparse spines, 6% degraded",
             {"sparse", "36", "12", "8", "12", "--dead-links", "17"},
             general},
            {"8x8x8 torus", {"torus", "8,8,8", "2"}, {"nue"}},
            {"8x8x8 torus, 15 cables dead", {"torus", "8,8,8", "2", "--dead-links", "15"}, {"nue"}},
            {"8-cube", {"hypercube", "8", "4"}, {"nue"}},
            {"Dragonfly", {"dragonfly", "8", "4", "4"}, {"nue"}},
            {"Random graph", {"random", "256", "8", "4"}, {"nue"}}};
}

Fabric largest_subnet(std::istream&& input, const std::string& name) {
    return Fabric(std::move(split_into_subnets(read_topology(input, name)).at(0)));
}

std::string judgement_cells(const Measured& of) {
    return of.connects_hosts
               ? fmt::format("{} | {} | {:.3f}", of.verdict(), of.most_routes, of.bandwidth)
               : of.verdict() + " | | ";
}

void compare_engines(const Trial& trial, Plot& plot) {
    const Fabric fabric =
        trial.shape.empty()
            ? largest_subnet(std::ifstream(trial.name), trial.name)
            : largest_subnet(std::istringstream(generated(trial.shape)), trial.name);
    const std::string dump = dump_of(fabric);
    const Measured ours = measure_afresh(dump, "ibweave");
    const auto report = [&](const std::string& heading, const std::string& engine,
                            const Measured& of) {
        std::cout << (of.routed
                          ? fmt::format("| {} | {} | {:.3f} | {:.1f} | {:.0f} | {:.0f} | {} |",
                                        heading, engine, of.seconds, of.seconds / ours.seconds,
                                        of.seconds / ours.floor, of.megabytes, judgement_cells(of))
                          : fmt::format("| {} | {} | refuses | | | | | | |", heading, engine))
                  << std::endl;
        if (trial.is_plotted && of.routed) plot.add(engine, fabric.host_count(), of.seconds);
    };
    report(fmt::format("{}, {} hosts", std::filesystem::path(trial.name).stem().string(),
                       fabric.host_count()),
           "**ibweave**", ours);
    for (const std::string& engine : trial.engines)
        report("", engine, measure_afresh(dump, engine));
    if (trial.is_plotted) plot.add("a plain fill", fabric.host_count(), ours.floor);
}

void compare_all(const std::string& plot_file, const Words& dumps) {
    std::vector<Trial> trials = standard_trials();
    for (const std::string& dump : dumps)
        trials.push_back({dump, {}, {"ftree", "minhop", "dfsssp"}});
    Plot plot{"Routing whole fat-trees in OpenSM", "Hosts", "Seconds", true};
    std::cout << "| Fabric | Engine | Seconds | Times ours | Times the floor | MB | Verdict | Most "
                 "routes on a link | Random bandwidth |\n"
                 "|---|---|---|---|---|---|---|---|---|\n";
    for (const Trial& trial : trials) compare_engines(trial, plot);
    for (Curve& curve : plot.curves) std::erase(curve.name, '*');
    std::ofstream picture(plot_file);
    write_svg(picture, std::array{plot});
}

}  // namespace

}  // namespace ibweave::testing

int main(int count, char** arguments) try {
    if (count < 2) throw std::runtime_error("usage: engines_benchmark PLOT [DUMP...]");
    ibweave::testing::compare_all(arguments[1], {arguments + 2, arguments + count});
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
