#include "update/installed_tables.hpp"

namespace ibweave {

InstalledTables::InstalledTables(const Fabric& fabric, const RoutingState* state,
                                 const HeldLfts* held)
    : fabric_(fabric), state_(state), held_(held) {
    if (state == nullptr) return;
    view_.emplace(state->installed, fabric);
    vls_ = vls_on(fabric, state->vls);
}

Update InstalledTables::update_to(const LidMap& lids, const UnicastRouting& routing,
                                  const Revision* revision, const Workers& workers) {
    Transition transition{.sls = count_changed_sls(routing.vls)};
    TransitionGraph graph(fabric_, held_ != nullptr ? held_->active_links : view_->known_links(),
                          vls_, routing.vls);
    if (revision != nullptr) {
        transition.rewrites = count_rewrites(fabric_, *revision, routing.lfts);
        graph.add_revision(*revision, routing.lfts);
    } else {
        if (held_ == nullptr && !lfts_) lfts_ = view_->lfts(workers);
        const Lfts& before = held_ != nullptr ? held_->lfts : *lfts_;
        transition.rewrites = count_rewrites(fabric_, before, routing.lfts);
        graph.add_unicast(lids, before, routing.lfts, workers);
    }
    if (state_ != nullptr) {
        for (const auto& [lid, tree] : state_->trees)
            graph.add_tree(tree_on(fabric_, tree.installed), {}, tree.sl);
    }
    transition.safety = graph.safety();
    return {std::move(transition), std::move(graph)};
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
                                 const std::map<Lid, StoredTree>& before,
                                 const std::map<Lid, StoredTree>& after) {
    auto [transition, graph] = update;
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
    if (!after.empty()) transition.safety = graph.safety();
    if (transition.safety == TransitionSafety::Unsafe) transition.loop = graph.describe_loop();
    return std::move(transition);
}

}  // namespace ibweave
