// Runs an engine in the real OpenSM under ibsim, and reads what engine_timer logs about it.

#pragma once

#include <sstream>
#include <string>

#include "opensm/simulated_subnet.hpp"

namespace ibweave::testing {

struct Measured {
    bool routed = false;
    double seconds = 0;
    double floor = 0;
    double megabytes = 0;

    /// The kind of the first fault that the verifier finds on one VL, or "none".
    std::string fault;
    bool connects_hosts = false;
    bool loops_between_hosts = false;  ///< On one VL. This and the figures need connected hosts.
    std::uint64_t most_routes = 0;
    double bandwidth = 0;
    double peak_load = 0;  ///< This and the next are the same two with the links' rates weighed.
    double weighted_bandwidth = 0;
    double shift_load = 0;

    /// By the engine's own account. dfsssp spreads its paths over all VLs, needed or not.
    unsigned vls_used = 1;
    unsigned vls_needed = 1;

    bool is_sound() const { return routed && fault == "none"; }
    bool is_safe_for_hosts() const { return routed && connects_hosts && !loops_between_hosts; }

    /// In a few words, for a table.
    std::string verdict() const;
};

/// OpenSM tries `engines`, a list with commas, and no other.
void start_timed(SimulatedSubnet& live, const std::string& engines);

/// The rest of the log's first line with `mark`. Like measure_engine, it throws std::runtime_error
/// if OpenSM ends or the time is up before that.
std::istringstream line_after(SimulatedSubnet& live, const std::string& mark, int limit_seconds);

/// `live` must not have had an SM yet, whose LIDs would stay.
Measured measure_engine(SimulatedSubnet& live, const std::string& engine, int limit_seconds);

/// On a subnet of its own. A short run is easily disturbed, so it is made three times, and the
/// middle one counts.
Measured measure_afresh(const std::string& dump, const std::string& engine);

}  // namespace ibweave::testing
