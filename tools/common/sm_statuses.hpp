// A host can run an SM for each of several subnets.

#pragma once

#include <filesystem>
#include <vector>

#include "fabric/fabric.hpp"
#include "formats/state/status_file.hpp"

namespace ibweave {

/// One for each SM that has a status file in `directory`. Throws InputError.
std::vector<Status> statuses_in(const std::filesystem::path& directory);

/// Of those, the one whose state knows the most of the fabric's switches, and of equals the master.
/// Throws InputError.
Status status_for(const Fabric& fabric, const std::filesystem::path& directory);

}  // namespace ibweave
