#include "topology/switch_graph.hpp"

#include <algorithm>

namespace ibweave {

SwitchGraph::SwitchGraph(const Fabric& fabric)
    : SwitchGraph(fabric, [](SwitchIndex, SwitchIndex) { return true; }) {}

SwitchGraph::SwitchGraph(const Fabric& fabric,
                         const std::function<bool(SwitchIndex, SwitchIndex)>& keep) {
    bundles_.reserve(fabric.link_count());
    links_.reserve(fabric.link_count());
    std::vector<std::pair<SwitchIndex, LinkIndex>> by_peer;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        by_peer.clear();
        for (const Link& link : fabric.links_of(at)) {
            if (link.leads_to_switch() && link.peer_switch != at && keep(at, link.peer_switch))
                by_peer.emplace_back(link.peer_switch, fabric.link_index(at, link.port));
        }
        if (!std::ranges::is_sorted(by_peer)) std::ranges::sort(by_peer);
        for (const auto& [peer, link] : by_peer) add_link(peer, link);
        end_switch();
    }
}

SwitchGraph SwitchGraph::without(const Fabric& fabric, std::span<const LinkIndex> lost) const {
    SwitchGraph left;
    left.bundles_.reserve(bundles_.size());
    left.links_.reserve(links_.size());
    for (const SwitchIndex at : owners_of(fabric, lost)) {
        left.copy_switches(*this, at);
        for (const Bundle& bundle : neighbours(at)) {
            for (const LinkIndex link : links(bundle)) {
                if (!std::ranges::binary_search(lost, link)) left.add_link(bundle.peer, link);
            }
        }
        left.end_switch();
    }
    left.copy_switches(*this, switch_count());
    return left;
}

void SwitchGraph::copy_switches(const SwitchGraph& other, SwitchIndex end) {
    const std::uint32_t first = other.first_bundle_[switch_count()];
    const auto bundles = std::span(other.bundles_).subspan(first, other.first_bundle_[end] - first);
    const auto bundles_gone = first - static_cast<std::uint32_t>(bundles_.size());
    for (SwitchIndex at = switch_count(); at < end; ++at)
        first_bundle_.push_back(other.first_bundle_[at + 1] - bundles_gone);
    if (bundles.empty()) return;
    const auto links_gone = bundles.front().first - static_cast<std::uint32_t>(links_.size());
    links_.insert(links_.end(), other.links_.begin() + bundles.front().first,
                  other.links_.begin() + bundles.back().first + bundles.back().count);
    auto copied = bundles_.insert(bundles_.end(), bundles.begin(), bundles.end());
    for (; links_gone > 0 && copied != bundles_.end(); ++copied) copied->first -= links_gone;
}

inline void SwitchGraph::add_link(SwitchIndex peer, LinkIndex link) {
    if (bundles_.size() == first_bundle_.back() || bundles_.back().peer != peer)
        bundles_.push_back({peer, static_cast<std::uint32_t>(links_.size()), 0});
    ++bundles_.back().count;
    links_.push_back(link);
}

std::vector<SwitchIndex> peers_by_link(const Fabric& fabric, const SwitchGraph& graph) {
    std::vector<SwitchIndex> peers(fabric.link_count(), no_index);
    for (SwitchIndex at = 0; at < graph.switch_count(); ++at) {
        for (const Bundle& bundle : graph.neighbours(at)) {
            for (const LinkIndex link : graph.links(bundle)) peers[link] = bundle.peer;
        }
    }
    return peers;
}

}  // namespace ibweave
