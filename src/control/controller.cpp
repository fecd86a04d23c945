#include "control/controller.hpp"

namespace ibweave {

void Controller::resume(Epoch epoch) {
    resumed_ = std::move(epoch);
    rollout_.reset();
}

const Survey& Controller::survey(Fabric fabric, const Workers& workers) {
    return *(survey_ = Survey(std::move(fabric), workers, survey_ ? &*survey_ : nullptr));
}

Proposal Controller::propose(const Observation& observation, const Intent& intent) {
    return rehearse(observation, intent, log_);
}

Proposal Controller::rehearse(const Observation& observation, const Intent& intent,
                              const Log& log) const {
    try {
        Proposal proposal = plan(epoch(), observation, intent, algorithms_, prepared().get());
        for (const auto& [notice, line] : proposal.notices) log(notice, line);
        return proposal;
    } catch (const Refusal& refusal) {
        for (const auto& [notice, line] : refusal.notices) log(notice, line);
        throw;
    }
}

Rollout& Controller::commit(Proposal proposal) {
    // A sweep that stopped before it came to the groups still owes them their rebalance.
    proposal.trees.rebalance |= rollout_ && rollout_->trees().is_rebalance_due();
    rollout_ = std::make_unique<Rollout>(std::move(proposal), algorithms_.tree_builders, log_);
    resumed_ = {};
    return *rollout_;
}

void Controller::keep(std::shared_ptr<const Preparation> preparation) {
    const std::scoped_lock lock(preparation_mutex_);
    preparation_.swap(preparation);
}

std::shared_ptr<const Preparation> Controller::prepared() const {
    const std::scoped_lock lock(preparation_mutex_);
    return preparation_;
}

}  // namespace ibweave
