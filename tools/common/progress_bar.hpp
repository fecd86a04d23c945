#pragma once

#include <cstddef>

#include "support/stopwatch.hpp"

namespace ibweave {

/// Draws on standard error, if that is a terminal and once a second has passed.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    void show(std::size_t done, std::size_t total);

private:
    Stopwatch stopwatch_;
    double seconds_ = 0;
    double drawn_at_ = 0;
};

}  // namespace ibweave
