#include "audit/fault_reach.hpp"

#include <algorithm>
#include <map>

#include "verify/transition_graph.hpp"

namespace ibweave {

namespace {

/// A credit loop concerns hosts if their own packets can close one.
bool can_hosts_loop(const Fabric& fabric, const TableSet& tables, const Workers& workers) {
    auto graph = TransitionGraph::settled(fabric, tables.lids, tables.unicast, tables.vls, workers);
    std::map<Lid, unsigned> sl_of;
    for (const auto& [tree, served] : groups_by_tree(tables.groups)) sl_of[served.lid] = served.sl;
    for (const auto& [lid, tree] : tables.multicast) graph.add_tree(tree, {}, sl_of[lid]);
    return graph.safety() == TransitionSafety::Unsafe;
}

std::uint64_t count_hosts_without_lids(const Fabric& fabric, const LidMap& lids) {
    return std::ranges::count_if(hosts_of(fabric),
                                 [&](EndpointIndex host) { return !lids.block(host).is_valid(); });
}

}  // namespace

void count_between_hosts(const Fabric& fabric, const TableSet& tables, Faults& faults,
                         const Workers& workers) {
    for (Fault& fault : faults) {
        if (fault.kind == FaultKind::MissingLid)
            fault.between_hosts = count_hosts_without_lids(fabric, tables.lids);
        else if (fault.kind == FaultKind::CreditLoop)
            fault.between_hosts = can_hosts_loop(fabric, tables, workers) ? fault.count : 0;
        else if (fault.kind != FaultKind::DeadEnd && fault.kind != FaultKind::ForwardingLoop)
            fault.between_hosts = fault.count;
    }
}

}  // namespace ibweave
