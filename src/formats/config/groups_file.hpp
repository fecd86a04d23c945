#pragma once

#include <iosfwd>
#include <span>
#include <string>

#include "fabric/fabric.hpp"
#include "tables/lid_map.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

/// Reads a groups file. A group that names no LID has no_lid. Throws InputError with the line and
/// the cause.
std::vector<Group> read_groups(std::istream& input, const std::string& file_name,
                               const Fabric& fabric, const LidMap& lids);

/// The place of the group that has this name or `mlid`. Throws InputError.
std::size_t find_group(const std::string& name, std::span<const Group> groups);

}  // namespace ibweave
