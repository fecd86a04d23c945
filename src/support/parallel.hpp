#pragma once

#include <cstddef>
#include <functional>
#include <stop_token>

namespace ibweave {

/// The alignment for a worker's scratch object, so that no two threads write to one cache line.
inline constexpr std::size_t cache_line = 64;

/// Ends work that is no longer wanted. It is no std::exception, so nothing takes it for a failure.
struct Cancelled {};

/// Shares out loops among at most a fixed number of threads. A loop within a loop runs in one.
class Workers {
public:
    /// Zero asks for one thread for each processor, up to a number past which routing gains little.
    /// Once `stop` is requested, a loop throws Cancelled.
    explicit Workers(unsigned count = 0, std::stop_token stop = {});

    unsigned count() const { return count_; }

    void stop_if_cancelled() const {
        if (stop_.stop_requested()) throw Cancelled{};
    }

    /// Calls `task(item, worker)` for every item below `items`, in no particular order. No two
    /// calls with the same `worker` overlap, so it can index scratch space. If a task throws, no
    /// more are begun, and its exception is rethrown once the others have ended.
    void for_each(std::size_t items, const std::function<void(std::size_t, unsigned)>& task) const;

    /// The same for ranges of at most `length` items: `task(first, end, worker)`.
    void for_each_range(std::size_t items, std::size_t length,
                        const std::function<void(std::size_t, std::size_t, unsigned)>& task) const;

private:
    unsigned count_;
    std::stop_token stop_;
};

}  // namespace ibweave
