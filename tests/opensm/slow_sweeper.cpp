// Preloaded into opensm, this keeps the sweeping thread off the processor for a while each time it
// has taken its signals, as a busy machine may.

#include <complib/cl_event.h>
#include <complib/cl_spinlock.h>
#include <complib/cl_thread.h>
#include <unistd.h>

#include <string_view>
#include <utility>

#include "interposed.hpp"

namespace {

cl_pfn_thread_callback_t sweep = nullptr;
thread_local bool is_the_sweeper = false;
thread_local bool has_woken = false;

void run_as_the_sweeper(void* sm) {
    is_the_sweeper = true;
    sweep(sm);
}

}  // namespace

[[gnu::visibility("default")]] cl_status_t cl_thread_init(cl_thread_t* const p_thread,
                                                          cl_pfn_thread_callback_t pfn_callback,
                                                          const void* const context,
                                                          const char* const name) {
    if (name != nullptr && name == std::string_view("opensm sweeper"))
        sweep = std::exchange(pfn_callback, run_as_the_sweeper);
    return real(cl_thread_init, "cl_thread_init")(p_thread, pfn_callback, context, name);
}

[[gnu::visibility("default")]] cl_status_t cl_event_wait_on(cl_event_t* const p_event,
                                                            const uint32_t wait_us,
                                                            const boolean_t interruptible) {
    static const auto wait = real(cl_event_wait_on, "cl_event_wait_on");
    has_woken = is_the_sweeper;
    return wait(p_event, wait_us, interruptible);
}

[[gnu::visibility("default")]] void cl_spinlock_release(cl_spinlock_t* const p_spinlock) {
    static const auto release = real(cl_spinlock_release, "cl_spinlock_release");
    release(p_spinlock);
    if (std::exchange(has_woken, false)) usleep(100'000);
}
