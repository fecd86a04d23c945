// The phases of a run on m-port 3-trees, whole and degraded, beside a plain fill of the same
// tables.

#include <benchmark/benchmark.h>

#include <cstring>
#include <sstream>

#include "formats/topology/topology_file.hpp"
#include "harness/fabrics.hpp"
#include "plan/addressing.hpp"
#include "topology/generate/damage.hpp"
#include "topology/generate/fat_tree.hpp"
#include "unicast/tree/tree_engine.hpp"
#include "verify/verifier.hpp"

namespace ibweave {

namespace {

struct Subject {
    explicit Subject(const benchmark::State& state)
        : fabric(degrade(generate_fat_tree(mport_shape(static_cast<unsigned>(state.range(0)), 3)),
                         {.dead_links = static_cast<unsigned>(state.range(1)), .scramble = true})),
          lids(likely_lids(fabric)) {}

    Fabric fabric;
    LidMap lids;
};

template <typename Phase>
void repeat(benchmark::State& state, Phase phase) {
    while (state.KeepRunning()) benchmark::DoNotOptimize(phase());
}

/// The floor: writing the bytes of tables that are in memory already.
void fill(benchmark::State& state) {
    const Subject subject(state);
    std::vector<Port> entries(std::size_t{subject.fabric.switch_count()} *
                              number(subject.lids.highest()));
    while (state.KeepRunning()) {
        std::memset(entries.data(), number(no_port), entries.size());
        benchmark::DoNotOptimize(entries.data());
        benchmark::ClobberMemory();
    }
}

void parse(benchmark::State& state) {
    const std::string dump = testing::dump_of(Subject(state).fabric);
    repeat(state, [&] {
        std::istringstream input(dump);
        return Fabric(read_topology(input, "dump"));
    });
}

void route(benchmark::State& state) {
    const Subject subject(state);
    repeat(state, [&] {
        return route_tree(testing::request_for(subject.fabric, subject.lids, Workers()));
    });
}

void verify(benchmark::State& state) {
    const Subject subject(state);
    const Lfts tables =
        route_tree(testing::request_for(subject.fabric, subject.lids, Workers())).lfts;
    repeat(state, [&] { return verify_lfts(subject.fabric, subject.lids, tables, {}, Workers()); });
}

/// 4,096 groups of 64, built, balanced and verified.
void groups(benchmark::State& state) {
    const Subject subject(state);
    const std::vector<Group> requested = testing::random_groups(subject.fabric, 4096, 64);
    OfflineSubnet subnet({}, log_nothing);
    while (state.KeepRunning()) {
        state.PauseTiming();
        subnet.controller.resume({});
        testing::route_unicast(subnet, subject.fabric, subject.lids);
        state.ResumeTiming();
        subnet.route_groups(requested);
    }
}

enum class Start : std::uint8_t { FromMemory, Afresh };

/// A sweep after one cable is pulled, verification included. Each time it is another cable.
void sweep_after_a_fault(benchmark::State& state, Start start) {
    const Subject subject(state);
    OfflineSubnet subnet({}, log_nothing);
    const Inventory parts = inventory_of(subject.fabric);
    for (std::uint64_t seed = 1; state.KeepRunning(); ++seed) {
        state.PauseTiming();
        Fabric degraded(degrade(parts, {.dead_links = 1, .seed = seed}));
        subnet.controller.resume({});
        if (start != Start::Afresh) {
            testing::route_unicast(subnet, subject.fabric, subject.lids);
            subnet.last().state();
        }
        state.ResumeTiming();
        testing::route_unicast(subnet, std::move(degraded), subject.lids);
    }
}

constexpr auto on_trees = [](auto* benchmark) {
    benchmark->ArgNames({"ports", "dead_links"})->Args({24, 0})->Args({24, 69})->Args({36, 0});
    benchmark->Unit(benchmark::kMillisecond)->UseRealTime();
};

BENCHMARK(fill)->Apply(on_trees);
BENCHMARK(parse)->Apply(on_trees);
BENCHMARK(route)->Apply(on_trees);
BENCHMARK(verify)->Apply(on_trees);
BENCHMARK(groups)->Apply(on_trees);
BENCHMARK_CAPTURE(sweep_after_a_fault, unprepared, Start::FromMemory)->Apply(on_trees);
BENCHMARK_CAPTURE(sweep_after_a_fault, afresh, Start::Afresh)->Apply(on_trees);

}  // namespace

}  // namespace ibweave

BENCHMARK_MAIN();
