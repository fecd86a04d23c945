#include "control/job_improver.hpp"

#include "fabric/differences.hpp"

namespace ibweave {

namespace {

/// So searches that find nothing take at most a tenth of one processor.
constexpr int rest_for_each_second_of_search = 9;

/// A storm of starts and ends that overtakes so many in a row has to pass first.
constexpr unsigned most_fittings_of_a_draft = 16;

}  // namespace

void ImprovementSchedule::note_sweep(Clock::time_point now, bool has_changed, bool is_allowed,
                                     bool is_asked_for) {
    if (!is_owed_ && !is_asked_for_) due_from_ = now + wait_after_a_change;
    is_owed_ |= has_changed;
    is_allowed_ = is_allowed;
    is_asked_for_ |= is_asked_for;
}

void ImprovementSchedule::note_search(Clock::time_point start, Clock::time_point end,
                                      bool is_up_to_date) {
    is_owed_ = !is_up_to_date;
    is_asked_for_ = false;
    not_before_ = std::max(not_before_, end + rest_for_each_second_of_search * (end - start));
}

bool ImprovementSchedule::is_due(Clock::time_point now) const {
    return now >= due_from_ && (is_asked_for_ || (is_allowed_ && is_owed_ && now >= not_before_));
}

JobImprover::JobImprover(Log log, Finder finder)
    : log_(std::move(log)),
      finder_(std::move(finder)),
      first_poller_([this] { find_first_routes(); }),
      better_poller_([this] { find_better_routes(); }) {}

void JobImprover::Search::end() {
    std::exchange(stop, {}).request_stop();
    found.reset();
}

/// While some job is left, a sweep gives routes to none. So the first routes that are being sought
/// stay good for as long as every sweep leaves some.
void JobImprover::follow(std::shared_ptr<const Sweep> sweep, bool has_changed, bool is_allowed,
                         bool is_asked_for) {
    const std::scoped_lock lock(mutex_);
    if (sweep_ && sweep_->lfts().own != sweep->lfts().own) end_the_searches();
    if (!sweep->lfts().jobs.are_some_left) first_.end();
    if (!is_allowed && is_allowed_) better_.end();
    is_allowed_ = is_allowed;
    schedule_.note_sweep(ImprovementSchedule::Clock::now(), has_changed, is_allowed, is_asked_for);
    changes_ += has_changed ? 1 : 0;
    sweep_ = std::move(sweep);
    is_sweeping_ = has_sought_first_routes_ = false;
    first_poller_.wake();
    better_poller_.wake();
}

std::shared_ptr<const ReadyJobRoutes> JobImprover::take(const Fabric& fabric) {
    const std::scoped_lock lock(mutex_);
    has_news_ = false;
    // What a sweep has done that was never confirmed is not known here.
    if (std::exchange(is_sweeping_, true) ||
        (searches_ > 0 && sweep_ && !differences(sweep_->fabric(), fabric).empty()))
        end_the_searches();
    if (first_.found) return std::exchange(first_.found, nullptr);
    return has_a_draft() ? nullptr : std::exchange(better_.found, nullptr);
}

void JobImprover::forget() {
    const std::scoped_lock lock(mutex_);
    end_the_searches();
    sweep_.reset();
}

void JobImprover::end_the_searches() {
    first_.end();
    better_.end();
    has_news_ = false;
}

void JobImprover::note_move() {
    const std::scoped_lock lock(mutex_);
    schedule_.note_move(ImprovementSchedule::Clock::now());
}

void JobImprover::find_first_routes() {
    std::unique_lock lock(mutex_);
    if (!sweep_ || is_sweeping_ || !sweep_->lfts().jobs.are_some_left || first_.found ||
        std::exchange(has_sought_first_routes_, true))
        return;
    if (run(first_, lock) && first_.found) has_news_ = true;
}

/// That an improvement slows no job is known only of the jobs and tables that it was found for. If
/// those have changed meanwhile, a short search fits it to the new ones.
void JobImprover::find_better_routes() {
    const auto start = ImprovementSchedule::Clock::now();
    std::unique_lock lock(mutex_);
    if (!sweep_ || is_sweeping_ || sweep_->lfts().jobs.are_some_left) return;
    if (better_.found ? !has_a_draft() : !schedule_.is_due(start)) return;
    changes_before_better_ = changes_;
    fittings_ = better_.found ? fittings_ + 1 : 0;
    if (!run(better_, lock)) return;
    const bool is_up_to_date = changes_before_better_ == changes_;
    schedule_.note_search(start, ImprovementSchedule::Clock::now(), is_up_to_date);
    if (better_.found && is_up_to_date) has_news_ = true;
    if (!is_up_to_date && fittings_ == most_fittings_of_a_draft) better_.found.reset();
    if (has_a_draft()) better_poller_.wake();
}

/// What the search has found before is its draft. False if it was ended.
bool JobImprover::run(Search& search, std::unique_lock<std::mutex>& lock) {
    std::shared_ptr<const Sweep> sweep = sweep_;
    const std::shared_ptr<const ReadyJobRoutes> draft = std::exchange(search.found, nullptr);
    const std::stop_token stop = search.stop.get_token();
    ++searches_;
    lock.unlock();
    std::shared_ptr<const ReadyJobRoutes> found;
    try {
        found = finder_(*sweep, Workers(1, stop), draft.get());
    } catch (const Cancelled&) {
        // The token tells.
    } catch (const std::exception& error) {
        log_(Notice::EnginePassedOver,
             fmt::format("a search for the jobs' routes is passed over: {}", error.what()));
    }
    sweep.reset();
    lock.lock();
    --searches_;
    if (stop.stop_requested()) return false;
    search.found = std::move(found);
    return true;
}

}  // namespace ibweave
