#pragma once

#include <vector>

#include "formats/text/output_directory.hpp"
#include "tables/lfts.hpp"
#include "tables/lid_map.hpp"
#include "tables/vl_assignment.hpp"

namespace ibweave {

/// The inputs of ibdmchk: opensm-subnet.lst, opensm.fdbs, opensm.psl and opensm.slvl. The arguments
/// must outlive the result.
std::vector<OutputFile> ibdmchk_files(const Fabric& fabric, const LidMap& lids, const Lfts& tables,
                                      const VlAssignment& vls);

}  // namespace ibweave
