#pragma once

#include "jobs/legal_steps.hpp"

namespace ibweave {

/// A copy of `base` in which the routes to and from the `storage` ports are balanced among
/// themselves. The ports of one server must come together.
Lfts balance_storage(const LoadModel& model, LegalSteps& steps, const Lfts& base,
                     std::span<const EndpointIndex> storage);

}  // namespace ibweave
