#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "fabric/fabric.hpp"
#include "subnet/settings.hpp"
#include "tables/memory.hpp"
#include "unicast/repairs.hpp"

namespace ibweave {

class TreePlanner;

struct UnicastMethod {
    Engine engine{};
    /// Throws RoutingError if the engine does not suit the fabric.
    std::function<UnicastRouting(const Fabric&, const LidMap&)> route;
    /// Empty if the engine can only route afresh.
    std::function<Repairs(const Fabric&, const LidMap&, const Memory&)> repairs;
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
