#pragma once

#include <fmt/format.h>
#include <optional>

#include "support/errors.hpp"
#include "verify/fault.hpp"

namespace ibweave {

inline constexpr std::string_view out_of_memory = "it ran out of memory";

/// Calls `attempt(faults)`, which builds some tables and has the verifier look at them. Returns its
/// result if it has noted no fault, and otherwise says why not in `objection`. An attempt that
/// throws has failed like any other, except that a RoutingError, which is a refusal, passes
/// through.
template <typename Attempt>
auto keep_if_sound(Attempt attempt, std::string& objection)
    -> std::optional<std::invoke_result_t<Attempt, Faults&>> {
    try {
        Faults faults;
        auto result = attempt(faults);
        if (faults.empty()) return result;
        objection = fmt::format("the verifier found {}: {}", to_string(faults.front().kind),
                                faults.front().example);
    } catch (const RoutingError&) {
        throw;
    } catch (const std::bad_alloc&) {
        objection = out_of_memory;
    } catch (const std::exception& error) {
        objection = fmt::format("it stopped with an error: {}", error.what());
    }
    return std::nullopt;
}

}  // namespace ibweave
