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

/// Cables to keep off unless hosts need them, each by either end, and switches to keep off anyhow.
struct PoorCables {
    CableEnds unreliable;
    CableEnds stuck;  ///< These are not Active, so no drain can count on them.

    std::vector<SwitchIndex> sick;
    std::vector<LinkIndex> pinned;  ///< By these they send hosts' packets, whatever is drained.

    bool operator==(const PoorCables&) const = default;
};

/// Takes the drains that are `asked` for in their order, and refuses each that would cut a host
/// off, or that a sick switch keeps from coming true.
Exclusion exclude(const Fabric& fabric, std::span<Drain* const> asked, const PoorCables& poor);

}  // namespace ibweave
