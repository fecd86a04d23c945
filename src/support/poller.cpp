#include "support/poller.hpp"

#include <condition_variable>
#include <mutex>

namespace ibweave {

struct Poller::Rounds {
    using Clock = std::chrono::steady_clock;

    void run(const std::function<void()>& round) {
        std::unique_lock lock(mutex);
        while (true) {
            changed.wait_for(lock, Patience(100), [&] { return is_over || wanted > begun; });
            if (is_over) return;
            ++begun;
            last_begun = Clock::now();
            lock.unlock();
            try {
                round();
            } catch (const std::exception&) {
                // Memory has run out, and would for a report too.
            }
            lock.lock();
            last_took = Clock::now() - last_begun;
            ++ended;
            changed.notify_all();
        }
    }

    Clock::time_point deadline(Patience patience) const {
        return (begun > ended ? last_begun : Clock::now()) + patience;
    }

    bool await(std::unique_lock<std::mutex>& lock, std::uint64_t round, Patience patience) {
        return changed.wait_until(lock, deadline(patience), [&] { return ended >= round; });
    }

    std::mutex mutex;
    std::condition_variable changed;
    std::uint64_t wanted = 0;
    std::uint64_t begun = 0;
    std::uint64_t ended = 0;
    Clock::time_point last_begun;
    Clock::duration last_took{};
    bool is_over = false;
};

Poller::Poller(std::function<void()> round, std::optional<Patience> patience)
    : rounds_(std::make_shared<Rounds>()),
      patience_(patience),
      thread_([rounds = rounds_, round = std::move(round)] { rounds->run(round); }) {}

Poller::~Poller() {
    std::unique_lock lock(rounds_->mutex);
    rounds_->is_over = true;
    rounds_->changed.notify_all();
    const bool hangs = patience_ && !rounds_->await(lock, rounds_->begun, *patience_);
    lock.unlock();
    hangs ? thread_.detach() : thread_.join();
}

void Poller::wake() {
    const std::scoped_lock lock(rounds_->mutex);
    rounds_->wanted = rounds_->begun + 1;
    rounds_->changed.notify_all();
}

void Poller::await_round(Patience patience) {
    std::unique_lock lock(rounds_->mutex);
    rounds_->wanted = rounds_->begun + 1;
    rounds_->changed.notify_all();
    rounds_->await(lock, rounds_->wanted, patience);
}

bool Poller::is_slower_than(Patience patience) const {
    const std::scoped_lock lock(rounds_->mutex);
    return rounds_->last_took >= patience || rounds_->deadline(patience) <= Rounds::Clock::now();
}

}  // namespace ibweave
