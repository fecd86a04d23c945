#include "tools/report/assessment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "fabric/link_slowness.hpp"
#include "support/text.hpp"
#include "verify/trace.hpp"

namespace ibweave {

namespace {

constexpr std::size_t most_slow_links_listed = 10;

bool stops_packets(const Fault& fault) {
    return fault.kind == FaultKind::MissingLid || fault.kind == FaultKind::DeadEnd ||
           fault.kind == FaultKind::ForwardingLoop;
}

void measure_groups(Assessment& assessment, const Mfts& multicast,
                    std::span<const RoutedGroup> groups) {
    const auto served_groups = groups_by_tree(groups);
    assessment.multicast =
        measure_multicast(assessment.fabric, multicast, served_groups, assessment.ignore_speeds);
    std::set<Lid> lids;
    for (const auto& [tree, served] : served_groups) lids.insert(served.lid);
    assessment.groups = groups.size();
    for (const auto& [lid, tree] : multicast) assessment.groups += lids.insert(lid).second ? 1 : 0;
    assessment.multicast_lids = lids.size();
    for (const RoutedGroup& group : groups) assessment.merges += group.channels.size();
    assessment.merges -= served_groups.size();
    if (assessment.merges > 0) assessment.extra_copies = extra_copies(groups);
}

void warn_of_useless_spares(Assessment& assessment, const Mfts& multicast,
                            std::span<const RoutedGroup> groups) {
    for (std::size_t index = 0; index < groups.size(); ++index) {
        const std::vector<Channel>& channels = groups[index].channels;
        if (!channels.back().spare || !multicast.contains(channels.front().lid) ||
            !multicast.contains(channels.back().lid))
            continue;
        const MulticastTree& first = multicast.at(channels.front().lid);
        if (!first.empty() && first == multicast.at(channels.back().lid) &&
            first.front().owner != first.back().owner)
            assessment.warnings.push_back(fmt::format(
                "the spare tree of {} has the same cables as the first, as no others are safe",
                quote(label_of(groups[index].group, index))));
    }
}

}  // namespace

void warn_of_slow_links(Assessment& assessment) {
    const Fabric& fabric = assessment.fabric;
    const std::vector<LinkIndex> slow = find_slow_links(fabric);
    for (const LinkIndex link :
         std::span(slow).first(std::min(slow.size(), most_slow_links_listed))) {
        std::string& warning =
            assessment.warnings.emplace_back("slow link: " + describe_slow_link(fabric, link));
        if (!assessment.balance) continue;
        const auto& routes = assessment.balance->routes_on_link;
        warning += fmt::format("; it carries {} routes one way and {} the other", routes[link],
                               routes[fabric.reverse(link)]);
    }
    if (slow.size() > most_slow_links_listed) {
        assessment.warnings.push_back(
            fmt::format("{} more links are slow", slow.size() - most_slow_links_listed));
    }
}

void measure(Assessment& assessment, const Lfts& unicast, const Mfts& multicast,
             std::span<const RoutedGroup> groups) {
    measure_groups(assessment, multicast, groups);
    assessment.median_gigabits = reference_gigabits(assessment.fabric, assessment.ignore_speeds);
    assessment.weighs_rates = !assessment.ignore_speeds && has_mixed_rates(assessment.fabric);
    if (std::ranges::none_of(assessment.faults, stops_packets) ||
        all_hosts_reach_each_other(assessment.fabric, assessment.lids, unicast)) {
        assessment.balance = measure_balance(assessment, unicast);
        assessment.traffic = measure_traffic(assessment, unicast);
    }
    if (std::ranges::any_of(assessment.jobs, [](const Job& job) { return job.node_count > 0; }))
        assessment.paces = measure_jobs(assessment, unicast, assessment.jobs, assessment.steering);
    warn_of_useless_spares(assessment, multicast, groups);
    if (auto warning = unknown_rates_warning(assessment.fabric))
        assessment.warnings.push_back(std::move(*warning));
}

}  // namespace ibweave
