#pragma once

#include <span>
#include <string>
#include <vector>

#include "verify/turn_set.hpp"

namespace ibweave {

/// One VL of one link, as VL × links + link.
using ChannelIndex = std::uint32_t;

inline ChannelIndex channel_of(const Fabric& fabric, LinkIndex link, Vl vl) {
    return number(vl) * fabric.link_count() + link;
}

/// no_index unless the turn is between two links between switches.
inline ChannelIndex channel_after(const Fabric& fabric, Turn turn) {
    const SwitchIndex at = fabric.links()[turn.in].peer_switch;
    return at != no_index && fabric.link_at(at, turn.out).leads_to_switch()
               ? channel_of(fabric, fabric.link_index(at, turn.out), turn.out_vl)
               : no_index;
}

/// Calls `visit(channel)` for each channel that `turns` lead to from `from`.
template <typename Visit>
void for_each_successor(const Fabric& fabric, const TurnSet& turns, ChannelIndex from,
                        Visit visit) {
    const auto vl = static_cast<Vl>(from / fabric.link_count());
    turns.for_each_after(from % fabric.link_count(), vl, [&](Turn turn) {
        if (const ChannelIndex next = channel_after(fabric, turn); next != no_index) visit(next);
    });
}

/// Channels of which each waits for credits from the next, and the last from the first.
using Cycle = std::vector<ChannelIndex>;

std::string describe_cycle(const Fabric& fabric, const Cycle& cycle);

bool has_cycle(const Fabric& fabric, const TurnSet& turns);

/// The channel dependency graph. `fabric` must outlive it.
class Dependencies {
public:
    /// Turns from or onto a port that leads to no switch are in no cycle, and count for nothing.
    Dependencies(const Fabric& fabric, TurnSet turns);

    /// For turns that are known to close no cycle. They are numbered only if more are added.
    struct Acyclic {};
    Dependencies(const Fabric& fabric, TurnSet turns, Acyclic /*known*/)
        : fabric_(&fabric), turns_(std::move(turns)) {}

    /// All channels, each after those that it waits for. Only if there is no cycle.
    std::vector<ChannelIndex> last_first() const;

    /// Empty if there is none.
    const Cycle& cycle() const { return cycle_; }

    /// The cycle that `turns` would close, if any. The graph must have none.
    Cycle cycle_with(std::span<const Turn> turns) const;

    /// They must close no cycle.
    void add(std::span<const Turn> turns);

    const Fabric& fabric() const { return *fabric_; }

private:
    bool all_rise(std::span<const Turn> turns) const;
    Cycle number_channels();
    Cycle shortest_cycle_through(ChannelIndex start) const;

    const Fabric* fabric_;
    TurnSet turns_;
    std::vector<std::uint32_t> level_;  ///< By channel. Every turn raises it. Empty if not known.
    Cycle cycle_;
};

}  // namespace ibweave
