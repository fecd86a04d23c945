#pragma once

#include "unicast/balance/search.hpp"

namespace ibweave {

/// Routes any connected fabric, on up to as many VLs as the request allows.
UnicastRouting route_general(const Request& request, Effort effort = Effort::Search);

}  // namespace ibweave
