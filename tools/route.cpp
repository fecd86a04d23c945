#include "assessment_output.hpp"
#include "commands.hpp"
#include "inputs.hpp"
#include "output.hpp"
#include "subnet/addressing.hpp"
#include "subnet/subnet.hpp"
#include "support/stopwatch.hpp"
#include "table_files.hpp"

namespace ibweave {

namespace {

Assessment assess(const Subnet& subnet, std::span<const RoutedGroup> groups,
                  const Assignment& assignment, const Settings& settings) {
    Assessment assessment{.fabric = subnet.fabric(),
                          .lids = subnet.lids(),
                          .lanes = subnet.unicast().lanes.count,
                          .engine = std::string(to_string(subnet.engine())),
                          .topology = subnet.topology(),
                          .reason = subnet.reason(),
                          .lids_kept = assignment.kept,
                          .lids_moved = assignment.moved,
                          .transition = subnet.transition()};
    measure(assessment, subnet.unicast().tables, subnet.multicast(), groups, settings.ignore_speeds,
            Workers(settings.threads));
    warn_of_slow_links(assessment);
    if (subnet.engine() == Engine::Mlid && subnet.lids().lmc() > 0) {
        assessment.warnings.emplace_back(
            "the figures are for base LIDs, which the mlid engine sends up the same way; traffic "
            "spreads only if each source uses its own LID offset");
    }
    return assessment;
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
    Legacy previous = options.previous.empty()
                          ? Legacy{}
                          : load_previous(options.previous, fabric, !options.groups.empty(), log);
    double parsing = stopwatch.lap();
    const Assignment assignment = address_fabric(fabric, previous.records, options.settings, log);
    const double addressing = stopwatch.lap();
    const std::vector<Group> groups = options.groups.empty()
                                          ? std::vector<Group>{}
                                          : load_groups(options.groups, fabric, assignment.lids);
    parsing += stopwatch.lap();

    Settings settings = options.settings;
    // As in a live subnet, an engine that suited the fabric before a fault hands over to the next.
    settings.replace_unsuited_engine =
        previous.memory && previous.memory->engine_asked == to_string(settings.engine);
    const bool had_trees = previous.memory && !previous.memory->trees.empty();
    Subnet subnet(settings, log);
    subnet.recall(std::move(previous.memory));
    const Renewal renewal = options.rebalance ? Renewal::Afresh : Renewal::Repair;
    subnet.sweep(std::move(fabric), assignment.lids, renewal);
    subnet.advise_on_balance();
    std::vector<RoutedGroup> routed;
    if (!groups.empty() || had_trees)
        routed = subnet.route_groups(groups, {options.mft_size, !options.no_merge}, previous.groups,
                                     renewal);
    stopwatch.lap();

    Assessment assessment = assess(subnet, routed, assignment, options.settings);
    const double measuring = stopwatch.lap();
    if (!options.out.empty())
        write_tables(options.out, {options.compact, options.ibdmchk}, subnet, assignment.records,
                     routed);
    assessment.warnings.insert(assessment.warnings.begin(), warnings.begin(), warnings.end());
    assessment.seconds = {{"parse", parsing},
                          {"route", addressing + subnet.timings().total - subnet.timings().verify},
                          {"verify", subnet.timings().verify},
                          {"measure", measuring},
                          {"write", stopwatch.lap()}};
    if (options.json)
        print_json(assessment_json(assessment));
    else
        print_assessment(assessment);
    return ExitCode::Sound;
}

}  // namespace ibweave
