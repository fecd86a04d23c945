// The traffic that would pass each switch if no turn were forbidden.
//
// Idea. Every host sends to every other, and each switch splits what it has for a target evenly
// over its cables that lead nearer. The split does not depend on where a route came from. So the
// routes on a turn are those that arrive by one bundle times the share that leaves by the other,
// and no table of turns is needed.
//
// Cost. A search and a pass over the bundles for each target, and eight bytes for each of both.

#include "topology/updown/transit_traffic.hpp"

#include <algorithm>

#include "topology/host_distances.hpp"

namespace ibweave {

TransitTraffic::TransitTraffic(const Fabric& fabric, const SwitchGraph& graph, std::size_t targets)
    : graph_(graph) {
    const std::vector<SwitchIndex> all = switches_with_hosts(fabric);
    targets_ = std::min({targets, most_targets, all.size()});
    uses_.resize(graph.link_count() * targets_);
    for (std::size_t target = 0; target < targets_; ++target)
        follow(fabric, all[target * all.size() / targets_], target);
}

void TransitTraffic::follow(const Fabric& fabric, SwitchIndex last, std::size_t target) {
    const Layers layers(graph_, {last});
    std::vector<float> on_each_cable(graph_.switch_count());
    for (auto next = layers.nearest_first.rbegin(); *next != last; ++next) {
        const SwitchIndex at = *next;
        auto routes = static_cast<float>(fabric.hosts_on(at) * fabric.hosts_on(last));
        routes_ += routes;
        float cables_onward = 0;
        for (const Bundle& bundle : graph_.neighbours(at)) {
            const auto cables = static_cast<float>(bundle.count);
            if (layers.distance[bundle.peer] < layers.distance[at]) cables_onward += cables;
            if (layers.distance[bundle.peer] > layers.distance[at])
                routes += uses_[place(bundle, target)].arriving =
                    cables * on_each_cable[bundle.peer];
        }
        on_each_cable[at] = routes / cables_onward;
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (layers.distance[bundle.peer] < layers.distance[at])
                uses_[place(bundle, target)].leaving =
                    static_cast<float>(bundle.count) / cables_onward;
        }
    }
}

double TransitTraffic::share_forbidden(std::span<const std::uint32_t> order) const {
    double turns = 0;
    for (SwitchIndex at = 0; at < graph_.switch_count(); ++at)
        turns += routes_among(at, [&](SwitchIndex peer) { return order[peer] < order[at]; });
    return routes_ > 0 ? turns / routes_ : 0;
}

}  // namespace ibweave
