#include "formats/line_reader.hpp"
#include "inputs.hpp"
#include "network/grid_routing.hpp"
#include "network/table_routing.hpp"
#include "output.hpp"
#include "progress_bar.hpp"
#include "study/shard_file.hpp"
#include "subnet/addressing.hpp"
#include "subnet/fresh_tables.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "sweep_output.hpp"
#include "table_check.hpp"
#include "topology/grid_recognition.hpp"
#include "traffic/message_file.hpp"
#include "tree_schemes.hpp"

#include <fmt/format.h>

#include <memory>
#include <mutex>
#include <set>

namespace ibweave {

namespace {

/// One of the routings that a sweep compares.
struct Contestant {
    std::string name;
    std::vector<Group>
        groups;  ///< Those that the user has named, or that the tables were made for.
    std::shared_ptr<const Routing> routing;
    /// Set if it can be made for other groups too.
    std::function<std::shared_ptr<const Routing>(const std::vector<Group>&)> remake;
    std::shared_ptr<const TreeScheme> tree_scheme;
};

/// A credit loop is what the simulator is there to show, but a lost or circling packet is not.
void require_delivery(const Fabric& fabric, const TableSet& tables, const std::string& name) {
    for (const Fault& fault : check_tables(fabric, tables, {}, Workers())) {
        if (fault.kind != FaultKind::CreditLoop && fault.kind != FaultKind::MulticastStray)
            throw RoutingError(
                fmt::format("{} cannot be simulated, as {}", quote(name), fault.example));
    }
}

class Study {
public:
    explicit Study(SimulateOptions options)
        : options_(std::move(options)),
          fabric_(load_fabric(options_.fabric)),
          lids_(address_fabric(fabric_, {}, options_.settings, log_as_warning).lids) {
        Parameters& parameters = options_.parameters;
        parameters.ignore_speeds = options_.settings.ignore_speeds;
        if (parameters.buffer_flits == 0)
            parameters.buffer_flits = options_.buffer_packets * parameters.packet_flits;
        parameters.multicast_first = options_.multicast_first.value_or(0);
        if (options_.traffic.message_flits == 0)
            options_.traffic.message_flits = parameters.packet_flits;

        if (!options_.mcfdbs.empty() && options_.mcfdbs.size() != options_.lfts.size())
            throw InputError("give one --mcfdbs for each --lfts");
        for (const std::string& directory : options_.directories)
            add_tables(directory, {.directory = directory});
        for (std::size_t index = 0; index < options_.lfts.size(); ++index)
            add_tables(options_.lfts[index],
                       {.lfts = options_.lfts[index],
                        .mcfdbs = options_.mcfdbs.empty() ? "" : options_.mcfdbs[index]});
        if (contestants_.empty() && options_.schemes.empty()) options_.schemes = {"ibweave"};
        for (const std::string& scheme : options_.schemes) add_scheme(scheme);
        for (const Contestant& contestant : contestants_) {
            parameters_of(contestant).validate();
            if (!is_tolerant(contestant) &&
                options_.lost_switches.size() + options_.lost_cables.size() > 0)
                throw InputError(
                    quote(contestant.name) +
                    " cannot go round faults by itself; use --scheme fault-tolerant, or whatif");
        }
    }

    Sweep plan() const {
        Sweep sweep{.setting = setting(),
                    .loads = options_.loads,
                    .seeds = options_.seeds,
                    .cycle_nanoseconds = options_.parameters.flit_bytes * 8 / fastest_rate(fabric_),
                    .flit_bytes = static_cast<double>(options_.parameters.flit_bytes),
                    .scripted = workload_for(contestants_.front(), 0).sources.empty()};
        if (sweep.scripted) sweep.loads = {1};
        for (const Contestant& contestant : contestants_) sweep.routings.push_back(contestant.name);
        return sweep;
    }

    RunResult run(const Sweep& sweep, std::size_t index) const {
        const Contestant& contestant = contestants_[sweep.routing_of(index)];
        RunPlan plan = options_.plan;
        plan.load = sweep.load_of(index);
        plan.seed += index % sweep.seeds;
        Workload workload = workload_for(contestant, plan.seed);
        std::shared_ptr<const Routing> routing = contestant.routing;
        if (!plan.by_unicast && !workload.groups.empty() && workload.groups != contestant.groups) {
            if (!contestant.remake)
                throw InputError(quote(contestant.name) +
                                 " has no trees for this pattern's groups; use --traffic groups, "
                                 "or --by-unicast");
            for (Group& group : workload.groups) group.mode = options_.mode;
            routing = contestant.remake(workload.groups);
        }
        return simulate(contestant.tree_scheme ? contestant.tree_scheme->fabric() : fabric_,
                        *routing, parameters_of(contestant), workload, plan);
    }

private:
    static bool is_tolerant(const Contestant& contestant) {
        return contestant.tree_scheme && TreeScheme::is_tolerant(contestant.name);
    }

    Parameters parameters_of(const Contestant& contestant) const {
        constexpr std::uint8_t age_limit = 8;
        Parameters parameters = options_.parameters;
        if (is_tolerant(contestant)) {
            parameters.switching = Switching::Interleaved;
            parameters.multicast_first = options_.multicast_first.value_or(age_limit);
        }
        return parameters;
    }

    std::shared_ptr<const Routing> by_tables(TableSet tables) const {
        if (options_.base_lids) tables.path_selection.reset();
        return std::make_shared<TableRouting>(fabric_, std::move(tables), options_.free_lanes);
    }

    void add_tables(const std::string& name, TableSource source) {
        if (!options_.plan.by_unicast) source.groups = options_.groups;
        TableSet tables = load_tables(source, fabric_);
        require_delivery(fabric_, tables, name);
        Contestant& contestant = contestants_.emplace_back(Contestant{name, named_groups()});
        if (!options_.plan.by_unicast || options_.groups.empty()) {
            contestant.groups.resize(tables.groups.size());
            std::ranges::transform(tables.groups, contestant.groups.begin(), &RoutedGroup::group);
        }
        contestant.routing = by_tables(std::move(tables));
    }

    void add_scheme(const std::string& scheme) {
        Contestant contestant{scheme, named_groups()};
        if (TreeScheme::exists(scheme))
            contestant.tree_scheme = std::make_shared<TreeScheme>(scheme, fabric_, lids_, options_);
        contestant.remake =
            [this, scheme, tree = contestant.tree_scheme](
                const std::vector<Group>& groups) -> std::shared_ptr<const Routing> {
            if (tree) return tree->routing_for(groups);
            if (scheme == "ibweave")
                return by_tables(fresh_tables(fabric_, options_.settings, groups, log_as_warning));
            const std::optional<Embedding> embedding = recognise_grid(SwitchGraph(fabric_));
            if (!embedding)
                throw RoutingError(fmt::format("the scheme {} needs a torus or mesh", scheme));
            return std::make_shared<GridRouting>(fabric_, *embedding,
                                                 scheme == "adaptive"
                                                     ? GridRouting::Scheme::Adaptive
                                                     : GridRouting::Scheme::PacketCopy,
                                                 groups);
        };
        contestant.routing = contestant.remake(contestant.groups);
        contestants_.push_back(std::move(contestant));
    }

    std::vector<Group> named_groups() const {
        return options_.groups.empty() ? std::vector<Group>{}
                                       : load_groups(options_.groups, fabric_, lids_);
    }

    Workload workload_for(const Contestant& contestant, std::uint64_t seed) const {
        if (options_.messages.empty())
            return make_workload(fabric_, options_.traffic, contestant.groups, seed);
        std::ifstream input = open_for_reading(options_.messages);
        return read_messages(input, options_.messages, PortNames(fabric_, lids_), contestant.groups,
                             options_.parameters.flit_bytes);
    }

    std::string setting() const {
        const SimulateOptions& all = options_;
        const Parameters& network = all.parameters;
        const std::vector<std::uint64_t> numbers{
            fabric_.switch_count(),
            fabric_.host_count(),
            number(all.settings.engine),
            all.settings.lanes,
            lids_.lmc(),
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
        return escape(
            fmt::format("{} {} {} {} {} {:d} {} {} {}", all.fabric.file, all.traffic.pattern,
                        all.messages, all.groups, fmt::join(numbers, ","), fmt::join(flags, ""),
                        fmt::join(network.lane_weights, ","), fmt::join(all.lost_switches, ","),
                        fmt::join(all.lost_cables, ",")));
    }

    SimulateOptions options_;
    Fabric fabric_;
    LidMap lids_;
    std::vector<Contestant> contestants_;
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

}  // namespace

ExitCode run_simulations(const SimulateOptions& options) {
    std::ranges::for_each(options.loads, require_possible_load);
    const Study study(options);
    Sweep sweep = study.plan();
    run_all(study, runs_of_shard(options.shard.empty() ? "0/1" : options.shard, sweep.run_count()),
            options.settings.threads, sweep);
    if (options.shard.empty()) return show_sweep(sweep, options.output);
    write_to(options.out, [&](std::ostream& out) { write_shard(out, sweep); });
    return ExitCode::Sound;
}

}  // namespace ibweave
