#pragma once

#include <functional>
#include <memory>

#include "commands.hpp"
#include "network/tree_routing.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

/// What all of simulate's routings are made for.
struct Arena {
    /// Reads the fabric, and fills in the options that depend on others.
    explicit Arena(SimulateOptions given);

    SimulateOptions options;
    Log log;  ///< Prints a warning once, however many runs meet it.
    Fabric fabric;
    LidMap lids;
    std::vector<Failure> failures;
};

/// One of the routings that a sweep compares.
struct Contestant {
    using Maker = std::function<std::shared_ptr<const Routing>(const std::vector<Group>&)>;

    std::string name;
    Parameters parameters;
    std::vector<Group> groups;  ///< The user's, or those that the tables were made for.
    std::shared_ptr<const Fabric> fabric_with_spares;  ///< Null unless it adds hardware.
    std::shared_ptr<const Routing> routing;
    Maker make_routing;  ///< For other groups. Stored tables have none.
};

std::vector<std::string> scheme_names();

/// The stored tables, and then the schemes. `arena` must outlive them. Throws InputError, and
/// RoutingError for one that does not suit the fabric.
std::vector<Contestant> load_contestants(const Arena& arena);

}  // namespace ibweave
