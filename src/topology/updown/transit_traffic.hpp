#pragma once

#include <array>
#include <span>
#include <vector>

#include "topology/switch_graph.hpp"

namespace ibweave {

/// How the traffic between hosts would pass each switch if all shortest paths were allowed. Orders
/// of the switches are judged by how much of it they forbid.
class TransitTraffic {
public:
    static constexpr std::size_t most_targets = 64;

    /// Follows the traffic to an even sample of the switches with hosts, of at most `targets`.
    /// `graph` must outlive it.
    TransitTraffic(const Fabric& fabric, const SwitchGraph& graph,
                   std::size_t targets = most_targets);

    const SwitchGraph& graph() const { return graph_; }

    /// The routes that pass `at` between two neighbours for which `counts` is true.
    template <typename Counts>
    float routes_among(SwitchIndex at, Counts counts) const {
        std::array<Use, most_targets> sums{};
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (!counts(bundle.peer)) continue;
            for (std::size_t target = 0; target < targets_; ++target) {
                sums[target].arriving += uses_[place(bundle, target)].arriving;
                sums[target].leaving += uses_[place(bundle, target)].leaving;
            }
        }
        float routes = 0;
        for (const Use& sum : std::span(sums).first(targets_)) routes += sum.arriving * sum.leaving;
        return routes;
    }

    /// The turns from down to up in `order`, which is by switch, for each route.
    double share_forbidden(std::span<const std::uint32_t> order) const;

private:
    /// Of one bundle, by the routes to one target.
    struct Use {
        float arriving = 0;  ///< The routes that come in by it.
        float leaving = 0;   ///< Its share of those that go out.
    };

    std::size_t place(const Bundle& bundle, std::size_t target) const {
        return bundle.first * targets_ + target;
    }
    void follow(const Fabric& fabric, SwitchIndex last, std::size_t target);

    const SwitchGraph& graph_;
    std::size_t targets_ = 0;
    std::vector<Use> uses_;
    double routes_ = 0;
};

}  // namespace ibweave
