#pragma once

#include <string>
#include <vector>

#include "control/offline_subnet.hpp"

namespace ibweave {

struct TableFileChoices {
    bool compact = false;
    bool for_ibdmchk = false;
    bool with_fabric = false;  ///< Adds fabric.topo, the dump that the tables are for.
    bool with_stages = false;  ///< Adds stage-1.lfts and so on, to be loaded before the final LFTs.
};

/// Writes all that route --out does, atomically. Throws InputError.
void write_tables(const std::string& directory, TableFileChoices choices,
                  const OfflineSubnet& subnet);

}  // namespace ibweave
