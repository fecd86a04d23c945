// Whether a stage has to wait for the packets of earlier ones.
//
// Idea. A stage's proof counts in two versions of each entry, but a packet that is held up may have
// taken older ones. So each switch is given all the ports that it has had for a LID within a
// packet's lifetime, and each tree all its branches. If the hosts' packets can close no cycle of
// turns even then, there is nothing to wait for.
//
// Invariant. A replaced entry is remembered until a packet could have waited its longest at every
// switch of the longest route to its LID.
//
// Cost. One of the verifier's passes, and one over the switches for each LID that has changed.

#include "update/in_flight.hpp"

#include <algorithm>

#include "update/route_lengths.hpp"
#include "verify/dependencies.hpp"

namespace ibweave {

namespace {

/// The switches on the longest way that a packet can take which meets the stage.
unsigned longest_way(const StageInPlace& written) {
    const Fabric& fabric = *written.fabric;
    const std::vector<Port> blank(fabric.switch_count(), no_port);
    RouteLengths lengths(fabric, written.lids);
    unsigned longest = 1;
    const auto measure = [&](Lid lid, std::span<const Port> column, unsigned factor) {
        lengths.start(lid, column);
        longest = std::max(longest, factor * lengths.longest_from_hosts());
    };
    std::vector<Port> after;
    for_each_lid(written.stage.entries, [&](std::span<const EntryChange> entries) {
        const std::span<const Port> before = written.before.column_or(entries.front().lid, blank);
        after.assign(before.begin(), before.end());
        for (const EntryChange& entry : entries) after[entry.at] = entry.is;
        measure(entries.front().lid, before, 1);
        measure(entries.front().lid, after, 1);
    });
    // A multicast packet may climb from one end of the fabric, and descend to the other.
    for (const auto& [mlid, tree] : written.stage.replaced_trees) {
        if (tree.empty()) continue;
        const Lid lid = written.lids.block(fabric.management_endpoint(tree.front().owner)).base;
        measure(lid, written.before.column_or(lid, blank), 2);
    }
    return longest;
}

/// Follows the hosts' packets to one LID at a time, where switches may have several ports for it.
class ForkingTracer {
public:
    ForkingTracer(const Fabric& fabric, TurnSet& turns)
        : fabric_(fabric), turns_(turns), ports_(fabric.switch_count()) {}

    /// Each of the `forks` gives its switch the port that it `is`.
    void trace(std::span<const Port> column, std::span<const EntryChange> forks) {
        std::vector<bool> is_reached(fabric_.switch_count());
        std::vector<SwitchIndex> open;
        for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at) {
            ports_[at].assign(1, column[at]);
            if ((is_reached[at] = fabric_.takes_in_data(at))) open.push_back(at);
        }
        for (const EntryChange& fork : forks) ports_[fork.at].push_back(fork.is);
        while (!open.empty()) {
            const SwitchIndex at = open.back();
            open.pop_back();
            for (const Port port : ports_[at]) {
                const SwitchIndex next = follow(at, port);
                if (next == no_index || is_reached[next]) continue;
                is_reached[next] = true;
                open.push_back(next);
            }
        }
    }

private:
    SwitchIndex follow(SwitchIndex at, Port port) {
        const SwitchIndex next = fabric_.link_at(at, port).peer_switch;
        if (next == no_index) return no_index;
        for (const Port out : ports_[next]) {
            if (fabric_.link_at(next, out).leads_to_switch())
                turns_.insert({fabric_.link_index(at, port), out});
        }
        return next;
    }

    const Fabric& fabric_;
    TurnSet& turns_;
    std::vector<std::vector<Port>> ports_;  ///< By switch.
};

}  // namespace

void PacketsInFlight::note(const StageInPlace& written, Time now, Time::duration per_switch) {
    are_left_at(now);
    Replaced replaced{written.fabric, {}, written.stage.replaced_trees};
    std::ranges::copy_if(written.stage.entries, std::back_inserter(replaced.entries),
                         [&](const EntryChange& entry) {
                             return written.fabric->link_at(entry.at, entry.was).leads_to_switch();
                         });
    if (replaced.entries.empty() && replaced.trees.empty()) return;
    replaced.end = now + longest_way(written) * per_switch;
    stages_.push_back(std::move(replaced));
}

bool PacketsInFlight::are_left_at(Time now) {
    std::erase_if(stages_, [&](const Replaced& stage) { return stage.end <= now; });
    return !stages_.empty();
}

PacketsInFlight::Time PacketsInFlight::end() const {
    Time last;
    for (const Replaced& stage : stages_) last = std::max(last, stage.end);
    return last;
}

bool PacketsInFlight::conflict_with(const StageInPlace& next) const {
    if (!next.is_traceable) return true;
    const Fabric& fabric = *next.fabric;
    std::vector<EntryChange> forks = next.stage.entries;
    Mfts trees = next.stage.trees;
    const auto add_trees_of = [&](const Fabric& then, const Mfts& some) {
        for (const auto& [lid, tree] : some) {
            for (const auto [owner, port] : tree) {
                if (const auto at = fabric.find_switch(then.switches()[owner].guid))
                    trees[lid].push_back({*at, port});
            }
        }
    };
    for (const auto& [lid, installed] : next.trees) trees.try_emplace(lid, installed.tree);
    add_trees_of(fabric, next.stage.replaced_trees);
    for (const Replaced& stage : stages_) {
        for (const EntryChange& entry : stage.entries) {
            if (const auto at = fabric.find_switch(stage.fabric->switches()[entry.at].guid))
                forks.push_back({.at = *at, .lid = entry.lid, .is = entry.was});
        }
        add_trees_of(*stage.fabric, stage.trees);
    }

    TransitionGraph graph =
        TransitionGraph::settled(fabric, next.lids, next.before, {}, next.workers);
    for (auto& [lid, tree] : trees) {
        sort_and_drop_repeats(tree);
        graph.add_tree(tree, {});
    }
    TurnSet turns = graph.turns_of_hosts();
    ForkingTracer tracer(fabric, turns);
    const std::vector<Port> blank(fabric.switch_count(), no_port);
    std::ranges::stable_sort(forks, {}, &EntryChange::lid);
    for_each_lid(forks, [&](std::span<const EntryChange> some) {
        tracer.trace(next.before.column_or(some.front().lid, blank), some);
    });
    return has_cycle(fabric, turns);
}

bool loses_traffic(const Fabric& fabric, const LidMap& lids, const Lfts& now, const Lfts& wanted,
                   Lid sm) {
    const std::vector<Port> blank(fabric.switch_count(), no_port);
    RouteLengths present(fabric, lids);
    RouteLengths later(fabric, lids);
    for (Lid lid{1}; lid <= wanted.highest_lid(); lid = lid + 1) {
        if (are_equal(now.column_or(lid, blank), wanted.column(lid))) continue;
        present.start(lid, now.column_or(lid, blank));
        later.start(lid, wanted.column(lid));
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            const bool sends = fabric.hosts_on(at) > 0 || lid == sm;
            if (sends && present.from(at) == 0 && later.from(at) > 0) return true;
        }
    }
    return false;
}

}  // namespace ibweave
