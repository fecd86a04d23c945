#include "control/offline_subnet.hpp"
#include "drain/sharp.hpp"
#include "formats/tables/lft_dump.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/output.hpp"
#include "tools/common/table_files.hpp"
#include "tools/report/assessment_output.hpp"

namespace ibweave {

namespace {

struct RouteOptions {
    FabricSource fabric;
    Settings settings;
    std::string out;
    std::string lfts_file;
    bool compact = false;
    std::string groups;
    unsigned mft_size = multicast_lid_count;
    bool no_merge = false;
    std::string previous;
    std::vector<std::string> drains;
    bool rebalance = false;
    bool stages = false;
    bool ibdmchk = false;
    bool json = false;
};

Assessment assess(const OfflineSubnet& subnet) {
    const Sweep& sweep = subnet.last();
    Assessment assessment{sweep.scene().request};
    assessment.vls = subnet.unicast().vls.count;
    assessment.routed_by = &subnet;
    assessment.jobs = sweep.scene().traffic.jobs;
    assessment.steering = sweep.steering();
    assessment.transition = subnet.rollout().transition();
    measure(assessment, sweep.lfts().usable->lfts, subnet.rollout().trees().usable_mfts(),
            subnet.usable_groups());
    warn_of_slow_links(assessment);
    if (sweep.lfts().engine->traits().needs_lid_offsets && subnet.lids().lmc() > 0) {
        assessment.warnings.push_back(fmt::format(
            "the figures are for base LIDs, which the {} engine sends up the same way; traffic "
            "spreads only if each source uses its own LID offset",
            sweep.lfts().engine->name()));
    }
    return assessment;
}

/// Tables that still use a part must not pass for those of its drain. They may if its name is
/// misspelt, and no later sweep will find a part that is absent now.
void require_drained(const OfflineSubnet& subnet) {
    for (const Drain& drain : subnet.last().drains()) {
        if (drain.state == Drain::State::Absent)
            throw RoutingError("cannot drain {}: the fabric has no such switch or cable",
                               quote(drain.name));
        if (!is_done(drain)) throw RoutingError(describe(drain));
    }
}

void warn_of_sharp_trees(const OfflineSubnet& subnet, const Log& log) {
    for (const Drain& drain : subnet.last().drains()) {
        if (const std::string warning = sharp_warning(subnet.fabric(), drain); !warning.empty())
            log(Notice::SharpTreesStay, warning);
    }
}

ExitCode route(const RouteOptions& options) {
    std::vector<std::string> warnings;
    const Log log = [&](Notice, const std::string& message) {
        print_warning(message);
        if (options.json) warnings.push_back(message);
    };
    Stopwatch stopwatch;
    Fabric fabric = load_fabric(options.fabric);
    PreviousRun previous;
    if (!options.previous.empty())
        previous = load_previous(options.previous, fabric, !options.groups.empty(), log);
    const double parsing = stopwatch.lap();

    Settings settings = options.settings;
    // As in a live subnet, an engine that suited the fabric before a fault hands over to the next.
    settings.replace_unsuited_engine =
        previous.state && previous.state->engine_asked == settings.engine;
    OfflineSubnet subnet(settings, log, std::move(previous));
    subnet.intent.rebalance = options.rebalance;
    subnet.intent.drains = options.drains;
    double parsing_groups = 0;
    const auto read_groups = [&](const Fabric& swept, const LidMap& lids) {
        Stopwatch reading;
        std::vector<Group> groups;
        if (!options.groups.empty()) groups = load_groups(options.groups, swept, lids);
        parsing_groups = reading.lap();
        return groups;
    };
    subnet.sweep(std::move(fabric), read_groups, {options.mft_size, !options.no_merge});
    require_drained(subnet);
    warn_of_sharp_trees(subnet, log);
    const double routing = stopwatch.lap() - parsing_groups - subnet.rollout().verify_seconds();

    subnet.advise();
    Assessment assessment = assess(subnet);
    const double measuring = stopwatch.lap();
    if (!options.out.empty())
        write_tables(options.out,
                     {.compact = options.compact,
                      .for_ibdmchk = options.ibdmchk,
                      .with_stages = options.stages},
                     subnet);
    if (!options.lfts_file.empty())
        write_to(options.lfts_file, [&](std::ostream& out) {
            write_lfts_file(out, subnet.fabric(), subnet.lids(), subnet.unicast().lfts);
        });

    assessment.warnings.insert(assessment.warnings.begin(), warnings.begin(), warnings.end());
    assessment.seconds = {{"parse", parsing + parsing_groups},
                          {"route", routing},
                          {"verify", subnet.rollout().verify_seconds()},
                          {"measure", measuring},
                          {"write", stopwatch.lap()}};
    if (options.json)
        print_json(assessment_json(assessment));
    else
        print_assessment(assessment);
    return ExitCode::Sound;
}

}  // namespace

void add_route_command(Commands& commands) {
    auto [command, options] =
        commands.add(route, "route", "Assign LIDs, compute tables and prove them sound");
    Settings& settings = options.settings;
    add_fabric(command, options.fabric, options.json);
    auto* out = add_table_output(command, options.out, options.compact, "Write the tables here");
    command.add_flag("--ibdmchk", options.ibdmchk, "Write the inputs of ibdmchk too")->needs(out);
    add_routing(command, settings);
    add_steering(command, settings.steer_paths);
    add_text(command, "--groups", options.groups, "FILE", "Multicast groups, in JSON");
    add_number(command, "--mft-size", options.mft_size, 1U, multicast_lid_count,
               "Multicast LIDs that a switch holds. Default: all");
    command.add_flag("--no-merge", options.no_merge,
                     "Refuse rather than merge groups that do not fit");
    auto* previous = add_text(command, "--previous", options.previous, "DIR",
                              "Keep the LIDs recorded here, and repair the tables");
    command
        .add_flag("--rebalance", options.rebalance,
                  "Keep those LIDs, but route afresh, unless that is worse")
        ->needs(previous);
    add_text(command, "--lfts-file", options.lfts_file, "FILE",
             "Write the LFTs for an SM's file engine to load");
    command.add_flag("--stages", options.stages, "Write the LFTs of the stages on the way too")
        ->needs(previous)
        ->needs(out);
    add_list(command, "--drain", options.drains, "SWITCH[:PORT]",
             "Keep hosts' traffic off this switch or cable; may be repeated");
    add_speeds_and_threads(command, settings.ignore_speeds, settings.threads);
}

}  // namespace ibweave
