#include "fabric/link_slowness.hpp"

#include <algorithm>

namespace ibweave {

float median_gigabits(const Fabric& fabric) {
    std::vector<float> rates;
    for (const Link& link : fabric.links()) {
        if (link.leads_to_switch()) rates.push_back(link.gigabits);
    }
    if (rates.empty()) return 0;
    const auto median = rates.begin() + std::ssize(rates) / 2;
    std::ranges::nth_element(rates, median);
    return *median;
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
        const bool to_host =
            link.leads_to_endpoint() && fabric.endpoints()[link.peer_endpoint].carries_traffic();
        return (link.leads_to_switch() || to_host) && link.gigabits != known->gigabits;
    });
}

}  // namespace ibweave
