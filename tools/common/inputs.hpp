#pragma once

#include "fabric/cabling_plan.hpp"
#include "fabric/fabric.hpp"
#include "fabric/site_lists.hpp"
#include "formats/tables/tables_json.hpp"
#include "plan/addressing.hpp"
#include "tables/routing_state.hpp"
#include "tables/table_set.hpp"

namespace ibweave {

// An empty string stands for an option that was not given.

struct FabricSource {
    std::string file;
    std::string subnet;
    std::string names;
    std::string roots;
    std::string compute_nodes;
    std::string io_nodes;
};

struct TableSource {
    std::string directory;
    std::string lfts;
    std::string mcfdbs;
    std::string groups;

    bool is_given() const { return !directory.empty() || !lfts.empty(); }
};

/// The path of the first that is there, or else an empty one.
std::string first_file_in(const std::string& directory, std::initializer_list<const char*> names);

SiteLists load_site_lists(const FabricSource& source);

/// "-" is standard input. A directory may be ibdiagnet's.
Inventory load_inventory(const std::string& file, const SiteLists& lists);

/// Throws RoutingError, with a list, if the file holds several subnets and none is chosen.
Fabric load_fabric(const FabricSource& source, const SiteLists& lists);
inline Fabric load_fabric(const FabricSource& source) {
    return load_fabric(source, load_site_lists(source));
}

/// Each is an NDT file, or a dump that is read as `source` would be.
CablingPlan load_plans(std::span<const std::string> files, FabricSource source);

/// All ports of the nodes in a host list, in its order. A name may also be that of one port.
std::vector<EndpointIndex> ports_of_hosts(const Fabric& fabric, const std::string& list);

LidRecords load_lid_records(const std::string& directory);
std::vector<Group> load_groups(const std::string& file, const Fabric& fabric, const LidMap& lids);

/// From a directory written by route, or OpenSM's cache directory. Only guid2lid has to be there;
/// what else cannot be read is logged and done without.
PreviousRun load_previous(const std::string& directory, const Fabric& fabric, bool with_groups,
                          const Log& log);

TableSet load_tables(const TableSource& source, const Fabric& fabric);

}  // namespace ibweave
