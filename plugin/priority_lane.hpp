#pragma once

#include <cstdint>
#include <span>

#include "plugin/opensm.hpp"

// Lane 1 for one service level alone, served before all other lanes. The tables are proven for all
// traffic on one lane, and parting that traffic can only remove dependencies.

namespace ibweave {

/// Edits the site's SL-to-VL map for `port`.
void reserve_priority_lane(const osm_physp_t& port, std::uint8_t service_level,
                           ib_slvl_table_t& map);

/// Replaces one block of the port's arbitration table, numbered from 0 as OpenSM does.
void arbitrate_for_priority_lane(const osm_physp_t& port, unsigned block,
                                 std::span<ib_vl_arb_element_t> entries);

}  // namespace ibweave
