#pragma once

#include <iosfwd>

#include "demand/job_list.hpp"

namespace ibweave {

/// Throws InputError with the line and the cause.
JobList read_jobs(std::istream& input, const std::string& file_name);

/// A job with the default traffic. Throws InputError.
JobEntry job_on(const std::string& name, const std::string& host_list);

}  // namespace ibweave
