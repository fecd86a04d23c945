// What an operator waits for offline: routing at each size, and the everyday questions.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "benchmarks/median.hpp"
#include "benchmarks/timed_subnet.hpp"
#include "support/stopwatch.hpp"

namespace ibweave::testing {

namespace {

struct TimedRun {
    double seconds = 0;
    Outcome outcome;
};

/// A short run is made three times, and the middle one counts.
template <typename Time>
TimedRun median_run(const Scratch& scratch, const Words& command, Time time_of) {
    constexpr double long_enough = 5;
    std::vector<TimedRun> runs;
    do {
        Stopwatch stopwatch;
        Outcome outcome = run_ibweave(scratch, command);
        const double seconds = stopwatch.lap();
        if (outcome.status != 0) throw std::runtime_error(outcome.errors);
        runs.push_back({time_of(seconds, outcome), std::move(outcome)});
    } while (runs.size() < 3 && runs.front().seconds < long_enough);
    std::ranges::sort(runs, {}, &TimedRun::seconds);
    return runs[runs.size() / 2];
}

double seconds_for(const Scratch& scratch, const Words& command) {
    return median_run(scratch, command, [](double seconds, const Outcome&) { return seconds; })
        .seconds;
}

/// Prints its row, and returns the seconds for routing and verifying.
double print_routing(const Scratch& scratch, const Words& shape) {
    scratch.write("dump", generated(shape));
    const auto [seconds, outcome] =
        median_run(scratch, {"route", "dump", "--json"}, [](double, const Outcome& some) {
            const auto phases = nlohmann::json::parse(some.output)["seconds"];
            return phases["route"].get<double>() + phases["verify"].get<double>();
        });
    const auto report = nlohmann::json::parse(outcome.output);
    const double entries = report["switches"].get<double>() * report["highest_lid"].get<double>();
    fmt::print("| `{}` | {} | {:.3f} | {:.3f} | {:.1f} | {:.0f} | {:.0f} |\n",
               fmt::join(shape, " "), report["host_ports"].get<unsigned>(),
               report["seconds"]["parse"].get<double>(), seconds, 1e9 * seconds / entries,
               entries / 1e6, static_cast<double>(outcome.peak_kilobytes) * 1024 / 1e6);
    std::fflush(stdout);
    return seconds;
}

std::string comparison(const char* work, double seconds, const char* other, double other_seconds) {
    return fmt::format("| {} | {:.4f} | {} | {:.4f} | {:.2f} |\n", work, seconds, other,
                       other_seconds, seconds / other_seconds);
}

double seconds_in_opensms_hooks(const Words& shape) {
    constexpr int patience_seconds = 600;
    std::vector<double> runs;
    while (runs.size() < 3) {
        SimulatedSubnet live(generated(shape));
        runs.push_back(measure_engine(live, "ibweave", patience_seconds).seconds);
    }
    return median_of(runs);
}

Words with_dead_cables(Words shape, const char* count) {
    shape.insert(shape.end(), {"--scramble", "--dead-links", count});
    return shape;
}

void print_waits() {
    const Scratch scratch;
    const Words small{"mport", "24", "3"};
    const Words medium{"mport", "36", "3"};
    const Words large{"fattree", "32,32,40", "1,32,32"};
    constexpr double failures_of_small = 720 + 6912;
    fmt::print(
        "| Fabric | Hosts | Reading, s | Routing and verifying, s | ns for each entry | Tables, MB "
        "| "
        "Peak, MB |\n|---|--:|--:|--:|--:|--:|--:|\n");
    const double fresh = print_routing(scratch, small);
    std::string rows = comparison("`whatif` on 3,456 hosts, for each failure",
                                  seconds_for(scratch, {"whatif", "dump"}) / failures_of_small,
                                  "a fresh routing", fresh);
    print_routing(scratch, with_dead_cables(small, "69"));
    const double whole = print_routing(scratch, medium);
    run_ibweave(scratch, {"route", "dump", "--out", "tables", "--compact"});
    rows += comparison(
        "`trace --tables` on 11,664 hosts",
        seconds_for(scratch, {"trace", "dump", "node00000", "node05000", "--tables", "tables"}),
        "`lids --source`",
        seconds_for(scratch, {"lids", "dump", "--source", "node00000", "--tables", "tables"}));
    rows += comparison("Routing 11,664 hosts with 1% of the cables dead",
                       print_routing(scratch, with_dead_cables(medium, "233")), "with none", whole);
    rows += comparison("Routing the whole tree in OpenSM's hooks", seconds_in_opensms_hooks(medium),
                       "in the command", whole);
    print_routing(scratch, {"dragonfly+", "12", "12", "12", "2"});
    print_routing(scratch, {"dragonfly+", "16", "16", "16", "8"});
    print_routing(scratch, large);
    print_routing(scratch, with_dead_cables(large, "819"));
    print_routing(scratch, {"random", "16000", "6", "1"});
    fmt::print("\n| Work | Seconds | Beside | Seconds | Ratio |\n|---|--:|---|--:|--:|\n{}", rows);
}

}  // namespace

}  // namespace ibweave::testing

int main() try { ibweave::testing::print_waits(); } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
