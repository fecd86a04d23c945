#pragma once

#include <functional>

#include "fabric/fabric.hpp"

namespace ibweave {

/// The links that an SMP takes from the SM's switch.
using DirectedRoute = std::vector<LinkIndex>;

/// A route from one switch to each of the others.
class DirectedRoutes {
public:
    enum class Fitness : std::uint8_t { Good, LastResort, Dead };

    /// `fabric` must outlive it. A switch that good links lead to gets the shortest way by those.
    DirectedRoutes(const Fabric& fabric, SwitchIndex origin,
                   const std::function<Fitness(LinkIndex)>& fitness_of);

    /// Nothing if the switch is cut off.
    std::optional<DirectedRoute> to(SwitchIndex at) const;

private:
    const Fabric& fabric_;
    SwitchIndex origin_;
    std::vector<LinkIndex> last_link_;  ///< By switch.
};

}  // namespace ibweave
