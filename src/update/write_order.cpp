// In which order to write a stage while traffic is being lost.
//
// Idea. The stage's proof holds for any mix of old and new entries, so a block may be written in
// parts. An entry whose route is broken mends it, once the mending entries further down its new
// route are in place. Its depth is the number of those, and its worth the number of hosts whose
// packets will pass it. The mending entries of some worth go first, depth by depth, and then those
// of none. Entries that only move a working route come last, when every route works. An entry that
// waits for no other goes along with the first write of its block.
//
// A stage that is not the last may leave dead ends. Their entries go before all others, or a route
// could arrive by chance for a moment.
//
// Invariant. A route that arrives goes on arriving.
//
// Cost. For each entry, its old and its new route. For each LID, the ports of the switches upstream
// of its mending entries.

#include "update/write_order.hpp"

#include <algorithm>
#include <tuple>

#include "update/route_lengths.hpp"

namespace ibweave {

namespace {

enum class Urgency : std::uint8_t { LeadsNowhere, MendsForHosts, MendsForOthers, Moves };

using WaveKey = std::pair<Urgency, unsigned>;  ///< With the depth.
constexpr WaveKey at_any_time{Urgency::MendsForOthers, 0};

struct RankedEntry {
    EntryChange entry;
    WaveKey wave;
    std::uint64_t worth = 0;

    std::pair<SwitchIndex, unsigned> block() const {
        return {entry.at, number(entry.lid) / lft_block_size};
    }
};

class EntryRanker {
public:
    EntryRanker(const Fabric& fabric, const LidMap& lids, const Lfts& before)
        : fabric_(fabric),
          lids_(lids),
          before_(before),
          blank_(fabric.switch_count(), no_port),
          old_routes_(fabric, lids),
          new_routes_(fabric, lids),
          notes_(fabric.switch_count()) {}

    /// The `entries` are those of one LID.
    void rank(std::span<const EntryChange> entries, std::vector<RankedEntry>& ranked) {
        lid_ = entries.front().lid;
        const bool closes_routes = apply_dead_ends(entries);
        bool needs_an_order = closes_routes;
        for (const EntryChange& entry : entries) {
            if (new_routes_.from(entry.at) == 0 || old_routes_.from(entry.at) > 0) continue;
            notes_on(entry.at).mends = true;
            needs_an_order = true;
        }
        for (const EntryChange& entry : entries)
            ranked.push_back(needs_an_order ? rank(entry) : RankedEntry{entry, at_any_time});
    }

private:
    struct Notes {
        Lid lid = no_lid;
        bool closes = false;  ///< Its entry turns a route that arrives into a dead end.
        bool mends = false;
        std::optional<unsigned> depth;
        std::optional<unsigned> senders;
    };

    Notes& notes_on(SwitchIndex at) {
        if (notes_[at].lid != lid_) notes_[at] = {lid_};
        return notes_[at];
    }

    /// The old routes are from then on those with the dead ends in place. True if that breaks one.
    bool apply_dead_ends(std::span<const EntryChange> entries) {
        const std::span<const Port> before = before_.column_or(lid_, blank_);
        old_.assign(before.begin(), before.end());
        new_ = old_;
        for (const EntryChange& entry : entries) new_[entry.at] = entry.is;
        old_routes_.start(lid_, before);
        new_routes_.start(lid_, new_);
        bool closes_routes = false;
        for (const EntryChange& entry : entries) {
            if (new_routes_.from(entry.at) > 0) continue;
            old_[entry.at] = entry.is;
            closes_routes |= notes_on(entry.at).closes = old_routes_.from(entry.at) > 0;
        }
        old_routes_.start(lid_, old_);
        return closes_routes;
    }

    RankedEntry rank(const EntryChange& entry) {
        const Notes& notes = notes_on(entry.at);
        if (new_routes_.from(entry.at) == 0)
            return {entry, {Urgency::LeadsNowhere, notes.closes ? 0 : 1}};
        if (!notes.mends) return {entry, {Urgency::Moves, 0}};
        const bool is_a_hosts = fabric_.endpoints()[lids_.owner(lid_)].carries_traffic();
        const unsigned worth = is_a_hosts ? senders_through(entry.at) : 0;
        const Urgency urgency = worth > 0 ? Urgency::MendsForHosts : Urgency::MendsForOthers;
        return {entry, {urgency, depth_of(entry.at)}, worth};
    }

    Port port_once_mended(SwitchIndex at) { return notes_on(at).mends ? new_[at] : old_[at]; }

    unsigned depth_of(SwitchIndex at) {
        std::optional<unsigned>& depth = notes_on(at).depth;
        if (depth) return *depth;
        depth = 0;
        const SwitchIndex next = fabric_.link_at(at, port_once_mended(at)).peer_switch;
        if (next != no_index && old_routes_.from(next) == 0)
            depth = depth_of(next) + (notes_on(next).mends ? 1 : 0);
        return *depth;
    }

    unsigned senders_through(SwitchIndex at) {
        std::optional<unsigned>& senders = notes_on(at).senders;
        if (senders) return *senders;
        senders = fabric_.hosts_on(at);
        for (const Link& link : fabric_.links_of(at)) {
            if (link.leads_to_switch() && port_once_mended(link.peer_switch) == link.peer_port)
                *senders += senders_through(link.peer_switch);
        }
        return *senders;
    }

    const Fabric& fabric_;
    const LidMap& lids_;
    const Lfts& before_;
    std::vector<Port> blank_;
    RouteLengths old_routes_;
    RouteLengths new_routes_;
    Lid lid_ = no_lid;
    std::vector<Port> old_;
    std::vector<Port> new_;
    std::vector<Notes> notes_;  ///< By switch.
};

struct RankedWrite {
    WaveKey wave;
    std::uint64_t worth = 0;
    BlockWrite write;
};

std::vector<RankedWrite> gather_into_writes(std::vector<RankedEntry> entries) {
    std::ranges::sort(entries, {},
                      [](const RankedEntry& one) { return std::pair(one.block(), one.wave); });
    std::vector<RankedWrite> writes;
    std::size_t first_of_block = 0;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const RankedEntry& next = entries[index];
        const bool begins_a_block = index == 0 || entries[index - 1].block() != next.block();
        const bool goes_along = !begins_a_block && next.wave == at_any_time;
        if (begins_a_block) first_of_block = writes.size();
        if (begins_a_block || (!goes_along && writes.back().wave != next.wave))
            writes.push_back({next.wave, 0, {next.entry.at, next.block().second}});
        RankedWrite& chosen = goes_along ? writes[first_of_block] : writes.back();
        chosen.worth += next.worth;
        chosen.write.entries.push_back(next.entry);
    }
    return writes;
}

}  // namespace

std::vector<Wave> order_writes(const Fabric& fabric, const LidMap& lids, const Lfts& before,
                               std::span<const EntryChange> entries) {
    std::vector<RankedEntry> ranked;
    ranked.reserve(entries.size());
    EntryRanker ranker(fabric, lids, before);
    for_each_lid(entries, [&](std::span<const EntryChange> some) { ranker.rank(some, ranked); });

    std::vector<RankedWrite> writes = gather_into_writes(std::move(ranked));
    // Among equals the switches take turns, as no flow control protects any one of them.
    std::ranges::sort(writes, [](const RankedWrite& one, const RankedWrite& other) {
        return std::tie(one.wave, other.worth, one.write.block, one.write.at) <
               std::tie(other.wave, one.worth, other.write.block, other.write.at);
    });
    std::vector<Wave> waves;
    for (std::size_t index = 0; index < writes.size(); ++index) {
        if (index == 0 || writes[index - 1].wave != writes[index].wave) waves.emplace_back();
        waves.back().push_back(std::move(writes[index].write));
    }
    return waves;
}

}  // namespace ibweave
