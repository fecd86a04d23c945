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
    for (const Stage& stage : stages().subspan(written_)) {
        if (stage.figures.after_activation && links == NewLinks::Waiting) break;
        if (!writer.write(stage)) return false;
        ++written_;
    }
    return true;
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
