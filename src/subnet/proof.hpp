#pragma once

#include <fmt/core.h>

#include <optional>

#include "support/errors.hpp"
#include "support/stopwatch.hpp"
#include "verify/fault.hpp"

namespace ibweave {

/// Seconds spent since the last sweep began, groups included.
struct Timings {
    double total = 0;
    double verify = 0;
};

/// Runs `build` and then `check` on its result. Returns the result only if it is sound, and
/// otherwise says why not in `objection`. A method that throws has failed like any other, except
/// that a RoutingError, which is a refusal, passes through.
template <typename Build, typename Check>
auto build_and_prove(Build build, Check check, Timings& timings, std::string& objection)
    -> std::optional<decltype(build())> {
    try {
        auto result = build();
        Stopwatch stopwatch;
        const Faults faults = check(result);
        timings.verify += stopwatch.lap();
        if (faults.empty()) return result;
        objection = fmt::format("the verifier found {}: {}", to_string(faults.front().kind),
                                faults.front().example);
    } catch (const RoutingError&) {
        throw;
    } catch (const std::exception& error) {
        objection = fmt::format("it stopped with an error: {}", error.what());
    }
    return std::nullopt;
}

}  // namespace ibweave
