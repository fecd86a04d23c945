#pragma once

#include <memory>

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
    bool is_regular = false;  ///< See balance_routes.

    double peak() const { return highest_load(*updown, loads); }

    /// Routes the further LIDs. The path selection is left to the caller.
    UnicastRouting finish(const Request& request) &&;
};

/// By the levels of a tree, along main paths.
Draft draft_by_levels(const Request& request, Descents descents = Descents::All);

/// By the least loaded paths under `updown`'s order, with the peak left as it falls.
Draft draft_by_loads(const Request& request, std::shared_ptr<const UpDownContext> updown);

}  // namespace ibweave
