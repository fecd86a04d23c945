// Idea. The routes to one LID are followed from all switches, and a route that meets an earlier
// one ends as that does. A credit loop concerns hosts if their own packets can close one.
//
// Cost. A step for each LFT entry, and only for tables that have a fault.

#include "audit/fault_reach.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "verify/transition_graph.hpp"
#include "verify/verifier.hpp"

namespace ibweave {

namespace {

struct Losses {
    std::uint64_t between_hosts = 0;
    std::set<SwitchIndex> switches;
};

class LossCounter {
public:
    LossCounter(const Fabric& fabric, const TableSet& tables) : fabric_(fabric), tables_(tables) {
        for (Lid lid{1}; lid <= tables.lids.highest(); lid = lid + 1) {
            if (tables.lids.owner(lid) != no_index) count(lid);
        }
    }

    Losses dropped;
    Losses circling;

private:
    enum class Fate : std::uint8_t { Unknown, OnThePath, Arrives, Dropped, Circles };

    void count(Lid lid) {
        fates_.assign(fabric_.switch_count(), Fate::Unknown);
        const bool is_a_host = fabric_.endpoints()[tables_.lids.owner(lid)].carries_traffic();
        for (SwitchIndex source = 0; source < fabric_.switch_count(); ++source) {
            const Fate fate = follow(source, lid);
            if (fate != Fate::Arrives && is_a_host && fabric_.hosts_on(source) > 0)
                ++(fate == Fate::Dropped ? dropped : circling).between_hosts;
        }
    }

    Fate follow(SwitchIndex at, Lid lid) {
        path_.clear();
        while (fates_[at] == Fate::Unknown) {
            fates_[path_.emplace_back(at)] = Fate::OnThePath;
            const Link& link = fabric_.link_at(at, tables_.unicast.entry(at, lid));
            if (link.leads_to_switch()) {
                at = link.peer_switch;
            } else if (link.peer_endpoint == tables_.lids.owner(lid)) {
                fates_[at] = Fate::Arrives;
            } else {
                fates_[at] = Fate::Dropped;
                dropped.switches.insert(at);
            }
        }
        if (fates_[at] == Fate::OnThePath)
            circling.switches.insert(std::ranges::find(path_, at), path_.end());
        const Fate fate = fates_[at] == Fate::OnThePath ? Fate::Circles : fates_[at];
        for (const SwitchIndex passed : path_) fates_[passed] = fate;
        return fate;
    }

    const Fabric& fabric_;
    const TableSet& tables_;
    std::vector<Fate> fates_;
    std::vector<SwitchIndex> path_;
};

bool can_hosts_loop(const Fabric& fabric, const TableSet& tables, const Workers& workers) {
    auto graph = TransitionGraph::settled(fabric, tables.lids, tables.unicast, tables.vls, workers);
    std::map<Lid, unsigned> sl_of;
    for (const auto& [tree, served] : groups_by_tree(tables.groups)) sl_of[served.lid] = served.sl;
    for (const auto& [lid, tree] : tables.multicast) graph.add_tree(tree, {}, sl_of[lid]);
    return graph.safety() == TransitionSafety::Unsafe;
}

/// None if it takes a multicast tree to close it.
std::vector<SwitchIndex> switches_on_the_loop(const Fabric& fabric, const TableSet& tables,
                                              const Workers& workers) {
    const Proof proof = verify_lfts(fabric, tables.lids, tables.unicast, tables.vls, workers);
    std::set<SwitchIndex> switches;
    for (const ChannelIndex channel : proof.dependencies.cycle())
        switches.insert(fabric.links()[channel % fabric.link_count()].owner);
    return {switches.begin(), switches.end()};
}

std::uint64_t count_hosts_without_lids(const Fabric& fabric, const LidMap& lids) {
    std::uint64_t count = 0;
    for (EndpointIndex port = 0; port < fabric.endpoint_count(); ++port) {
        count += !lids.block(port).is_valid() && fabric.endpoints()[port].carries_traffic() ? 1 : 0;
    }
    return count;
}

}  // namespace

std::vector<FaultReach> find_reach(const Fabric& fabric, const TableSet& tables,
                                   const Faults& faults, const Workers& workers) {
    std::vector<FaultReach> reach;
    if (faults.empty()) return reach;
    const LossCounter losses(fabric, tables);
    for (const Fault& fault : faults) {
        if (fault.kind == FaultKind::DeadEnd || fault.kind == FaultKind::ForwardingLoop) {
            const auto& [between_hosts, switches] =
                fault.kind == FaultKind::DeadEnd ? losses.dropped : losses.circling;
            reach.push_back({between_hosts, {switches.begin(), switches.end()}});
        } else if (fault.kind == FaultKind::CreditLoop) {
            reach.push_back({can_hosts_loop(fabric, tables, workers) ? fault.count : 0,
                             switches_on_the_loop(fabric, tables, workers)});
        } else {
            reach.push_back({fault.kind == FaultKind::MissingLid
                                 ? count_hosts_without_lids(fabric, tables.lids)
                                 : fault.count});
        }
    }
    return reach;
}

}  // namespace ibweave
