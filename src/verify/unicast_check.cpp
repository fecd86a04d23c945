// Do all routes arrive?
//
// Idea. Sound tables can be proven without following any route. If each entry leads to a switch or
// to the LID's owner, a packet can fail only by circling, and a circle is a cycle of turns, which
// the search for credit loops finds anyway. Routes are followed only to explain a failure.
//
// Cost. Two look-ups and one bit set for each entry, in parallel over the LIDs.

#include "verify/unicast_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "verify/trace.hpp"

namespace ibweave {

namespace {

constexpr unsigned lids_per_task = 64;
constexpr std::size_t switches_in_the_cache = 64;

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
        const std::size_t switch_count = first_link_.size() - 1;
        std::size_t ends = 0;
        for (std::size_t first = 0; first < switch_count; first += switches_in_the_cache) {
            const std::size_t end = std::min(first + switches_in_the_cache, switch_count);
            for (const Port* column : columns) ends += add_turns_from(first, end, column, turns);
        }
        return ends;
    }

private:
    std::size_t add_turns_from(std::size_t first, std::size_t end, const Port* column,
                               TurnSet& turns) const {
        const TurnSet::FirstLane lane = turns.first_lane();
        std::size_t ends = 0;
        for (std::size_t at = first; at < end; ++at) {
            const LinkIndex link = first_link_[at] + number(column[at]);
            if (link >= first_link_[at + 1] || peer_[link] == no_switch)
                ++ends;
            else
                lane.insert_if_room(link, column[peer_[link]]);
        }
        return ends;
    }

    std::vector<LinkIndex> first_link_;
    std::vector<std::uint16_t> peer_;
};

enum class Fate : std::uint8_t { Unknown, Underway, Arrives, Dropped, Circles };

const Link* link_taken(const Fabric& fabric, const UnicastTables& tables, SwitchIndex at, Lid lid) {
    const unsigned port = number(tables.entry(at, lid));
    return port < fabric.links_of(at).size() ? &fabric.links_of(at)[port] : nullptr;
}

/// By switch: what becomes of a packet for `lid`. Each switch is walked over once.
std::vector<Fate> fates(const Fabric& fabric, const UnicastTables& tables, Lid lid,
                        EndpointIndex owner) {
    std::vector<Fate> fate(fabric.switch_count(), Fate::Unknown);
    std::vector<SwitchIndex> walked;
    for (SwitchIndex start = 0; start < fate.size(); ++start) {
        SwitchIndex at = start;
        while (fate[at] == Fate::Unknown) {
            const Link* link = link_taken(fabric, tables, at, lid);
            if (link == nullptr || !link->leads_to_switch()) {
                fate[at] =
                    link != nullptr && link->peer_endpoint == owner ? Fate::Arrives : Fate::Dropped;
                break;
            }
            fate[at] = Fate::Underway;
            walked.push_back(std::exchange(at, link->peer_switch));
        }
        const Fate outcome = fate[at] == Fate::Underway ? Fate::Circles : fate[at];
        for (const SwitchIndex passed : walked) fate[passed] = outcome;
        walked.clear();
    }
    return fate;
}

}  // namespace

std::optional<TurnSet> collect_turns(const Fabric& fabric, const LidMap& lids,
                                     const UnicastTables& tables, const Workers& workers) {
    if (tables.highest_lid() < lids.highest()) return std::nullopt;
    const Wiring wiring(fabric);
    std::vector<TurnSet> turns(workers.count(), TurnSet(fabric));
    std::atomic<bool> all_lead_on = true;
    const auto check_some = [&](std::size_t first, std::size_t end, unsigned worker) {
        std::vector<const Port*> columns;
        for (auto lid = static_cast<Lid>(first); number(lid) < end; lid = lid + 1) {
            if (lids.owner(lid) == no_index) continue;
            const Endpoint& owner = fabric.endpoints()[lids.owner(lid)];
            columns.push_back(tables.column(lid).data());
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

TurnSet follow_all_routes(const Fabric& fabric, const LidMap& lids, const UnicastTables& tables,
                          Faults& faults) {
    TurnSet turns(fabric);
    for (Lid lid{1}; lid <= lids.highest(); lid = lid + 1) {
        if (lids.owner(lid) == no_index) continue;
        const std::vector<Fate> fate = fates(fabric, tables, lid, lids.owner(lid));
        const auto note = [&](Fate failure, FaultKind kind) {
            note_faults(faults, kind, std::ranges::count(fate, failure), [&] {
                const auto from =
                    static_cast<SwitchIndex>(std::ranges::find(fate, failure) - fate.begin());
                return fmt::format(
                    "a packet from {} for LID {} of {} {}", switch_name(fabric, from), number(lid),
                    endpoint_name(fabric, lids.owner(lid)),
                    describe_ending(fabric, trace_route(fabric, lids, tables, from, lid)));
            });
        };
        note(Fate::Dropped, FaultKind::DeadEnd);
        note(Fate::Circles, FaultKind::ForwardingLoop);
        for (SwitchIndex at = 0; at < fate.size(); ++at) {
            if (fate[at] != Fate::Arrives) continue;
            const Link& link = *link_taken(fabric, tables, at, lid);
            if (!link.leads_to_switch()) continue;
            turns.insert({fabric.link_index(at, link.port), tables.entry(link.peer_switch, lid)});
        }
    }
    return turns;
}

}  // namespace ibweave
