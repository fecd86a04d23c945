#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "emulator/emulator.hpp"

namespace ibweave {

/// The loss of each switch, and then of each cable between switches.
std::vector<Event> single_failures(const Fabric& fabric);

/// A fabric in one piece, and the routing that it has.
struct RoutedSubnet {
    const Fabric& fabric;
    Settings settings;
    std::optional<Guid> sm;
    PreviousRun routing;
    bool wants_lower_bounds = true;
};

/// Takes the failures tried so far, and their total. Calls do not overlap.
using Progress = std::function<void(std::size_t, std::size_t)>;

/// By failure: the repair for that one alone.
std::vector<Step> try_failures(const RoutedSubnet& subnet, std::span<const Event> failures,
                               const Progress& progress);

/// What failures are ranked by.
struct Severity {
    bool has_no_tables = false;
    std::size_t cut_off = 0;
    double load = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparison.
    auto operator<=>(const Severity&) const = default;
};

inline Severity severity_of(const Step& step, const Step& before) {
    return {!step.failure.empty(), step.cut_off.size(), step.peak_load_beside(before)};
}

}  // namespace ibweave
