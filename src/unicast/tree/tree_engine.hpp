#pragma once

#include "unicast/balance/search.hpp"

namespace ibweave {

/// Balanced one-VL routes for any connected fabric. They are best on fat-trees, whole or degraded.
UnicastRouting route_tree(const Request& request, Effort effort = Effort::Search);

}  // namespace ibweave
