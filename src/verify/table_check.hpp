#pragma once

#include "tables/table_set.hpp"
#include "verify/verifier.hpp"

namespace ibweave {

/// Empty if no switch has a mask for `lid`.
const MulticastTree& masks_on(const TableSet& tables, Lid lid);

/// The trees whose members are unknown.
Mfts masks_of_no_group(const TableSet& tables);

/// The faults of the unicast routes and of the groups, and then of the trees in `other_masks`.
Faults check_tables(const Fabric& fabric, const TableSet& tables, const Mfts& other_masks,
                    const Workers& workers);

}  // namespace ibweave
