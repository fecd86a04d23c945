#include "control/chores.hpp"

namespace ibweave {

Chores::Chores(Controller& controller, Log log)
    : controller_(controller),
      log_(std::move(log)),
      poller_(std::in_place, [this] { run_all(); }) {}

Chores::~Chores() {
    stop_.request_stop();
    poller_.reset();
    run_all();
}

void Chores::post(Notice failure, const char* consequence, std::function<void()> chore) {
    const std::scoped_lock lock(mutex_);
    queue_.push_back({failure, consequence, std::move(chore)});
    poller_->wake();
}

void Chores::prepare(std::shared_ptr<const Sweep> sweep) {
    post(Notice::RepairNotPrepared, "the next repair will be slow",
         [this, sweep = std::move(sweep), stop = stop_.get_token()] {
             if (!stop.stop_requested()) controller_.keep(prepare_for_faults(sweep));
         });
}

void Chores::advise(Review review) {
    post(Notice::BalanceNotJudged, "the balance is not judged",
         [this, review = std::move(review), stop = stop_.get_token()]() mutable {
             const bool is_news = review.is_news();
             review.occasion.is_first |= owed_ && owed_->occasion.is_first;
             if (is_news) owed_ = std::move(review);
             std::optional<Review> due = std::exchange(owed_, std::nullopt);
             try {
                 if (due) ibweave::advise(*due, controller_.algorithms(), log_, stop);
             } catch (const Cancelled&) {
                 owed_ = std::move(due);
             }
         });
}

void Chores::run_all() {
    std::unique_lock lock(mutex_);
    std::vector<Chore> chores = std::exchange(queue_, {});
    lock.unlock();
    for (Chore& chore : chores) {
        try {
            std::exchange(chore.run, nullptr)();
        } catch (const std::exception& error) {
            log_(chore.failure, fmt::format("{}: {}", chore.consequence, error.what()));
        }
    }
}

}  // namespace ibweave
