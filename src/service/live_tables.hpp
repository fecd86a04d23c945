#pragma once

#include <map>

#include "live/subnet_scan.hpp"
#include "plan/epoch.hpp"
#include "tables/read_tables.hpp"

namespace ibweave {

/// By switch: LFT entries that the SM was given, and that the switch did not come to hold.
using IgnoredEntries = std::map<Guid, std::vector<std::pair<Lid, Port>>>;

/// The switches' tables, with guesses for those that they do not give. They are listed as sick, as
/// are the switches that are `silent` or have `ignored` entries.
ReadTables read_tables(const SubnetScan& scan, const Fabric& fabric, const Epoch& epoch,
                       const std::set<Guid>& silent, const IgnoredEntries& ignored);

/// The SM's trees. A switch that does not give its masks is taken to mirror its neighbours'.
std::pair<Mfts, std::set<SwitchIndex>> read_trees(const SubnetScan& scan, const Fabric& fabric);

/// Wherever the trees may pass: one that enters a switch with unknown masks may leave by any cable.
Mfts widest_trees(const Fabric& fabric, const ReadTables& read);

}  // namespace ibweave
