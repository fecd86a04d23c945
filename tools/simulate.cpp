#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "contestants.hpp"
#include "formats/line_reader.hpp"
#include "output.hpp"
#include "progress_bar.hpp"
#include "study/shard_file.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "sweep_output.hpp"
#include "traffic/message_file.hpp"

namespace ibweave {

namespace {

/// All that decides the results, beside the routings, loads and seeds.
std::string setting_of(const Arena& arena) {
    const SimulateOptions& all = arena.options;
    const Parameters& network = all.parameters;
    const std::vector<std::uint64_t> numbers{
        arena.fabric.switch_count(),
        arena.fabric.host_count(),
        number(all.settings.engine),
        all.settings.lanes,
        arena.lids.lmc(),
        number(all.mode),
        all.free_lanes,
        all.traffic.message_flits,
        all.plan.warm_up,
        all.plan.window,
        all.plan.seed,
        number(network.switching),
        network.flit_bytes,
        network.packet_flits,
        network.buffer_flits,
        network.link_delay,
        network.switch_delay,
        network.route_delay,
        network.host_delay,
        network.start_up,
        all.multicast_first.value_or(255),
        number(network.priority_lane.value_or(Lane{most_lanes}))};
    const std::array flags{all.base_lids, all.traffic.once, all.traffic.to_self,
                           all.plan.by_unicast, network.ignore_speeds};
    return escape(fmt::format("{} {} {} {} {} {:d} {} {} {}", all.fabric.file, all.traffic.pattern,
                              all.messages, all.groups, fmt::join(numbers, ","),
                              fmt::join(flags, ""), fmt::join(network.lane_weights, ","),
                              fmt::join(all.lost_switches, ","), fmt::join(all.lost_cables, ",")));
}

class Study {
public:
    /// `arena` must outlive it.
    explicit Study(const Arena& arena)
        : arena_(arena), options_(arena.options), contestants_(load_contestants(arena)) {
        for (const Contestant& contestant : contestants_) {
            contestant.parameters.validate();
            const auto first = contestant.parameters.priority_lane;
            if (first && number(*first) >= contestant.routing->lanes())
                print_warning(fmt::format("{} has no lane {} to serve first",
                                          quote(contestant.name), number(*first)));
            if (options_.messages.empty() || script_for(contestant) != nullptr) continue;
            scripts_.push_back(read_file(options_.messages, read_messages,
                                         PortNames(arena.fabric, arena.lids), contestant.groups,
                                         options_.parameters.flit_bytes));
        }
    }

    Sweep empty_sweep() const {
        Sweep sweep{
            .setting = setting_of(arena_),
            .loads = options_.loads,
            .seeds = options_.seeds,
            .cycle_nanoseconds = options_.parameters.flit_bytes * 8 / fastest_rate(arena_.fabric),
            .flit_bytes = static_cast<double>(options_.parameters.flit_bytes),
            .scripted = !scripts_.empty() || pattern_for(contestants_.front(), 0).sources.empty()};
        if (sweep.scripted) sweep.loads = {1};
        for (const Contestant& contestant : contestants_) sweep.routings.push_back(contestant.name);
        return sweep;
    }

    RunResult run(const Sweep& sweep, std::size_t index) const {
        const Contestant& contestant = contestants_[sweep.routing_of(index)];
        RunPlan plan = options_.plan;
        plan.load = sweep.load_of(index);
        plan.seed += index % sweep.seeds;
        const auto run_with = [&](const Workload& workload) {
            return simulate(
                contestant.fabric_with_spares ? *contestant.fabric_with_spares : arena_.fabric,
                *routing_for(contestant, workload.groups), contestant.parameters, workload, plan);
        };
        const Workload* script = script_for(contestant);
        return script != nullptr ? run_with(*script) : run_with(pattern_for(contestant, plan.seed));
    }

private:
    const Workload* script_for(const Contestant& contestant) const {
        const auto found = std::ranges::find(scripts_, contestant.groups, &Workload::groups);
        return found != scripts_.end() ? &*found : nullptr;
    }

    Workload pattern_for(const Contestant& contestant, std::uint64_t seed) const {
        return make_workload(arena_.fabric, options_.traffic, contestant.groups, seed);
    }

    std::shared_ptr<const Routing> routing_for(const Contestant& contestant,
                                               std::vector<Group> groups) const {
        if (options_.plan.by_unicast || groups.empty() || groups == contestant.groups)
            return contestant.routing;
        if (!contestant.make_routing)
            throw InputError(quote(contestant.name) +
                             " has no trees for this pattern's groups; use --traffic groups, or "
                             "--by-unicast");
        for (Group& group : groups) group.mode = options_.mode;
        return contestant.make_routing(groups);
    }

    const Arena& arena_;
    const SimulateOptions& options_;
    std::vector<Contestant> contestants_;
    std::vector<Workload> scripts_;  ///< Of --messages: one for each set of groups.
};

/// Shard I of N, counting from 0, has every N-th run from the I-th on.
std::vector<std::size_t> runs_of_shard(const std::string& shard, std::size_t run_count) {
    constexpr std::size_t most_shards = 1'000'000;
    const std::size_t slash = shard.find('/');
    if (slash == std::string::npos) throw InputError("--shard takes I/N, such as 0/8");
    const std::size_t count =
        parse_count(shard.substr(slash + 1), "the number of shards", 1, most_shards);
    std::vector<std::size_t> runs;
    for (std::size_t run = parse_count(shard.substr(0, slash), "the shard", 0, count - 1);
         run < run_count; run += count)
        runs.push_back(run);
    return runs;
}

void run_all(const Study& study, std::span<const std::size_t> runs, unsigned threads,
             Sweep& sweep) {
    ProgressBar bar;
    std::mutex recording;
    Workers(threads).for_each(runs.size(), [&](std::size_t item, unsigned) {
        RunResult result = study.run(sweep, runs[item]);
        const std::lock_guard lock(recording);
        sweep.results[runs[item]] = std::move(result);
        bar.show(sweep.results.size(), runs.size());
    });
}

void warn_of_late_failures(std::span<const Failure> failures, const Sweep& sweep) {
    Time end = never;
    for (const auto& [run, result] : sweep.results) end = std::min(end, result.end);
    const auto late =
        std::ranges::count_if(failures, [&](Failure some) { return some.time >= end; });
    if (late > 0)
        print_warning(
            fmt::format("a run ended at cycle {}, before {} of the {} faults; name "
                        "earlier cycles after @, or run for longer",
                        end, late, failures.size()));
}

}  // namespace

ExitCode run_simulations(const SimulateOptions& options) {
    std::ranges::for_each(options.loads, require_possible_load);
    const Arena arena(options);
    const Study study(arena);
    Sweep sweep = study.empty_sweep();
    run_all(study, runs_of_shard(options.shard.empty() ? "0/1" : options.shard, sweep.run_count()),
            options.settings.threads, sweep);
    warn_of_late_failures(arena.failures, sweep);
    if (options.shard.empty()) return show_sweep(sweep, options.output);
    write_to(options.out, [&](std::ostream& out) { write_shard(out, sweep); });
    return ExitCode::Sound;
}

}  // namespace ibweave
