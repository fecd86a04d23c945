#pragma once

#include "unicast/search.hpp"

namespace ibweave {

/// Balanced one-lane routes for any connected fabric. They are best on fat-trees, whole or worn.
UnicastRouting route_tree(const Request& request, Effort effort = Effort::Search);

}  // namespace ibweave
