#pragma once

#include "audit/cabling.hpp"
#include "fabric/cabling_plan.hpp"

namespace ibweave {

/// Each cable once.
CablingPlan plan_of(const Fabric& fabric);

/// The cables that are miswired, absent or unplanned. If the plan has no host, or no cable between
/// switches, none of that kind is unplanned. Throws InputError if a planned cable could be in
/// several places, and is in none.
std::vector<Flaw> compare_with_plan(const Fabric& fabric, const CablingPlan& plan);

}  // namespace ibweave
