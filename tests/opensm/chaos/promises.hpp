#pragma once

#include <set>

#include "opensm/chaos/hardware.hpp"

namespace ibweave::testing {

/// The switches that plugged cables join to `start` without a step onto one of `avoided`.
std::set<SwitchIndex> reach_from(const Hardware& hardware, SwitchIndex start,
                                 const std::set<SwitchIndex>& avoided);

/// Describes the pairs of plugged hosts that the `working` switches could serve, and that the
/// tables do not.
std::optional<std::string> find_unserved_pairs(const Hardware& hardware,
                                               const std::set<SwitchIndex>& working);

/// Describes what hosts would cease to receive if these cables were pulled.
std::optional<std::string> find_loss_without(const Hardware& hardware,
                                             std::span<const LinkIndex> cables);

}  // namespace ibweave::testing
