#pragma once

#include <chrono>

namespace ibweave {

class Stopwatch {
public:
    /// Seconds since the last lap, or since construction.
    double lap() {
        const auto previous = start_;
        start_ = std::chrono::steady_clock::now();
        return std::chrono::duration<double>(start_ - previous).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace ibweave
