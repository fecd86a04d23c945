#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace ibweave {

/// A thread that calls `look` ten times in a second, until it is destroyed. OpenSM gives a plugin
/// no timer, and calls a standby's not at all.
class Watcher {
public:
    /// `look` must not throw.
    explicit Watcher(std::function<void()> look)
        : thread_([this, look = std::move(look)] {
              while (!await_end()) look();
          }) {}
    Watcher(const Watcher&) = delete;
    Watcher& operator=(const Watcher&) = delete;

    ~Watcher() {
        {
            const std::scoped_lock lock(mutex_);
            has_ended_ = true;
        }
        wake_.notify_one();
        thread_.join();
    }

private:
    bool await_end() {
        std::unique_lock lock(mutex_);
        return wake_.wait_for(lock, std::chrono::milliseconds(100), [&] { return has_ended_; });
    }

    std::mutex mutex_;
    std::condition_variable wake_;
    bool has_ended_ = false;
    std::thread thread_;
};

}  // namespace ibweave
