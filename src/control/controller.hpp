#pragma once

#include <mutex>

#include "control/rollout.hpp"

namespace ibweave {

/// Takes a subnet from epoch to epoch, for the plugin, the service, the command and the emulator
/// alike. Only it keeps routing state, and it touches no file. Any thread may call keep().
class Controller {
public:
    explicit Controller(Log log, Algorithms algorithms = {})
        : log_(std::move(log)), algorithms_(std::move(algorithms)) {}

    /// In the place of all that went before. No tables are in force until the next commit.
    void resume(Epoch epoch);
    Epoch epoch() const { return rollout_ ? rollout_->epoch() : resumed_; }

    /// It reuses what is known of the last survey's cabling, if that stands.
    const Survey& survey(Fabric fabric, const Workers& workers);
    const std::optional<Survey>& last_survey() const { return survey_; }

    /// Plans, and logs the notices. The epoch stays. Throws Refusal.
    Proposal propose(const Observation& observation, const Intent& intent);

    /// The same into another log. Threads can rehearse side by side.
    Proposal rehearse(const Observation& observation, const Intent& intent, const Log& log) const;

    /// Makes the proposal the epoch, for the caller to write. If the switches then fail to confirm
    /// a stage, the next observation has to bring their tables.
    Rollout& commit(Proposal proposal);

    /// That of the last commit, or null.
    Rollout* rollout() { return rollout_.get(); }
    const Rollout* rollout() const { return rollout_.get(); }

    /// For later proposals, which ignore it unless it is for the epoch's sweep. The one before is
    /// freed here, so that no repair has to wait for that.
    void keep(std::shared_ptr<const Preparation> preparation);

    const Algorithms& algorithms() const { return algorithms_; }

private:
    std::shared_ptr<const Preparation> prepared() const;

    Log log_;
    const Algorithms algorithms_;
    std::optional<Survey> survey_;
    Epoch resumed_;
    std::unique_ptr<Rollout> rollout_;
    mutable std::mutex preparation_mutex_;
    std::shared_ptr<const Preparation> preparation_;
};

}  // namespace ibweave
