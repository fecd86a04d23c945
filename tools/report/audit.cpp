#include "tools/report/audit.hpp"

#include "audit/fault_reach.hpp"
#include "control/offline_subnet.hpp"
#include "lids/lmc_choice.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "verify/multicast_check.hpp"
#include "verify/verifier.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <filesystem>

namespace ibweave {

namespace {

void warn_of_gaps(const TableSet& tables, Assessment& assessment) {
    const Fabric& fabric = assessment.fabric;
    if (lmc_found(fabric) > tables.lids.lmc()) {
        assessment.warnings.push_back(
            fmt::format("the hosts in the dump have LMC {}, but the tables serve LMC {} only",
                        lmc_found(fabric), tables.lids.lmc()));
    }
    std::vector<SwitchIndex> blank;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        Lid lid = tables.lids.highest();
        while (lid != no_lid && tables.unicast.entry(at, lid) == no_port)
            lid = static_cast<Lid>(number(lid) - 1);
        if (lid == no_lid) blank.push_back(at);
    }
    if (blank.empty()) return;
    assessment.warnings.push_back(fmt::format(
        "switches that have no table: {}, the first {}; are the two dumps of the same moment?",
        blank.size(), switch_name(fabric, blank.front())));
}

/// No SM sends copies to a switch that has no mask for them.
void warn_of_missing_masks(const Mfts& multicast, Assessment& assessment) {
    const Fabric& fabric = assessment.fabric;
    for (const auto& [lid, tree] : multicast) {
        for (const SwitchPort output : tree) {
            const SwitchIndex next = fabric.link_at(output.owner, output.port).peer_switch;
            if (next == no_index || std::ranges::binary_search(tree, next, {}, &SwitchPort::owner))
                continue;
            assessment.warnings.push_back(
                fmt::format("multicast LID {:#06x} is sent to {}, which has no mask for it; is the "
                            "dump cut short?",
                            number(lid), switch_name(fabric, next)));
            return;
        }
    }
}

/// Verifies tables that come from files.
void examine(const TableSet& tables, Assessment& assessment) {
    const Mfts unclaimed = masks_of_no_group(tables);
    assessment.faults = check_tables(assessment.fabric, tables, unclaimed, assessment.workers);
    count_between_hosts(assessment.fabric, tables, assessment.faults, assessment.workers);
    if (!unclaimed.empty()) {
        assessment.warnings.push_back(
            fmt::format("multicast LIDs whose members are unknown: {}; they are checked for loops "
                        "and duplicates, but lost copies need --groups",
                        unclaimed.size()));
    }
    warn_of_gaps(tables, assessment);
    warn_of_missing_masks(tables.multicast, assessment);
}

/// The groups as they were given, or as the masks show them.
std::vector<Group> groups_served_by(const Fabric& fabric, const TableSet& tables) {
    std::vector<Group> groups;
    for (const RoutedGroup& routed : tables.groups) groups.push_back(routed.group);
    for (const auto& [lid, tree] : masks_of_no_group(tables))
        groups.push_back(group_in_masks(fabric, lid, tree));
    for (Group& group : groups) group.lid = no_lid;
    return groups;
}

TableSet route_like(const AssessedTables* theirs, const Fabric& fabric,
                    const CheckOptions& options) {
    Settings settings{.ignore_speeds = options.ignore_speeds,
                      .threads = options.threads,
                      .steer_paths = options.steer_paths,
                      .jobs = options.jobs};
    std::vector<Group> groups;
    if (theirs != nullptr) {
        settings.vls = theirs->tables.vls.count;
        groups = groups_served_by(fabric, theirs->tables);
    } else if (!options.tables.groups.empty()) {
        groups = load_groups(options.tables.groups, fabric, likely_lids(fabric));
    }
    return fresh_tables(fabric, settings, groups, log_nothing);
}

}  // namespace

void require_other_than_inputs(const std::string& out, const CheckOptions& options) {
    const auto& [fabric, tables] = std::tie(options.fabric, options.tables);
    std::vector inputs = options.plans;
    inputs.insert(inputs.end(),
                  {fabric.file, fabric.names, fabric.roots, fabric.compute_nodes, fabric.io_nodes,
                   tables.directory, tables.lfts, tables.mcfdbs, tables.groups, options.jobs_file});
    const std::filesystem::path path = out;
    // No input in a directory has a name such as ours.
    const bool may_be_in_a_directory = std::filesystem::exists(path) &&
                                       path.extension() != ".csv" && path.extension() != ".ndt" &&
                                       path.extension() != ".html";
    for (const std::string& input : inputs) {
        if (std::error_code absent;
            std::filesystem::equivalent(input, path, absent) ||
            (may_be_in_a_directory &&
             std::filesystem::equivalent(input, std::filesystem::absolute(path).parent_path(),
                                         absent)))
            throw InputError("the output would replace the input " + quote(input));
    }
}

AssessedTables::AssessedTables(const Fabric& fabric, TableSet given, const CheckOptions& options)
    : tables(std::move(given)),
      assessment{{fabric, tables.lids, options.ignore_speeds, Workers(options.threads)}} {
    assessment.vls = tables.vls.count;
    KnownTraffic traffic(fabric, options.jobs.get());
    assessment.jobs = std::move(traffic.jobs);
    assessment.ignores_other_jobs = options.jobs && options.jobs_file.empty();
    if (options.steer_paths && tables.path_selection) assessment.steering = &*tables.path_selection;
    if (traffic.unknown_storage) assessment.warnings.push_back(*traffic.unknown_storage);
    for (const Job& job : assessment.jobs)
        std::ranges::copy(job.warnings, std::back_inserter(assessment.warnings));
}

Audit::Audit(const CheckOptions& options) : fabric(load_fabric(options.fabric)) {
    const auto add_figures = [&](AssessedTables& some) {
        measure(some.assessment, some.tables.unicast, some.tables.multicast, some.tables.groups);
    };
    if (options.tables.is_given()) {
        theirs =
            std::make_unique<AssessedTables>(fabric, load_tables(options.tables, fabric), options);
        examine(theirs->tables, theirs->assessment);
        add_figures(*theirs);
    }
    if (!options.tables.mcfdbs.empty() && theirs->tables.multicast.empty())
        theirs->assessment.warnings.emplace_back("the MFTs are empty, so only unicast is checked");
    cabling =
        audit_cabling(fabric, Workers(options.threads), load_plans(options.plans, options.fabric));
    if (options.no_compare) return;
    try {
        // Routing has verified them already.
        ours = std::make_unique<AssessedTables>(fabric, route_like(theirs.get(), fabric, options),
                                                options);
        add_figures(*ours);
    } catch (const RoutingError& error) {
        if (!theirs) throw;
        theirs->assessment.warnings.push_back(
            fmt::format("there is nothing to compare with: {}", error.what()));
    }
}

std::vector<Contrast> contrast(const Audit& audit) {
    std::vector<Contrast> rows;
    const auto add = [&](const std::string& label, const auto& figure) {
        Contrast row{label, audit.theirs ? figure(audit.theirs->assessment) : "",
                     audit.ours ? figure(audit.ours->assessment) : ""};
        if (!row.theirs.empty() || !row.ours.empty()) rows.push_back(std::move(row));
    };
    const auto add_unicast = [&](const char* label, int decimals, const auto& figure) {
        add(label, [&](const Assessment& assessment) {
            return assessment.balance
                       ? fmt::format("{:.{}f}", static_cast<double>(figure(assessment)), decimals)
                       : "";
        });
    };
    add("Verdict", [](const Assessment& assessment) {
        return assessment.faults.empty() ? "sound" : "FAULTY";
    });
    const bool weighs_rates = (audit.theirs ? audit.theirs : audit.ours)->assessment.weighs_rates;
    if (weighs_rates) {
        add_unicast("Load on the busiest link, by rate", 0,
                    [](const Assessment& of) { return of.balance->highest_load; });
        add_unicast("Random bandwidth, by rate", 3,
                    [](const Assessment& of) { return of.traffic.weighted_bandwidth; });
        add_unicast("Worst link of a shift, by rate", 1,
                    [](const Assessment& of) { return of.traffic.shift_worst_load; });
        add("Multicast load, by rate", [](const Assessment& of) {
            return of.groups > 0 ? fmt::format("{:.1f}", of.multicast.highest_load) : "";
        });
    }
    add_unicast("Routes on the busiest link", 0,
                [](const Assessment& of) { return of.balance->most_routes; });
    add_unicast("Random-permutation bandwidth", 3,
                [](const Assessment& of) { return of.traffic.random_bandwidth; });
    add_unicast("Flows on the worst link of a shift", 0,
                [](const Assessment& of) { return of.traffic.shift_worst_link; });
    add_unicast("Cables on the mean path", 2,
                [](const Assessment& of) { return of.balance->mean_hops; });
    for (const JobPattern pattern : job_patterns) {
        add(fmt::format("Pace of the jobs: {}", pattern_words[pattern]), [=](const Assessment& of) {
            return of.paces.empty() ? ""
                                    : fmt::format("{:.3f}", mean_paces(of.jobs, of.paces)[pattern]);
        });
    }
    add("Multicast trees on the busiest link", [](const Assessment& assessment) {
        return assessment.groups > 0 ? std::to_string(assessment.multicast.most_trees) : "";
    });
    return rows;
}

}  // namespace ibweave
