#pragma once

#include "support/parallel.hpp"
#include "tables/table_set.hpp"
#include "verify/fault.hpp"

namespace ibweave {

/// Completes `Fault::between_hosts`. The faults must be those of `tables`.
void count_between_hosts(const Fabric& fabric, const TableSet& tables, Faults& faults,
                         const Workers& workers);

}  // namespace ibweave
