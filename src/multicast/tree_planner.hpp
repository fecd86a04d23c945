#pragma once

#include <optional>
#include <vector>

#include "multicast/switch_tree.hpp"
#include "tables/unicast_routing.hpp"
#include "topology/up_down_paths.hpp"

namespace ibweave {

/// Builds multicast trees that keep to the turns of a unicast routing, and spreads them over the
/// roots and links. `fabric` and `unicast` must outlive it.
class TreePlanner {
public:
    TreePlanner(const Fabric& fabric, const UnicastRouting& unicast, bool ignore_speeds,
                const Workers& workers);

    const Fabric& fabric() const { return fabric_; }
    std::span<const std::uint32_t> rank() const { return unicast_.rank; }

    /// The cheapest shallow tree, given the trees added so far.
    MulticastTree plan(const Group& group) const;

    void add_load(const MulticastTree& tree) { change_load(tree, 1); }
    void remove_load(const MulticastTree& tree) { change_load(tree, -1); }

private:
    class Growth;

    std::vector<std::pair<unsigned, SwitchIndex>> roots_by_depth(
        std::span<const SwitchIndex> members) const;
    void change_load(const MulticastTree& tree, int change);
    void set_price(LinkIndex link);

    const Fabric& fabric_;
    const UnicastRouting& unicast_;
    SwitchGraph graph_;
    UpDownPaths paths_;
    std::vector<float> slowness_;
    std::vector<int> groups_on_link_;
    std::vector<double> price_;      ///< By link: of one more group on its cable.
    std::vector<int> ports_in_use_;  ///< By switch, summed over the groups.
};

}  // namespace ibweave
