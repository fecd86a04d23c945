#include "multicast/modes.hpp"

namespace ibweave {

std::vector<std::vector<EndpointIndex>> senders_by_tree(const TreePlanner& planner,
                                                        const Group& group) {
    if (group.mode == GroupMode::Shared || group.senders.empty()) return {group.senders};
    const std::vector<SwitchIndex>& own_root = planner.unicast().own_root;
    const std::size_t roots =
        group.mode == GroupMode::PerRoot ? planner.count_best_roots(group) : group.senders.size();

    // Dealing in order sends the senders of one leaf to different roots.
    std::map<std::size_t, std::vector<EndpointIndex>> by_root;
    for (std::size_t turn = 0; turn < group.senders.size(); ++turn) {
        const EndpointIndex sender = group.senders[turn];
        const bool prescribed = group.mode == GroupMode::PerRoot && !own_root.empty();
        by_root[prescribed ? own_root[sender] : turn % roots].push_back(sender);
    }
    std::vector<std::vector<EndpointIndex>> sets;
    sets.reserve(by_root.size());
    for (auto& [root, senders] : by_root) sets.push_back(std::move(senders));
    return sets;
}

}  // namespace ibweave
