#include "subnet/groups/tree_advice.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "metrics/multicast_load.hpp"

namespace ibweave {

namespace {

// A rebalance is advised if it would take both this share and this many groups off the busiest
// link. Trees that grow member by member are a group or two above the best anyway.
constexpr double share_worth_a_rebalance = 0.1;
constexpr double groups_worth_a_rebalance = 3;

}  // namespace

void advise_on_trees(const MulticastRouter& router, bool ignore_speeds, const Log& log) {
    const std::vector<Group> groups = router.groups_after_recabling();
    if (groups.empty()) return;
    std::map<std::uint32_t, Group> served_groups;
    for (const Group& group : groups)
        served_groups.emplace(static_cast<std::uint32_t>(served_groups.size()), group);
    const MulticastLoad load =
        measure_multicast(router.planner().fabric(), router.mfts(), served_groups, ignore_speeds);
    const double lightest = std::ranges::min_element(groups, {}, &Group::weight)->weight;
    const double goal = load.highest_load - std::max(share_worth_a_rebalance * load.highest_load,
                                                     groups_worth_a_rebalance * lightest);
    if (load.load_bound > goal) return;
    const double fresh = router.peak_if_rebalanced(groups);
    if (fresh > goal) return;
    log(Notice::MulticastRebalanceAdvised,
        fmt::format("a rebalance would lower the multicast load on the busiest link from {:.4g} to "
                    "{:.4g}, and packets may be lost while the trees move",
                    load.highest_load, fresh));
}

}  // namespace ibweave
