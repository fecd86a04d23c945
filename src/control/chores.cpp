#include "control/chores.hpp"

namespace ibweave {

void Chores::post(std::function<void()> report, Review review, bool prepares) {
    std::exchange(stop_, {}).request_stop();
    const std::scoped_lock lock(mutex_);
    next_ = {std::move(report), prepares ? review.sweep : nullptr, stop_.get_token()};
    if (review.is_news()) {
        review.occasion.is_first |= owed_ && owed_->occasion.is_first;
        owed_ = std::make_shared<const Review>(std::move(review));
    }
    poller_.wake();
}

void Chores::run() {
    std::unique_lock lock(mutex_);
    const std::optional<Work> work = std::exchange(next_, std::nullopt);
    const std::shared_ptr<const Review> review = owed_;
    lock.unlock();
    if (!work) return;
    // To measure large jobs for the status takes longer than a repair should go unprepared.
    const bool prepares_first = work->to_prepare && !work->to_prepare->scene().traffic.jobs.empty();
    if (prepares_first) prepare(*work);
    attempt(Notice::StatusNotSaved, "the status is out of date", work->report);
    if (!prepares_first) prepare(*work);
    if (!review) return;
    try {
        attempt(Notice::BalanceNotJudged, "the balance is not judged",
                [&] { advise(*review, controller_.algorithms(), log_, work->stop); });
    } catch (const Cancelled&) {
        return;
    }
    lock.lock();
    if (owed_ == review) owed_.reset();
}

void Chores::prepare(const Work& work) {
    if (work.to_prepare && !work.stop.stop_requested())
        attempt(Notice::RepairNotPrepared, "the next repair will be slow",
                [&] { controller_.keep(prepare_for_faults(work.to_prepare)); });
}

void Chores::attempt(Notice failure, const char* consequence,
                     const std::function<void()>& chore) const {
    try {
        chore();
    } catch (const std::exception& error) {
        log_(failure, fmt::format("{}: {}", consequence, error.what()));
    }
}

}  // namespace ibweave
