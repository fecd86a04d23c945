#include "tools/common/gates.hpp"

#include <algorithm>

namespace ibweave {

namespace {

bool has_lost_hosts(const Fabric& before, const Fabric& after) {
    return std::ranges::any_of(before.endpoints(), [&](const Endpoint& port) {
        return port.carries_traffic() && !after.find_endpoint(port.guid);
    });
}

bool has_slower_links(const Fabric& before, const Fabric& after) {
    return std::ranges::any_of(before.links(), [&](const Link& link) {
        const auto owner = after.find_switch(before.switches()[link.owner].guid);
        const Rate rate = owner ? after.link_at(*owner, link.port).rate : Rate{};
        return rate.known() && rate.gigabits() < link.rate.gigabits();
    });
}

bool is_recabling(const Difference& difference) {
    return difference.kind.starts_with("switch_") || difference.kind == "cable_down" ||
           difference.kind == "cable_up";
}

}  // namespace

bool is_gate_asked_for(const std::vector<std::string>& asked, const std::string& gate) {
    return gate == "drain" ? !asked.empty() : std::ranges::count(asked, gate) > 0;
}

std::set<std::string> gates_tripped_by(const Step& step) {
    std::set<std::string> tripped;
    if (!std::ranges::all_of(step.drains, is_done)) tripped.emplace("drain");
    if (!step.cut_off.empty()) tripped.emplace("cut-off");
    if (step.transition && total_of(step.transition->stages).safety == TransitionSafety::Unsafe)
        tripped.insert({"unsafe-transition", "unsafe-mix"});
    return tripped;
}

std::set<std::string> gates_tripped_by(const Step& step, const Fabric& before,
                                       const Fabric& after) {
    std::set<std::string> tripped = gates_tripped_by(step);
    if (has_lost_hosts(before, after)) tripped.emplace("lost-hosts");
    if (has_slower_links(before, after)) tripped.emplace("slower-links");
    if (std::ranges::any_of(step.differences, is_recabling)) tripped.emplace("cabling");
    return tripped;
}

}  // namespace ibweave
