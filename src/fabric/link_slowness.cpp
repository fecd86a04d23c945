#include "fabric/link_slowness.hpp"

#include <algorithm>

namespace ibweave {

std::vector<float> link_slowness(const Fabric& fabric, bool ignore_speeds) {
    std::vector<float> slowness(fabric.link_count(), 1);
    std::vector<float> rates;
    for (const Link& link : fabric.links()) {
        if (link.leads_to_switch()) rates.push_back(link.gigabits);
    }
    if (ignore_speeds || rates.empty()) return slowness;
    const auto median = rates.begin() + std::ssize(rates) / 2;
    std::ranges::nth_element(rates, median);
    for (LinkIndex index = 0; index < fabric.link_count(); ++index) {
        const Link& link = fabric.links()[index];
        if (link.leads_to_switch()) slowness[index] = *median / link.gigabits;
    }
    return slowness;
}

}  // namespace ibweave
