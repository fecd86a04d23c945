#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "output.hpp"

namespace ibweave {

namespace {

std::ptrdiff_t cable_count(const Fabric& fabric) {
    return std::ranges::count_if(fabric.links(), &Link::leads_to_switch) / 2;
}

std::ptrdiff_t aggregator_count(const Fabric& fabric) {
    return std::ranges::count(fabric.endpoints(), EndpointKind::Aggregator, &Endpoint::kind);
}

Json balance_json(const Report& report) {
    if (!report.balance) return nullptr;
    const Balance& balance = *report.balance;
    Json busiest;
    if (balance.busiest_link != no_index) {
        busiest = link_json(report.fabric, balance.busiest_link);
        busiest["routes"] = balance.routes_on_link[balance.busiest_link];
    }
    return {{"max_routes_per_link", balance.most_routes},
            {"lower_bound", balance.lower_bound},
            {"busiest_link", busiest},
            {"random_bandwidth", report.traffic.random_bandwidth},
            {"shift_worst_link", report.traffic.shift_worst_link},
            {"mean_hops", balance.mean_hops},
            {"max_hops", balance.most_hops}};
}

void print_verdict(const Report& report) {
    if (report.faults.empty()) {
        print_row("Verdict", "sound: every LID is reached from every switch, with no credit loop");
        return;
    }
    print_row("Verdict", "FAULTY");
    for (const Fault& fault : report.faults) {
        const std::string kind = in_words(to_string(fault.kind));
        print_row("Fault", fault.count == 1 ? fmt::format("{}: {}", kind, fault.example)
                                            : fmt::format("{}, {} times; the first: {}", kind,
                                                          fault.count, fault.example));
    }
}

void print_subject(const Report& report) {
    const Fabric& fabric = report.fabric;
    const auto aggregators = aggregator_count(fabric);
    print_row(
        "Fabric",
        fmt::format("{} switches, {} cables between them, {} host ports{}", fabric.switch_count(),
                    cable_count(fabric), fabric.host_count(),
                    aggregators > 0 ? fmt::format(", {} aggregation nodes", aggregators) : ""));
    std::string lids =
        fmt::format("LMC {}, highest LID {}", report.lids.lmc(), number(report.lids.highest()));
    if (!report.engine.empty()) {
        print_row("Topology", report.topology);
        print_row("Engine", report.engine + ": " + report.reason);
        lids +=
            fmt::format("; ports kept {}, moved {}, new {}", report.lids_kept, report.lids_moved,
                        fabric.endpoint_count() - report.lids_kept - report.lids_moved);
    }
    print_row("LIDs", lids);
    if (report.lanes > 1)
        print_row("Lanes", fmt::format("{}; safe only if each path uses its own service level",
                                       report.lanes));
}

void print_figures(const Report& report) {
    if (report.balance && report.balance->busiest_link != no_index) {
        const Balance& balance = *report.balance;
        print_row("Balance", fmt::format("at most {} routes on a link (lower bound {})",
                                         balance.most_routes, balance.lower_bound));
        print_row("", fmt::format("busiest: {}, {} routes at {}",
                                  link_name(report.fabric, balance.busiest_link),
                                  balance.routes_on_link[balance.busiest_link],
                                  to_string(report.fabric.links()[balance.busiest_link].rate)));
        print_row("",
                  fmt::format(
                      "random-permutation bandwidth {:.3f}; flows on the worst link of a shift {}",
                      report.traffic.random_bandwidth, report.traffic.shift_worst_link));
        print_row("Paths", fmt::format("{:.2f} cables between switches on average, {} at most",
                                       balance.mean_hops, balance.most_hops));
    }
}

void print_multicast(const Report& report) {
    if (report.groups == 0) return;
    const MulticastLoad& load = report.multicast;
    print_row("Multicast",
              fmt::format("{} groups on {} LIDs; at most {} trees on a link (lower bound {})",
                          report.groups, report.multicast_lids, load.most_trees, load.trees_bound));
    if (load.highest_load != load.most_trees) {
        print_row("", fmt::format("by weight and rate, a load of {:.4g} (lower bound {:.4g})",
                                  load.highest_load, load.load_bound));
    }
    if (report.merges > 0) {
        print_row("", fmt::format("{} merges to fit the tables: {} extra copies when each sender "
                                  "sends one packet to each of its groups",
                                  report.merges, report.extra_copies));
    }
}

}  // namespace

Json report_json(const Report& report) {
    Json object{{"sound", report.faults.empty()},
                {"faults", Json::array()},
                {"switches", report.fabric.switch_count()},
                {"host_ports", report.fabric.host_count()},
                {"aggregation_nodes", aggregator_count(report.fabric)},
                {"switch_cables", cable_count(report.fabric)},
                {"lmc", report.lids.lmc()},
                {"lanes", report.lanes},
                {"highest_lid", number(report.lids.highest())}};
    for (const Fault& fault : report.faults) {
        object["faults"].push_back(
            {{"kind", to_string(fault.kind)}, {"count", fault.count}, {"example", fault.example}});
    }
    if (!report.engine.empty()) {
        object["topology"] = report.topology;
        object["engine"] = report.engine;
        object["engine_reason"] = report.reason;
        object["lids_kept"] = report.lids_kept;
        object["lids_moved"] = report.lids_moved;
    }
    if (report.transition) object["change"] = transition_json(*report.transition);
    object["balance"] = balance_json(report);
    object["multicast"] = {{"groups", report.groups},
                           {"lids", report.multicast_lids},
                           {"max_groups_per_link", report.multicast.most_trees},
                           {"lower_bound", report.multicast.trees_bound},
                           {"max_load_per_link", report.multicast.highest_load},
                           {"load_lower_bound", report.multicast.load_bound},
                           {"merges", report.merges},
                           {"extra_copies", report.extra_copies}};
    object["warnings"] = report.warnings;
    for (const auto& [phase, seconds] : report.seconds) object["seconds"][phase] = seconds;
    return object;
}

void print_report(const Report& report) {
    print_verdict(report);
    print_subject(report);
    if (report.transition) {
        print_row("Change", describe_rewrites(*report.transition));
        print_row("", describe_mix(*report.transition));
    }
    print_figures(report);
    print_multicast(report);
    for (const std::string& warning : report.warnings) print_row("Warning", warning);
    std::string times;
    for (const auto& [phase, seconds] : report.seconds) {
        times += fmt::format("{}{} {:.3f}", times.empty() ? "" : ", ", phase, seconds);
    }
    if (!times.empty()) print_row("Seconds", times);
}

}  // namespace ibweave
