#pragma once

#include "unicast/balance/loads.hpp"

namespace ibweave {

/// Whether a good part of the routes, but not all, cross a link that is far busier than most.
bool throttles_some_routes(const UpDownContext& updown, const Lfts& lfts, const Loads& loads);

}  // namespace ibweave
