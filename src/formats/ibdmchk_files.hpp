#pragma once

#include <vector>

#include "formats/output_directory.hpp"
#include "tables/lanes.hpp"
#include "tables/lid_map.hpp"
#include "tables/unicast_tables.hpp"

namespace ibweave {

/// The inputs of ibdmchk: opensm-subnet.lst, opensm.fdbs, opensm.psl and opensm.slvl. The arguments
/// must outlive the result.
std::vector<OutputFile> ibdmchk_files(const Fabric& fabric, const LidMap& lids,
                                      const UnicastTables& tables, const Lanes& lanes);

}  // namespace ibweave
