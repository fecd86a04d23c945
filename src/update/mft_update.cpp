// From the installed multicast trees to the wanted ones, in stages.
//
// Idea. A tree changes in one step if its old and new masks together close no cycle with all else
// in the stage. That is so for joins and for most repairs. A branch that moves between cables which
// both work forms a ring instead. Such a tree first keeps only what its two forms have in common,
// and gets the rest one stage later.
//
// No order of writes can spare that branch's members a gap. Its switch forwards to one parent at
// any time, and a copy from the other would go round the ring. So it may hear only from the parent
// that it forwards to, and three switches cannot change at the same instant.
//
// Invariant. The installed trees close no cycle with the hosts' unicast packets.
//
// Cost. A comparison for each tree, and a search for a cycle for one that changes. A further stage
// takes one of the verifier's passes over the LFTs.

#include "update/mft_update.hpp"

#include <algorithm>

#include "update/transition.hpp"

namespace ibweave {

namespace {

bool keeps_all_cables(const Fabric& fabric, const MulticastTree& before,
                      const MulticastTree& after) {
    return std::ranges::all_of(before, [&](SwitchPort output) {
        return !fabric.link_at(output.owner, output.port).leads_to_switch() ||
               std::ranges::binary_search(after, output);
    });
}

}  // namespace

MftUpdate::MftUpdate(const Context& context, TreesOnSls installed,
                     const TransitionGraph* open_stage)
    : context_(context),
      phase_(open_stage != nullptr ? Phase::WithLfts : Phase::Postponing),
      installed_(std::move(installed)),
      lft_stage_(open_stage) {
    for (const auto& [lid, tree] : installed_) not_offered_.insert(not_offered_.end(), lid);
}

const MulticastTree& MftUpdate::offer(Lid lid, const MulticastTree& wanted, unsigned sl) {
    not_offered_.erase(lid);
    postponed_.erase(lid);
    TreeOnSl& installed = installed_[lid];
    if (installed.tree == wanted) return installed.tree;
    TreeOnSl next{wanted, sl};
    if (phase_ == Phase::Postponing || !admit(installed.tree, next))
        postponed_[lid] = std::move(next);
    else if (phase_ == Phase::Settled)
        installed = std::move(next);
    else
        write(lid, std::move(next), begun_);
    return installed.tree;
}

void MftUpdate::postpone(Lid lid, TreeOnSl wanted) {
    not_offered_.erase(lid);
    postponed_.erase(lid);
    if (installed_[lid].tree != wanted.tree) postponed_[lid] = std::move(wanted);
}

void MftUpdate::set_member(Lid lid, SwitchPort port, bool is_member) {
    set_sorted(installed_.at(lid).tree, port, is_member);
    if (is_postponed(lid)) set_sorted(postponed_.at(lid).tree, port, is_member);
}

bool MftUpdate::bring_forward(Lid lid, std::span<TransitionGraph> graphs, Stage& stage) {
    const TreeOnSl& wanted = postponed_.at(lid);
    std::vector<TransitionGraph> trials(graphs.begin(), graphs.end());
    TransitionSafety safety = stage.figures.safety;
    for (TransitionGraph& trial : trials) {
        trial.add_tree(installed_[lid].tree, wanted.tree, wanted.sl);
        safety = std::max(safety, trial.safety());
        if (safety == TransitionSafety::Unsafe) return false;
    }
    std::ranges::move(trials, graphs.begin());
    stage.figures.safety = safety;
    write(lid, std::move(postponed_.extract(lid).mapped()), stage);
    return true;
}

void MftUpdate::forget_unless(const std::function<bool(Lid)>& exists) {
    if (phase_ != Phase::Settled) return;
    for (TreesOnSls* trees : {&installed_, &postponed_})
        std::erase_if(*trees, [&](const auto& entry) { return !exists(entry.first); });
}

MftUpdate::Rest MftUpdate::finish() {
    for (const Lid lid : std::exchange(not_offered_, {})) write(lid, {}, begun_);
    close(begun_);
    phase_ = Phase::Postponing;
    Rest rest{std::exchange(begun_, {})};
    for (const bool may_cut : {true, false}) {
        Stage stage = next_stage(may_cut);
        stage.mends_trees = !may_cut;
        if (!stage.trees.empty()) rest.stages.push_back(std::move(stage));
    }
    phase_ = Phase::Settled;
    return rest;
}

TransitionGraph& MftUpdate::graph() {
    if (graph_) return *graph_;
    if (phase_ == Phase::WithLfts) return graph_.emplace(*lft_stage_);
    const auto& [fabric, lids, unicast, workers] = context_;
    graph_ = TransitionGraph::settled(fabric, lids, unicast.lfts, unicast.vls, workers);
    for (const auto& [lid, installed] : installed_)
        graph_->add_tree(installed.tree, {}, installed.sl);
    return *graph_;
}

bool MftUpdate::admit(const MulticastTree& installed, const TreeOnSl& wanted) {
    // All trees are then proven together, and so are their parts.
    if (phase_ == Phase::Settled && !graph_ &&
        (keeps_all_cables(context_.fabric, installed, wanted.tree) ||
         keeps_all_cables(context_.fabric, wanted.tree, installed)))
        return true;
    if (!dependencies_) dependencies_.emplace(context_.fabric, graph().turns_of_hosts());
    const std::vector<Turn> turns = graph().turns_of_tree(installed, wanted.tree, wanted.sl);
    if (!dependencies_->cycle().empty() || !dependencies_->cycle_with(turns).empty()) return false;
    dependencies_->add(turns);
    return true;
}

void MftUpdate::write(Lid lid, TreeOnSl next, Stage& stage) {
    TreeOnSl& installed = installed_[lid];
    if (installed.tree == next.tree) return;
    if (graph_) graph_->add_tree(installed.tree, next.tree, next.sl);
    stage.figures.masks += count_changed_masks(installed.tree, next.tree);
    stage.trees[lid] = next.tree;
    stage.replaced_trees[lid] = std::move(installed.tree);
    installed = std::move(next);
}

Stage MftUpdate::next_stage(bool may_cut) {
    Stage stage;
    for (auto& [lid, wanted] : std::exchange(postponed_, {})) {
        graph();
        const TreeOnSl& installed = installed_[lid];
        if (!may_cut || admit(installed.tree, wanted)) {
            write(lid, std::move(wanted), stage);
            continue;
        }
        TreeOnSl common{.sl = installed.sl};
        std::ranges::set_intersection(installed.tree, wanted.tree, std::back_inserter(common.tree));
        if (!keeps_all_cables(context_.fabric, installed.tree, common.tree))
            ++stage.figures.trees_cut;
        write(lid, std::move(common), stage);
        postponed_[lid] = std::move(wanted);
    }
    stage.figures.after_activation = true;
    close(stage);
    return stage;
}

void MftUpdate::close(Stage& stage) {
    if (graph_ && !stage.trees.empty()) stage.figures.safety = graph_->safety();
    dependencies_.reset();
    graph_.reset();
}

}  // namespace ibweave
