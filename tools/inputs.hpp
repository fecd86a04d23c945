#pragma once

#include <optional>

#include "commands.hpp"
#include "fabric/fabric.hpp"
#include "fabric/site_lists.hpp"
#include "formats/tables_json.hpp"
#include "subnet/settings.hpp"
#include "tables/memory.hpp"
#include "tables/table_set.hpp"
#include "tables/unicast_tables.hpp"

namespace ibweave {

SiteLists load_site_lists(const FabricSource& source);

/// "-" is standard input.
Inventory load_inventory(const std::string& file, const SiteLists& lists);

/// Throws RoutingError, with a list, if the file holds several subnets and none is chosen.
Fabric load_fabric(const FabricSource& source, const SiteLists& lists);
inline Fabric load_fabric(const FabricSource& source) {
    return load_fabric(source, load_site_lists(source));
}

/// The LIDs by which a user may name ports where no tables are at hand: those that route would
/// give.
LidMap likely_lids(const Fabric& fabric);

LidRecords load_lid_records(const std::string& directory);
RunRecord load_run_record(const std::string& directory, const Fabric& fabric);
std::vector<Group> load_groups(const std::string& file, const Fabric& fabric, const LidMap& lids);

/// From a directory written by route, or OpenSM's cache directory. Only guid2lid has to be there;
/// what else cannot be read is logged and done without.
Legacy load_previous(const std::string& directory, const Fabric& fabric, bool with_groups,
                     const Log& log);

TableSet load_tables(const TableSource& source, const Fabric& fabric);

}  // namespace ibweave
