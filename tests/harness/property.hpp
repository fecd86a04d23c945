#pragma once

#include <cstdint>
#include <functional>

namespace ibweave::testing {

/// Runs `property` under RapidCheck with the seed in IBWEAVE_TEST_SEED, or else 1. It takes its
/// inputs from draw() and fails through GoogleTest's assertions; the inputs of a failing case are
/// shrunk and printed.
void check_property(int cases, const std::function<void()>& property);

/// The running case has not got to what it is to judge, so another is drawn in its place. Its
/// failures still count. The test fails if nearly all cases are discarded, or if none is running.
void discard_case();

/// False if IBWEAVE_TEST_PERCENT cuts the number of cases down. They need not then be of all kinds.
bool runs_all_cases();

std::int64_t draw_integer(std::int64_t first, std::int64_t last);

/// From `first` to `last`, both included.
template <typename Number>
Number draw(Number first, Number last) {
    return static_cast<Number>(draw_integer(first, last));
}

}  // namespace ibweave::testing
