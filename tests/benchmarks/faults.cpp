// One lost cable at 11,664 hosts, from the known fault to proven stages, beside a fresh routing.

#include <fmt/format.h>

#include <numeric>

#include "benchmarks/median.hpp"
#include "harness/fabrics.hpp"
#include "harness/scheduler.hpp"
#include "support/stopwatch.hpp"

namespace ibweave::testing {

namespace {

constexpr unsigned cables_pulled = 200;
constexpr unsigned steps_to_scatter = 400;

double time_a_fresh_routing(const Fabric& fabric, const LidMap& lids) {
    std::vector<double> times;
    for (int run = 0; run < 3; ++run) {
        OfflineSubnet subnet({}, log_nothing);
        Stopwatch stopwatch;
        route_unicast(subnet, fabric, lids);
        times.push_back(stopwatch.lap());
    }
    return median_of(times);
}

/// Each cable is another, so the tables that it touches are in no cache.
void time_lost_cables(std::string_view name, OfflineSubnet& subnet, double fresh) {
    Stopwatch preparing;
    subnet.prepare();
    const double prepared = preparing.lap();
    const Fabric& fabric = subnet.fabric();
    std::vector<LinkIndex> cables = cables_between_switches(fabric);
    std::erase_if(cables,
                  [&](LinkIndex cable) { return !subnet.last().scene().usable.has_cable(cable); });
    std::mt19937_64 random(1);
    std::vector<double> times;
    while (times.size() < cables_pulled) {
        const LinkIndex cable = cables[random() % cables.size()];
        Stopwatch stopwatch;
        const Observation observation{{fabric.without_cable(cable), Workers()}, subnet.lids()};
        const Proposal proposal = subnet.controller.propose(observation, subnet.intent);
        times.push_back(stopwatch.lap());
    }
    fmt::print("| {} | {:.1f} | {:.3f} | {:.1f} | {:.0f} | {:.0f} |\n", name,
               1e3 * median_of(times), median_of(times) / fresh,
               1e3 * std::reduce(times.begin(), times.end()) / cables_pulled,
               1e3 * std::ranges::max(times), 1e3 * prepared);
}

void time_faults() {
    const Fabric fabric(mport(36, 3));
    const LidMap lids = fresh_lids(fabric);
    const double fresh = time_a_fresh_routing(fabric, lids);
    fmt::print(
        "| In force | Median, ms | Over a fresh routing | Mean, ms | Longest, ms | Preparing, ms "
        "|\n"
        "|---|--:|--:|--:|--:|--:|\n");
    Scheduler scheduler(fabric, 1);
    scheduler.run(steps_to_scatter);
    const std::vector<std::string> drains{"L3-00100", "L2-00200:20"};
    const auto time_with = [&](std::string_view name, bool has_drains, bool has_jobs) {
        OfflineSubnet subnet({.jobs = has_jobs ? scheduler.jobs() : nullptr}, log_nothing);
        if (has_drains) subnet.intent.drains = drains;
        route_unicast(subnet, fabric, lids);
        time_lost_cables(name, subnet, fresh);
    };
    time_with("Nothing", false, false);
    time_with("A drained switch and a drained cable", true, false);
    time_with("Scattered jobs on all nodes", false, true);
    time_with("Both", true, true);
}

}  // namespace

}  // namespace ibweave::testing

int main() try { ibweave::testing::time_faults(); } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
