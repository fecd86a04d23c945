#include "support/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <exception>

namespace ibweave {

namespace {
constexpr int most_threads_by_default = 16;
}

Workers::Workers(unsigned count)
    : count_(count > 0 ? count : std::min(omp_get_num_procs(), most_threads_by_default)) {}

void Workers::for_each(std::size_t items,
                       const std::function<void(std::size_t, unsigned)>& task) const {
    std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) num_threads(count_) if (items > 1)
    for (std::size_t item = 0; item < items; ++item) {
        try {
            task(item, omp_get_thread_num());
        } catch (...) {
#pragma omp critical
            failure = std::current_exception();
        }
    }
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
