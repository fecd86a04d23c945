#pragma once

#include <span>

#include "harness/stage_judge.hpp"
#include "opensm/wire_record.hpp"

namespace ibweave::testing {

/// The least that the plugin waits between two stages.
inline constexpr std::chrono::milliseconds stage_pause{5};

void write_block(const WireRecord& write, SwitchIndex at, Installed& tables);

/// Plays what the wire recorder has written over the tables `start`, and returns the tables before
/// and after each stage. A stage ends when all its writes are answered and none follows for 5 ms.
/// The writes' directed routes begin at `sm`, and follow the cables of `fabric`. `end` is what the
/// switches hold now, which tells whether a write that was never answered has arrived.
std::vector<Installed> stages_on_the_wire(std::span<const WireRecord> recording,
                                          const Fabric& fabric, SwitchIndex sm, Installed start,
                                          const Lfts& end);

/// The writes that took effect, in order, each with the time by which it had.
std::vector<WireRecord> applied_writes_in(std::span<const WireRecord> recording);

}  // namespace ibweave::testing
