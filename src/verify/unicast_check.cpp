// Do all routes arrive?
//
// Idea. Sound tables can be proven without following any route. If each entry leads to a switch or
// to the LID's owner, a packet can fail only by circling, and a circle is a cycle of turns, which
// the search for credit loops finds anyway. Routes are followed only to explain a failure.
//
// Cost. In parallel over the LIDs. Most switches treat neighbouring LIDs alike, so vector code
// first finds the entries that differ from those of a batch's first LID. Only these are looked up.

#include "verify/unicast_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <bit>

#include "support/vectorised.hpp"
#include "verify/trace.hpp"

namespace ibweave {

namespace {

/// One bit for each LID of a batch.
using LidBits = std::uint32_t;
constexpr unsigned lids_per_task = 32;

/// By switch: the LIDs whose entry is not that of the first.
IBWEAVE_VECTORISED std::vector<LidBits> find_exceptions(std::span<const Port* const> columns,
                                                        std::size_t switch_count) {
    std::vector<LidBits> exceptions(switch_count);
    const Port* usual = columns.front();
    for (std::size_t lid = 1; lid < columns.size(); ++lid) {
        const Port* column = columns[lid];
        for (std::size_t at = 0; at < switch_count; ++at)
            exceptions[at] |= (column[at] != usual[at] ? LidBits{1} : 0) << lid;
    }
    return exceptions;
}

/// Where each port leads, packed tightly enough to stay in the cache.
class Wiring {
public:
    static constexpr std::uint16_t no_switch = 0xFFFF;
    static_assert(most_switches < no_switch);

    explicit Wiring(const Fabric& fabric) {
        for (const Link& link : fabric.links()) {
            if (link.port == management_port)
                first_link_.push_back(static_cast<LinkIndex>(peer_.size()));
            peer_.push_back(link.leads_to_switch() ? static_cast<std::uint16_t>(link.peer_switch)
                                                   : no_switch);
        }
        first_link_.push_back(fabric.link_count());
    }

    /// Adds the turns of some LIDs. Returns how many of their entries do not lead to a switch.
    std::size_t add_turns(std::span<const Port* const> columns, TurnSet& turns) const {
        if (columns.empty()) return 0;
        const std::vector<LidBits> exceptions = find_exceptions(columns, first_link_.size() - 1);
        const TurnSet::FirstVl vl = turns.first_vl();
        std::size_t ends = 0;
        for (std::size_t at = 0; at < exceptions.size(); ++at) {
            const LinkIndex first = first_link_[at];
            const std::span peers(&peer_[first], first_link_[at + 1] - first);
            const auto peer_by = [&](unsigned port) {
                return port < peers.size() ? peers[port] : no_switch;
            };
            for (LidBits lids = exceptions[at]; lids != 0; lids &= lids - 1) {
                const Port* column = columns[std::countr_zero(lids)];
                if (const unsigned next = peer_by(number(column[at])); next == no_switch)
                    ++ends;
                else
                    vl.insert_if_room(first + number(column[at]), column[next]);
            }
            const unsigned usual = number(columns.front()[at]);
            const unsigned next = peer_by(usual);
            if (next == no_switch) {
                ends += columns.size() - std::popcount(exceptions[at]);
                continue;
            }
            for (LidBits lids = 1 | (exceptions[next] & ~exceptions[at]); lids != 0;
                 lids &= lids - 1)
                vl.insert_if_room(first + usual, columns[std::countr_zero(lids)][next]);
        }
        return ends;
    }

private:
    std::vector<LinkIndex> first_link_;
    std::vector<std::uint16_t> peer_;
};

enum class Outcome : std::uint8_t { Unknown, Underway, Arrives, Dropped, Circles };

/// By switch: what becomes of a packet for `lid`. Each switch is walked over once. Those that
/// drop it, or lie on a circle, are added to `culprits`.
std::vector<Outcome> outcomes(const Fabric& fabric, const Lfts& lfts, Lid lid, EndpointIndex owner,
                              std::vector<SwitchIndex>& culprits) {
    std::vector<Outcome> outcome(fabric.switch_count(), Outcome::Unknown);
    std::vector<SwitchIndex> walked;
    for (SwitchIndex start = 0; start < outcome.size(); ++start) {
        SwitchIndex at = start;
        while (outcome[at] == Outcome::Unknown) {
            const Link& link = fabric.link_at(at, lfts.entry(at, lid));
            if (!link.leads_to_switch()) {
                outcome[at] = link.peer_endpoint == owner ? Outcome::Arrives : Outcome::Dropped;
                if (outcome[at] == Outcome::Dropped) culprits.push_back(at);
                break;
            }
            outcome[at] = Outcome::Underway;
            walked.push_back(std::exchange(at, link.peer_switch));
        }
        const Outcome result = outcome[at] == Outcome::Underway ? Outcome::Circles : outcome[at];
        culprits.insert(culprits.end(), std::ranges::find(walked, at), walked.end());
        for (const SwitchIndex passed : walked) outcome[passed] = result;
        walked.clear();
    }
    return outcome;
}

void add_reach(const Fabric& fabric, EndpointIndex owner, std::span<const Outcome> outcome,
               Outcome failure, std::span<const SwitchIndex> culprits, Fault& fault) {
    for (const SwitchIndex at : culprits) {
        if (outcome[at] == failure) fault.switches.insert(at);
    }
    if (!fabric.endpoints()[owner].carries_traffic()) return;
    for (SwitchIndex at = 0; at < outcome.size(); ++at)
        fault.between_hosts += outcome[at] == failure && fabric.hosts_on(at) > 0 ? 1 : 0;
}

}  // namespace

std::optional<TurnSet> collect_turns(const Fabric& fabric, const LidMap& lids, const Lfts& lfts,
                                     const Workers& workers) {
    if (lfts.highest_lid() < lids.highest()) return std::nullopt;
    const Wiring wiring(fabric);
    std::vector<TurnSet> turns(workers.count(), TurnSet(fabric));
    std::atomic<bool> all_lead_on = true;
    const auto check_some = [&](std::size_t first, std::size_t end, unsigned worker) {
        std::vector<const Port*> columns;
        for (auto lid = static_cast<Lid>(first); number(lid) < end; lid = lid + 1) {
            if (lids.owner(lid) == no_index) continue;
            const Endpoint& owner = fabric.endpoints()[lids.owner(lid)];
            columns.push_back(lfts.column(lid).data());
            if (columns.back()[owner.attached_switch] != owner.attached_port) all_lead_on = false;
        }
        // Each LID ends at its owner, and so must end nowhere else.
        if (wiring.add_turns(columns, turns[worker]) != columns.size()) all_lead_on = false;
    };
    workers.for_each_range(number(lids.highest()) + 1, lids_per_task, check_some);
    if (!all_lead_on) return std::nullopt;
    for (unsigned worker = 1; worker < workers.count(); ++worker)
        turns[0].insert_all(turns[worker]);
    return std::move(turns[0]);
}

std::optional<TurnSet> collect_revised_turns(const Fabric& fabric, const LidMap& lids,
                                             const Lfts& lfts, const Revision& revision) {
    TurnSet turns = revision.turns_before;
    std::vector<Turn> climbers;
    for (const RevisedLid& revised : revision.lids) {
        const EndpointIndex owner = lids.owner(revised.lid);
        if (owner == no_index) continue;
        const std::span<const Port> column = lfts.column(revised.lid);
        const Endpoint& port = fabric.endpoints()[owner];
        if (column[port.attached_switch] != port.attached_port) return std::nullopt;
        for (const SwitchIndex at : revised.switches) {
            if (at == port.attached_switch) continue;
            const SwitchIndex next = fabric.link_at(at, column[at]).peer_switch;
            if (next == no_index) return std::nullopt;
            const Turn turn{fabric.link_index(at, column[at]), column[next]};
            if (turns.insert_if_new(turn) && !revision.heights->leads_down(fabric, turn))
                climbers.push_back(turn);
        }
    }
    if (revision.heights->have_a_cycle(fabric, std::array{&std::as_const(turns)}, climbers))
        return std::nullopt;
    return turns;
}

TurnSet follow_all_routes(const Fabric& fabric, const LidMap& lids, const Lfts& lfts,
                          Faults& faults) {
    TurnSet turns(fabric);
    for (Lid lid{1}; lid <= lids.highest(); lid = lid + 1) {
        if (lids.owner(lid) == no_index) continue;
        std::vector<SwitchIndex> culprits;
        const std::vector<Outcome> outcome = outcomes(fabric, lfts, lid, lids.owner(lid), culprits);
        const auto note = [&](Outcome failure, FaultKind kind) {
            const auto count = std::ranges::count(outcome, failure);
            if (count == 0) return;
            note_faults(faults, kind, count, [&] {
                const auto from =
                    static_cast<SwitchIndex>(std::ranges::find(outcome, failure) - outcome.begin());
                return fmt::format(
                    "a packet from {} for LID {} of {} {}", switch_name(fabric, from), number(lid),
                    endpoint_name(fabric, lids.owner(lid)),
                    describe_ending(fabric, trace_route(fabric, lids, lfts, from, lid)));
            });
            add_reach(fabric, lids.owner(lid), outcome, failure, culprits,
                      *std::ranges::find(faults, kind, &Fault::kind));
        };
        note(Outcome::Dropped, FaultKind::DeadEnd);
        note(Outcome::Circles, FaultKind::ForwardingLoop);
        for (SwitchIndex at = 0; at < outcome.size(); ++at) {
            if (outcome[at] != Outcome::Arrives) continue;
            const Link& link = fabric.link_at(at, lfts.entry(at, lid));
            if (!link.leads_to_switch()) continue;
            turns.insert({fabric.link_index(at, link.port), lfts.entry(link.peer_switch, lid)});
        }
    }
    return turns;
}

}  // namespace ibweave
