#pragma once

#include <memory>
#include <optional>

#include "unicast/balance/loads.hpp"
#include "unicast/request.hpp"

namespace ibweave {

/// Complete tables under one order of the switches, in which only the base LIDs are balanced.
/// Copies share their context.
struct Draft {
    std::shared_ptr<const UpDownContext> updown;
    Lfts lfts;
    Loads loads;
    bool uses_lateral_links = false;
    bool follows_levels = false;
    bool has_main_paths = false;
    bool is_regular = false;  ///< Its leaves are equally full, and all have joined every main path.
    unsigned passes_made = 0;  ///< Of spreading, if it has no main paths.

    double peak() const { return highest_load(*updown, loads); }

    /// The fourth root of the sum of the loads' fourth powers, which long paths and peaks both
    /// raise.
    double unevenness() const;

    /// Makes the passes of spreading that a sketch has left out.
    void spread_fully(const Workers& workers);

    /// Routes the further LIDs. The path selection is left to the caller.
    UnicastRouting finish(const Request& request) &&;
};

/// Hosts times links, which is what one pass of balancing looks at.
double balancing_steps(const Request& request);

/// Whether the fabric is so small that all can be tried, in a fraction of a second.
bool is_quick_to_balance(const Request& request);

/// The lower bound on the busiest link, or a part of it that is sooner found and reaches `enough`.
double bound_on_peak(const Request& request, const UpDownContext& updown, double enough);

/// `make(index)` for each index below `count`, several at a time.
std::vector<Draft> draft_side_by_side(std::size_t count, const Workers& workers,
                                      const std::function<Draft(std::size_t)>& make);

/// By the levels of a tree, and along main paths unless few routes could join those. It may have
/// fewer descents than it is allowed.
Draft draft_by_levels(const Request& request, Descents descents = Descents::All);

/// By the least loaded paths under `updown`'s order. It is good enough to judge that order by.
Draft sketch_by_loads(const Request& request, std::shared_ptr<const UpDownContext> updown);

}  // namespace ibweave
