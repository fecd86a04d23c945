#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "fabric/descents.hpp"
#include "support/large_array.hpp"
#include "support/parallel.hpp"
#include "topology/switch_graph.hpp"

namespace ibweave {

/// A link between switches, in the form that inner loops want.
struct Hop {
    LinkIndex link;
    std::uint16_t from;
    std::uint16_t to;
    float slowness;
    Port port;
    std::uint8_t climbs;  ///< 1 if `to` has the earlier rank, and else 0.
};

/// The steps that lead to one switch. Whichever of its steps each switch takes, every route arrives
/// and none turns from down to up.
class AllowedSteps {
public:
    AllowedSteps(const std::uint16_t* codes, const std::uint32_t* rank)
        : codes_(codes), rank_(rank) {}

    unsigned distance(std::size_t from) const { return codes_[from] >> 1; }

    /// Whether `from` may forward to its neighbour `to`, which is then one step nearer.
    bool allows(SwitchIndex from, SwitchIndex to) const {
        // In bits, since branches on any of these would often be mispredicted.
        const unsigned climbs = rank_[to] < rank_[from] ? 1 : 0;
        const unsigned is_legal = (climbs & ~codes_[from]) | (~climbs & codes_[to]);
        const unsigned is_nearer = distance(to) + 1 == distance(from) ? 1 : 0;
        return (is_legal & is_nearer) != 0;
    }

    /// Copies the allowed ones among one switch's `hops` to `kept`, which must have room for all,
    /// and returns their end. It is `allows` with no branch.
    Hop* keep_allowed(SwitchIndex from, std::span<const Hop> hops, Hop* kept) const {
        const unsigned may_climb = ~codes_[from] & 1U;
        const unsigned nearer_and_descending = (codes_[from] | 1U) - 2;
        for (const Hop& hop : hops) {
            *kept = hop;
            kept += ((codes_[hop.to] | hop.climbs) == nearer_and_descending ? 1 : 0) &
                    (may_climb | (hop.climbs ^ 1U));
        }
        return kept;
    }

    /// Whether `count` switches from `first` on are equally far and equally free to climb.
    bool are_alike(SwitchIndex first, SwitchIndex count) const {
        return std::equal(codes_ + first + 1, codes_ + first + count, codes_ + first);
    }

    /// Whether `at` is as far and as free to climb as under `other`.
    bool agrees_with(AllowedSteps other, SwitchIndex at) const {
        return codes_[at] == other.codes_[at];
    }

    /// Whether `at` has what its distance and freedom rest on: a step, and if it must descend, a
    /// neighbour that may enter it from above.
    bool is_founded(SwitchIndex at, std::span<const Bundle> neighbours) const;

private:
    bool must_descend(SwitchIndex at) const { return (codes_[at] & 1) != 0; }

    const std::uint16_t* codes_;
    const std::uint32_t* rank_;
};

/// The allowed steps to all switches under one ranking, in three bytes for each pair of switches.
class UpDownPaths {
public:
    /// In `rank`, every switch but the first must have an earlier neighbour in `graph`.
    UpDownPaths(const Fabric& fabric, const SwitchGraph& graph, std::span<const std::uint32_t> rank,
                const Workers& workers, Descents descents = Descents::All);

    Descents descents() const { return descents_; }

    AllowedSteps allowed(SwitchIndex target) const { return {codes_[target], rank_.data()}; }

    /// `other` must have the same graph and ranks.
    bool has_the_steps_of(const UpDownPaths& other, SwitchIndex target) const {
        return std::equal(codes_[target], codes_[target] + rank_.size(), other.codes_[target]);
    }

    /// Brings the allowed steps up to date with a graph in which `cable_ends` switches have lost
    /// cables, and returns the targets for which they change. Copies share the others, so to do
    /// this on a copy is cheap. some_ports stays as it was.
    std::vector<SwitchIndex> lose_cables(const Fabric& fabric, const SwitchGraph& graph,
                                         std::span<const SwitchIndex> cable_ends,
                                         const Workers& workers);

    /// By switch: the port of one allowed step.
    std::span<const Port> some_ports(SwitchIndex target) const {
        return {&solved_.front()->ports[row(target)], rank_.size()};
    }

private:
    /// For some targets in turn, by switch.
    struct Solved {
        explicit Solved(std::size_t size) : codes(size), ports(size) {}

        LargeArray<std::uint16_t> codes;  ///< Twice the distance, plus one if it must descend.
        LargeArray<Port> ports;
    };

    void solve(const Fabric& fabric, const SwitchGraph& graph, std::span<const SwitchIndex> targets,
               const Workers& workers);
    std::size_t row(std::size_t place) const { return place * rank_.size(); }

    Ranks rank_;
    Descents descents_;
    std::vector<std::shared_ptr<const Solved>> solved_;  ///< The first has all targets.
    std::vector<const std::uint16_t*> codes_;            ///< By target: the latest.
};

}  // namespace ibweave
