#pragma once

#include <iosfwd>

#include "formats/state/sm_record.hpp"
#include "tables/routing_state.hpp"

namespace ibweave {

inline constexpr const char* state_file_name = "ibweave.state";

struct StoredState {
    RoutingState state;
    std::optional<std::uint64_t> rebalance;  ///< The policy's number, as the plugin last read it.
    std::optional<SmRecord> sm;
};

/// Throws InputError if the file is damaged in any way.
StoredState read_state(std::istream& input, const std::string& file_name);

void write_state(std::ostream& output, const UnicastState& state, const StoredTrees& trees,
                 std::optional<std::uint64_t> rebalance = std::nullopt,
                 const std::optional<SmRecord>& sm = std::nullopt);

}  // namespace ibweave
