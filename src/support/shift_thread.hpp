#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace ibweave {

/// A thread that does a round of work when it is woken, unless another thread has taken over. All
/// members are thread-safe.
class ShiftThread {
public:
    using Time = std::chrono::steady_clock::time_point;

    /// A round returns when the next is due, if one is. It must not throw.
    using Round = std::function<std::optional<Time>()>;

    explicit ShiftThread(Round round);
    ShiftThread(const ShiftThread&) = delete;
    ShiftThread& operator=(const ShiftThread&) = delete;
    ~ShiftThread() { stop(); }

    /// Waits for the round that is under way. Only the owner may call it.
    void stop();

    void wake();

    /// No round begins until hand_back(). False while one is still under way.
    bool take_over();
    void await_end_of_round();
    void hand_back();

    /// Hands back, and waits for the round that is due, or else for the one under way.
    void catch_up();

private:
    void run();

    Round round_;
    std::mutex mutex_;
    std::condition_variable changed_;
    bool is_woken_ = false;
    bool is_taken_over_ = false;
    bool is_over_ = false;
    std::uint64_t begun_ = 0;
    std::uint64_t ended_ = 0;
    std::thread thread_;
};

}  // namespace ibweave
