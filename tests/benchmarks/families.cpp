// A fresh routing of every family of fabrics beside a stock engine, in the real OpenSM under ibsim.
//   families_benchmark   prints a Markdown table

#include "benchmarks/timed_subnet.hpp"
#include "formats/topology/topology_file.hpp"
#include "harness/fabrics.hpp"

#include <fmt/format.h>
#include <iostream>
#include <iterator>
#include <sstream>

namespace ibweave::testing {

namespace {

struct Family {
    std::string shape;  ///< For generate.
    std::string rival = "minhop";
    unsigned slow_spines = 0;  ///< Of a 2-level tree. Their cables run at FDR.
};

std::vector<Family> families() {
    return {{"dragonfly+ 12 12 12 2"},
            {"dragonfly+ 8 8 8 4 --dead-links 20 --scramble"},
            {"rails 8 64 8 8 16 --dead-links 20"},
            {"rails 10 32 8 16 --dead-links 30"},
            {"director 120 6 3 shifted 18 20,18,2"},
            {"sparse 100 36 20 24 random --dead-links 50"},
            {"storage 16,12,12 1,16,12 20,30,10 8,4,0 2,3,2"},
            {"islands 3 16 cores 16,8,6 1,16,8"},
            {"islands 2 16 leaves 32,40 1,16 --dead-links 20"},
            {"fattree 32,64 1,32 --dead-links 20"},
            {"fattree 48,48 1,8 1,2 --dead-links 40 --dead-hosts 100"},
            {"dragonfly 8 8 4 --dead-links 20"},
            {"random 128 16 16"},
            {"torus 12,12 16 --dead-links 6"},
            {"director 36 9 2 shifted", "dfsssp"},
            {"director 36 9 1 random", "dfsssp"},
            {"director 54 6 3 random --scramble", "dfsssp"},
            {"director 80 4 2 random --dead-links 8", "dfsssp"},
            {"mport 36 2", "minhop", 6}};
}

Fabric fabric_of(const Family& family) {
    std::istringstream words(family.shape);
    std::istringstream dump(generated({std::istream_iterator<std::string>(words), {}}));
    Inventory inventory = read_topology(dump, family.shape);
    const auto is_slow = [&](const SwitchPort& end) {
        const std::string& name = inventory.switches[end.owner].description;
        return name.starts_with("L2-") && name < fmt::format("L2-{:05}", family.slow_spines);
    };
    for (Cable& cable : inventory.cables) {
        if (is_slow(cable.one_end) || is_slow(cable.other_end)) cable.rate = parse_rate("4xFDR");
    }
    return Fabric(std::move(inventory));
}

void compare_on(const Family& family) {
    const Fabric fabric = fabric_of(family);
    const std::string dump = dump_of(fabric);
    const Measured ours = measure_afresh(dump, "ibweave");
    const Measured theirs = measure_afresh(dump, family.rival);
    if (!ours.is_sound()) throw std::runtime_error(family.shape + ": " + ours.verdict());
    const std::string rates =
        family.slow_spines > 0 ? fmt::format(", {} spines at FDR", family.slow_spines) : "";
    std::cout << fmt::format(
                     "| `{}`{} | {} | {:.3f} | {} | {:.1f} | {} / {} | {:.3f} / {:.3f} | "
                     "{:.1f} / {:.1f} |",
                     family.shape, rates, fabric.host_count(), ours.seconds, family.rival,
                     theirs.seconds / ours.seconds, ours.most_routes, theirs.most_routes,
                     ours.weighted_bandwidth, theirs.weighted_bandwidth, ours.shift_load,
                     theirs.shift_load)
              << std::endl;
}

}  // namespace

}  // namespace ibweave::testing

int main() try {
    std::cout << "| Fabric | Hosts | Seconds | Rival | Times ours | Most routes on a link, ours / "
                 "its | Weighted bandwidth | Worst shift load |\n"
                 "|---|--:|--:|---|--:|--:|--:|--:|\n";
    for (const auto& family : ibweave::testing::families()) ibweave::testing::compare_on(family);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
