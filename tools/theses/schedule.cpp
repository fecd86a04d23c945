#include "control/offline_subnet.hpp"
#include "formats/text/line_reader.hpp"
#include "support/errors.hpp"
#include "theses/collective/schedule_chooser.hpp"
#include "theses/collective/schedule_file.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/compared_routings.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/output.hpp"

#include <algorithm>
#include <iostream>

namespace ibweave {

namespace {

const std::map<std::string, PartitionType> partition_names{
    {"none", PartitionType::None},        {"I", PartitionType::One},
    {"II", PartitionType::Two},           {"III", PartitionType::Three},
    {"IV", PartitionType::Four},          {"leaves", PartitionType::Leaves},
    {"subtrees", PartitionType::Subtrees}};

const std::map<std::string, Balancing> balancing_names{
    {"even", Balancing::Even}, {"random", Balancing::Random}, {"off", Balancing::Off}};

struct ScheduleOptions {
    FabricSource fabric;
    std::string groups;
    std::string stored;
    ScheduleWishes wishes;
    TableSource tables;
    std::string out;
    bool simulate = false;
    OnePortModel model;
    unsigned threads = 0;
    bool json = false;
};

template <typename Choice>
std::string name_among(const std::map<std::string, Choice>& names, Choice choice) {
    return std::ranges::find(names, choice, [](const auto& named) { return named.second; })->first;
}

Json request_json(const ScheduleRequest& request) {
    return {{"partition", name_among(partition_names, request.type)},
            {"dilation", is_dilated(request.type) ? Json(request.dilation) : Json()},
            {"balance", request.type == PartitionType::None
                            ? Json()
                            : Json(name_among(balancing_names, request.balancing))}};
}

class ScheduleMaker {
public:
    explicit ScheduleMaker(const ScheduleOptions& options)
        : options_(options),
          fabric_(load_fabric(options.fabric)),
          chooser_(fabric_, options.model),
          is_in_thesis_network_(!options.tables.is_given() && chooser_.has_whole_grid()) {}

    Json run() && {
        const std::optional<Embedding>& grid = chooser_.grid();
        report_["grid"] = grid ? Json(grid->grid.name()) : Json();
        const SendSchedule schedule =
            options_.stored.empty() ? plan()
                                    : read_file(options_.stored, read_schedule, fabric_, grid);
        const ScheduleCost cost = check_schedule(fabric_, schedule);
        report_.update({{"multicasts", schedule.size()},
                        {"sends", cost.sends},
                        {"relays", cost.relays},
                        {"steps", cost.steps},
                        {"most_sends", cost.busiest}});
        if (options_.simulate) {
            if (!is_in_thesis_network_) find_tables();
            report_["network"] = is_in_thesis_network_        ? "dimension order"
                                 : options_.tables.is_given() ? "given tables"
                                                              : "fresh tables";
            const Measures measures = chooser_.time(
                schedule, is_in_thesis_network_ ? Carrier::ThesisNetwork : Carrier::Tables);
            report_.update({{"cycles", std::llround(measures.cycles)},
                            {"latency_mean", std::llround(measures.latency_mean)}});
        }
        if (!options_.out.empty())
            write_to(options_.out,
                     [&](std::ostream& out) { write_schedule(out, fabric_, grid, schedule); });
        return std::move(report_);
    }

private:
    SendSchedule plan() {
        const SendSchedule multicasts =
            multicasts_of(load_groups(options_.groups, fabric_, likely_lids(fabric_)));
        const ScheduleRequest request = fastest(multicasts, chooser_.candidates(options_.wishes));
        report_.update(request_json(request));
        return chooser_.plan(multicasts, request);
    }

    ScheduleRequest fastest(const SendSchedule& multicasts,
                            const std::vector<ScheduleRequest>& requests) {
        if (requests.size() == 1) return requests.front();
        std::uint64_t flits = 0;
        for (const Multicast& multicast : multicasts)
            flits += multicast.destinations.size() * options_.model.flits;
        if (flits > most_flits_weighed) {
            print_warning(fmt::format(
                "the partitions are not weighed, as the sends have more than {} flits; use smaller "
                "--message-flits, or choose with --partition",
                most_flits_weighed));
            return requests.front();
        }
        find_tables();
        const auto [winner, cycles] =
            chooser_.choose(multicasts, requests, is_in_thesis_network_, Workers(options_.threads));
        for (std::size_t index = 0; index < requests.size(); ++index)
            report_["candidates"].emplace_back(request_json(requests[index]))["cycles"] =
                std::llround(cycles[index]);
        return requests[winner];
    }

    void find_tables() {
        if (std::exchange(has_tables_, true)) return;
        const TableSource& source = options_.tables;
        if (!source.is_given())
            return chooser_.use_tables(
                fresh_tables(fabric_, {.threads = options_.threads}, {}, log_as_warning));
        TableSet tables = load_tables(source, fabric_);
        require_delivery(fabric_, tables, source.directory + source.lfts,
                         Workers(options_.threads));
        chooser_.use_tables(std::move(tables));
    }

    const ScheduleOptions& options_;
    Fabric fabric_;
    ScheduleChooser chooser_;
    bool is_in_thesis_network_;
    Json report_;
    bool has_tables_ = false;
};

void print_schedule_report(const Json& report) {
    const auto line = [&](const char* label, const char* key, const char* unit = "") {
        if (report.contains(key) && !report[key].is_null())
            print("{:<14}{}{}\n", label,
                  report[key].is_string() ? report[key].get<std::string>() : report[key].dump(),
                  unit);
    };
    line("Grid", "grid");
    line("Partition", "partition");
    line("Dilation", "dilation");
    line("Balance", "balance");
    line("Multicasts", "multicasts");
    line("Sends", "sends");
    line("To relays", "relays");
    line("Steps", "steps", " in the longest multicast");
    line("Busiest host", "most_sends", " sends");
    line("Timed on", "network");
    line("Done after", "cycles", " cycles");
    line("Mean latency", "latency_mean", " cycles");
    for (const Json& candidate : report.value("candidates", Json::array())) {
        if (candidate["partition"] == "none")
            print("{:<14}{} schedules; on tables, one with no partition takes {} cycles\n",
                  "Weighed", report["candidates"].size(), candidate["cycles"].dump());
    }
    std::cout << "Each destination is reached once, and no host sends before it has received.\n";
}

ExitCode make_schedule(const ScheduleOptions& options) {
    if (options.groups.empty() && options.stored.empty())
        throw InputError("name the multicasts with --groups, or a schedule with --check");
    (options.json ? print_json : print_schedule_report)(ScheduleMaker(options).run());
    return ExitCode::Sound;
}

}  // namespace

void add_schedule_command(Commands& commands) {
    constexpr unsigned largest = 1'000'000;
    auto [command, options] =
        commands.add(make_schedule, "schedule", "Turn multicasts into unicast sends");
    add_fabric(command, options.fabric, options.json);
    add_text(command, "--groups", options.groups, "FILE",
             "Each sender of each group makes one multicast");
    add_choice(command, "--partition", options.wishes.type,
               {partition_names.begin(), partition_names.end()},
               "Default: the fastest of those that tables can run");
    add_number(command, "--dilation", options.wishes.dilation, 2, Grid::most_places,
               "The side of a grid's block. Default with --partition: the least possible");
    add_choice(command, "--balance", options.wishes.balancing,
               {balancing_names.begin(), balancing_names.end()}, "Default with --partition: even");
    add_seed(command, options.wishes.seed, "For random balance. Default: 1");
    add_text(command, "--out", options.out, "FILE", "Write the schedule here");
    add_text(command, "--check", options.stored, "FILE", "Take this schedule rather than make one")
        ->excludes("--groups", "--partition", "--dilation", "--balance", "--seed", "--out");
    command.add_flag("--simulate", options.simulate, "Say how long it takes");
    add_text(command, "--tables", options.tables.directory, "DIR",
             "Time schedules on these tables");
    add_text(command, "--lfts", options.tables.lfts, "FILE", "Or on any engine's LFTs")
        ->excludes("--tables");
    add_number(command, "--message-flits", options.model.flits, 1U, largest, "Default: 32");
    add_number(command, "--start-up", options.model.start_up, 0U, largest,
               "Cycles for each send. Default: 30");
    add_threads(command, options.threads);
}

}  // namespace ibweave
