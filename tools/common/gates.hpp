#pragma once

#include <array>
#include <set>

#include "emulator/emulator.hpp"

namespace ibweave {

/// What replay's --fail-on can name.
inline constexpr std::array gate_names{
    "cut-off", "unsafe-transition", "unsafe-mix", "lost-hosts", "slower-links", "cabling", "drain"};

/// Whether the gates that were `asked` for take in this one. Any of them takes in `drain`, since
/// the steps after a drain that is not done are not those that were meant.
bool is_gate_asked_for(const std::vector<std::string>& asked, const std::string& gate);

/// Those of `gate_names` that a step shows by itself.
std::set<std::string> gates_tripped_by(const Step& step);

/// All that it has. `before` and `after` are what the two sweeps found.
std::set<std::string> gates_tripped_by(const Step& step, const Fabric& before, const Fabric& after);

}  // namespace ibweave
