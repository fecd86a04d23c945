#include "control/controller.hpp"

namespace ibweave {

namespace {

Proposal logged(const Log& log, const std::function<Proposal()>& make_plan) {
    try {
        Proposal proposal = make_plan();
        for (const auto& [notice, line] : proposal.notices) log(notice, line);
        return proposal;
    } catch (const Refusal& refusal) {
        for (const auto& [notice, line] : refusal.notices) log(notice, line);
        throw;
    }
}

}  // namespace

void Controller::resume(Epoch epoch) {
    resumed_ = std::move(epoch);
    rollout_.reset();
}

const Survey& Controller::survey(Fabric fabric, const Workers& workers) {
    return *(survey_ = Survey(std::move(fabric), workers, survey_ ? &*survey_ : nullptr));
}

Proposal Controller::propose(const Observation& observation, const Intent& intent) {
    return logged(
        log_, [&] { return plan(epoch(), observation, intent, algorithms_, exchange(nullptr)); });
}

Proposal Controller::rehearse(const Observation& observation, const Intent& intent,
                              const Log& log) const {
    std::shared_lock lock(preparation_mutex_);
    auto copy = preparation_ ? std::make_unique<Preparation>(*preparation_) : nullptr;
    lock.unlock();
    return logged(log,
                  [&] { return plan(epoch(), observation, intent, algorithms_, std::move(copy)); });
}

Rollout& Controller::commit(Proposal proposal) {
    // A sweep that stopped before it came to the groups still owes them their rebalance.
    proposal.trees.rebalance |= rollout_ && rollout_->trees().is_rebalance_due();
    rollout_ = std::make_unique<Rollout>(std::move(proposal), algorithms_.tree_builders, log_);
    resumed_ = {};
    return *rollout_;
}

void Controller::keep(std::unique_ptr<Preparation> preparation) {
    exchange(std::move(preparation));
}

std::unique_ptr<Preparation> Controller::exchange(std::unique_ptr<Preparation> preparation) {
    const std::scoped_lock lock(preparation_mutex_);
    return std::exchange(preparation_, std::move(preparation));
}

}  // namespace ibweave
