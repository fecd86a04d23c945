// Verifies only what a repair has touched.
//
// Idea. A turn is made by two entries, so a new one needs a changed entry at one end. If the
// baseline's turns and those around the changes together close no cycle, neither do the true ones.
// The changes are found here by comparing the tables, and not taken from the engine. The
// baseline has counted each link's entries, which shows whether all those of a lost one have
// changed.
//
// Invariant. Every entry outside a revision was checked before, and its cable still exists.
//
// Cost. Three passes over all entries for a baseline, made before it is needed. For a revision, a
// memcmp of each column that the two tables do not share, and a look at the ports of each switch
// upstream of a change.

#include "verify/verified_baseline.hpp"

#include "verify/transition_graph.hpp"
#include "verify/unicast_check.hpp"

#include <algorithm>
#include <stdexcept>

namespace ibweave {

namespace {

class alignas(cache_line) Comparer {
public:
    Comparer(const VerifiedBaseline& baseline, const Lfts& later, std::span<const LinkIndex> lost)
        : baseline_(baseline),
          later_(later),
          lost_(lost),
          listed_for_(later.switch_count(), no_lid) {}

    void compare(Lid lid) {
        const std::span<const Port> before = baseline_.lfts.column(lid);
        const std::span<const Port> after = later_.column(lid);
        if (lost_.empty() && before.data() == after.data()) return;
        RevisedLid revised{lid};
        for_each_difference(before, after, [&](SwitchIndex at) { list(revised, at); });
        for (const LinkIndex index : lost_) {
            const Link& link = baseline_.fabric.links()[index];
            if (after[link.owner] == link.port) list(revised, link.owner);
        }
        revised.changed = revised.switches.size();
        for (std::size_t done = 0; done < revised.switches.size(); ++done) {
            for (const Link& link : baseline_.fabric.links_of(revised.switches[done])) {
                const SwitchIndex from = link.peer_switch;
                if (link.leads_to_switch() &&
                    (before[from] == link.peer_port || after[from] == link.peer_port))
                    list(revised, from);
            }
        }
        if (revised.changed > 0) found.push_back(std::move(revised));
    }

    std::vector<RevisedLid> found;

private:
    void list(RevisedLid& revised, SwitchIndex at) {
        if (std::exchange(listed_for_[at], revised.lid) != revised.lid)
            revised.switches.push_back(at);
    }

    const VerifiedBaseline& baseline_;
    const Lfts& later_;
    std::span<const LinkIndex> lost_;
    std::vector<Lid> listed_for_;  ///< By switch.
};

std::vector<std::uint32_t> count_entries(const Fabric& fabric, const Lfts& lfts) {
    std::vector<std::uint32_t> counts(fabric.link_count());
    for (Lid lid{1}; lid <= lfts.highest_lid(); lid = lid + 1) {
        const std::span<const Port> column = lfts.column(lid);
        for (SwitchIndex at = 0; at < column.size(); ++at) {
            if (number(column[at]) < fabric.links_of(at).size())
                ++counts[fabric.link_index(at, column[at])];
        }
    }
    return counts;
}

/// `stale` are the lost links that some unchanged entry may name.
std::vector<RevisedLid> find_revised_lids(const VerifiedBaseline& baseline, const Lfts& later,
                                          std::span<const LinkIndex> stale,
                                          const Workers& workers) {
    std::vector<Comparer> comparers(workers.count(), Comparer(baseline, later, stale));
    workers.for_each_range(number(later.highest_lid()), 256,
                           [&](std::size_t first, std::size_t end, unsigned worker) {
                               for (std::size_t lid = first + 1; lid <= end; ++lid)
                                   comparers[worker].compare(static_cast<Lid>(lid));
                           });
    std::vector<RevisedLid> lids;
    for (Comparer& comparer : comparers)
        std::ranges::move(comparer.found, std::back_inserter(lids));
    std::ranges::sort(lids, {}, &RevisedLid::lid);
    return lids;
}

}  // namespace

VerifiedBaseline::VerifiedBaseline(const Fabric& routed, const LidMap& addresses,
                                   const Lfts& proven, const Workers& workers)
    : fabric(routed),
      lids(addresses),
      lfts(proven),
      turns(collect_turns(fabric, lids, lfts, workers).value()),
      turns_of_hosts(TransitionGraph::settled(fabric, lids, lfts, {}, workers).turns_of_hosts()),
      heights(std::make_shared<const ChannelHeights>(fabric, turns)),
      entries_on_link(count_entries(fabric, lfts)) {}

Revision VerifiedBaseline::revision(const Lfts& later, std::span<const LinkIndex> lost,
                                    const Workers& workers) const {
    if (later.switch_count() != lfts.switch_count() || later.highest_lid() != lfts.highest_lid())
        throw std::invalid_argument("the tables are those of another fabric");
    Revision revision{lfts, turns, turns_of_hosts, heights,
                      find_revised_lids(*this, later, {}, workers)};
    const auto is_vacated = [&](LinkIndex index) {
        const Link& link = fabric.links()[index];
        return entries_on_link[index] ==
               std::ranges::count_if(revision.lids, [&](const RevisedLid& revised) {
                   return lfts.entry(link.owner, revised.lid) == link.port &&
                          later.entry(link.owner, revised.lid) != link.port;
               });
    };
    if (!std::ranges::all_of(lost, is_vacated))
        revision.lids = find_revised_lids(*this, later, lost, workers);
    return revision;
}

}  // namespace ibweave
