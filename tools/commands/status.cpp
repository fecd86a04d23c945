#include "formats/state/state_file.hpp"
#include "formats/text/line_reader.hpp"
#include "tools/common/live_arguments.hpp"
#include "tools/common/sm_statuses.hpp"
#include "tools/report/status_output.hpp"

namespace ibweave {

namespace {

struct StatusOptions {
    StatusSource source;
    Access access;
    bool reads_switches = false;
    bool json = false;
    bool prometheus = false;
    std::string out;
};

/// For the LIDs that are in use.
std::uint64_t count_differing_entries(const std::filesystem::path& state_file,
                                      const Access& access) {
    const SubnetScan scan(access);
    const Fabric fabric = scan.largest_subnet();
    const LidMap lids = find_owners(fabric);
    const Lfts held = scan.read_unicast(fabric, lids.highest());
    const RoutingState state = read_file(state_file, read_state).state;
    const Lfts written = SnapshotView(state.in_switches(), fabric).lfts().up_to(lids.highest());
    std::uint64_t count = 0;
    for (Lid lid{1}; lid <= lids.highest(); lid = lid + 1) {
        if (lids.owner(lid) != no_index)
            for_each_difference(held.column(lid), written.column(lid),
                                [&](SwitchIndex) { ++count; });
    }
    return count;
}

std::optional<StatusReport::JobList> find_job_list(const Status& status) {
    if (!status.is_running() || status.jobs_file.empty()) return std::nullopt;
    const auto time_of = [](const std::filesystem::path& file) {
        return static_cast<std::uint64_t>(version_of(file).modified.first);
    };
    std::error_code absent;
    const std::filesystem::path file = std::filesystem::canonical(status.jobs_file, absent);
    if (absent) return std::nullopt;
    const std::uint64_t confirmed = time_of(confirmation_of(file));
    return StatusReport::JobList{std::max(time_of(file), confirmed), confirmed > 0};
}

/// With nothing to tell a host's subnets apart, its metrics are for them all.
std::vector<StatusReport> read_reports(const StatusOptions& options) {
    std::vector<StatusReport> reports;
    if (options.prometheus && !options.source.sm_port && !options.reads_switches) {
        for (const std::filesystem::path& directory : options.source.find_all_directories()) {
            for (Status& status : statuses_in(directory))
                reports.push_back({std::move(status), directory});
        }
    }
    if (reports.empty())
        reports.push_back({options.source.read(), options.source.find_directory()});
    for (StatusReport& report : reports) report.job_list = find_job_list(report.status);
    return reports;
}

bool are_all_well(std::span<const StatusReport> reports) {
    const auto is_well = [](const StatusReport& report) {
        return report.is_good() || report.status.state == Status::State::Standby;
    };
    return std::ranges::all_of(reports, is_well) &&
           std::ranges::any_of(reports, &StatusReport::is_good);
}

ExitCode status(const StatusOptions& options) {
    std::vector<StatusReport> reports = read_reports(options);
    StatusReport& report = reports.front();
    const std::filesystem::path state_file = state_file_of(report.directory, report.status);
    if (options.reads_switches && (exists(state_file) || report.is_good()))
        report.differing_entries = count_differing_entries(state_file, options.access);
    const auto write = [&](std::ostream& output) {
        if (options.prometheus)
            write_status_metrics(output, reports);
        else if (options.json)
            write_status_json(output, report);
        else
            write_status_text(output, report);
    };
    if (options.out.empty())
        write(std::cout);
    else
        write_to(options.out, write);
    return are_all_well(reports) ? ExitCode::Sound : ExitCode::Faulty;
}

}  // namespace

void add_status_command(Commands& commands) {
    auto [command, options] =
        commands.add(status, "status", "Say whether ibweave is in charge, and what it has done");
    add_status_source(command, options.source);
    add_json(command, options.json);
    command
        .add_flag("--prometheus", options.prometheus, "Print metrics for the textfile collector")
        ->excludes("--json");
    add_text(command, "--out", options.out, "FILE", "Write here instead, atomically");
    command.add_flag("--switches", options.reads_switches,
                     "Read the switches' LFTs too, and compare them");
    add_access(command, options.access);
}

}  // namespace ibweave
