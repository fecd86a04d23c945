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

#include "verify/dependencies.hpp"
#include "verify/lane_turns.hpp"

namespace ibweave {

std::string_view to_string(MixSafety safety) {
    constexpr std::array<std::string_view, 3> names{"safe", "safe_for_hosts", "unsafe"};
    return names.at(number(safety));
}

/// Collects the turns towards one LID after another.
class Mix::Tracer {
public:
    explicit Tracer(const Mix& mix)
        : of_hosts(*mix.fabric_),
          of_others(*mix.fabric_),
          mix_(mix),
          fabric_(*mix.fabric_),
          reached_(fabric_.switch_count()) {}

    void trace(std::span<const Port> before, std::span<const Port> after) {
        before_ = before;
        after_ = after;
        queue_.clear();
        std::ranges::fill(reached_, 0);
        const auto reach = [&](SwitchIndex at) {
            if (std::exchange(reached_[at], 1) == 0) queue_.push_back(at);
        };
        for (SwitchIndex at = 0; at < after.size(); ++at) {
            if (fabric_.hosts_on(at) > 0) reach(at);
        }
        for (std::size_t next = 0; next < queue_.size();)
            add_turns(queue_[next++], of_hosts, reach);
        for (SwitchIndex at = 0; at < after.size(); ++at) {
            if (reached_[at] == 0) add_turns(at, of_others, [](SwitchIndex) {});
        }
    }

    TurnSet of_hosts;
    TurnSet of_others;

private:
    template <typename Reach>
    void add_turns(SwitchIndex at, TurnSet& turns, Reach reach) const {
        const auto leave_by = [&](Port port) {
            const LinkIndex link = mix_.active_link(at, port);
            if (link == no_index) return;
            const SwitchIndex next = mix_.peer_[link];
            reach(next);
            if (turns.has_room_for(after_[next])) turns.insert({link, after_[next]});
            if (before_[next] != after_[next] && turns.has_room_for(before_[next]))
                turns.insert({link, before_[next]});
        };
        leave_by(after_[at]);
        if (before_[at] != after_[at]) leave_by(before_[at]);
    }

    const Mix& mix_;
    const Fabric& fabric_;
    std::span<const Port> before_;
    std::span<const Port> after_;
    std::vector<std::uint8_t> reached_;
    std::vector<SwitchIndex> queue_;
};

Mix::Mix(const Fabric& fabric, const std::vector<bool>& active, Lanes before, Lanes after)
    : fabric_(&fabric),
      active_(active),
      lanes_before_(std::move(before)),
      lanes_after_(std::move(after)),
      of_hosts_(fabric, std::max(lanes_before_.count, lanes_after_.count)),
      of_others_(of_hosts_) {
    for (LinkIndex link = 0; link < fabric.link_count(); ++link)
        peer_.push_back(active[link] ? fabric.links()[link].peer_switch : no_index);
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

void Mix::add_on_one_lane(const UnicastTables& before, const UnicastTables& after,
                          const Workers& workers) {
    constexpr unsigned lids_per_task = 64;
    const std::vector<Port> nothing(fabric_->switch_count(), no_port);
    const auto column = [&](const UnicastTables& tables, Lid lid) {
        return lid <= tables.highest_lid() ? tables.column(lid) : nothing;
    };
    std::vector<Tracer> tracers(workers.count(), Tracer(*this));
    const Lid highest = std::max(before.highest_lid(), after.highest_lid());
    workers.for_each(number(highest) / lids_per_task + 1, [&](std::size_t task, unsigned worker) {
        for (unsigned offset = 0; offset < lids_per_task; ++offset) {
            const auto lid = static_cast<Lid>(task * lids_per_task + offset);
            tracers[worker].trace(column(before, lid), column(after, lid));
        }
    });
    for (const Tracer& tracer : tracers) {
        of_hosts_.insert_all(tracer.of_hosts);
        of_others_.insert_all(tracer.of_others);
    }
    // Sifting once here is cheaper than a test for each entry.
    for (TurnSet* turns : {&of_hosts_, &of_others_}) {
        for (LinkIndex link = 0; link < peer_.size(); ++link) {
            turns->for_each_after(link, Lane{}, [&](Turn turn) {
                if (turn.out == fabric_->links()[link].peer_port ||
                    active_link(peer_[link], turn.out) == no_index)
                    turns->erase(turn);
            });
        }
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
    if (Dependencies(*fabric_, std::move(all)).cycle().empty()) return MixSafety::Safe;
    return Dependencies(*fabric_, of_hosts_).cycle().empty() ? MixSafety::SafeForHosts
                                                             : MixSafety::Unsafe;
}

std::string Mix::describe_loop() const {
    const Dependencies dependencies(*fabric_, of_hosts_);
    return dependencies.cycle().empty() ? "" : describe_cycle(*fabric_, dependencies.cycle());
}

}  // namespace ibweave
