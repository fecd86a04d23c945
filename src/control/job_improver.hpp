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

    /// Jobs and faults come in bursts.
    static constexpr std::chrono::seconds wait_after_a_change{1};

    /// What a sweep means for an improvement.
    struct Occasion {
        bool has_changed = false;  ///< The jobs or the tables.
        bool is_allowed = true;
        bool is_asked_for = false;  ///< Then it is due even if none is allowed.
    };

    /// A fitting is the short search that suits an earlier result to other jobs.
    enum class Kind : std::uint8_t { Thorough, Fitting };

    void note_sweep(Clock::time_point now, Occasion occasion);

    /// It `is_up_to_date` if nothing has changed since its start.
    void note_search(Kind kind, Clock::time_point start, Clock::time_point end, bool is_up_to_date);
    void note_move(Clock::time_point now) { may_move_from_ = now + least_time_between_moves; }
    bool is_allowed() const { return is_allowed_; }
    bool is_due(Clock::time_point now) const;

private:
    bool is_owed_ = false;
    bool is_allowed_ = false;
    bool is_asked_for_ = false;
    Clock::time_point due_from_;
    Clock::time_point rested_from_;
    Clock::time_point may_move_from_;
};

/// Does on threads of its own the work for jobs that no sweep should wait for. One finds the first
/// routes of the jobs that a sweep has left, and one better routes for those that run. Both go on
/// through the sweeps at which only jobs start and end. All members are thread-safe, and only the
/// destructor waits for a search.
class JobImprover {
public:
    /// It is find_job_routes(), unless a test wants to hold a search up.
    using Finder = std::function<std::shared_ptr<const ReadyJobRoutes>(const Sweep&, const Workers&,
                                                                       const ReadyJobRoutes*)>;

    explicit JobImprover(Log log, Finder finder = find_job_routes);
    JobImprover(const JobImprover&) = delete;
    JobImprover& operator=(const JobImprover&) = delete;
    ~JobImprover() { forget(); }

    /// The switches have confirmed it.
    void follow(std::shared_ptr<const Sweep> sweep, ImprovementSchedule::Occasion occasion);

    /// For the sweep that begins: the routes that it can install before it turns to its own news,
    /// or null. If that is more than jobs, the searches end, and leave the processors to the sweep.
    std::shared_ptr<const ReadyJobRoutes> take(const Observation& observation,
                                               const Intent& intent);

    /// Ends the searches, and drops what they have found.
    void forget();

    /// A sweep is about to install routes that move running jobs.
    void note_move();

    /// True once for each result.
    bool calls_for_a_sweep() { return has_news_.exchange(false); }

private:
    using Routes = std::shared_ptr<const ReadyJobRoutes>;

    struct Search {
        void end();

        std::stop_source stop;
        bool is_running = false;
        Routes found;  ///< Fit to be installed over the last sweep.
        Routes draft;  ///< Found for jobs or tables that have changed since.
    };

    void end_the_searches();
    void announce();
    void find_first_routes();
    void find_better_routes();
    bool run(Search& search, std::unique_lock<std::mutex>& lock);

    Log log_;
    Finder finder_;
    std::atomic<bool> has_news_ = false;
    std::mutex mutex_;  ///< For all but the pollers.
    ImprovementSchedule schedule_;
    std::shared_ptr<const Sweep> sweep_;    ///< The last that was followed, or null.
    bool is_sweeping_ = false;              ///< A later one has begun.
    std::uint64_t changes_ = 0;             ///< Counts the sweeps that changed jobs or tables.
    bool has_sought_first_routes_ = false;  ///< Since the last sweep.
    Search first_;
    Search better_;
    unsigned fittings_ = 0;  ///< Since the last thorough search.
    Poller first_poller_;
    Poller better_poller_;
};

}  // namespace ibweave
