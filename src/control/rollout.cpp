#include "control/rollout.hpp"

namespace ibweave {

Rollout::Rollout(Proposal proposal, const std::vector<TreeBuilder>& builders, Log log)
    : sweep_(std::move(proposal.sweep)),
      update_(std::move(proposal.update)),
      occasion_(proposal.occasion),
      verify_seconds_(proposal.verify_seconds),
      trees_(*sweep_, std::move(proposal.trees), update_ ? &*update_ : nullptr, builders,
             std::move(log)),
      is_due_at_once_(!is_staged()) {}

bool Rollout::advance(SwitchWriter& writer, NewLinks links) {
    if (is_due_at_once_) {
        if (!writer.write_at_once(!stages().empty())) return false;
        is_due_at_once_ = false;
        written_ = stages().size();
    }
    if (!write_stages(writer, links)) return false;
    if (links == NewLinks::Active) add_stages_for_trees();
    return write_stages(writer, links);
}

bool Rollout::write_stages(SwitchWriter& writer, NewLinks links) {
    for (const Stage& stage : stages_left()) {
        if (stage.figures.after_activation && links == NewLinks::Waiting) break;
        if (!writer.write(stage)) return false;
        ++written_;
    }
    return true;
}

void Rollout::spell_out(const Lfts& installed) {
    if (!is_due_at_once_ || stages().empty()) return;
    const Lfts& wanted = sweep_->unicast().lfts;
    const std::vector<Port> blank(wanted.switch_count(), no_port);
    std::vector<EntryChange>& entries = update_->stages.front().entries;
    for (Lid lid{1}; lid <= std::max(installed.highest_lid(), wanted.highest_lid());
         lid = lid + 1) {
        const std::span<const Port> was = installed.column_or(lid, blank);
        const std::span<const Port> is = wanted.column_or(lid, blank);
        for_each_difference(was, is, [&](SwitchIndex at) {
            entries.push_back({at, lid, was[at], is[at]});
        });
    }
    is_due_at_once_ = false;
}

/// The stage that was written last counts too, as its packets may still be on their way. The tree
/// table leaves out the masks of sick switches, which is right only once the LFTs are in place.
void Rollout::bring_trees_forward() {
    if (sweep_->scene().read || !trees_.has_unserved_members() || stages_left().empty() ||
        !stages_left().front().graph)
        return;
    std::vector<Stage>& stages = update_->stages;
    const std::span<Stage> open = std::span(stages).subspan(has_begun() ? written_ - 1 : 0);
    std::vector<TransitionGraph> graphs;
    for (const Stage& stage : open) {
        if (stage.graph) graphs.push_back(*stage.graph);
    }
    Stage early = trees_.bring_forward(graphs);
    if (early.trees.empty()) return;
    auto graph = graphs.begin();
    for (Stage& stage : open) {
        if (stage.graph) stage.graph = std::make_shared<const TransitionGraph>(std::move(*graph++));
    }
    early.graph = open.front().graph;
    stages.insert(stages.begin() + static_cast<std::ptrdiff_t>(written_), std::move(early));
}

MulticastTree Rollout::set_member(Lid lid, EndpointIndex member, bool is_member) {
    MulticastTree ports = trees_.set_member(lid, member, is_member);
    for (std::size_t index = written_; index < stages().size() && !ports.empty(); ++index) {
        Mfts& trees = update_->stages[index].trees;
        if (trees.contains(lid)) set_sorted(trees[lid], ports.front(), is_member);
    }
    return ports;
}

bool Rollout::has_trees_in_stages_left() const {
    return std::ranges::any_of(stages_left(),
                               [](const Stage& stage) { return !stage.trees.empty(); });
}

Lfts Rollout::lfts_now() const {
    Lfts lfts = sweep_->unicast().lfts.overlay();
    const std::span<const Stage> left = stages_left();
    for (auto stage = left.rbegin(); stage != left.rend(); ++stage) take_back(*stage, lfts);
    return lfts;
}

StageInPlace Rollout::next_stage_in(const Lfts& now) const {
    const Scene& scene = sweep_->scene();
    return {scene.fabric,
            scene.lids,
            now,
            trees_.installed(),
            stages_left().front(),
            scene.request.workers,
            !scene.read && sweep_->unicast().vls.count == 1};
}

bool Rollout::is_losing_traffic(Lid sm) const {
    return stages_left().front().mends_trees || trees_.has_unserved_members() ||
           loses_traffic(sweep_->fabric(), sweep_->lids(), lfts_now(), sweep_->unicast().lfts, sm);
}

/// The trees that changed as they were routed went out with the first stage.
void Rollout::add_stages_for_trees() {
    auto [begun, later] = trees_.finish();
    if (!update_) return;
    std::vector<Stage>& stages = update_->stages;
    if (!begun.trees.empty()) {
        Stage& first = stages.empty() ? stages.emplace_back() : stages.front();
        first.figures.masks += begun.figures.masks;
        first.figures.safety = std::max(first.figures.safety, begun.figures.safety);
        for (auto& [lid, tree] : begun.trees) first.trees[lid] = std::move(tree);
    }
    written_ = stages.size();
    std::ranges::move(later, std::back_inserter(stages));
}

std::span<const Stage> Rollout::stages() const {
    return update_ ? update_->stages : std::span<const Stage>();
}

std::optional<Transition> Rollout::transition() const {
    if (!update_) return std::nullopt;
    Transition transition = trees_.transition_beside(*update_);
    transition.repaired = sweep_->lfts().repaired;
    transition.stages = figures_of(stages());
    return transition;
}

Review Rollout::review() const {
    Review review{sweep_, occasion_};
    trees_.add_to(review);
    return review;
}

}  // namespace ibweave
