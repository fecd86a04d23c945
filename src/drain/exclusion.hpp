#pragma once

#include "drain/drain.hpp"
#include "fabric/cable_ends.hpp"

namespace ibweave {

/// The parts of a fabric that carry no routes between hosts, and no multicast.
struct Exclusion {
    std::vector<bool> switches;  ///< With those that only the excluded parts lead to.
    std::vector<bool> links;     ///< Both ends of each cable that is excluded in its own right.

    bool is_empty() const;
};

/// Cables to keep off unless hosts need them, each by either end.
struct PoorCables {
    CableEnds unreliable;
    CableEnds stuck;  ///< These are not Active, so no drain can count on them.
};

/// Takes the `drains` that count as drained in their order, and refuses each that would cut a host
/// off.
Exclusion exclude(const Fabric& fabric, std::span<Drain* const> drains, const PoorCables& poor);

}  // namespace ibweave
