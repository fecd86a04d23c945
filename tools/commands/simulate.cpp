#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>

#include "formats/text/line_reader.hpp"
#include "study/shard_file.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/compared_routings.hpp"
#include "tools/common/output.hpp"
#include "tools/common/shards.hpp"
#include "tools/common/sweep_output.hpp"
#include "traffic/message_file.hpp"

namespace ibweave {

namespace {

void add_routings(CLI::App& command, SimulateOptions& options) {
    add_list(command, "--tables", options.directories, "DIR",
             "Tables written by route --out; may be repeated");
    add_list(command, "--lfts", options.lfts, "FILE",
             "Any engine's opensm-lfts.dump; may be repeated");
    add_list(command, "--mcfdbs", options.mcfdbs, "FILE", "The opensm.mcfdbs of each")
        ->needs("--lfts");
    add_list(command, "--scheme", options.schemes, "NAME",
             "May be repeated. Default, without tables: ibweave")
        ->check(CLI::IsMember(scheme_names()));
    add_list(command, "--lose-switch", options.lost_switches, "NAME[@CYCLE]",
             "For the fault-tolerant schemes; may be repeated");
    add_list(command, "--lose-cable", options.lost_cables, "SWITCH:PORT[@CYCLE]", "Likewise");
    add_routing(command, options.settings);
    command.add_flag("--base-lids", options.base_lids, "Hosts use no other LIDs");
    add_number(command, "--free-vls,--free-lanes", options.free_vls, 1U, most_vls,
               "VLs among which a packet takes any");
}

void add_traffic(CLI::App& command, SimulateOptions& options) {
    constexpr Time most_cycles = 100'000'000;
    add_text(command, "--traffic", options.traffic.pattern, "PATTERN",
             "Default: uniform, or with --jobs, job-rings" + list_patterns());
    add_text(command, "--messages", options.messages, "FILE", "These messages instead")
        ->excludes("--traffic");
    add_text(command, "--groups", options.groups, "FILE", "Multicast groups, in JSON");
    add_list(command, "--load", options.loads, "X,...",
             "Flits that each source offers in a cycle. Default: 0.5")
        ->delimiter(',');
    command.add_flag("--once", options.traffic.once, "Each source sends one message")
        ->excludes("--load");
    command.add_flag("--to-self", options.traffic.to_self, "Uniform traffic includes the source");
    command.add_flag("--by-unicast", options.plan.by_unicast,
                     "Send to each receiver of a group in turn");
    add_choice(command, "--mode", options.mode,
               {{"shared", GroupMode::Shared},
                {"per-source", GroupMode::PerSource},
                {"per-root", GroupMode::PerRoot}},
               "Of a pattern's groups. Default: shared");
    add_number(command, "--message-flits", options.traffic.message_flits, 1U, most_message_flits,
               "Default: one packet");
    add_number(command, "--warm-up", options.plan.warm_up, 0, most_cycles, "Cycles. Default: 2000");
    add_number(command, "--cycles", options.plan.window, 1, most_cycles,
               "That are measured. Default: 8000");
    add_seed(command, options.plan.seed, "Default: 1");
    add_number(command, "--seeds", options.seeds, 1, 10'000,
               "Runs for each point, from that seed on. Default: 1");
}

void add_network(CLI::App& command, SimulateOptions& options) {
    constexpr unsigned largest = 30'000;
    Parameters& network = options.parameters;
    add_choice(command, "--switching", network.switching,
               {{"cut-through", Switching::CutThrough},
                {"wormhole", Switching::Wormhole},
                {"store-and-forward", Switching::StoreAndForward},
                {"interleaved", Switching::Interleaved}},
               "Default: cut-through");
    add_number(command, "--flit-bytes", network.flit_bytes, 1U, largest, "Default: 64");
    add_number(command, "--packet-flits", network.packet_flits, 1U, largest, "Default: 32");
    add_number(command, "--buffer-packets", options.buffer_packets, 1U, largest,
               "For each VL. Default: 8");
    add_number(command, "--buffer-flits", network.buffer_flits, 1U,
               std::uint64_t{largest} * largest, "The same in flits")
        ->excludes("--buffer-packets");
    add_number(command, "--link-delay", network.link_delay, 1U, largest, "Cycles. Default: 4");
    add_number(command, "--switch-delay", network.switch_delay, 0U, largest,
               "Cycles, pipelined. Default: 24");
    add_number(command, "--route-delay", network.route_delay, 0U, largest,
               "Cycles, at the front of a buffer. Default: 0");
    add_number(command, "--host-delay", network.host_delay, 0U, largest, "Cycles. Default: 0");
    add_number(command, "--start-up", network.start_up, 0U, largest,
               "Cycles for which each send occupies its host. Default: 0");
    add_number(command, "--multicast-first", options.multicast_first, 0, 255,
               "Times that a waiting unicast may be overtaken. Default: 0, or 8 if fault-tolerant");
    add_list(command, "--vl-weights,--lane-weights", network.vl_weights, "N,...",
             "Packets in each VL's turn. Default: 1")
        ->delimiter(',')
        ->check(CLI::Range(1U, largest));
    add_number(command, "--priority-vl,--priority-lane", network.priority_vl, 0, most_vls - 1,
               "Serve this one first");
}

/// Shard files of version 1 hold these engines by their place here. Any other gets a hash.
std::uint64_t engine_number(std::string_view name) {
    constexpr std::array numbered{"auto", "tree", "mlid", "plain", "dor", "general"};
    const auto* found = std::ranges::find(numbered, name);
    return found != numbered.end() ? found - numbered.begin() : std::hash<std::string_view>{}(name);
}

/// All that decides the results, beside the routings, loads and seeds.
std::string setting_of(const SimulationInputs& inputs) {
    const SimulateOptions& all = inputs.options;
    const Parameters& network = all.parameters;
    const std::vector<std::uint64_t> numbers{inputs.fabric.switch_count(),
                                             inputs.fabric.host_count(),
                                             engine_number(all.settings.engine),
                                             all.settings.vls,
                                             inputs.lids.lmc(),
                                             number(all.mode),
                                             all.free_vls,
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
                                             number(network.priority_vl.value_or(Vl{most_vls}))};
    const std::array flags{all.base_lids, all.traffic.once, all.traffic.to_self,
                           all.plan.by_unicast, network.ignore_speeds};
    std::string jobs;
    for (const JobEntry& job :
         all.settings.jobs ? all.settings.jobs->jobs : std::vector<JobEntry>())
        jobs += fmt::format(" {:x}", number(id_of(job)));
    return escape(fmt::format("{} {} {} {} {} {:d} {} {} {}", all.fabric.file, all.traffic.pattern,
                              all.messages, all.groups, fmt::join(numbers, ","),
                              fmt::join(flags, ""), fmt::join(network.vl_weights, ","),
                              fmt::join(all.lost_switches, ","), fmt::join(all.lost_cables, ",")) +
                  jobs);
}

class Study {
public:
    /// `inputs` must outlive it.
    explicit Study(const SimulationInputs& inputs)
        : inputs_(inputs), options_(inputs.options), routings_(load_routings(inputs)) {
        for (const ComparedRouting& compared : routings_) {
            compared.parameters.validate();
            const auto first = compared.parameters.priority_vl;
            if (first && number(*first) >= compared.routing->vls())
                print_warning(fmt::format("{} has no VL {} to serve first", quote(compared.name),
                                          number(*first)));
            if (options_.messages.empty() || script_for(compared) != nullptr) continue;
            scripts_.push_back(read_file(options_.messages, read_messages,
                                         PortNames(inputs.fabric, inputs.lids), compared.groups,
                                         options_.parameters.flit_bytes));
        }
    }

    LoadSweep empty_sweep() const {
        LoadSweep sweep{
            .setting = setting_of(inputs_),
            .loads = options_.loads,
            .seeds = options_.seeds,
            .cycle_nanoseconds = options_.parameters.flit_bytes * 8 / fastest_rate(inputs_.fabric),
            .flit_bytes = static_cast<double>(options_.parameters.flit_bytes),
            .scripted = !scripts_.empty() || pattern_for(routings_.front(), 0).sources.empty()};
        if (sweep.scripted) sweep.loads = {1};
        for (const ComparedRouting& compared : routings_) sweep.routings.push_back(compared.name);
        return sweep;
    }

    RunResult run(const LoadSweep& sweep, std::size_t index) const {
        const ComparedRouting& compared = routings_[sweep.routing_of(index)];
        RunPlan plan = options_.plan;
        plan.load = sweep.load_of(index);
        plan.seed += index % sweep.seeds;
        const auto run_with = [&](const Workload& workload) {
            return simulate(
                compared.fabric_with_spares ? *compared.fabric_with_spares : inputs_.fabric,
                *routing_for(compared, workload.groups), compared.parameters, workload, plan);
        };
        const Workload* script = script_for(compared);
        return script != nullptr ? run_with(*script) : run_with(pattern_for(compared, plan.seed));
    }

private:
    const Workload* script_for(const ComparedRouting& compared) const {
        const auto found = std::ranges::find(scripts_, compared.groups, &Workload::groups);
        return found != scripts_.end() ? &*found : nullptr;
    }

    Workload pattern_for(const ComparedRouting& compared, std::uint64_t seed) const {
        return make_workload(inputs_.fabric, options_.traffic, compared.groups, seed);
    }

    std::shared_ptr<const Routing> routing_for(const ComparedRouting& compared,
                                               std::vector<Group> groups) const {
        if (options_.plan.by_unicast || groups.empty() || groups == compared.groups)
            return compared.routing;
        if (!compared.make_routing)
            throw InputError(quote(compared.name) +
                             " has no trees for this pattern's groups; use --traffic groups, or "
                             "--by-unicast");
        for (Group& group : groups) group.mode = options_.mode;
        return compared.make_routing(groups);
    }

    const SimulationInputs& inputs_;
    const SimulateOptions& options_;
    std::vector<ComparedRouting> routings_;
    std::vector<Workload> scripts_;  ///< Of --messages: one for each set of groups.
};

void run_all(const Study& study, std::span<const std::size_t> runs, unsigned threads,
             LoadSweep& sweep) {
    ProgressBar bar;
    std::mutex recording;
    Workers(threads).for_each(runs.size(), [&](std::size_t item, unsigned) {
        RunResult result = study.run(sweep, runs[item]);
        const std::lock_guard lock(recording);
        sweep.results[runs[item]] = std::move(result);
        bar.show(sweep.results.size(), runs.size());
    });
}

void warn_of_late_failures(std::span<const Failure> failures, const LoadSweep& sweep) {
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

ExitCode run_simulations(const SimulateOptions& options) {
    std::ranges::for_each(options.loads, require_possible_load);
    const SimulationInputs inputs(options);
    const Study study(inputs);
    LoadSweep sweep = study.empty_sweep();
    run_all(study, items_of_shard(options.shard, sweep.run_count()), options.settings.threads,
            sweep);
    warn_of_late_failures(inputs.failures, sweep);
    if (options.shard.empty()) return show_sweep(sweep, options.output);
    write_to(options.out, [&](std::ostream& out) { write_shard(out, sweep); });
    return ExitCode::Sound;
}

}  // namespace

void add_simulate_command(Commands& commands) {
    auto [command, options] =
        commands.add(run_simulations, "simulate", "Run traffic through the tables, flit by flit");
    add_fabric(command, options.fabric, options.output.json);
    add_routings(command, options);
    add_traffic(command, options);
    add_network(command, options);
    add_speeds_and_threads(command, options.settings.ignore_speeds, options.settings.threads);
    add_sweep_output(command, options.output);
    add_shard(command, options.shard, options.out)->excludes("--csv", "--svg", "--json");
}

}  // namespace ibweave
