#pragma once

#include <iosfwd>
#include <string>

#include "fabric/fabric.hpp"
#include "tables/path_selection.hpp"
#include "tables/routed_groups.hpp"
#include "tables/vl_assignment.hpp"

namespace ibweave {

inline constexpr const char* tables_json_name = "tables.json";

/// What OpenSM's own formats cannot say about a set of tables.
struct RunRecord {
    std::string engine;
    unsigned lmc = 0;
    std::vector<SwitchIndex> switch_order;  ///< By rank.
    PathSelection path_selection;
    std::vector<RoutedGroup> groups;
    VlAssignment vls;

    bool operator==(const RunRecord&) const = default;
};

/// Switches and ports that `fabric` lacks are left out. Throws InputError.
RunRecord read_tables_json(std::istream& input, const std::string& file_name, const Fabric& fabric);
void write_tables_json(std::ostream& output, const Fabric& fabric, const RunRecord& record);

}  // namespace ibweave
