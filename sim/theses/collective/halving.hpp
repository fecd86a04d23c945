#pragma once

#include <span>

#include "network/send_schedule.hpp"

namespace ibweave {

/// Appends the sends that take a message from `root` to all others of `chain`, step by step, with
/// the phase and direction of `kind`. Each holder gives away the half of its range that it is not
/// in, so the sends of one step lie in separate parts of the chain.
void halve_chain(std::span<const EndpointIndex> chain, EndpointIndex root, Send kind,
                 std::vector<Send>& sends);

}  // namespace ibweave
