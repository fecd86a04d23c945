#pragma once

namespace ibweave {

/// A large fabric does not fit the cache, and waiting for memory would take much of the time.
/// Unless this is inlined, the compiler finds that it has no effect, and drops it.
template <class... Objects>
[[gnu::always_inline]] inline void prefetch(const Objects&... objects) {
    (__builtin_prefetch(&objects), ...);
}

}  // namespace ibweave
