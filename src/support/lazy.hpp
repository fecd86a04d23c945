#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace ibweave {

/// A value that the first thread to ask for it makes. If that throws, the next one tries again.
template <typename Value>
class Lazy {
public:
    template <typename Make>
    const Value& get(Make make) const {
        if (!is_made_) {
            const std::scoped_lock lock(mutex_);
            if (!value_) value_.emplace(make());
            is_made_ = true;
        }
        return *value_;
    }

private:
    mutable std::atomic<bool> is_made_ = false;
    mutable std::mutex mutex_;
    mutable std::optional<Value> value_;
};

}  // namespace ibweave
