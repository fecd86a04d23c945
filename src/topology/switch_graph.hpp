#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

/// The parallel links from one switch to one neighbour.
struct Bundle {
    SwitchIndex peer = no_index;
    std::uint32_t first = 0;
    std::uint32_t count = 0;

    bool operator==(const Bundle&) const = default;
};

/// A fabric's switches and the cables between them, without those from a switch to itself.
class SwitchGraph {
public:
    explicit SwitchGraph(const Fabric& fabric);

    /// Only the cables between switches for which `keep`, which must be symmetric, is true.
    SwitchGraph(const Fabric& fabric, const std::function<bool(SwitchIndex, SwitchIndex)>& keep);

    /// What is left without the `lost` links of `fabric`, which are sorted.
    SwitchGraph without(const Fabric& fabric, std::span<const LinkIndex> lost) const;

    SwitchIndex switch_count() const { return static_cast<SwitchIndex>(first_bundle_.size() - 1); }

    /// Each cable counts twice.
    std::size_t link_count() const { return links_.size(); }

    /// In the order of the neighbours' indices.
    std::span<const Bundle> neighbours(SwitchIndex at) const {
        return {bundles_.data() + first_bundle_[at], bundles_.data() + first_bundle_[at + 1]};
    }

    /// In port order.
    std::span<const LinkIndex> links(const Bundle& bundle) const {
        return {links_.data() + bundle.first, bundle.count};
    }

    /// The same to one switch; none unless it is a neighbour.
    std::span<const LinkIndex> links_between(SwitchIndex from, SwitchIndex to) const {
        const auto bundles = neighbours(from);
        const auto found = std::ranges::lower_bound(bundles, to, {}, &Bundle::peer);
        if (found == bundles.end() || found->peer != to) return {};
        return links(*found);
    }

    bool operator==(const SwitchGraph&) const = default;

private:
    SwitchGraph() = default;

    /// As they are in `other`, for the switches from the one being listed up to `end`.
    void copy_switches(const SwitchGraph& other, SwitchIndex end);

    /// To the switch being listed, in the order of peers and ports.
    void add_link(SwitchIndex peer, LinkIndex link);
    void end_switch() { first_bundle_.push_back(static_cast<std::uint32_t>(bundles_.size())); }

    std::vector<std::uint32_t> first_bundle_{0};
    std::vector<Bundle> bundles_;
    std::vector<LinkIndex> links_;
};

/// By link of the fabric; no_index unless it is in the graph.
std::vector<SwitchIndex> peers_by_link(const Fabric& fabric, const SwitchGraph& graph);

}  // namespace ibweave
