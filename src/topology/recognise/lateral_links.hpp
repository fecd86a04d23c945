#pragma once

#include <optional>
#include "topology/switch_graph.hpp"

namespace ibweave {

/// By switch: one of two sides, with as many cables between them as could be found. A tree's levels
/// lie on them in turn.
std::vector<bool> find_sides(const SwitchGraph& graph);

/// Whether no cable at all need be taken for a lateral one.
bool is_bipartite(const SwitchGraph& graph);

/// The graph without the cables that join switches of one level of a tree. It stays connected.
/// Nothing if there are none, or so many that the fabric is no tree with a few extras.
std::optional<SwitchGraph> without_lateral_links(const Fabric& fabric, const SwitchGraph& graph);

/// Whether at most one cable in fifty lies within a level.
bool has_levels(const SwitchGraph& graph);

}  // namespace ibweave
