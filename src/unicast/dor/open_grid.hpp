#pragma once

#include <set>

#include "tables/routing_state.hpp"
#include "unicast/dor/shared_tree.hpp"
#include "unicast/dor/trunk_loads.hpp"
#include "unicast/request.hpp"

namespace ibweave {

/// What is left of a grid that needs no datelines: a mesh, a hypercube, a HyperX, or a torus with
/// rings of three. `request` must outlive it.
class OpenGrid {
public:
    OpenGrid(const Request& request, Embedding embedding);

    const Request& request() const { return request_; }
    const Trunks& trunks() const { return trunks_; }

    /// Whether each two neighbours are there, and cabled no worse than most on their axis.
    bool is_whole() const { return damaged_axes_.empty(); }

    /// Loads that are weighed against the peak of dimension order in the whole grid.
    TrunkLoads no_loads() const { return TrunkLoads(usual_peaks_); }

    /// By trunk: whether it carries so little that detours should treat it as lost.
    const std::vector<bool>& weak_trunks() const { return is_weak_; }

    /// Dimension order, with no step where that would need a part that is missing.
    TrunkRoutes routes_in_order() const;

    /// The steps and the shared tree that the engine has left in a state, as far as they are there.
    TrunkRoutes routes_of(const UnicastState& state) const;
    Parents tree_of(const UnicastState& state) const;

    /// Trees whose turns fit with dimension order in the whole grid. The first is the usual one.
    std::vector<Parents> trees_in_order(std::size_t most) const;

    UnicastRouting tables_for(const TrunkRoutes& routes, const SharedTree& tree) const;

private:
    void weigh_trunks();
    unsigned coordinate(SwitchIndex at, std::size_t axis) const {
        return coordinates_[at * embedding_.grid.axes().size() + axis];
    }
    SwitchIndex step_along(std::size_t axis, SwitchIndex from, unsigned goal) const;
    std::vector<SwitchIndex> roots_to_try(std::size_t count) const;
    Parents tree_to(SwitchIndex root, std::span<const std::size_t> axes) const;

    const Request& request_;
    Embedding embedding_;
    Trunks trunks_;
    std::vector<SwitchIndex> switches_;  ///< By place.
    std::vector<unsigned> coordinates_;
    std::vector<double> usual_peaks_;  ///< By trunk.
    std::vector<bool> is_weak_;
    std::set<std::size_t> damaged_axes_;
};

}  // namespace ibweave
