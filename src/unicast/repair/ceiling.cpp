#include "unicast/repair/ceiling.hpp"

#include <algorithm>
#include <limits>

namespace ibweave {

namespace {

/// A link counts as overloaded from this far above what is to be expected.
constexpr double overload = 1.1;

/// No home route takes a cable that came later, so others must be pushed there.
constexpr double overload_beside_new_cables = 1.02;

}  // namespace

double repair_ceiling(const RepairContext& context, PeakLoad load) {
    const PeakLoad planned = context.state.home_load;
    if (!planned.is_known()) return std::numeric_limits<double>::infinity();
    if (context.home.change().better()) return overload_beside_new_cables * load.floor;
    // The home routes may be for more hosts than are running.
    return overload *
           std::max(load.floor, planned.peak * std::min(1.0, load.floor / planned.floor));
}

}  // namespace ibweave
