#pragma once

#include "control/cable_watch.hpp"
#include "control/cache.hpp"
#include "control/chores.hpp"
#include "control/drain_ledger.hpp"
#include "control/job_improver.hpp"
#include "control/jobs_source.hpp"
#include "control/options.hpp"
#include "control/policy_source.hpp"
#include "control/reporter.hpp"

namespace ibweave {

/// The controller on a live subnet, for the plugin and the service alike. This makes the intent
/// from the policy, the jobs and the cables that flap, and keeps the log, the status and the state.
/// Only follow_files() and load_state() wait for a file, so all else may run under OpenSM's lock.
class Supervisor {
public:
    /// `sink` gets the log, from any thread. `writer` is the name in the status.
    Supervisor(const std::filesystem::path& directory, std::string writer, const Log& sink,
               Algorithms algorithms = {});

    void follow_files(const LiveOptions& options);
    std::optional<StoredState> load_state(std::optional<Guid> sm_port);

    /// Starts anew from what an earlier SM has stored.
    void take_charge(std::optional<StoredState> stored, LastMaster last = LastMaster::Unknown);

    /// Cables that have `bounced` were down since the last observation. Throws Refusal.
    Proposal propose(const Observation& observation, const CableEnds& bounced,
                     const LiveOptions& options);

    /// The same between sweeps, for parts that are lost. All that is wanted stays as it was.
    Proposal propose_repair(const Observation& observation, const LiveOptions& options);
    Rollout& commit(Proposal proposal);

    /// The hosts' traffic has routes round the parts that were lost. Returns the seconds since.
    double note_repair(std::chrono::steady_clock::time_point trap, bool is_at_trap);

    /// The stages that are left wait for the packets in flight.
    void note_wait(const Rollout& rollout, double seconds);

    /// Ends a sweep whose stages are all confirmed. `foreign_trees` are those of another SM.
    void confirm(const Rollout& rollout, Status::State state = Status::State::InCharge,
                 const Mfts* foreign_trees = nullptr);

    /// Ends any other sweep, and also the SM's run.
    void give_up(Status::State state);
    void save_state();

    // Each of these two calls for a sweep. It is true once for each cause, and any thread may ask.
    bool has_a_new_intent() {
        return policy_.calls_for_a_sweep() || jobs_.calls_for_a_sweep() ||
               improver_.calls_for_a_sweep();
    }
    bool has_a_hold_ended() { return cables_.has_a_hold_ended(); }

    const Log& log() const { return log_; }  ///< It files its warnings on the board too.
    StatusBoard& board() { return *board_; }
    Cache& cache() { return cache_; }
    Controller& controller() { return controller_; }
    const Policy& policy() const { return policy_.policy(); }

private:
    Log filing_log(const Log& sink, StatusBoard::About about) const;
    void note_improvement(const Sweep& sweep);
    void look_after_jobs(const Rollout& rollout);
    void withdraw_broken_promises();
    void show(const Status& report, const std::shared_ptr<const Sweep>& sweep,
              std::uint64_t failures);

    std::filesystem::path directory_;
    std::shared_ptr<StatusBoard> board_;
    Log log_;
    Controller controller_;
    Cache cache_;
    PolicySource policy_;
    JobsSource jobs_;
    DrainLedger drains_;
    CableWatch cables_;
    Census census_;
    Reporter reporter_;
    Intent last_intent_;
    std::atomic<std::uint64_t> failures_ = 0;
    bool may_improve_jobs_ = false;
    bool is_rebalancing_ = false;
    std::shared_ptr<const JobList> confirmed_jobs_;
    JobImprover improver_;
    Chores chores_;  ///< Last, as it uses the others.
};

}  // namespace ibweave
