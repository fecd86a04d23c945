#pragma once

#include "unicast/engine.hpp"

namespace ibweave {

struct OpenGridRouting {
    UnicastRouting tables;
    double overload = 1;  ///< The routes on the busiest cable, over those in the whole grid.
};

/// Dimension order on one VL for a grid that needs no datelines, with detours round any fault.
OpenGridRouting route_open_grid(const Request& request, const Embedding& embedding);

/// For a state that this routing has made. The first two arguments outlive the result.
Repairs open_grid_repairs(const Request& request, const UnicastState& state,
                          const Embedding& embedding);

}  // namespace ibweave
