#include "audit/missing_cables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ibweave {

namespace {

std::ptrdiff_t count_free_ports(const Fabric& fabric, SwitchIndex at) {
    return std::ranges::count_if(fabric.links_of(at),
                                 [](const Link& link) { return !link.is_cabled(); });
}

/// Of parallel cables, the one in a port that other switches use for `meant`, or else the last.
LinkIndex find_stray_cable(const Fabric& fabric, const Deviation& surplus, SwitchIndex meant) {
    const auto uses_of = [&](Port port) {
        return std::ranges::count(fabric.links_of(meant), port, &Link::peer_port);
    };
    const Link* best = nullptr;
    for (const Link& link : fabric.links_of(surplus.one)) {
        if (link.peer_switch == surplus.other &&
            (best == nullptr || uses_of(link.port) >= uses_of(best->port)))
            best = &link;
    }
    return fabric.link_index(surplus.one, best != nullptr ? best->port : management_port);
}

void note_swapped(const Fabric& fabric, std::vector<Deviation>& deviations,
                  std::vector<Flaw>& flaws) {
    std::map<SwitchIndex, Deviation*> lack_of_lower;
    std::map<SwitchIndex, Deviation*> lack_of_upper;
    for (Deviation& lack : deviations) {
        if (lack.surplus >= 0) continue;
        // A cable that is only missing leaves its ports free.
        for (Deviation** known : {&lack_of_lower[lack.one], &lack_of_upper[lack.other]}) {
            if (*known == nullptr || lack.ports.empty()) *known = &lack;
        }
    }
    for (Deviation& extra : deviations) {
        if (extra.surplus <= 0 || !lack_of_lower.contains(extra.one) ||
            !lack_of_upper.contains(extra.other))
            continue;
        Deviation& lack = *lack_of_lower[extra.one];
        if (lack.surplus == 0) continue;
        ++lack.surplus;
        --extra.surplus;
        const LinkIndex link = find_stray_cable(fabric, extra, lack.other);
        flaws.push_back({FlawKind::SwappedUplinks, link,
                         fmt::format("{} should lead to {}", cable_name(fabric, link),
                                     switch_name(fabric, lack.other))});
    }
}

Flaw missing_cable(const Fabric& fabric, const Deviation& lack, std::size_t index) {
    const auto end_on = [&](SwitchIndex at, const std::vector<Port>& ports) {
        return fabric.link_index(
            at, std::ssize(ports) == -lack.surplus ? ports[index] : management_port);
    };
    const auto name = [&](LinkIndex link) {
        const Link& end = fabric.links()[link];
        return end.port == management_port ? switch_name(fabric, end.owner)
                                           : link_name(fabric, link);
    };
    const LinkIndex near = end_on(lack.one, lack.ports);
    const LinkIndex far = end_on(lack.other, lack.other_ports);
    return {FlawKind::MissingCable, near,
            fmt::format("{} should have a cable to {}", name(near), name(far)), lack.other,
            fabric.links()[far].port};
}

}  // namespace

std::vector<Flaw> explain_deviations(const Fabric& fabric, std::vector<Deviation> deviations) {
    std::vector<Flaw> flaws;
    note_swapped(fabric, deviations, flaws);
    std::map<SwitchIndex, int> total_surplus;
    for (const Deviation& deviation : deviations) total_surplus[deviation.one] += deviation.surplus;
    for (const Deviation& lack : deviations) {
        const std::ptrdiff_t room =
            std::min(count_free_ports(fabric, lack.one), count_free_ports(fabric, lack.other));
        for (int index = 0; index < -lack.surplus && index < room && total_surplus[lack.one] < 0;
             ++index)
            flaws.push_back(missing_cable(fabric, lack, index));
    }
    return flaws;
}

}  // namespace ibweave
