#include "fabric/link_slowness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ibweave {

float median_gigabits(const Fabric& fabric) {
    // A fabric has only a few rates, and long runs of one.
    std::map<float, std::size_t> counts;
    std::size_t all = 0;
    auto last = counts.end();
    for (const Link& link : fabric.links()) {
        if (!link.leads_to_switch()) continue;
        if (last == counts.end() || last->first != link.gigabits)
            last = counts.try_emplace(link.gigabits).first;
        ++last->second;
        ++all;
    }
    std::size_t up_to_here = 0;
    for (const auto& [gigabits, count] : counts) {
        if ((up_to_here += count) > all / 2) return gigabits;
    }
    return 0;
}

std::vector<float> link_slowness(const Fabric& fabric, bool ignore_speeds) {
    std::vector<float> slowness(fabric.link_count(), 1);
    if (ignore_speeds) return slowness;
    const float median = median_gigabits(fabric);
    for (LinkIndex index = 0; index < fabric.link_count(); ++index) {
        const Link& link = fabric.links()[index];
        if (link.leads_to_switch()) slowness[index] = median / link.gigabits;
    }
    return slowness;
}

bool has_mixed_rates(const Fabric& fabric) {
    const auto known = std::ranges::find_if(fabric.links(), [](const Link& link) {
        return link.leads_to_switch() && link.rate.known();
    });
    if (known == fabric.links().end()) return false;
    return std::ranges::any_of(fabric.links(), [&](const Link& link) {
        return (link.leads_to_switch() || fabric.leads_to_host(link)) &&
               link.gigabits != known->gigabits;
    });
}

bool most_cables_are_faster(const Fabric& fabric, SwitchIndex at, float gigabits) {
    int faster_less_others = 0;
    for (const Link& link : fabric.links_of(at)) {
        if (link.leads_to_switch() && link.peer_switch != at)
            faster_less_others += link.gigabits > gigabits ? 1 : -1;
    }
    return faster_less_others >= 0;
}

std::optional<float> reference_gigabits(const Fabric& fabric, bool ignore_speeds) {
    const auto has_rate = [](const Link& link) {
        return link.leads_to_switch() && link.rate.known();
    };
    if (ignore_speeds || std::ranges::none_of(fabric.links(), has_rate)) return std::nullopt;
    return median_gigabits(fabric);
}

std::vector<LinkIndex> find_slow_links(const Fabric& fabric) {
    std::vector<LinkIndex> slow = cables_between_switches(fabric);
    std::erase_if(slow, [&](LinkIndex index) {
        const Link& link = fabric.links()[index];
        return link.owner == link.peer_switch ||
               !most_cables_are_faster(fabric, link.owner, link.gigabits) ||
               !most_cables_are_faster(fabric, link.peer_switch, link.gigabits);
    });
    return slow;
}

std::optional<std::string> unknown_rates_warning(const Fabric& fabric) {
    std::vector<LinkIndex> unknown = cables_between_switches(fabric);
    std::erase_if(unknown, [&](LinkIndex link) { return fabric.links()[link].rate.known(); });
    if (unknown.empty()) return std::nullopt;
    return fmt::format(
        "cables of unknown rate are taken to be as fast as those around them: {}, the first at {}",
        unknown.size(), link_name(fabric, unknown.front()));
}

std::string describe_slow_link(const Fabric& fabric, LinkIndex link) {
    return fmt::format("{} runs at {}, below the links around it", cable_name(fabric, link),
                       to_string(fabric.links()[link].rate));
}

}  // namespace ibweave
