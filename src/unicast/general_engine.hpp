#pragma once

#include "unicast/search.hpp"

namespace ibweave {

/// Routes any connected fabric, on up to `lanes` lanes.
UnicastRouting route_general(const Request& request, unsigned lanes,
                             Effort effort = Effort::Search);

}  // namespace ibweave
