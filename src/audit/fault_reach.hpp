#pragma once

#include "support/parallel.hpp"
#include "tables/table_set.hpp"
#include "verify/fault.hpp"

namespace ibweave {

/// Whom a fault concerns. Stock engines leave out or loop routes that only switches use.
struct FaultReach {
    std::uint64_t between_hosts = 0;  ///< Of its count.

    /// Where packets are dropped or circle, or on one credit loop. Empty for the other kinds.
    std::vector<SwitchIndex> switches;
};

/// By fault. They must be those of `tables`.
std::vector<FaultReach> find_reach(const Fabric& fabric, const TableSet& tables,
                                   const Faults& faults, const Workers& workers);

}  // namespace ibweave
