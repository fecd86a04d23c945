#include "subnet/tree_advice.hpp"

#include <algorithm>

#include "verify/multicast_load.hpp"

namespace ibweave {

namespace {

// A rebalance is advised if it would take both this share and this many groups off the busiest
// link. Trees that grow member by member are a group or two above the best anyway.
constexpr double share_worth_a_rebalance = 0.1;
constexpr double groups_worth_a_rebalance = 3;

}  // namespace

void compare_with_fresh_trees(const Forest& forest, const MulticastTables& trees,
                              std::span<const Group> groups, const Settings& settings,
                              const Log& log) {
    if (groups.empty()) return;
    std::map<std::uint32_t, Group> duties;
    for (const Group& group : groups)
        duties.emplace(static_cast<std::uint32_t>(duties.size()), group);
    const MulticastLoad load =
        measure_multicast(forest.planner().fabric(), trees, duties, settings.ignore_speeds);
    const double lightest = std::ranges::min_element(groups, {}, &Group::weight)->weight;
    const double goal = load.highest_load - std::max(share_worth_a_rebalance * load.highest_load,
                                                     groups_worth_a_rebalance * lightest);
    if (load.load_bound > goal) return;
    const double fresh = forest.peak_if_rebalanced(groups);
    if (fresh > goal) return;
    log(Severity::Warning,
        fmt::format("a rebalance would lower the multicast load on the busiest link from {:.4g} to "
                    "{:.4g}, and packets may be lost while the trees move",
                    load.highest_load, fresh));
}

}  // namespace ibweave
