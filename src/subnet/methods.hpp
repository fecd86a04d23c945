#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "fabric/fabric.hpp"
#include "subnet/settings.hpp"
#include "tables/memory.hpp"
#include "unicast/repairs.hpp"

namespace ibweave {

class PreparedRepair;
class TreePlanner;

struct Task {
    const Fabric& fabric;
    const LidMap& lids;
    unsigned lanes = 1;
};

struct Suitability {
    bool suits = true;
    std::string reason;  ///< Empty if it goes without saying.
};

struct UnicastMethod {
    Engine engine{};
    /// Throws RoutingError if the engine does not suit the fabric.
    std::function<UnicastRouting(const Task&)> route;
    /// Empty if the engine can only route afresh. Returns nothing if the memory is of no use to it.
    std::function<std::optional<Repairs>(const Task&, const Memory&)> repairs;
    /// Set if nobody has asked for this engine by name. The memory is null in a fresh routing.
    std::function<Suitability(const Task&, const Memory*)> judge;

    /// For the method's own tables, once they are in the memory. It may be empty, or return null.
    std::function<std::unique_ptr<PreparedRepair>(const Task&, const UnicastRouting&,
                                                  const Memory&)>
        prepare;
};

struct MulticastMethod {
    std::string name;
    std::function<MulticastTree(const TreePlanner&, const Group&)> build;
};

/// The ways to route, best first. Subnet keeps the first result that the verifier passes.
struct Methods {
    std::vector<UnicastMethod> unicast;
    std::vector<MulticastMethod> multicast;
};

Methods standard_methods(const Settings& settings);

}  // namespace ibweave
