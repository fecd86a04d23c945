#pragma once

#include "tables/routing_state.hpp"
#include "unicast/balance/loads.hpp"
#include "unicast/repair/entry_repair.hpp"
#include "unicast/request.hpp"

namespace ibweave {

/// Which routes a repair moves, beside those that it must.
enum class Reach : std::uint8_t {
    None,
    Overloads,  ///< Those on links well above both the peak at home and what the cabling forces.
    Any,        ///< All that gain by it.
};

/// What a repair need not work out, if the only change is that cables are lost.
struct KnownStart {
    const Lfts& installed;         ///< The result shares the columns that it leaves alone.
    std::span<const Loads> loads;  ///< Of `installed`, by offset.

    /// By target, and sorted: the only switches whose entries can have gone bad.
    std::vector<std::vector<SwitchIndex>> suspects;

    /// Those of one offset in `lfts`, which differ by its `replaced` entries.
    Loads loads_after(const LoadModel& model, unsigned offset, const TargetedReplacements& replaced,
                      const Lfts& lfts) const;
};

/// What all repairs of one change have in common. `state` must outlive it.
struct RepairContext {
    RepairContext(Request asked, const UnicastState& previous, Order ordering);

    Links links() const { return state.uses_lateral_links ? Links::All : Links::WithoutLateral; }
    bool has_levels() const;
    UpDownContext updown_under(const Ranks& rank, Descents descents) const;

    /// The result is the same with and without what is `known`.
    UnicastRouting repair(const UpDownContext& updown, Reach reach,
                          const KnownStart* known = nullptr) const;

    Request request;
    const UnicastState& state;
    Order order;
    SnapshotView installed;
    SnapshotView home;
    const SwitchGraph& graph;
    const Hierarchy& hierarchy;
    PathSelection path_selection;
    std::vector<SwitchIndex> all_switches;
};

}  // namespace ibweave
