// Infers how a fabric was meant to be cabled.
//
// Idea. Between two levels of a fat-tree, the cables fall into blocks, in which each lower switch
// has the same number to each upper one. A block is a connected piece of those two levels. If a
// piece is far from full, stray cables may have joined several blocks, so it is split at the cables
// that lie on no square. Lost cables can mislead the levels that are counted from the top, and
// empty leaves those from below, so the reading with the larger blocks is taken. In a grid, all
// neighbours on one axis have the same number.
//
// Invariant. A pattern counts only if most cables follow it, and among many switches, if one
// follows it wholly.
//
// Cost. For each block, its lower times its upper switches, and no more than its cables allow.

#include "audit/intended_shape.hpp"

#include <set>

#include "audit/commonest.hpp"
#include "support/disjoint_sets.hpp"
#include "topology/host_distances.hpp"
#include "topology/updown/hierarchy.hpp"

namespace ibweave {

namespace {

/// Of a block's pairs of switches. With fewer cabled, the tree is taken to be built sparse.
constexpr double least_share_present = 0.75;
constexpr std::size_t fewest_to_set_their_own_number = 6;

/// Of more lower switches than this, one must have all its cables for the pattern to count.
constexpr std::size_t most_that_may_all_be_hit = 4;

using SwitchPair = std::pair<SwitchIndex, SwitchIndex>;

/// Which ports the cables of one role have.
class PortTally {
public:
    void add(const Fabric& fabric, std::span<const LinkIndex> links) {
        examples_ += links.empty() ? 0 : 1;
        for (const LinkIndex link : links) ++uses_[fabric.links()[link].port];
    }

    /// Those that most examples have, and that are free on `at`.
    std::vector<Port> free_on(const Fabric& fabric, SwitchIndex at) const {
        std::vector<Port> ports;
        for (const auto& [port, uses] : uses_) {
            const Link& link = fabric.link_at(at, port);
            if (2 * uses > examples_ && link.owner == at && !link.is_cabled())
                ports.push_back(port);
        }
        return ports;
    }

private:
    std::map<Port, unsigned> uses_;
    unsigned examples_ = 0;
};

struct Block {
    std::set<SwitchIndex> lower;
    std::set<SwitchIndex> upper;
    std::vector<SwitchPair> joined;  ///< Lower and upper.
};

class TreeShape {
public:
    TreeShape(const Fabric& fabric, const SwitchGraph& graph, std::span<const unsigned> levels)
        : fabric_(fabric), graph_(graph) {
        std::vector<SwitchPair> joined;
        for (SwitchIndex at = 0; at < graph_.switch_count(); ++at) {
            for (const Bundle& bundle : graph_.neighbours(at)) {
                if (levels[bundle.peer] + 1 == levels[at]) joined.emplace_back(at, bundle.peer);
            }
        }
        for (const Block& block : blocks_of(joined)) {
            if (!compare(block)) compare_without_strays(block);
        }
    }

    const std::vector<Deviation>& deviations() const { return found_; }
    std::size_t pairs_in_blocks() const { return pairs_in_blocks_; }

private:
    int count(SwitchIndex one, SwitchIndex other) const {
        return static_cast<int>(graph_.links_between(one, other).size());
    }

    /// A switch is in two of them, as a lower and as an upper one.
    std::vector<Block> blocks_of(std::span<const SwitchPair> joined) const {
        DisjointSets sets(std::size_t{2} * graph_.switch_count());
        for (const auto& [lower, upper] : joined) sets.join(lower, graph_.switch_count() + upper);
        std::map<SwitchIndex, std::size_t> places;
        std::vector<Block> blocks;
        for (const auto& [lower, upper] : joined) {
            const auto [place, is_new] = places.try_emplace(sets.leader(lower), blocks.size());
            Block& block = is_new ? blocks.emplace_back() : blocks[place->second];
            block.lower.insert(lower);
            block.upper.insert(upper);
            block.joined.emplace_back(lower, upper);
        }
        return blocks;
    }

    bool lies_on_a_square(const Block& block, SwitchIndex lower, SwitchIndex upper) const {
        for (const Bundle& sibling : graph_.neighbours(upper)) {
            if (sibling.peer == lower || !block.lower.contains(sibling.peer)) continue;
            if (std::ranges::any_of(graph_.neighbours(lower), [&](const Bundle& parent) {
                    return parent.peer != upper && block.upper.contains(parent.peer) &&
                           count(sibling.peer, parent.peer) > 0;
                }))
                return true;
        }
        return false;
    }

    void compare_without_strays(const Block& whole) {
        std::vector<SwitchPair> kept;
        std::vector<SwitchPair> strays;
        for (const auto& [lower, upper] : whole.joined)
            (lies_on_a_square(whole, lower, upper) ? kept : strays).emplace_back(lower, upper);
        if (strays.empty()) return;
        for (const Block& block : blocks_of(kept)) compare(block);
        for (const auto& [lower, upper] : strays)
            found_.push_back({lower, upper, count(lower, upper)});
    }

    /// By upper switch, as some may have more cables from each lower one than others have.
    std::map<SwitchIndex, int> usual_counts(const Block& block) const {
        std::map<int, unsigned> of_all;
        std::map<SwitchIndex, std::map<int, unsigned>> of_each;
        for (const auto& [lower, upper] : block.joined) {
            ++of_all[count(lower, upper)];
            ++of_each[upper][count(lower, upper)];
        }
        std::map<SwitchIndex, int> usual;
        for (const auto& [upper, counts] : of_each) {
            const int own = commonest(counts);
            const bool is_clear = counts.at(own) >= fewest_to_set_their_own_number &&
                                  std::size_t{10} * counts.at(own) >= 9 * block.lower.size();
            usual[upper] = is_clear ? own : commonest(of_all);
        }
        return usual;
    }

    /// False if it is too far from full.
    bool compare(const Block& block) {
        if (static_cast<double>(block.joined.size()) <
            least_share_present * static_cast<double>(block.lower.size() * block.upper.size()))
            return false;
        pairs_in_blocks_ += block.lower.size() * block.upper.size();
        const std::map<SwitchIndex, int> usual = usual_counts(block);
        std::vector<Deviation> deviations;
        bool has_a_whole_switch = false;
        for (const SwitchIndex lower : block.lower) {
            std::vector<Deviation> own;
            int wanted = 0;
            int lacking = 0;
            for (const auto& [upper, cables] : usual) {
                const int surplus = count(lower, upper) - cables;
                if (surplus != 0) own.push_back({lower, upper, surplus});
                wanted += cables;
                lacking -= surplus;
            }
            has_a_whole_switch |= own.empty();
            // Such as a leaf for storage or management, which was built so.
            const bool is_of_another_kind = lacking >= 3 && 2 * lacking >= wanted;
            if (!is_of_another_kind) deviations.insert(deviations.end(), own.begin(), own.end());
        }
        if (!has_a_whole_switch && block.lower.size() > most_that_may_all_be_hit) return true;
        for (Deviation& deviation : deviations)
            found_.push_back(with_ports(block, std::move(deviation)));
        return true;
    }

    Deviation with_ports(const Block& block, Deviation deviation) const {
        PortTally up;
        PortTally down;
        for (const SwitchIndex lower : block.lower)
            up.add(fabric_, graph_.links_between(lower, deviation.other));
        for (const SwitchIndex upper : block.upper)
            down.add(fabric_, graph_.links_between(upper, deviation.one));
        deviation.ports = up.free_on(fabric_, deviation.one);
        deviation.other_ports = down.free_on(fabric_, deviation.other);
        return deviation;
    }

    const Fabric& fabric_;
    const SwitchGraph& graph_;
    std::size_t pairs_in_blocks_ = 0;
    std::vector<Deviation> found_;
};

std::vector<SwitchPair> neighbours_on(std::size_t axis, const Embedding& embedding) {
    std::vector<SwitchIndex> switch_at(embedding.grid.size(), no_index);
    for (SwitchIndex at = 0; at < embedding.places.size(); ++at)
        switch_at[embedding.places[at]] = at;
    const bool is_ring = embedding.grid.axes()[axis].wraps && embedding.grid.axes()[axis].side > 2;
    std::vector<SwitchPair> pairs;
    for (SwitchIndex at = 0; at < embedding.places.size(); ++at) {
        const Grid::Place here = embedding.places[at];
        for (const Grid::Place next : embedding.grid.neighbours(here, axis)) {
            const bool is_ahead =
                is_ring ? next == embedding.grid.next(here, axis, true) : next > here;
            if (is_ahead && switch_at[next] != no_index) pairs.emplace_back(at, switch_at[next]);
        }
    }
    return pairs;
}

}  // namespace

std::vector<Deviation> deviations_from_a_tree(const Fabric& fabric,
                                              std::span<const unsigned> levels) {
    const SwitchGraph graph(fabric);
    std::vector<unsigned> from_below = distances_from(graph, filled_leaves(fabric, graph));
    for (unsigned& level : from_below) level = fabric.switch_count() - level;
    const TreeShape one(fabric, graph, levels);
    const TreeShape other(fabric, graph, from_below);
    return (other.pairs_in_blocks() > one.pairs_in_blocks() ? other : one).deviations();
}

std::vector<Deviation> deviations_from_a_grid(const Fabric& fabric, const Embedding& embedding) {
    const SwitchGraph graph(fabric);
    std::vector<Deviation> found;
    for (std::size_t axis = 0; axis < embedding.grid.axes().size(); ++axis) {
        const std::vector<SwitchPair> pairs = neighbours_on(axis, embedding);
        std::map<int, unsigned> counts;
        PortTally forward;
        PortTally backward;
        for (const auto& [one, other] : pairs) {
            ++counts[static_cast<int>(graph.links_between(one, other).size())];
            forward.add(fabric, graph.links_between(one, other));
            backward.add(fabric, graph.links_between(other, one));
        }
        for (const auto& [one, other] : pairs) {
            const int surplus =
                static_cast<int>(graph.links_between(one, other).size()) - commonest(counts);
            if (surplus < 0)
                found.push_back({one, other, surplus, forward.free_on(fabric, one),
                                 backward.free_on(fabric, other)});
        }
    }
    return found;
}

}  // namespace ibweave
