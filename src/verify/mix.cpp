// Is it safe to go from one set of tables to another?
//
// Idea. OpenSM writes tables block by block in an order that a plugin cannot choose, so a packet
// may meet the old entry at one switch and the new at the next. Every such pair is a turn, and the
// mix is safe if these close no cycle. A circling packet is a cycle too. Two kinds of turn cannot
// occur: a switch discards a packet rather than send it back where it came from, and a cable that
// has just come up carries no data until OpenSM activates it, which is after all tables are
// written.
//
// In a tree of three levels, the packets that top switches send themselves close a cycle with
// almost any detour. They are a few management replies, so they are counted apart rather than
// allowed to drown the verdict.
//
// Cost. Like the verifier's: a few look-ups for each entry, in parallel over the LIDs.

#include "verify/mix.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "support/vectorised.hpp"
#include "verify/dependencies.hpp"
#include "verify/lane_turns.hpp"

namespace ibweave {

std::string_view to_string(MixSafety safety) {
    constexpr std::array<std::string_view, 3> names{"safe", "safe_for_hosts", "unsafe"};
    return names.at(number(safety));
}

namespace {

/// Sets `bit` for the switches where two columns differ.
IBWEAVE_VECTORISED void mark_changes(const Port* before, const Port* after, std::uint64_t bit,
                                     std::span<std::uint64_t> changed) {
    for (std::size_t at = 0; at < changed.size(); ++at)
        changed[at] |= before[at] != after[at] ? bit : 0;
}

}  // namespace

/// Collects the turns towards 64 LIDs at a time, which are the bits of a word.
class alignas(cache_line) Mix::Tracer {
public:
    using LidSet = std::uint64_t;
    static constexpr unsigned width = 64;
    using Columns = std::array<const Port*, width>;

    explicit Tracer(const Mix& mix)
        : of_hosts(*mix.fabric_),
          of_others(*mix.fabric_),
          mix_(mix),
          fabric_(*mix.fabric_),
          changed_(fabric_.switch_count()),
          reached_(changed_.size()),
          done_(reached_.size()) {}

    void trace(const Columns& before, const Columns& after) {
        before_ = before;
        after_ = after;
        std::ranges::fill(changed_, 0);
        for (unsigned lid = 0; lid < width; ++lid) {
            if (std::memcmp(before[lid], after[lid], reached_.size()) != 0)
                mark_changes(before[lid], after[lid], LidSet{1} << lid, changed_);
        }
        for (SwitchIndex at = 0; at < reached_.size(); ++at)
            reached_[at] = fabric_.hosts_on(at) > 0 ? ~LidSet{0} : 0;
        std::ranges::fill(done_, 0);
        while (spread()) {
        }
        for (SwitchIndex at = 0; at < reached_.size(); ++at)
            add_turns(at, ~reached_[at], of_others.first_lane(), [](SwitchIndex, LidSet) {});
    }

    TurnSet of_hosts;
    TurnSet of_others;

private:
    /// Follows the hosts' packets at least one step further. False once they have all ended.
    bool spread() {
        bool moved = false;
        LidSet* const reached = reached_.data();
        for (SwitchIndex at = 0; at < reached_.size(); ++at) {
            const LidSet fresh = reached[at] & ~done_[at];
            if (fresh == 0) continue;
            done_[at] |= fresh;
            add_turns(at, fresh, of_hosts.first_lane(),
                      [reached](SwitchIndex next, LidSet lid) { reached[next] |= lid; });
            moved = true;
        }
        return moved;
    }

    template <typename Reach>
    void add_turns(SwitchIndex at, LidSet lids, TurnSet::FirstLane turns, Reach reach) const {
        const LinkIndex first = fabric_.link_index(at, management_port);
        const std::span peers(&mix_.peer_[first], fabric_.links_of(at).size());
        const LidSet* const changed = changed_.data();
        const auto follow = [&](LidSet some, const Columns& here) {
            for (; some != 0; some &= some - 1) {
                const int lid = std::countr_zero(some);
                const unsigned port = number(here[lid][at]);
                if (port >= peers.size() || peers[port] == no_index) continue;
                const SwitchIndex next = peers[port];
                const LidSet bit = some & -some;
                reach(next, bit);
                turns.insert_if_room(first + port, after_[lid][next]);
                if ((changed[next] & bit) != 0)
                    turns.insert_if_room(first + port, before_[lid][next]);
            }
        };
        follow(lids, after_);
        follow(lids & changed[at], before_);
    }

    const Mix& mix_;
    const Fabric& fabric_;
    Columns before_{};
    Columns after_{};
    std::vector<LidSet> changed_;  ///< By switch: the LIDs whose two entries differ.
    std::vector<LidSet> reached_;  ///< By switch: the LIDs for which some host's packet gets there.
    std::vector<LidSet> done_;
};

/// Adds the turns around the changed entries, one LID at a time.
class Mix::RevisionTracer {
public:
    using Versions = std::array<std::span<const Port>, 2>;

    explicit RevisionTracer(Mix& mix)
        : mix_(mix), reached_for_(mix.fabric_->switch_count(), no_lid) {}

    void trace(const RevisedLid& revised, Versions versions) {
        const auto reach = [&](SwitchIndex at) {
            if (std::exchange(reached_for_[at], revised.lid) != revised.lid) waiting_.push_back(at);
        };
        for (const SwitchIndex at : revised.switches) {
            add_turns(at, versions, mix_.of_others_, [](SwitchIndex) {});
            if (mix_.fabric_->hosts_on(at) > 0) reach(at);
        }
        while (!waiting_.empty()) {
            const SwitchIndex at = waiting_.back();
            waiting_.pop_back();
            add_turns(at, versions, mix_.of_hosts_, reach);
        }
    }

private:
    template <typename Reach>
    void add_turns(SwitchIndex at, Versions versions, TurnSet& turns, Reach reach) const {
        for (const std::span<const Port> here : versions) {
            const LinkIndex link = mix_.active_link(at, here[at]);
            if (link == no_index) continue;
            reach(mix_.peer_[link]);
            for (const std::span<const Port> there : versions)
                turns.first_lane().insert_if_room(link, there[mix_.peer_[link]]);
        }
    }

    Mix& mix_;
    std::vector<Lid> reached_for_;  ///< By switch: the last LID that a host sent there.
    std::vector<SwitchIndex> waiting_;
};

Mix::Mix(const Fabric& fabric, const std::vector<bool>& active, Lanes before, Lanes after)
    : fabric_(&fabric),
      active_(active),
      lanes_before_(std::move(before)),
      lanes_after_(std::move(after)),
      peer_(fabric.link_count()),
      of_hosts_(fabric, std::max(lanes_before_.count, lanes_after_.count)),
      of_others_(of_hosts_) {
    for (LinkIndex link = 0; link < fabric.link_count(); ++link)
        peer_[link] = active[link] ? fabric.links()[link].peer_switch : no_index;
}

LinkIndex Mix::active_link(SwitchIndex at, Port port) const {
    const LinkIndex link = fabric_->link_index(at, port);
    return number(port) < fabric_->links_of(at).size() && peer_[link] != no_index ? link : no_index;
}

void Mix::add_unicast(const LidMap& lids, const UnicastTables& before, const UnicastTables& after,
                      const Workers& workers) {
    if (of_hosts_.lanes() == 1) {
        add_on_one_lane(before, after, workers);
        return;
    }
    const std::array versions{Version{&before, &lanes_before_}, Version{&after, &lanes_after_}};
    const LaneTurns turns = collect_lane_turns(*fabric_, lids, versions, active_, workers);
    of_hosts_.insert_all(turns.of_hosts);
    of_others_.insert_all(turns.of_others);
}

void Mix::add_revision(const Revision& revision, const UnicastTables& after) {
    of_hosts_.insert_all(revision.turns_of_hosts_before);
    of_others_.insert_all(revision.turns_before);
    RevisionTracer tracer(*this);
    for (const RevisedLid& revised : revision.lids)
        tracer.trace(revised, {revision.before.column(revised.lid), after.column(revised.lid)});
    forbid_turning_back();
}

void Mix::add_on_one_lane(const UnicastTables& before, const UnicastTables& after,
                          const Workers& workers) {
    const std::vector<Port> nothing(fabric_->switch_count(), no_port);
    const auto columns = [&](const UnicastTables& tables, std::size_t task) {
        Tracer::Columns found{};
        for (unsigned offset = 0; offset < Tracer::width; ++offset)
            found[offset] =
                tables.column_or(static_cast<Lid>(task * Tracer::width + offset), nothing).data();
        return found;
    };
    std::vector<Tracer> tracers(workers.count(), Tracer(*this));
    const Lid highest = std::max(before.highest_lid(), after.highest_lid());
    workers.for_each(number(highest) / Tracer::width + 1, [&](std::size_t task, unsigned worker) {
        tracers[worker].trace(columns(before, task), columns(after, task));
    });
    for (const Tracer& tracer : tracers) {
        of_hosts_.insert_all(tracer.of_hosts);
        of_others_.insert_all(tracer.of_others);
    }
    forbid_turning_back();
}

/// Sifting once here is cheaper than a test for each entry.
void Mix::forbid_turning_back() {
    for (LinkIndex link = 0; link < peer_.size(); ++link) {
        if (peer_[link] == no_index) continue;
        const Turn back{link, fabric_->links()[link].peer_port};
        of_hosts_.erase(back);
        of_others_.erase(back);
    }
}

void Mix::add_tree(const MulticastTree& before, const MulticastTree& after, unsigned level) {
    std::vector<Turn> turns;
    MulticastTree either;
    std::ranges::set_union(before, after, std::back_inserter(either));
    std::erase_if(either, [&](SwitchPort output) {
        return active_link(output.owner, output.port) == no_index;
    });
    for (const SwitchPort output : either) {
        const LinkIndex link = fabric_->link_index(output.owner, output.port);
        for (auto next = std::ranges::lower_bound(either, SwitchPort{peer_[link], management_port});
             next != either.end() && next->owner == peer_[link]; ++next) {
            if (next->port != fabric_->links()[link].peer_port) turns.push_back({link, next->port});
        }
    }
    if (of_hosts_.lanes() > 1) {
        turns = on_their_lanes(*fabric_, turns,
                               std::array<const Lanes*, 2>{&lanes_before_, &lanes_after_}, level,
                               [](SwitchIndex) { return true; });
    }
    for (const Turn turn : turns) of_hosts_.insert(turn);
}

MixSafety Mix::safety() const {
    TurnSet all = of_hosts_;
    all.insert_all(of_others_);
    if (!has_cycle(*fabric_, all)) return MixSafety::Safe;
    return has_cycle(*fabric_, of_hosts_) ? MixSafety::Unsafe : MixSafety::SafeForHosts;
}

std::string Mix::describe_loop() const {
    const Dependencies dependencies(*fabric_, of_hosts_);
    return dependencies.cycle().empty() ? "" : describe_cycle(*fabric_, dependencies.cycle());
}

}  // namespace ibweave
