#pragma once

#include <chrono>
#include <mutex>

#include "plan/job_layer.hpp"
#include "support/poller.hpp"

namespace ibweave {

/// When to look for better routes for the running jobs.
class ImprovementSchedule {
public:
    using Clock = std::chrono::steady_clock;

    static constexpr std::chrono::seconds least_time_between_moves{60};

    /// Jobs and faults come in bursts, and each sweep would cancel the search.
    static constexpr std::chrono::seconds quiet_after_a_sweep{1};

    /// A search that `is_asked_for` is due whether or not the others are allowed.
    void note_sweep(Clock::time_point now, bool has_changed, bool is_allowed, bool is_asked_for);
    void note_search(Clock::time_point start, Clock::time_point end);
    void note_move(Clock::time_point now) { not_before_ = now + least_time_between_moves; }
    bool is_due(Clock::time_point now) const;

private:
    bool is_owed_ = false;
    bool is_allowed_ = false;
    bool is_asked_for_ = false;
    Clock::time_point quiet_from_;
    Clock::time_point not_before_;
};

/// Does on a thread of its own the work for jobs that no sweep should wait for: it finds the first
/// routes of the jobs that a sweep has left, and better ones for those that run. All members are
/// thread-safe, and only the destructor waits for the search.
class JobImprover {
public:
    explicit JobImprover(Log log) : log_(std::move(log)), poller_([this] { run(); }) {}
    JobImprover(const JobImprover&) = delete;
    JobImprover& operator=(const JobImprover&) = delete;
    ~JobImprover() { forget(); }

    /// The switches have confirmed it. The flags are those of the schedule.
    void follow(std::shared_ptr<const Sweep> sweep, bool has_changed, bool is_allowed,
                bool is_asked_for);

    /// Ends any search, and returns what the last has found for the sweep that was followed.
    std::shared_ptr<const ReadyJobRoutes> forget();

    /// A sweep is about to install routes that move running jobs.
    void note_move();

    /// True once for each result.
    bool calls_for_a_sweep() { return has_news_.exchange(false); }

private:
    void run();

    Log log_;
    std::atomic<bool> has_news_ = false;
    std::mutex mutex_;  ///< For the next four.
    ImprovementSchedule schedule_;
    std::shared_ptr<const Sweep> sweep_;  ///< Null unless there may be work for it.
    std::stop_source stop_;
    std::shared_ptr<const ReadyJobRoutes> ready_;
    Poller poller_;
};

}  // namespace ibweave
