#include "control/job_improver.hpp"

namespace ibweave {

namespace {

/// So searches that find nothing take at most a tenth of one processor.
constexpr int rest_for_each_second_of_search = 9;

}  // namespace

void ImprovementSchedule::note_sweep(Clock::time_point now, bool has_changed, bool is_allowed,
                                     bool is_asked_for) {
    is_owed_ |= has_changed;
    is_allowed_ = is_allowed;
    is_asked_for_ |= is_asked_for;
    quiet_from_ = now + quiet_after_a_sweep;
}

void ImprovementSchedule::note_search(Clock::time_point start, Clock::time_point end) {
    is_owed_ = is_asked_for_ = false;
    not_before_ = std::max(not_before_, end + rest_for_each_second_of_search * (end - start));
}

bool ImprovementSchedule::is_due(Clock::time_point now) const {
    return now >= quiet_from_ && (is_asked_for_ || (is_allowed_ && is_owed_ && now >= not_before_));
}

void JobImprover::follow(std::shared_ptr<const Sweep> sweep, bool has_changed, bool is_allowed,
                         bool is_asked_for) {
    forget();
    const std::scoped_lock lock(mutex_);
    schedule_.note_sweep(ImprovementSchedule::Clock::now(), has_changed, is_allowed, is_asked_for);
    if (sweep->lfts().jobs.are_some_left) poller_.wake();
    sweep_ = std::move(sweep);
}

std::shared_ptr<const ReadyJobRoutes> JobImprover::forget() {
    const std::scoped_lock lock(mutex_);
    std::exchange(stop_, {}).request_stop();
    sweep_.reset();
    has_news_ = false;
    return std::exchange(ready_, nullptr);
}

void JobImprover::note_move() {
    const std::scoped_lock lock(mutex_);
    schedule_.note_move(ImprovementSchedule::Clock::now());
}

void JobImprover::run() {
    const auto start = ImprovementSchedule::Clock::now();
    std::unique_lock lock(mutex_);
    if (!sweep_ || (!sweep_->lfts().jobs.are_some_left && !schedule_.is_due(start))) return;
    const std::shared_ptr<const Sweep> sweep = std::exchange(sweep_, nullptr);
    const std::stop_token stop = stop_.get_token();
    lock.unlock();
    std::shared_ptr<const ReadyJobRoutes> found;
    try {
        found = find_job_routes(*sweep, Workers(1, stop));
    } catch (const Cancelled&) {
        return;
    } catch (const std::exception& error) {
        log_(Notice::EnginePassedOver,
             fmt::format("a search for the jobs' routes is passed over: {}", error.what()));
    }
    const std::scoped_lock again(mutex_);
    if (stop.stop_requested()) return;
    if (!sweep->lfts().jobs.are_some_left)
        schedule_.note_search(start, ImprovementSchedule::Clock::now());
    has_news_ = found != nullptr;
    ready_ = std::move(found);
}

}  // namespace ibweave
