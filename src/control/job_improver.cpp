#include "control/job_improver.hpp"

namespace ibweave {

namespace {

/// So searches that find nothing take at most a tenth of one processor.
constexpr int rest_for_each_second_of_search = 9;

/// A storm of starts and ends that overtakes so many in a row has to pass first.
constexpr unsigned most_fittings_of_a_draft = 16;

}  // namespace

void ImprovementSchedule::note_sweep(Clock::time_point now, Occasion occasion) {
    if (!is_owed_ && !is_asked_for_) due_from_ = now + wait_after_a_change;
    if (occasion.is_asked_for) rested_from_ = now;
    is_owed_ |= occasion.has_changed;
    is_allowed_ = occasion.is_allowed;
    is_asked_for_ |= occasion.is_asked_for;
}

/// A fitting does little for the jobs that have started, so they are still owed a search.
void ImprovementSchedule::note_search(Kind kind, Clock::time_point start, Clock::time_point end,
                                      bool is_up_to_date) {
    if (is_up_to_date) is_asked_for_ = false;
    if (is_up_to_date && kind == Kind::Thorough) is_owed_ = false;
    rested_from_ = std::max(rested_from_, end) + rest_for_each_second_of_search * (end - start);
}

bool ImprovementSchedule::is_due(Clock::time_point now) const {
    return now >= std::max(due_from_, rested_from_) &&
           (is_asked_for_ || (is_allowed_ && is_owed_ && now >= may_move_from_));
}

JobImprover::JobImprover(Log log, Finder finder)
    : log_(std::move(log)),
      finder_(std::move(finder)),
      first_poller_([this] { find_first_routes(); }),
      better_poller_([this] { find_better_routes(); }) {}

void JobImprover::Search::end() {
    std::exchange(stop, {}).request_stop();
    found.reset();
    draft.reset();
}

/// While some job is left, a sweep gives routes to none. So the first routes that are being sought
/// stay good for as long as every sweep leaves some. That an improvement slows no job is known only
/// of the jobs and tables that it was found for.
void JobImprover::follow(std::shared_ptr<const Sweep> sweep,
                         ImprovementSchedule::Occasion occasion) {
    const std::scoped_lock lock(mutex_);
    if (sweep_ && sweep_->lfts().own != sweep->lfts().own) end_the_searches();
    if (!sweep->lfts().jobs.are_some_left) first_.end();
    if (schedule_.is_allowed() && !occasion.is_allowed) better_.end();
    if (occasion.has_changed) {
        ++changes_;
        if (better_.found) better_.draft = std::exchange(better_.found, nullptr);
    }
    schedule_.note_sweep(ImprovementSchedule::Clock::now(), occasion);
    sweep_ = std::move(sweep);
    is_sweeping_ = false;
    has_sought_first_routes_ = false;
    announce();
    first_poller_.wake();
    better_poller_.wake();
}

std::shared_ptr<const ReadyJobRoutes> JobImprover::take(const Observation& observation,
                                                        const Intent& intent) {
    const std::scoped_lock lock(mutex_);
    // What a sweep has done that was never confirmed is not known here.
    const bool is_unconfirmed = std::exchange(is_sweeping_, true);
    const bool is_busy = first_.is_running || better_.is_running || first_.found || better_.found;
    if (is_unconfirmed ||
        (is_busy && sweep_ && !sweep_->scene().stays_but_for_jobs(observation, intent)))
        end_the_searches();
    has_news_ = false;
    return std::exchange(first_.found ? first_.found : better_.found, nullptr);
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

/// What is found during a sweep waits for its end, which tells whether it is still good.
void JobImprover::announce() {
    has_news_ = !is_sweeping_ && (first_.found || better_.found);
}

void JobImprover::find_first_routes() {
    std::unique_lock lock(mutex_);
    if (!sweep_ || is_sweeping_ || !sweep_->lfts().jobs.are_some_left || first_.found ||
        has_sought_first_routes_)
        return;
    has_sought_first_routes_ = true;
    if (run(first_, lock)) announce();
}

void JobImprover::find_better_routes() {
    using enum ImprovementSchedule::Kind;
    const auto start = ImprovementSchedule::Clock::now();
    std::unique_lock lock(mutex_);
    if (!sweep_ || is_sweeping_ || sweep_->lfts().jobs.are_some_left || better_.found) return;
    if (fittings_ == most_fittings_of_a_draft) better_.draft.reset();
    const auto kind = better_.draft ? Fitting : Thorough;
    if (kind == Thorough && !schedule_.is_due(start)) return;
    fittings_ = kind == Fitting ? fittings_ + 1 : 0;
    const std::uint64_t changes_before = changes_;
    if (!run(better_, lock)) return;
    const bool is_up_to_date = changes_ == changes_before;
    schedule_.note_search(kind, start, ImprovementSchedule::Clock::now(), is_up_to_date);
    if (is_up_to_date) return announce();
    better_.draft = std::exchange(better_.found, nullptr);
    better_poller_.wake();
}

/// False if it was ended.
bool JobImprover::run(Search& search, std::unique_lock<std::mutex>& lock) {
    std::shared_ptr<const Sweep> sweep = sweep_;
    const Routes draft = std::exchange(search.draft, nullptr);
    const std::stop_token stop = search.stop.get_token();
    search.is_running = true;
    lock.unlock();
    Routes found;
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
    search.is_running = false;
    if (stop.stop_requested()) return false;
    search.found = std::move(found);
    return true;
}

}  // namespace ibweave
