#pragma once

#include "jobs/legal_steps.hpp"

namespace ibweave {

/// An overlay of `base` in which the routes from the `storage` ports to all other hosts are spread.
Lfts spread_answers(const LoadModel& model, LegalSteps& steps, const Lfts& base,
                    std::span<const EndpointIndex> storage);

}  // namespace ibweave
