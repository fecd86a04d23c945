#pragma once

#include <memory>

#include "unicast/loads.hpp"

namespace ibweave {

/// What a fresh routing on one VL is given.
struct Request {
    const Fabric& fabric;
    const LidMap& lids;
    bool ignore_speeds = false;
    Workers workers;
};

/// Complete tables under one order of the switches, in which only the base LIDs are balanced.
/// Copies share their terrain.
struct Draft {
    std::shared_ptr<const Terrain> terrain;
    UnicastTables tables;
    Loads loads;
    bool uses_lateral_links = false;
    bool follows_levels = false;
    bool is_regular = false;  ///< See balance_routes.

    double peak() const { return peak_strain(*terrain, loads); }

    /// Routes the further LIDs. The path selection is left to the caller.
    UnicastRouting finish(const Request& request) &&;
};

/// By the levels of a tree, along main paths.
Draft draft_by_levels(const Request& request, Descents descents = Descents::All);

/// By the least loaded paths under `terrain`'s order, with the peak left as it falls.
Draft draft_by_loads(const Request& request, std::shared_ptr<const Terrain> terrain);

/// For all cables, under an order that need not follow any levels.
std::shared_ptr<const Terrain> ranked_terrain(const Request& request, const SwitchGraph& graph,
                                              const std::vector<std::uint32_t>& rank,
                                              Descents descents = Descents::All);

}  // namespace ibweave
