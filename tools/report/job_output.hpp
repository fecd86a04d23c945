#pragma once

#include "tools/common/output.hpp"
#include "tools/report/assessment.hpp"

namespace ibweave {

Json paces_json(const Paces& paces);

/// Null if the assessment has no paces.
Json jobs_json(const Assessment& assessment);

/// The mean pace, and the slowest jobs. `ours` are other tables for the same jobs, or null.
void print_jobs(const Assessment& assessment, const Assessment* ours);

/// A line for each pattern of one job, safe to print.
std::vector<std::string> describe_job(const Assessment& assessment, std::size_t job,
                                      const Assessment* ours = nullptr);

}  // namespace ibweave
