#pragma once

#include <atomic>

#include "formats/config/policy_file.hpp"
#include "operation/flap_damper.hpp"
#include "operation/jobs_source.hpp"
#include "operation/options.hpp"
#include "operation/state_keeper.hpp"
#include "operation/status_board.hpp"
#include "operation/watched_file.hpp"
#include "support/stopwatch.hpp"

namespace ibweave {

/// What the plugin and the service both do around each sweep of the driver. It follows the policy
/// and the jobs, damps cables that flap, and keeps the log and the status.
class Supervisor {
public:
    /// The arguments must outlive it. `log` has to file its lines on `board` too.
    Supervisor(SubnetDriver& subnet, const LiveOptions& options, StateKeeper& state,
               StatusBoard& board, Log log);

    // Each of these two calls for a sweep. It is true once for each cause, and any thread may ask.
    bool has_a_file_changed() { return policy_file_.poll() || jobs_.calls_for_a_sweep(); }
    bool has_a_hold_ended();

    /// Reads the policy and the jobs, and routes. Routes keep off the `poor` cables unless hosts
    /// need them, and those that have `bounced` were down since the last sweep. Throws what the
    /// driver throws.
    void route(Fabric fabric, LidMap lids, const std::optional<HeldTables>& held, PoorCables poor,
               const CableEnds& bounced);

    /// Each of these two ends a sweep. The first is for when the switches have confirmed all.
    void confirm(Status::State state = Status::State::InCharge, const Mfts& foreign_trees = {});
    void give_up(Status::State state);

    /// After confirm(). It can take as long as a routing.
    void advise();

    const Policy& policy() const { return policy_; }

private:
    using Clock = std::chrono::steady_clock;

    void reload_policy();
    void keep_drains_of_the_state();
    void reload_jobs();
    void note_differences(const Fabric& fabric, const CableEnds& bounced);
    void add_held_cables(CableEnds& poor);
    void note_cause(std::string cause);
    void log_drains(std::span<const Drain> drains);
    Status::Change describe_change();
    Status::Tables describe_tables() const;
    std::vector<Status::Damped> describe_holds() const;
    std::vector<Status::Job> describe_jobs() const;

    SubnetDriver& subnet_;
    const LiveOptions& options_;
    StateKeeper& state_;
    StatusBoard& board_;
    Log log_;

    WatchedFile policy_file_;
    FileStamp policy_stamp_;
    Policy policy_;
    bool has_policy_ = false;
    std::map<std::string, std::string> drains_logged_;  ///< The last line for each name.

    JobsSource jobs_;

    std::shared_ptr<const Fabric> last_fabric_;
    FlapDamper damper_;
    std::map<CableEnd, FlapDamper::Record> held_;
    std::atomic<Clock::time_point> next_release_ = Clock::time_point::max();

    std::vector<std::string> causes_;  ///< Since the last sweep that was confirmed.
    Stopwatch stopwatch_;
};

}  // namespace ibweave
