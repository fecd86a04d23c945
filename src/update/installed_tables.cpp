#include "update/installed_tables.hpp"

#include <algorithm>

#include "update/delivery.hpp"
#include "update/idle_last.hpp"
#include "update/sealing.hpp"

namespace ibweave {

namespace {

/// That engine has then replaced the SL-to-VL tables too. Repairs that a state has missed change
/// far fewer entries.
bool are_of_another_engine(const Fabric& fabric, const Lfts& read, const Lfts& remembered) {
    const std::uint64_t entries =
        std::uint64_t{fabric.switch_count()} * number(remembered.highest_lid());
    return 10 * count_rewrites(fabric, remembered, read).rerouted > entries;
}

}  // namespace

InstalledTables::InstalledTables(const Fabric& fabric, const UnicastState* state,
                                 const StoredTrees& trees, const ReadTables* read,
                                 std::optional<SnapshotView> view)
    : fabric_(fabric), read_(read), view_(std::move(view)) {
    if (state != nullptr) {
        if (!view_) view_.emplace(state->in_switches(), fabric);
        vls_ = vls_on(fabric, state->vls_in_switches());
        if (read != nullptr && vls_.count > 1 &&
            are_of_another_engine(fabric, read->lfts, view_->lfts()))
            vls_ = {};
    }
    find_trees(trees);
    has_inactive_links_ = read == nullptr
                              ? view_->change().added
                              : std::ranges::count(read->active_links, true) <
                                    std::ranges::count_if(fabric_.links(), &Link::leads_to_switch);
}

void InstalledTables::find_trees(const StoredTrees& stored) {
    for (const auto& [lid, tree] : stored)
        trees_[lid] = {tree_on(fabric_, tree.installed), tree.sl};
    if (read_ == nullptr || !read_->mfts) return;
    std::erase_if(trees_, [&](const auto& known) { return !read_->mfts->contains(known.first); });
    for (const auto& [lid, tree] : *read_->mfts) trees_[lid].tree = tree;
}

const std::vector<bool>& InstalledTables::active_links() const {
    return read_ != nullptr ? read_->active_links : view_->known_links();
}

std::span<const SickSwitch> InstalledTables::sick() const {
    return read_ != nullptr ? read_->sick : std::span<const SickSwitch>();
}

/// The epoch's own tables lead to no unknown peer.
bool InstalledTables::must_seal(const UnicastRouting& routing, const Workers& workers) const {
    if (read_ == nullptr) return false;
    const auto leaks = [&](const auto& old) {
        return sealed(fabric_, sick(), old.second.tree) != old.second.tree;
    };
    return !entries_into_the_unknown(fabric_, sick(), read_->are_trees_fixed, lfts(workers),
                                     routing.lfts)
                .empty() ||
           (!read_->are_trees_fixed && std::ranges::any_of(trees_, leaks));
}

const Lfts& InstalledTables::lfts(const Workers& workers) const {
    return read_ != nullptr ? read_->lfts : lfts_.get([&] { return view_->lfts(workers); });
}

/// No packet crosses a new link, or comes from a new switch, before the new VLs are in force.
VlAssignment InstalledTables::vls_beside(const VlAssignment& wanted) const {
    VlAssignment vls = vls_;
    if (vls.count == 1 || wanted.count == 1) return vls;
    for (SwitchIndex added = 0; added < fabric_.switch_count(); ++added) {
        for (SwitchIndex other = 0;
             view_->row_of(added) == no_index && other < fabric_.switch_count(); ++other)
            vls.sls[pair_index(added, other)] = wanted.sls[pair_index(added, other)];
    }
    for (LinkIndex link = 0; vls.maps == wanted.maps && link < fabric_.link_count(); ++link) {
        if (!active_links()[link]) vls.port_class[link] = wanted.port_class[link];
    }
    return vls;
}

Update InstalledTables::update_to(const LidMap& lids, const UnicastRouting& routing,
                                  const Revision* revision, const Workers& workers) const {
    Update update{{.sls = count_changed_sls(routing.vls)},
                  {fabric_, active_links(), vls_beside(routing.vls), routing.vls}};
    Rewrites& rewrites = update.transition.rewrites;
    if (revision != nullptr) {
        rewrites = count_rewrites(fabric_, *revision, routing.lfts);
        update.graph.add_revision(*revision, revision->before, routing.lfts);
    } else {
        rewrites = count_rewrites(fabric_, lfts(workers), routing.lfts);
        update.graph.add_unicast(lids, lfts(workers), routing.lfts, workers, sick());
    }
    for (const auto& [lid, old] : trees_) update.graph.add_tree(old.tree, {}, old.sl);
    update.transition.at_once = update.graph.safety();
    if (revision != nullptr && rewrites.forced > 0 &&
        update.transition.at_once == TransitionSafety::Unsafe) {
        update.stages =
            stages_with_idle_entries_last(fabric_, active_links(), *revision, routing.lfts, trees_);
        update.is_planned = update.has_quick_stages = !update.stages.empty();
        update.is_at_once = !update.is_planned;
    }
    return update;
}

void InstalledTables::plan(Update& update, const LidMap& lids, const UnicastRouting& routing,
                           Need need, const Workers& workers,
                           const StagePlanner& plan_stages) const {
    if (update.is_planned) return;
    const Rewrites& rewrites = update.transition.rewrites;
    const TransitionSafety safety = update.transition.at_once;
    const VlAssignment vls = vls_beside(routing.vls);
    const auto change = [&] {
        return TableChange{fabric_,      active_links(),
                           lids,         lfts(workers),
                           routing.lfts, vls,
                           routing.vls,  trees_,
                           workers,      read_ != nullptr && read_->are_trees_fixed,
                           sick()};
    };
    const bool must_deliver =
        rewrites.rerouted > 0 && (need == Need::Delivery || has_inactive_links_);
    update.is_at_once = safety != TransitionSafety::Unsafe && !must_seal(routing, workers) &&
                        !(must_deliver && drops_packets(change())) &&
                        is_safe_once_active(lids, routing, workers);
    if (!update.is_at_once)
        update.stages = plan_stages(change());
    else if (rewrites.entries > 0)
        update.stages.push_back(
            {.figures = {
                 .entries = rewrites.entries, .blocks = rewrites.blocks, .safety = safety}});
    update.is_planned = true;
}

/// The installed trees stay until after the activation.
bool InstalledTables::is_safe_once_active(const LidMap& lids, const UnicastRouting& routing,
                                          const Workers& workers) const {
    if (!has_inactive_links_ || trees_.empty()) return true;
    TransitionGraph graph(fabric_, std::vector(fabric_.link_count(), true), routing.vls,
                          routing.vls);
    graph.add_unicast(lids, routing.lfts, routing.lfts, workers, sick());
    for (const auto& [lid, old] : trees_) graph.add_tree(old.tree, {}, old.sl);
    return graph.safety() != TransitionSafety::Unsafe;
}

std::uint64_t InstalledTables::count_changed_sls(const VlAssignment& vls) const {
    if (!view_ || (vls_.count == 1 && vls.count == 1)) return 0;
    std::uint64_t changed = 0;
    for (SwitchIndex one = 0; one < fabric_.switch_count(); ++one) {
        for (SwitchIndex other = 0; other < one && view_->row_of(one) != no_index; ++other) {
            if (view_->row_of(other) != no_index && vls_.sl(one, other) != vls.sl(one, other))
                ++changed;
        }
    }
    return changed;
}

Transition transition_with_trees(const Fabric& fabric, const Update& update,
                                 const StoredTrees& before, const StoredTrees& after) {
    Transition transition = update.transition;
    TransitionGraph graph = update.graph;
    for (const auto& [lid, old] : before) {
        if (!after.contains(lid))
            transition.masks += count_changed_masks(tree_on(fabric, old.installed), {});
    }
    for (const auto& [lid, stored] : after) {
        const auto old = before.find(lid);
        const MulticastTree was =
            old != before.end() ? tree_on(fabric, old->second.installed) : MulticastTree{};
        const MulticastTree is = tree_on(fabric, stored.installed);
        graph.add_tree(was, is, stored.sl);
        transition.masks += count_changed_masks(was, is);
    }
    if (!after.empty()) transition.at_once = graph.safety();
    if (transition.at_once == TransitionSafety::Unsafe) transition.loop = graph.describe_loop();
    return transition;
}

}  // namespace ibweave
