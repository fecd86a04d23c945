#include "support/parallel.hpp"

#include <sched.h>
#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

#include "support/thread_pool.hpp"

namespace ibweave {

namespace {

constexpr int most_threads_by_default = 16;

/// Unlike std::thread::hardware_concurrency, this respects taskset and cpusets.
int usable_processors() {
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable)
                                                             : most_threads_by_default;
}

}  // namespace

Workers::Workers(unsigned count, std::stop_token stop)
    : count_(count > 0 ? count : std::min(usable_processors(), most_threads_by_default)),
      stop_(std::move(stop)) {}

void Workers::for_each(std::size_t items,
                       const std::function<void(std::size_t, unsigned)>& task) const {
    // A repair must not find its helpers busy with the work of another thread.
    thread_local ThreadPool pool;
    thread_local bool is_within_a_loop = false;
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> has_failed = false;
    std::exception_ptr failure;
    const auto threads =
        static_cast<unsigned>(std::clamp<std::size_t>(items, 1, is_within_a_loop ? 1 : count_));
    pool.run(threads - 1, [&](unsigned worker) {
        const bool was_within = std::exchange(is_within_a_loop, is_within_a_loop || threads > 1);
        try {
            for (std::size_t item = next++; item < items; item = next++) {
                stop_if_cancelled();
                task(item, worker);
            }
        } catch (...) {
            next = items;
            if (!has_failed.exchange(true)) failure = std::current_exception();
        }
        is_within_a_loop = was_within;
    });
    if (failure) std::rethrow_exception(failure);
}

void Workers::for_each_range(
    std::size_t items, std::size_t length,
    const std::function<void(std::size_t, std::size_t, unsigned)>& task) const {
    for_each((items + length - 1) / length, [&](std::size_t range, unsigned worker) {
        task(range * length, std::min(items, (range + 1) * length), worker);
    });
}

}  // namespace ibweave
