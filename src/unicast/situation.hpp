#pragma once

#include "tables/memory.hpp"
#include "unicast/loads.hpp"
#include "unicast/mender.hpp"

namespace ibweave {

/// How a fresh routing would order the switches.
enum class Order : std::uint8_t { Tree, Peeled };

/// Which routes a repair moves, beside those that it must.
enum class Reach : std::uint8_t {
    None,
    Overloads,  ///< Those on links well above both the plan's peak and what the cabling forces.
    Any,        ///< All that gain by it.
};

/// What all repairs of one change have in common. The first three arguments must outlive it.
struct Situation {
    Situation(const Fabric& routed, const LidMap& addresses, const Memory& remembered,
              Order ordering, bool ignores_speeds, const Workers& threads);

    Hierarchy hierarchy_of(const Fabric& cabled, const SwitchGraph& cables) const;
    Terrain terrain(const std::vector<std::uint32_t>& rank, Descents descents) const;

    /// For tables that were filled from the plan, or else from what is installed.
    Sources sources(bool from_plan) const;

    /// Gives the loose entries the cheapest steps. `loads` are those of the mended `tables`.
    UnicastRouting even_out(const Terrain& ground, const Amendments& amendments,
                            UnicastTables tables, Loads loads, Reach reach) const;

    const Fabric& fabric;
    const LidMap& lids;
    const Memory& memory;
    Order order;
    bool ignore_speeds;
    Workers workers;
    Overlay installed;
    Overlay plan;
    SwitchGraph graph;
    Hierarchy hierarchy;
    PathSelection path_selection;
    std::vector<SwitchIndex> all_switches;
};

}  // namespace ibweave
