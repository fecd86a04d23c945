#pragma once

#include "jobs/job_traffic.hpp"
#include "jobs/legal_steps.hpp"
#include "jobs/twin_rails.hpp"

namespace ibweave {

/// Gives the `moving` jobs, which are sorted, on each twin rail the routes that they have on the
/// first. Returns, by link, whether a route crosses it that could not be copied, and has stayed.
std::vector<bool> copy_to_twin_rails(const JobTraffic& traffic, const TwinRails& twins,
                                     LegalSteps& steps, std::span<const std::uint32_t> moving,
                                     Lfts& lfts);

}  // namespace ibweave
