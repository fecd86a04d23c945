// Is it safe to go from one set of tables to another?
//
// Idea. OpenSM writes tables block by block in an order that a plugin cannot choose, so a packet
// may meet the old entry at one switch and the new at the next. Every such pair is a turn, and the
// transition is safe if these close no cycle. A circling packet is a cycle too. Two kinds of turn
// cannot occur: a switch discards a packet rather than send it back where it came from, and a cable
// that has just come up carries no data until OpenSM activates it.
//
// In a tree of three levels, the packets that top switches send themselves close a cycle with
// almost any detour. They are a few management replies, so they are counted apart rather than
// allowed to drown the verdict.
//
// Cost. Like the verifier's: a few look-ups for each entry, in parallel over the LIDs.

#include "verify/transition_graph.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "support/vectorised.hpp"
#include "verify/dependencies.hpp"
#include "verify/vl_turns.hpp"

namespace ibweave {

std::string_view to_string(TransitionSafety safety) {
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
class alignas(cache_line) TransitionGraph::Tracer {
public:
    using LidSet = std::uint64_t;
    static constexpr unsigned width = 64;
    using Columns = std::array<const Port*, width>;

    Tracer(const TransitionGraph& transition, const std::vector<bool>& sources)
        : of_hosts(*transition.fabric_),
          of_others(*transition.fabric_),
          transition_(transition),
          fabric_(*transition.fabric_),
          sources_(sources),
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
            reached_[at] = sources_[at] ? ~LidSet{0} : 0;
        std::ranges::fill(done_, 0);
        while (spread()) {
        }
        for (SwitchIndex at = 0; at < reached_.size(); ++at)
            add_turns(at, ~reached_[at], of_others.first_vl(), [](SwitchIndex, LidSet) {});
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
            add_turns(at, fresh, of_hosts.first_vl(),
                      [reached](SwitchIndex next, LidSet lid) { reached[next] |= lid; });
            moved = true;
        }
        return moved;
    }

    template <typename Reach>
    void add_turns(SwitchIndex at, LidSet lids, TurnSet::FirstVl turns, Reach reach) const {
        const LinkIndex first = fabric_.link_index(at, management_port);
        const std::span peers(&transition_.peer_[first], fabric_.links_of(at).size());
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

    const TransitionGraph& transition_;
    const Fabric& fabric_;
    const std::vector<bool>& sources_;
    Columns before_{};
    Columns after_{};
    std::vector<LidSet> changed_;  ///< By switch: the LIDs whose two entries differ.
    std::vector<LidSet> reached_;  ///< By switch: the LIDs for which some host's packet gets there.
    std::vector<LidSet> done_;
};

/// Adds the turns around the changed entries, one LID at a time.
class TransitionGraph::RevisionTracer {
public:
    using Versions = std::array<std::span<const Port>, 2>;

    explicit RevisionTracer(TransitionGraph& transition)
        : transition_(transition), reached_for_(transition.fabric_->switch_count(), no_lid) {}

    void trace(const RevisedLid& revised, Versions versions) {
        const auto reach = [&](SwitchIndex at) {
            if (std::exchange(reached_for_[at], revised.lid) != revised.lid) waiting_.push_back(at);
        };
        for (const SwitchIndex at : revised.switches) {
            add_turns(at, versions, transition_.of_others_, [](SwitchIndex) {});
            if (transition_.fabric_->takes_in_data(at)) reach(at);
        }
        while (!waiting_.empty()) {
            const SwitchIndex at = waiting_.back();
            waiting_.pop_back();
            add_turns(at, versions, transition_.of_hosts_, reach);
        }
    }

private:
    template <typename Reach>
    void add_turns(SwitchIndex at, Versions versions, TurnSet& turns, Reach reach) const {
        for (const std::span<const Port> here : versions) {
            const LinkIndex link = transition_.active_link(at, here[at]);
            if (link == no_index) continue;
            reach(transition_.peer_[link]);
            for (const std::span<const Port> there : versions) {
                const Turn turn{link, there[transition_.peer_[link]]};
                if (turn.out != transition_.fabric_->links()[link].peer_port)
                    transition_.insert(turn, turns);
            }
        }
    }

    TransitionGraph& transition_;
    std::vector<Lid> reached_for_;  ///< By switch: the last LID that a host sent there.
    std::vector<SwitchIndex> waiting_;
};

TransitionGraph::TransitionGraph(const Fabric& fabric, const std::vector<bool>& active,
                                 VlAssignment before, VlAssignment after)
    : fabric_(&fabric),
      active_(active),
      vls_before_(std::move(before)),
      vls_after_(std::move(after)),
      peer_(fabric.link_count()),
      of_hosts_(fabric, std::max(vls_before_.count, vls_after_.count)),
      of_others_(of_hosts_) {
    for (LinkIndex link = 0; link < fabric.link_count(); ++link)
        peer_[link] = active[link] ? fabric.links()[link].peer_switch : no_index;
}

LinkIndex TransitionGraph::active_link(SwitchIndex at, Port port) const {
    const LinkIndex link = fabric_->link_index(at, port);
    return number(port) < fabric_->links_of(at).size() && peer_[link] != no_index ? link : no_index;
}

TransitionGraph TransitionGraph::settled(const Fabric& fabric, const LidMap& lids, const Lfts& lfts,
                                         const VlAssignment& vls, const Workers& workers) {
    TransitionGraph graph(fabric, std::vector(fabric.link_count(), true), vls, vls);
    graph.add_unicast(lids, lfts, lfts, workers);
    return graph;
}

void TransitionGraph::add_unicast(const LidMap& lids, const Lfts& before, const Lfts& after,
                                  const Workers& workers, std::span<const SickSwitch> sick) {
    heights_.reset();
    const std::optional<Lfts> unconfirmed = with_unconfirmed_entries(after, sick);
    const Lfts& other = unconfirmed ? *unconfirmed : after;
    const std::vector<bool> sources = sources_of_data(*fabric_, sick);
    if (of_hosts_.vls() == 1) {
        add_on_one_vl(before, other, sources, workers);
        return;
    }
    const std::array versions{Version{&before, &vls_before_}, Version{&other, &vls_after_}};
    const VlTurns turns = collect_vl_turns(*fabric_, lids, versions, active_, sources, workers);
    of_hosts_.insert_all(turns.of_hosts);
    of_others_.insert_all(turns.of_others);
}

void TransitionGraph::add_revision(const Revision& revision, const Lfts& before,
                                   const Lfts& after) {
    of_hosts_ = revision.turns_of_hosts_before;
    of_others_ = revision.turns_before;
    heights_ = revision.heights;
    RevisionTracer tracer(*this);
    for (const RevisedLid& revised : revision.lids)
        tracer.trace(revised, {before.column(revised.lid), after.column(revised.lid)});
}

inline void TransitionGraph::insert(Turn turn, TurnSet& turns) {
    if (!turns.insert_if_new(turn) || !heights_ || heights_->leads_down(*fabric_, turn)) return;
    climbers_.push_back(turn);
    if (&turns == &of_hosts_) climbers_of_hosts_.push_back(turn);
}

void TransitionGraph::add_on_one_vl(const Lfts& before, const Lfts& after,
                                    const std::vector<bool>& sources, const Workers& workers) {
    const std::vector<Port> nothing(fabric_->switch_count(), no_port);
    const auto columns = [&](const Lfts& lfts, std::size_t task) {
        Tracer::Columns found{};
        for (unsigned offset = 0; offset < Tracer::width; ++offset)
            found[offset] =
                lfts.column_or(static_cast<Lid>(task * Tracer::width + offset), nothing).data();
        return found;
    };
    std::vector<Tracer> tracers(workers.count(), Tracer(*this, sources));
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
void TransitionGraph::forbid_turning_back() {
    for (LinkIndex link = 0; link < peer_.size(); ++link) {
        if (peer_[link] == no_index) continue;
        const Turn back{link, fabric_->links()[link].peer_port};
        of_hosts_.erase(back);
        of_others_.erase(back);
    }
}

void TransitionGraph::add_tree(const MulticastTree& before, const MulticastTree& after,
                               unsigned sl) {
    for (const Turn turn : turns_of_tree(before, after, sl)) insert(turn, of_hosts_);
}

std::vector<Turn> TransitionGraph::turns_of_tree(const MulticastTree& before,
                                                 const MulticastTree& after, unsigned sl) const {
    std::vector<Turn> turns;
    MulticastTree either;
    std::ranges::set_union(before, after, std::back_inserter(either));
    std::erase_if(either, [&](SwitchPort output) {
        return !fabric_->link_at(output.owner, output.port).leads_to_switch();
    });
    for (const SwitchPort output : either) {
        const LinkIndex link = fabric_->link_index(output.owner, output.port);
        const SwitchIndex peer = fabric_->links()[link].peer_switch;
        for (auto next = std::ranges::lower_bound(either, SwitchPort{peer, management_port});
             next != either.end() && next->owner == peer; ++next) {
            if (next->port != fabric_->links()[link].peer_port) turns.push_back({link, next->port});
        }
    }
    if (of_hosts_.vls() == 1) return turns;
    return on_their_vls(*fabric_, turns, std::array{&vls_before_, &vls_after_}, sl,
                        [](SwitchIndex) { return true; });
}

TransitionSafety TransitionGraph::safety() const {
    if (heights_) {
        if (!heights_->have_a_cycle(*fabric_, std::array{&of_hosts_, &of_others_}, climbers_))
            return TransitionSafety::Safe;
        return heights_->have_a_cycle(*fabric_, std::array{&of_hosts_}, climbers_of_hosts_)
                   ? TransitionSafety::Unsafe
                   : TransitionSafety::SafeForHosts;
    }
    TurnSet all = of_hosts_;
    all.insert_all(of_others_);
    if (!has_cycle(*fabric_, all)) return TransitionSafety::Safe;
    return has_cycle(*fabric_, of_hosts_) ? TransitionSafety::Unsafe
                                          : TransitionSafety::SafeForHosts;
}

std::string TransitionGraph::describe_loop() const {
    const Dependencies dependencies(*fabric_, of_hosts_);
    return dependencies.cycle().empty() ? "" : describe_cycle(*fabric_, dependencies.cycle());
}

}  // namespace ibweave
