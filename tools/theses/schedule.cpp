#include "formats/text/line_reader.hpp"
#include "support/errors.hpp"
#include "theses/collective/planner.hpp"
#include "theses/collective/schedule_file.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/output.hpp"
#include "traffic/one_port.hpp"

#include <algorithm>
#include <iostream>

namespace ibweave {

namespace {

const std::map<std::string, PartitionType> partition_names{{"none", PartitionType::None},
                                                           {"I", PartitionType::One},
                                                           {"II", PartitionType::Two},
                                                           {"III", PartitionType::Three},
                                                           {"IV", PartitionType::Four}};

struct ScheduleOptions {
    FabricSource fabric;
    std::string groups;
    std::string stored;
    std::optional<PartitionType> type;
    std::optional<unsigned> dilation;
    Balancing balancing = Balancing::Even;
    std::uint64_t seed = 1;
    std::string out;
    bool simulate = false;
    OnePortModel model;
    bool json = false;
};

ScheduleRequest request_for(const Grid& grid, const ScheduleOptions& options) {
    const std::vector<unsigned> dilations = possible_dilations(grid);
    const PartitionType usual = is_torus(grid) ? PartitionType::Three : PartitionType::One;
    const bool may_do_without = dilations.empty() && !options.dilation;
    return {options.type.value_or(may_do_without ? PartitionType::None : usual),
            options.dilation.value_or(dilations.empty() ? 2 : dilations.front()), options.balancing,
            options.seed};
}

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
    line("Multicasts", "multicasts");
    line("Sends", "sends");
    line("To relays", "relays");
    line("Steps", "steps", " in the longest multicast");
    line("Busiest host", "most_sends", " sends");
    line("Done after", "cycles", " cycles");
    line("Mean latency", "latency_mean", " cycles");
    std::cout << "Each destination is reached once, and no host sends before it has received.\n";
}

ExitCode make_schedule(const ScheduleOptions& options) {
    if (options.groups.empty() && options.stored.empty())
        throw InputError("name the multicasts with --groups, or a schedule with --check");
    const Fabric fabric = load_fabric(options.fabric);
    const Embedding embedding = require_grid(fabric);
    Json report{{"grid", embedding.grid.name()}};
    SendSchedule schedule;
    if (options.stored.empty()) {
        const ScheduleRequest request = request_for(embedding.grid, options);
        schedule = plan_sends(
            fabric, embedding,
            multicasts_of(load_groups(options.groups, fabric, likely_lids(fabric))), request);
        report["partition"] =
            std::ranges::find(partition_names, request.type, [](const auto& named) {
                return named.second;
            })->first;
        report["dilation"] = request.type == PartitionType::None ? Json() : Json(request.dilation);
    } else {
        schedule = read_file(options.stored, read_schedule, fabric, embedding.grid);
    }
    const ScheduleCost cost = check_schedule(fabric, schedule);
    report.update({{"multicasts", schedule.size()},
                   {"sends", cost.sends},
                   {"relays", cost.relays},
                   {"steps", cost.steps},
                   {"most_sends", cost.busiest}});
    if (options.simulate) {
        const Measures measures =
            simulate_schedule(fabric, embedding, schedule, options.model).measures;
        report.update({{"cycles", std::llround(measures.cycles)},
                       {"latency_mean", std::llround(measures.latency_mean)}});
    }
    if (!options.out.empty())
        write_to(options.out,
                 [&](std::ostream& out) { write_schedule(out, fabric, embedding, schedule); });
    (options.json ? print_json : print_schedule_report)(report);
    return ExitCode::Sound;
}

}  // namespace

void add_schedule_command(Commands& commands) {
    constexpr unsigned largest = 1'000'000;
    auto [command, options] = commands.add(make_schedule, "schedule",
                                           "Turn multicasts on a torus or mesh into unicast sends");
    add_fabric(command, options.fabric, options.json);
    add_text(command, "--groups", options.groups, "FILE",
             "Each sender of each group makes one multicast");
    add_choice(command, "--partition", options.type,
               {partition_names.begin(), partition_names.end()},
               "Default: III on a torus and I on a mesh");
    add_number(command, "--dilation", options.dilation, 2, Grid::most_places,
               "The side of a block. Default: the least that divides all sides");
    add_choice(command, "--balance", options.balancing,
               {{"even", Balancing::Even}, {"random", Balancing::Random}, {"off", Balancing::Off}},
               "Default: even");
    add_seed(command, options.seed, "For random balance. Default: 1");
    add_text(command, "--out", options.out, "FILE", "Write the schedule here");
    add_text(command, "--check", options.stored, "FILE", "Take this schedule rather than make one")
        ->excludes("--groups", "--partition", "--dilation", "--balance", "--seed", "--out");
    auto* simulate = command.add_flag("--simulate", options.simulate,
                                      "Run it under the one-port wormhole model");
    add_number(command, "--message-flits", options.model.flits, 1U, largest, "Default: 32")
        ->needs(simulate);
    add_number(command, "--start-up", options.model.start_up, 0U, largest,
               "Cycles for each send. Default: 30")
        ->needs(simulate);
}

}  // namespace ibweave
