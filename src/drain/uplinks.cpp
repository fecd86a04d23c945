// Counts what is left of each leaf's and each subtree's way to the other hosts.
//
// Idea. A switch's height is its distance from the leaves. The switches up to some height fall into
// pieces, which are the subtrees of that height, and their uplinks are the cables to the next.
//
// Cost. A pass over the cables for each height.

#include "drain/uplinks.hpp"

#include <fmt/format.h>

#include "support/disjoint_sets.hpp"
#include "topology/host_distances.hpp"

namespace ibweave {

namespace {

class UplinkCounter {
public:
    UplinkCounter(const Topology& topology, const std::function<bool(LinkIndex)>& is_usable)
        : fabric_(topology.fabric()),
          graph_(topology.graph(Links::WithoutLateral)),
          is_usable_(is_usable) {}

    void count_leaves(const Roster& roster) {
        for (const SwitchIndex at : switches_with_hosts(fabric_)) {
            UplinkCount& leaf = found.emplace_back(UplinkCount{at});
            for (const Bundle& bundle : graph_.neighbours(at)) add(bundle, leaf);
        }
        compare_with_peers();
        for (UplinkCount& leaf : found) {
            const auto known = roster.leaves.find(fabric_.switches()[leaf.leaf].guid);
            if (known != roster.leaves.end())
                leaf.usual = std::max(leaf.usual, known->second.uplinks);
        }
    }

    void count_subtrees() {
        const std::vector<SwitchIndex> leaves = filled_leaves(fabric_, graph_);
        if (leaves.empty()) return;
        const std::vector<unsigned> heights = distances_from(graph_, leaves);
        DisjointSets pieces(fabric_.switch_count());
        for (unsigned height = 1; height < std::ranges::max(heights); ++height) {
            for_each_bundle(heights, height, [&](SwitchIndex at, const Bundle& bundle) {
                if (heights[bundle.peer] <= height) pieces.join(at, bundle.peer);
            });
            std::map<SwitchIndex, UplinkCount> subtrees;
            for (const SwitchIndex leaf : leaves)
                subtrees.emplace(pieces.leader(leaf), UplinkCount{leaf, true});
            if (subtrees.size() == 1) return;
            for_each_bundle(heights, height, [&](SwitchIndex at, const Bundle& bundle) {
                if (heights[bundle.peer] > height) add(bundle, subtrees.at(pieces.leader(at)));
            });
            for (const auto& [leader, subtree] : subtrees) found.push_back(subtree);
        }
    }

    std::vector<UplinkCount> found;

private:
    /// Cables may have been lost before they were ever seen. A tree's leaves that have equally many
    /// hosts are cabled alike, so their median shows that.
    void compare_with_peers() {
        std::map<unsigned, std::vector<UplinkCount*>> by_hosts;
        for (UplinkCount& leaf : found) {
            const auto neighbours = graph_.neighbours(leaf.leaf);
            const auto spines = std::ranges::count_if(neighbours, [&](const Bundle& bundle) {
                return fabric_.hosts_on(bundle.peer) == 0;
            });
            if (2 * spines > std::ssize(neighbours))
                by_hosts[fabric_.hosts_on(leaf.leaf)].push_back(&leaf);
        }
        for (auto& [hosts, peers] : by_hosts) {
            std::ranges::sort(peers, {}, &UplinkCount::usual);
            const unsigned median = peers[(peers.size() - 1) / 2]->usual;
            for (UplinkCount* leaf : peers) leaf->usual = std::max(leaf->usual, median);
        }
    }

    template <typename Visit>
    void for_each_bundle(std::span<const unsigned> heights, unsigned height, Visit visit) const {
        for (SwitchIndex at = 0; at < heights.size(); ++at) {
            if (heights[at] != height) continue;
            for (const Bundle& bundle : graph_.neighbours(at)) visit(at, bundle);
        }
    }

    void add(const Bundle& bundle, UplinkCount& uplinks) const {
        for (const LinkIndex cable : graph_.links(bundle))
            uplinks.usable += is_usable_(cable) ? 1 : 0;
        uplinks.usual += bundle.count;
    }

    const Fabric& fabric_;
    const SwitchGraph& graph_;
    const std::function<bool(LinkIndex)>& is_usable_;
};

}  // namespace

std::vector<UplinkCount> count_uplinks(const Topology& topology, const Roster& roster,
                                       const std::function<bool(LinkIndex)>& is_usable) {
    UplinkCounter counter(topology, is_usable);
    counter.count_leaves(roster);
    counter.count_subtrees();
    return std::move(counter.found);
}

std::string describe_too_few(const Fabric& fabric, std::span<const UplinkCount> some) {
    const UplinkCount& worst = *std::ranges::min_element(some, {}, [](const UplinkCount& uplinks) {
        return static_cast<double>(uplinks.usable) / uplinks.usual;
    });
    return fmt::format(
        "{}leaf {} with {} of its {} uplinks{}", worst.is_subtree ? "the subtree of " : "",
        switch_name(fabric, worst.leaf), worst.usable, worst.usual,
        some.size() > 1 ? fmt::format(", and {} more under half", some.size() - 1) : "");
}

}  // namespace ibweave
