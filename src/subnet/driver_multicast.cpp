// The driver's phases for multicast.

#include <fmt/format.h>

#include "subnet/sweep.hpp"
#include "support/errors.hpp"
#include "support/stopwatch.hpp"

namespace ibweave {

void SubnetDriver::begin_mft_update(const InstalledTables* installed, Sweep& sweep) {
    const MftUpdate::Context context{*sweep.fabric, sweep.lids, sweep.chosen->for_switches(),
                                     sweep.request.workers};
    if (installed == nullptr) {
        sweep.mft_update.emplace(context);
        return;
    }
    const Update& update = *sweep.chosen->update;
    TreesOnSls trees = installed->trees();
    if (!update.stages.empty()) {
        for (const auto& [lid, cut] : update.stages.front().trees) trees.at(lid).tree = cut;
    }
    const bool is_open = update.is_at_once && !installed->has_inactive_links();
    sweep.mft_update.emplace(context, std::move(trees), is_open ? &update.graph : nullptr);
}

MulticastRouter& SubnetDriver::multicast_router() {
    if (!sweep_->router) {
        const Candidate& lfts = chosen();
        sweep_->router.emplace(MulticastRouter::Context{request(), lfts.routing, lfts.proof,
                                                        algorithms_.tree_builders, log_},
                               sweep_->old_trees, sweep_->recabling);
    }
    return *sweep_->router;
}

const std::vector<RoutedGroup>& SubnetDriver::route_groups(std::span<const Group> groups,
                                                           MftLimit limit) {
    const bool is_a_rebalance = std::exchange(trees_rebalance_due_, false);
    if (groups.empty() && sweep_->old_trees.empty() && !sweep_->router) return groups_ = {};
    if (is_a_rebalance) multicast_router().start_afresh();
    std::vector<Group> served;
    for (const Group& group : groups) served.push_back(sweep_->in_service(group));
    groups_ = fit_or_start_afresh(served, limit);
    if (sweep_->service) {
        for (RoutedGroup& routed : groups_)
            routed = carry_over(std::move(routed), sweep_->served(), fabric());
    }
    if (chosen().update) {
        for (const auto& [lid, routed] : multicast_router().trees())
            sweep_->mft_update->offer(lid, sweep_->for_switches(routed.tree), routed.sl);
    }
    return groups_;
}

std::vector<RoutedGroup> SubnetDriver::fit_or_start_afresh(std::span<const Group> groups,
                                                           MftLimit limit) {
    MulticastRouter& router = multicast_router();
    try {
        return fit_groups(router, groups, limit, groups_in_service());
    } catch (const RoutingError& error) {
        if (groups_.empty()) throw;
        log_(Notice::OfflineWarning,
             fmt::format("multicast LIDs are given out afresh, since {}", error.what()));
    }
    router.start_afresh();
    return fit_groups(router, groups, limit, {});
}

const MulticastTree& SubnetDriver::route_group(Lid lid, const GroupTable& table) {
    const std::scoped_lock lock(trees_mutex_);
    MulticastRouter& router = multicast_router();
    // OpenSM clears a deleted group's MFT entries without calling the engine.
    if (table.may_have_lost_groups) {
        router.drop_unless(table.has);
        sweep_->mft_update->forget_unless(table.has);
    }
    if (std::exchange(trees_rebalance_due_, false)) {
        Stopwatch stopwatch;
        std::vector<Group> groups;
        for (Lid each = first_multicast_lid; each <= last_multicast_lid; each = each + 1) {
            if (table.has(each)) groups.push_back(sweep_->in_service(table.read(each)));
        }
        router.rebalance(groups);
        log_(Notice::Information,
             fmt::format("rebalanced {} groups in {:.3f} s", groups.size(), stopwatch.lap()));
    }
    const Group group = sweep_->in_service(table.read(lid));
    return sweep_->mft_update->offer(lid, sweep_->for_switches(router.route(group)), group.sl);
}

bool SubnetDriver::has_postponed_trees() const {
    return sweep_->mft_update->has_postponed_trees();
}

std::size_t SubnetDriver::finish_trees() {
    auto [begun, later] = sweep_->mft_update->finish();
    if (!chosen().update) return 0;
    std::vector<Stage>& stages = sweep_->chosen->update->stages;
    if (!begun.trees.empty()) {
        if (stages.empty()) stages.emplace_back();
        Stage& first = stages.front();
        first.figures.masks += begun.figures.masks;
        first.figures.safety = std::max(first.figures.safety, begun.figures.safety);
        for (auto& [lid, tree] : begun.trees) first.trees[lid] = std::move(tree);
    }
    std::ranges::move(later, std::back_inserter(stages));
    return later.size();
}

Mfts SubnetDriver::mfts_in_service() const {
    return sweep_->router ? sweep_->router->mfts() : Mfts{};
}

Mfts SubnetDriver::mfts() const {
    Mfts trees = mfts_in_service();
    for (auto& [lid, tree] : trees) tree = sweep_->for_switches(std::move(tree));
    return trees;
}

std::vector<RoutedGroup> SubnetDriver::groups_in_service() const {
    std::vector<RoutedGroup> groups = groups_;
    for (RoutedGroup& routed : groups) routed = sweep_->in_service(std::move(routed));
    return groups;
}

}  // namespace ibweave
