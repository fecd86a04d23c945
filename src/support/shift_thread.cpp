#include "support/shift_thread.hpp"

namespace ibweave {

ShiftThread::ShiftThread(Round round) : round_(std::move(round)), thread_([this] { run(); }) {}

void ShiftThread::stop() {
    std::unique_lock lock(mutex_);
    is_over_ = true;
    changed_.notify_all();
    lock.unlock();
    if (thread_.joinable()) thread_.join();
}

void ShiftThread::run() {
    std::unique_lock lock(mutex_);
    for (std::optional<Time> due; !is_over_;) {
        if (due && std::chrono::steady_clock::now() >= *due) {
            due.reset();
            is_woken_ = true;
        }
        if (is_woken_ && !is_taken_over_) {
            is_woken_ = false;
            ++begun_;
            lock.unlock();
            due = round_();
            lock.lock();
            ++ended_;
            changed_.notify_all();
        } else if (due) {
            changed_.wait_until(lock, *due);
        } else {
            changed_.wait(lock);
        }
    }
}

void ShiftThread::wake() {
    const std::scoped_lock lock(mutex_);
    is_woken_ = true;
    changed_.notify_all();
}

bool ShiftThread::take_over() {
    const std::scoped_lock lock(mutex_);
    is_taken_over_ = true;
    return begun_ == ended_;
}

void ShiftThread::await_end_of_round() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&, round = begun_] { return ended_ >= round; });
}

void ShiftThread::hand_back() {
    const std::scoped_lock lock(mutex_);
    is_taken_over_ = false;
    changed_.notify_all();
}

void ShiftThread::catch_up() {
    hand_back();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&, round = begun_ + (is_woken_ ? 1 : 0)] { return ended_ >= round; });
}

}  // namespace ibweave
