#include "tools/report/assessment_output.hpp"

#include <fmt/format.h>
#include "tools/report/job_output.hpp"

#include <algorithm>

namespace ibweave {

namespace {

std::ptrdiff_t aggregator_count(const Fabric& fabric) {
    return std::ranges::count(fabric.endpoints(), EndpointKind::Aggregator, &Endpoint::kind);
}

Json balance_json(const Assessment& assessment) {
    if (!assessment.balance) return nullptr;
    const Balance& balance = *assessment.balance;
    Json busiest;
    if (balance.busiest_link != no_index) {
        busiest = link_json(assessment.fabric, balance.busiest_link);
        busiest["routes"] = balance.routes_on_link[balance.busiest_link];
    }
    return {{"max_load_per_link", balance.highest_load},
            {"load_lower_bound", balance.load_lower_bound},
            {"weighted_bandwidth", assessment.traffic.weighted_bandwidth},
            {"shift_worst_load", assessment.traffic.shift_worst_load},
            {"median_gigabits",
             assessment.median_gigabits ? Json(*assessment.median_gigabits) : Json()},
            {"max_routes_per_link", balance.most_routes},
            {"lower_bound", balance.lower_bound},
            {"busiest_link", busiest},
            {"random_bandwidth", assessment.traffic.random_bandwidth},
            {"shift_worst_link", assessment.traffic.shift_worst_link},
            {"mean_hops", balance.mean_hops},
            {"max_hops", balance.most_hops}};
}

bool are_hosts_affected(const Assessment& assessment) {
    return std::ranges::any_of(assessment.faults,
                               [](const Fault& fault) { return fault.between_hosts > 0; });
}

void print_fault(const Fabric& fabric, const Fault& fault) {
    constexpr std::size_t most_switches_printed = 20;
    const std::string kind = in_words(to_string(fault.kind));
    print_row("Fault", fault.count == 1 ? fmt::format("{}: {}", kind, fault.example)
                                        : fmt::format("{}, {} times; the first: {}", kind,
                                                      fault.count, fault.example));
    print_row("", "  between hosts: {}", fault.between_hosts);
    auto at = fault.switches.begin();
    for (std::size_t left = std::min(fault.switches.size(), most_switches_printed); left > 0;
         --left)
        print_row("", "  at " + switch_name(fabric, *at++));
    if (fault.switches.size() > most_switches_printed)
        print_row("", "  and {} more switches, which --csv and --json list",
                  fault.switches.size() - most_switches_printed);
}

void print_verdict(const Assessment& assessment) {
    if (assessment.faults.empty()) {
        print_row("Verdict", "sound: every LID is reached from every switch, with no credit loop");
        return;
    }
    print_row("Verdict", "FAULTY");
    print_row("", are_hosts_affected(assessment)
                      ? "traffic between hosts is affected"
                      : "but only for packets from or to switches; traffic between hosts is sound");
    for (const Fault& fault : assessment.faults) print_fault(assessment.fabric, fault);
}

void print_subject(const Assessment& assessment) {
    const Fabric& fabric = assessment.fabric;
    print_size(fabric);
    std::string lids = fmt::format("LMC {}, highest LID {}", assessment.lids.lmc(),
                                   number(assessment.lids.highest()));
    if (const OfflineSubnet* subnet = assessment.routed_by) {
        print_row("Topology", subnet->last().describe_topology());
        print_row("Engine", "{}: {}", subnet->last().lfts().engine->name(),
                  subnet->last().lfts().reason);
        const Assignment& given = subnet->assignment();
        lids += fmt::format("; ports kept {}, moved {}, new {}", given.kept, given.moved,
                            subnet->fabric().endpoint_count() - given.kept - given.moved);
    }
    print_row("LIDs", lids);
    if (assessment.vls > 1)
        print_row("VLs", "{}; safe only if each path uses its own SL", assessment.vls);
}

void print_figures(const Assessment& assessment) {
    if (!assessment.balance || assessment.balance->busiest_link == no_index) return;
    const Balance& balance = *assessment.balance;
    const TrafficFigures& traffic = assessment.traffic;
    const std::string busiest = fmt::format(
        "busiest: {}, {} routes at {}", link_name(assessment.fabric, balance.busiest_link),
        balance.routes_on_link[balance.busiest_link],
        to_string(assessment.fabric.links()[balance.busiest_link].rate));
    if (assessment.weighs_rates) {
        print_row("By rate", "{} (lower bound {:.0f})",
                  describe_load(balance.highest_load, assessment.median_gigabits.value()),
                  balance.load_lower_bound);
        print_row("", busiest);
        print_row("",
                  "random permutations get {:.3f} of the hosts' rate; load on the "
                  "worst link of a shift {:.1f}",
                  traffic.weighted_bandwidth, traffic.shift_worst_load);
    }
    print_row("Balance", "at most {} routes on a link (lower bound {})", balance.most_routes,
              balance.lower_bound);
    if (!assessment.weighs_rates) print_row("", busiest);
    print_row("", "random-permutation bandwidth {:.3f}; flows on the worst link of a shift {}",
              traffic.random_bandwidth, traffic.shift_worst_link);
    print_row("Paths", "{:.2f} cables between switches on average, {} at most", balance.mean_hops,
              balance.most_hops);
}

void print_multicast(const Assessment& assessment) {
    if (assessment.groups == 0) return;
    const MulticastLoad& load = assessment.multicast;
    print_row("Multicast", "{} groups on {} LIDs; at most {} trees on a link (lower bound {})",
              assessment.groups, assessment.multicast_lids, load.most_trees, load.trees_bound);
    if (load.highest_load != load.most_trees) {
        print_row("", "by weight and rate, a load of {:.4g} (lower bound {:.4g})",
                  load.highest_load, load.load_bound);
    }
    if (assessment.merges > 0) {
        print_row("",
                  "{} merges to fit the tables: {} extra copies when each sender "
                  "sends one packet to each of its groups",
                  assessment.merges, assessment.extra_copies);
    }
}

}  // namespace

std::string describe_load(double load, float median_gigabits) {
    return fmt::format("the busiest link is as loaded as one of {:g} Gb/s with {:.0f} routes",
                       median_gigabits, load);
}

void print_size(const Fabric& fabric) {
    const auto aggregators = aggregator_count(fabric);
    print_row("Fabric", "{} switches, {} cables between them, {} host ports{}",
              fabric.switch_count(), cables_between_switches(fabric).size(), fabric.host_count(),
              aggregators > 0 ? fmt::format(", {} aggregation nodes", aggregators) : "");
}

Json size_json(const Fabric& fabric) {
    return {{"switches", fabric.switch_count()},
            {"host_ports", fabric.host_count()},
            {"aggregation_nodes", aggregator_count(fabric)},
            {"switch_cables", cables_between_switches(fabric).size()}};
}

Json assessment_json(const Assessment& assessment) {
    Json object{{"sound", assessment.faults.empty()}, {"faults", Json::array()}};
    object.update(size_json(assessment.fabric));
    object.update({{"lmc", assessment.lids.lmc()},
                   {"lanes", assessment.vls},
                   {"highest_lid", number(assessment.lids.highest())}});
    object["hosts_affected"] = are_hosts_affected(assessment);
    for (const Fault& fault : assessment.faults) {
        Json switches = Json::array();
        for (const SwitchIndex at : fault.switches)
            switches.push_back(name_json(assessment.fabric.switches()[at]));
        object["faults"].push_back({{"kind", to_string(fault.kind)},
                                    {"count", fault.count},
                                    {"example", fault.example},
                                    {"between_hosts", fault.between_hosts},
                                    {"switches", switches}});
    }
    if (const OfflineSubnet* subnet = assessment.routed_by) {
        object["topology"] = subnet->last().describe_topology();
        object["engine"] = subnet->last().lfts().engine->name();
        object["engine_reason"] = subnet->last().lfts().reason;
        object["lids_kept"] = subnet->assignment().kept;
        object["lids_moved"] = subnet->assignment().moved;
        object["drains"] = drains_json(subnet->last().drains());
    }
    if (assessment.transition)
        object["change"] = transition_json(*assessment.transition, Writing::AtOnce);
    object["balance"] = balance_json(assessment);
    object["multicast"] = {{"groups", assessment.groups},
                           {"lids", assessment.multicast_lids},
                           {"max_groups_per_link", assessment.multicast.most_trees},
                           {"lower_bound", assessment.multicast.trees_bound},
                           {"max_load_per_link", assessment.multicast.highest_load},
                           {"load_lower_bound", assessment.multicast.load_bound},
                           {"merges", assessment.merges},
                           {"extra_copies", assessment.extra_copies}};
    if (!assessment.jobs.empty()) object["jobs"] = jobs_json(assessment);
    object["warnings"] = assessment.warnings;
    for (const auto& [phase, seconds] : assessment.seconds) object["seconds"][phase] = seconds;
    return object;
}

void print_assessment(const Assessment& assessment, const Assessment* ours) {
    print_verdict(assessment);
    print_subject(assessment);
    if (assessment.transition) {
        print_row("Change", describe_rewrites(*assessment.transition));
        print_row("", describe_stages(assessment.transition->stages));
        if (assessment.transition->at_once == TransitionSafety::Unsafe)
            print_row("",
                      "without the stages, this loop could form: " + assessment.transition->loop);
    }
    if (assessment.routed_by != nullptr) {
        for (const Drain& drain : assessment.routed_by->last().drains())
            print_row("Drain", describe(drain));
    }
    print_figures(assessment);
    print_multicast(assessment);
    print_jobs(assessment, ours);
    for (const std::string& warning : assessment.warnings) print_row("Warning", warning);
    std::string times;
    for (const auto& [phase, seconds] : assessment.seconds) {
        times += fmt::format("{}{} {:.3f}", times.empty() ? "" : ", ", phase, seconds);
    }
    if (!times.empty()) print_row("Seconds", times);
}

}  // namespace ibweave
