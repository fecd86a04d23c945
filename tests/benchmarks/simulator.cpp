// Simulated cycles for each second, on one core.

#include <benchmark/benchmark.h>

#include "control/offline_subnet.hpp"
#include "harness/fabrics.hpp"
#include "network/table_routing.hpp"
#include "theses/collective/planner.hpp"
#include "traffic/patterns.hpp"
#include "traffic/run.hpp"

namespace ibweave {

namespace {

/// BookSim 2's input-queued router, with four VLs.
void on_a_grid(benchmark::State& state, const std::vector<unsigned>& sides, bool wraps,
               double load) {
    const Fabric fabric(testing::grid(sides, wraps));
    const TableRouting routing(
        fabric, fresh_tables(fabric, {.vls = wraps ? 4U : 1U}, {}, testing::fail_on_log),
        wraps ? 1 : 4);
    const Parameters parameters{.switching = Switching::Wormhole,
                                .packet_flits = 8,
                                .buffer_flits = 16,
                                .link_delay = 1,
                                .switch_delay = 2,
                                .route_delay = 2,
                                .host_delay = 1};
    const Workload workload = make_workload(fabric, {.message_flits = 8, .to_self = true}, {}, 1);
    double cycles = 0;
    while (state.KeepRunning())
        cycles += simulate(fabric, routing, parameters, workload, {.load = load}).measures.cycles;
    state.counters["cycles"] = {cycles, benchmark::Counter::kIsRate};
}

/// From the bare fabric to the checked schedule.
void schedule_240_multicasts(benchmark::State& state) {
    const Fabric fabric(testing::grid({16, 16, 16}, true));
    std::vector<Group> groups = testing::random_groups(fabric, 240, 241);
    for (Group& group : groups) group.senders.resize(1);
    while (state.KeepRunning())
        check_schedule(fabric, plan_sends(fabric, find_grid(fabric).value(), multicasts_of(groups),
                                          {PartitionType::Three, 4}));
}

BENCHMARK(schedule_240_multicasts)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(on_a_grid, mesh_at_mid_load, {8, 8}, false, 0.2);
BENCHMARK_CAPTURE(on_a_grid, torus_at_mid_load, {8, 8, 8}, true, 0.3);
BENCHMARK_CAPTURE(on_a_grid, torus_nearly_idle, {8, 8, 8}, true, 0.002);

}  // namespace

}  // namespace ibweave

BENCHMARK_MAIN();
