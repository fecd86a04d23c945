#pragma once

#include <optional>

#include "tables/lid_map.hpp"
#include "topology/topology.hpp"

namespace ibweave {

struct LmcRequest {
    enum class Kind : std::uint8_t {
        Unchanged,  ///< What the hosts have now, unless the engine prescribes one.
        Automatic,  ///< A LID for each way through the fabric, as far as they fit.
        Fixed,
    };

    Kind kind = Kind::Unchanged;
    unsigned value = 0;  ///< For Fixed.
};

/// "auto" or 0 to 7. Throws InputError.
LmcRequest parse_lmc(std::string_view text);

/// The smallest LMC that gives a port at least `ways` LIDs. It may exceed largest_lmc.
unsigned lmc_for(std::size_t ways);

/// Enough for a LID on each way from a leaf to the top, up to largest_lmc.
unsigned useful_lmc(const Topology& topology);

/// The LMC that most hosts have in `records`, if any host is on record.
std::optional<unsigned> lmc_on_record(const Fabric& fabric, const LidRecords& records);

/// The LMC that most hosts have now.
unsigned lmc_found(const Fabric& fabric);

}  // namespace ibweave
