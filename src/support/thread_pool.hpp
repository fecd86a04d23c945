#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace ibweave {

/// Threads that are fit to run inside the SM: they sleep while there is no work, and one that the
/// system refuses to start is done without.
class ThreadPool {
public:
    /// Calls `work(0)` in this thread. While that lasts, up to `helpers` other threads join in,
    /// each with another number from 1 to `helpers`. Only one thread may use the pool.
    /// Returns when all calls have. `work` must not throw.
    void run(unsigned helpers, const std::function<void(unsigned)>& work);

private:
    void grow_to(unsigned count);
    void serve(const std::stop_token& stop);

    std::mutex mutex_;
    std::condition_variable_any work_posted_;
    std::condition_variable helpers_done_;
    const std::function<void(unsigned)>* work_ = nullptr;
    unsigned helpers_wanted_ = 0;
    unsigned helpers_running_ = 0;
    std::vector<std::jthread> threads_;  ///< Last, so that they end before the rest goes.
};

}  // namespace ibweave
