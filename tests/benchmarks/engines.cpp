// Usage: engines_benchmark DUMP [STOCK-ENGINE...]
// Prints the command's peak memory on the dump. Then, if stock engines are named, times the plugin
// and each of them in the real OpenSM under ibsim: the unicast tables, and the tree of one large
// group.

#include <fmt/core.h>

#include <iostream>

#include "harness/fabrics.hpp"
#include "opensm/simulated_subnet.hpp"

namespace ibweave::testing {

namespace {

constexpr int patience_seconds = 3600;

constexpr std::size_t largest_group = 10'000;

struct Seconds {
    double unicast = 0;
    double tree = 0;
};

double number_after(const std::string& log, const std::string& text) {
    return std::stod(log.substr(log.find(text) + text.size()));
}

/// Nothing if the engine refuses the fabric.
std::optional<Seconds> seconds_in_opensm(const std::string& dump, const std::string& engine) {
    SimulatedSubnet live(dump);
    live.start_manager({.engine = engine + ",no_fallback",
                        .plugins = "ibweave engine_timer",
                        .library_path = IBWEAVE_PLUGIN_DIR ":" IBWEAVE_TIMER_DIR});
    live.await_log("engine timer: ", 1, patience_seconds);
    if (live.log().find("engine timer: routed") == std::string::npos) return std::nullopt;
    live.await_log("SUBNET UP", 1, patience_seconds);

    const Fabric fabric = live.discover();
    std::vector<EndpointIndex> members = hosts_of(fabric);
    members.resize(std::min(members.size(), largest_group));
    live.request("join", "ff12:7e57:ffff::1", fabric, members);
    live.sweep(patience_seconds);
    live.await_log("tree timer: ", 1, patience_seconds);
    return Seconds{number_after(live.log(), "engine timer: routed "),
                   number_after(live.log(), "tree timer: ")};
}

void print_row(const std::string& engine, const std::optional<Seconds>& seconds, Seconds ours) {
    std::cout << (seconds ? fmt::format("{:<11}{:10.3f}{:8.1f}{:13.4f}{:8.1f}", engine,
                                        seconds->unicast, seconds->unicast / ours.unicast,
                                        seconds->tree, seconds->tree / ours.tree)
                          : fmt::format("{:<11}refuses this fabric", engine))
              << std::endl;
}

void compare(const std::string& path, const Words& stock_engines) {
    const Scratch scratch;
    const Outcome offline = run_ibweave(scratch, {"route", path, "--out", "tables", "--compact"});
    if (offline.status != 0) throw std::runtime_error(offline.errors);
    std::cout << offline.output
              << fmt::format("Memory     {:.0f} MB at the peak\n",
                             static_cast<double>(offline.peak_kilobytes) * 1024 / 1e6);
    if (stock_engines.empty()) return;

    const std::string dump = scratch.read(path);
    const Seconds ours = seconds_in_opensm(dump, "ibweave").value();
    std::cout << "\nEngine      Unicast s   Ratio   One tree s   Ratio\n";
    print_row("ibweave", ours, ours);
    for (const std::string& engine : stock_engines)
        print_row(engine, seconds_in_opensm(dump, engine), ours);
}

}  // namespace

}  // namespace ibweave::testing

int main(int count, char** arguments) try {
    if (count < 2) throw std::runtime_error("usage: engines_benchmark DUMP [STOCK-ENGINE...]");
    ibweave::testing::compare(std::filesystem::absolute(arguments[1]),
                              {arguments + 2, arguments + count});
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
