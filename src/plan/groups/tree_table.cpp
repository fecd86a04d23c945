#include "plan/groups/tree_table.hpp"

#include "drain/sick_branches.hpp"
#include "support/stopwatch.hpp"
#include "verify/graft_check.hpp"
#include "verify/multicast_check.hpp"

namespace ibweave {

namespace {

MftUpdate begin_update(const Sweep& sweep, TreeStart& start, const Update* lft_update) {
    const MftUpdate::Context context{sweep.fabric(), sweep.lids(), sweep.unicast(),
                                     sweep.scene().request.workers};
    if (!start.installed) return MftUpdate(context);
    return {context, std::move(*start.installed),
            start.may_change_with_lfts ? &lft_update->graph : nullptr};
}

}  // namespace

TreeTable::TreeTable(const Sweep& sweep, TreeStart start, const Update* lft_update,
                     const std::vector<TreeBuilder>& builders, Log log)
    : sweep_(sweep),
      usable_(sweep.scene().usable),
      start_(std::move(start)),
      builders_(builders),
      log_(std::move(log)),
      update_(begin_update(sweep, start_, lft_update)) {}

MulticastRouter& TreeTable::router() {
    if (router_) return *router_;
    const ProvenLfts& lfts = sweep_.lfts();
    return router_.emplace(
        MulticastRouter::Context{sweep_.scene().request, *lfts.own, lfts.proof, builders_, log_},
        start_.inherited, start_.recabling);
}

std::vector<RoutedGroup> TreeTable::route_all(std::span<const Group> groups,
                                              std::vector<RoutedGroup> earlier, MftLimit limit) {
    const bool is_a_rebalance = std::exchange(start_.rebalance, false);
    if (groups.empty() && start_.inherited.empty() && !router_) return {};
    if (is_a_rebalance) router().start_afresh();
    std::vector<Group> served;
    for (const Group& group : groups) served.push_back(usable_.restrict_group(group));
    for (RoutedGroup& group : earlier) group = usable_.restrict_group(std::move(group));
    std::vector<RoutedGroup> routed = fit(served, earlier, limit);
    for (RoutedGroup& group : routed) group = usable_.extend(std::move(group));
    if (start_.installed) {
        for (const auto& [lid, kept] : router().trees())
            update_.offer(lid, usable_.extend(kept.tree), kept.sl);
    }
    return routed;
}

std::vector<RoutedGroup> TreeTable::fit(std::span<const Group> groups,
                                        std::span<const RoutedGroup> earlier, MftLimit limit) {
    try {
        return fit_groups(router(), groups, limit, earlier);
    } catch (const RoutingError& error) {
        if (earlier.empty()) throw;
        log_(Notice::OfflineWarning,
             fmt::format("multicast LIDs are given out afresh, since {}", error.what()));
    }
    router().start_afresh();
    return fit_groups(router(), groups, limit, {});
}

const MulticastTree& TreeTable::route(Lid lid, const GroupTable& table) {
    catch_up_with(table);
    const Group group = table.read(lid);
    const TreeOnSl wanted = wanted_tree(group);
    const MulticastTree& tree = update_.offer(lid, wanted.tree, wanted.sl);
    check_service(group);
    return tree;
}

void TreeTable::route_unasked(Lid lid, const GroupTable& table) {
    catch_up_with(table);
    const Group group = table.read(lid);
    TreeOnSl wanted;
    try {
        wanted = wanted_tree(group);
    } catch (const RoutingError& error) {
        log_(Notice::RefusedGroup, fmt::format("refused to route a group: {}", error.what()));
    }
    update_.postpone(lid, std::move(wanted));
    check_service(group);
}

void TreeTable::route_all_unasked(const GroupTable& table) {
    GroupTable rest = table;
    for (Lid lid = first_multicast_lid; lid <= last_multicast_lid; lid = lid + 1) {
        if (!table.has(lid)) continue;
        route_unasked(lid, rest);
        rest.may_have_lost_groups = false;
    }
    for (const Lid lid : std::set(update_.not_offered())) update_.postpone(lid, {});
}

std::optional<SwitchPort> TreeTable::usable_port_of(Lid lid, EndpointIndex member) const {
    const std::optional<EndpointIndex> usable =
        usable_.fabric().find_endpoint(sweep_.fabric().endpoints()[member].guid);
    if (!router_ || !usable || sweep_.scene().read || !update_.installed().contains(lid))
        return std::nullopt;
    return attachment_of(usable_.fabric().endpoints()[*usable]);
}

MulticastTree TreeTable::set_member(Lid lid, EndpointIndex member, bool is_member) {
    const std::optional<SwitchPort> usable = usable_port_of(lid, member);
    const SwitchPort port = attachment_of(sweep_.fabric().endpoints()[member]);
    if (!usable || !is_beside_a_member(sweep_.fabric(), installed().at(lid).tree, port) ||
        !router_->set_member(lid, *usable, is_member))
        return {};
    update_.set_member(lid, port, is_member);
    return {port};
}

MulticastTree TreeTable::graft_member(Lid lid, EndpointIndex member, Lid partner) {
    const std::optional<SwitchPort> usable = usable_port_of(lid, member);
    if (!usable || !update_.is_at_rest()) return {};
    MulticastTree graft = usable_.extend(router_->graft_member(lid, *usable, partner));
    for (const SwitchPort output : graft) update_.set_member(lid, output, true);
    return graft;
}

void TreeTable::check_service(const Group& group) {
    unserved_.erase(group.lid);
    if (!update_.is_postponed(group.lid)) return;
    Faults faults;
    flood_group(sweep_.fabric(), group, update_.installed().at(group.lid).tree, faults);
    if (std::ranges::count(faults, FaultKind::MulticastLoss, &Fault::kind) > 0)
        unserved_.insert(group.lid);
}

Stage TreeTable::bring_forward(std::span<TransitionGraph> graphs) {
    Stage stage{.figures = {.after_activation = true}, .mends_trees = true};
    std::erase_if(unserved_, [&](Lid lid) {
        return !update_.is_postponed(lid) || update_.bring_forward(lid, graphs, stage);
    });
    return stage;
}

void TreeTable::start_from(const Mfts& read) {
    const Fabric& fabric = sweep_.fabric();
    for (const auto& [lid, tree] : read) {
        StoredTree& known = start_.inherited[lid];
        if (tree_on(fabric, known.installed) == tree) continue;
        known.installed = guid_ports_of(fabric, tree);
        known.home = guid_ports_of(fabric, cables_of(fabric, tree));
    }
}

MftUpdate::Rest TreeTable::finish() {
    // No group has claimed any of them, so they are gone.
    if (!router_ && start_.installed) start_.inherited.clear();
    MftUpdate::Rest rest = update_.finish();
    if (!std::exchange(unserved_, {}).empty()) {
        for (Stage& stage : rest.stages) stage.mends_trees = true;
    }
    return rest;
}

void TreeTable::catch_up_with(const GroupTable& table) {
    // OpenSM clears a deleted group's MFT entries without calling the engine.
    if (table.may_have_lost_groups) {
        router().drop_unless(table.has);
        update_.forget_unless(table.has);
    }
    if (std::exchange(start_.rebalance, false)) {
        Stopwatch stopwatch;
        std::vector<Group> groups;
        for (Lid each = first_multicast_lid; each <= last_multicast_lid; each = each + 1) {
            if (table.has(each)) groups.push_back(usable_.restrict_group(table.read(each)));
        }
        router().rebalance(groups);
        log_(Notice::Information,
             fmt::format("rebalanced {} groups in {:.3f} s", groups.size(), stopwatch.lap()));
    }
}

TreeOnSl TreeTable::wanted_tree(const Group& group) {
    const SickBranches branches(usable_, sweep_.scene().read.get(), group);
    return {branches.extend(router().route(branches.usable_group())), group.sl};
}

Mfts TreeTable::mfts() const {
    Mfts trees = usable_mfts();
    for (auto& [lid, tree] : trees) tree = usable_.extend(std::move(tree));
    return trees;
}

Transition TreeTable::transition_beside(const Update& lft_update) const {
    return router_ ? transition_with_trees(sweep_.fabric(), lft_update, start_.inherited, stored())
                   : transition_with_trees(sweep_.fabric(), lft_update, {}, {});
}

void TreeTable::add_to(Review& review) const {
    if (router_) review.groups = router_->groups_to_advise_on();
    if (!review.groups.empty()) review.trees = router_->mfts();
}

}  // namespace ibweave
