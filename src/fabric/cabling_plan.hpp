#pragma once

#include <string>
#include <vector>

#include "fabric/identifiers.hpp"

namespace ibweave {

/// As a plan spells it. A switch's port is such as "Port 21" or "Blade 06_Port 2/20", and a host's
/// is its adapter's description. A GUID may stand for a switch's device, or for a host's port.
struct PlannedEnd {
    std::string device;
    std::string port;

    /// From a dump, and ahead of the names: the GUID of the switch or of the host's port.
    Guid guid{};
};

struct PlannedCable {
    PlannedEnd start;
    PlannedEnd end;
    std::string origin;  ///< The file and line, if there is one. Safe to print.
};

/// A cable may be in it once from each end.
using CablingPlan = std::vector<PlannedCable>;

}  // namespace ibweave
