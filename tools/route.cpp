#include "commands.hpp"
#include "formats/guid2lid.hpp"
#include "formats/lft_dump.hpp"
#include "formats/mcfdbs.hpp"
#include "formats/output_directory.hpp"
#include "formats/tables_json.hpp"
#include "inputs.hpp"
#include "output.hpp"
#include "report.hpp"
#include "subnet/addressing.hpp"
#include "subnet/subnet.hpp"
#include "support/permutation.hpp"
#include "support/stopwatch.hpp"

namespace ibweave {

namespace {

void write_tables(const RouteOptions& options, const Subnet& subnet, const LidRecords& records,
                  const std::vector<RoutedGroup>& groups) {
    const Fabric& fabric = subnet.fabric();
    const UnicastRouting& unicast = subnet.unicast();
    const RunRecord record{std::string(to_string(subnet.engine())), subnet.lids().lmc(),
                           inverse_permutation(unicast.rank), unicast.path_selection, groups};
    const std::vector<OutputFile> files{
        {lft_dump_name,
         [&](std::ostream& out) {
             write_lft_dump(out, fabric, subnet.lids(), unicast.tables, options.compact);
         }},
        {guid2lid_name, [&](std::ostream& out) { write_guid2lid(out, records); }},
        {mcfdbs_name, [&](std::ostream& out) { write_mcfdbs(out, fabric, subnet.multicast()); }},
        {tables_json_name, [&](std::ostream& out) { write_tables_json(out, fabric, record); }}};
    write_directory(options.out, files);
}

Report report_on(const Subnet& subnet, std::span<const RoutedGroup> groups,
                 const Assignment& assignment, const Settings& settings) {
    Report report{.fabric = subnet.fabric(),
                  .lids = subnet.lids(),

                  .engine = std::string(to_string(subnet.engine())),
                  .lids_kept = assignment.kept,
                  .lids_moved = assignment.moved};
    measure(report, subnet.unicast().tables, subnet.multicast(), groups, settings.ignore_speeds,
            Workers(settings.threads));
    if (subnet.engine() == Engine::Mlid && subnet.lids().lmc() > 0) {
        report.warnings.emplace_back(
            "the figures are for base LIDs, which the mlid engine sends up the same way; traffic "
            "spreads only if each source uses its own LID offset");
    }
    return report;
}

}  // namespace

ExitCode route(const RouteOptions& options) {
    std::vector<std::string> warnings;
    const Log log = [&](Severity, const std::string& message) {
        print_warning(message);
        if (options.json) warnings.push_back(message);
    };

    Stopwatch stopwatch;
    Fabric fabric = load_fabric(options.fabric);
    const LidRecords records =
        options.previous.empty() ? LidRecords{} : load_lid_records(options.previous);
    double parsing = stopwatch.lap();
    const Assignment assignment = address_fabric(fabric, records, options.settings, log);
    const double addressing = stopwatch.lap();
    const std::vector<Group> groups = options.groups.empty()
                                          ? std::vector<Group>{}
                                          : load_groups(options.groups, fabric, assignment.lids);
    parsing += stopwatch.lap();

    Subnet subnet(options.settings, log);
    subnet.sweep(std::move(fabric), assignment.lids);
    std::vector<RoutedGroup> routed;
    if (!groups.empty())
        routed = subnet.route_groups(groups, {options.mft_size, !options.no_merge});
    stopwatch.lap();

    Report report = report_on(subnet, routed, assignment, options.settings);
    const double measuring = stopwatch.lap();
    if (!options.out.empty()) write_tables(options, subnet, assignment.records, routed);
    report.warnings.insert(report.warnings.begin(), warnings.begin(), warnings.end());
    report.seconds = {{"parse", parsing},
                      {"route", addressing + subnet.timings().total - subnet.timings().verify},
                      {"verify", subnet.timings().verify},
                      {"measure", measuring},
                      {"write", stopwatch.lap()}};
    print_report(report, options.json);
    return ExitCode::Sound;
}

}  // namespace ibweave
