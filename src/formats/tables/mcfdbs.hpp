#pragma once

#include <iosfwd>
#include <string>

#include "fabric/fabric.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

inline constexpr const char* mcfdbs_name = "opensm.mcfdbs";

/// The MFTs, as OpenSM, ibdiagnet, ibroute or dump_fts dump them. Switches that
/// `fabric` lacks are skipped. Throws InputError.
Mfts read_mcfdbs(std::istream& input, const std::string& file_name, const Fabric& fabric);
void write_mcfdbs(std::ostream& output, const Fabric& fabric, const Mfts& tables);

}  // namespace ibweave
