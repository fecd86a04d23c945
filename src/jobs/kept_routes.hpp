#pragma once

#include "jobs/job_traffic.hpp"
#include "jobs/legal_steps.hpp"
#include "tables/lft_snapshot.hpp"

namespace ibweave {

/// An overlay of `base` in which those `jobs` have the routes that they have in `installed`, but
/// for those that are no longer legal, or cross a cable that has become too slow for them.
Lfts keep_job_routes(const JobTraffic& traffic, LegalSteps& steps, const Lfts& base,
                     const Lfts& installed, std::span<const std::uint32_t> jobs,
                     CablingChange change);

/// The same, from tables that lie over the same routing and so are known to be `legal`.
Lfts with_columns_of(const JobTraffic& traffic, std::span<const std::uint32_t> jobs,
                     const Lfts& base, const Lfts& legal);

/// Whether the two differ, in the columns of the job's LIDs, on no switch but those of its routes.
bool differs_only_on_routes_of(const JobTraffic& traffic, std::uint32_t job, const Lfts& base,
                               const Lfts& installed);

/// Gives the switches that no job's route to the LID passes their entries of `base`.
void clear_entries_off_routes(const JobTraffic& traffic, Lid lid, std::span<const Port> base,
                              std::span<Port> column);

}  // namespace ibweave
