// Usage: engines_benchmark DUMP [STOCK-ENGINE...]
// Prints the command's peak memory on the dump. Then, if stock engines are named, times the plugin
// and each of them in the real OpenSM under ibsim.

#include <fmt/core.h>

#include <iostream>

#include "opensm/simulated_subnet.hpp"

namespace ibweave::testing {

namespace {

constexpr int patience_seconds = 3600;

/// Nothing if the engine refuses the fabric.
std::optional<double> seconds_in_opensm(const std::string& dump, const std::string& engine) {
    SimulatedSubnet live(dump);
    live.start_manager({.engine = engine + ",no_fallback",
                        .plugins = "ibweave engine_timer",
                        .library_path = IBWEAVE_PLUGIN_DIR ":" IBWEAVE_TIMER_DIR});
    live.await_log("engine timer: ", 1, patience_seconds);
    const std::string log = live.log();
    const std::string success = "engine timer: routed ";
    const std::size_t found = log.find(success);
    return found == std::string::npos
               ? std::nullopt
               : std::optional(std::stod(log.substr(found + success.size())));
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
    const double ours = seconds_in_opensm(dump, "ibweave").value();
    std::cout << fmt::format("\n{:<11}{:9.3f} s", "ibweave", ours) << std::endl;
    for (const std::string& engine : stock_engines) {
        const auto theirs = seconds_in_opensm(dump, engine);
        std::cout << (theirs ? fmt::format("{:<11}{:9.3f} s  {:.1f} times as long", engine, *theirs,
                                           *theirs / ours)
                             : fmt::format("{:<11}refuses this fabric", engine))
                  << std::endl;
    }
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
