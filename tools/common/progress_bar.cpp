#include "tools/common/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <string>

namespace ibweave {

namespace {

constexpr const char* clear_line = "\r\x1b[K";
constexpr std::size_t bar_width = 40;

}  // namespace

ProgressBar::~ProgressBar() {
    if (drawn_at_ > 0) std::cerr << clear_line;
}

void ProgressBar::show(std::size_t done, std::size_t total) {
    seconds_ += stopwatch_.lap();
    if (seconds_ < drawn_at_ + 1 || isatty(STDERR_FILENO) == 0) return;
    drawn_at_ = seconds_;
    std::cerr << fmt::format(
        "{}[{:<{}}] {} of {}, {:.0f} s left", clear_line,
        std::string(bar_width * done / total, '#'), bar_width, done, total,
        seconds_ * static_cast<double>(total - done) / static_cast<double>(done));
}

}  // namespace ibweave
