#pragma once

#include <optional>
#include <string>

#include "tables/path_selection.hpp"
#include "tables/routed_groups.hpp"

namespace ibweave {

/// The LIDs that hosts are to use, without the tables.
struct LidChoices {
    LidMap lids;
    std::optional<PathSelection> path_selection;  ///< Nothing for an SM whose SA gives base LIDs.
    std::vector<EndpointIndex> hosts;             ///< Those that the tables were made for.
    std::optional<std::vector<RoutedGroup>> groups;  ///< Nothing for an SM, whose SA has them.
};

/// Whether an SM or the service keeps its state there, and route has written no tables to it.
bool is_a_cache(const std::string& directory);

/// From a directory written by route, or an SM's cache directory. Throws InputError.
LidChoices load_lid_choices(const std::string& directory, const Fabric& fabric);

/// For a user who asks for path selection from an SM that has none, if that makes a difference.
void warn_of_base_lids(const LidMap& lids);

}  // namespace ibweave
