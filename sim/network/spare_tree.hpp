#pragma once

#include "fabric/fabric.hpp"
#include "topology/mport_tree.hpp"

#include <functional>

namespace ibweave {

/// A k-ary n-tree with one more tree beside it, of one root. Each host has a second port on a leaf
/// of that, and that leaf has a cable to the host's own. The new switches and ports come after the
/// old ones, which keep their indices, and the second ports are in the order of `tree.hosts`.
Fabric with_spare_hardware(const Fabric& fabric, const MportTree& tree);

/// A breadth-first tree over each connected piece. `fabric` must outlive it.
class SpanningForest {
public:
    /// A piece is rooted at the first of its switches in `roots`, which lists all.
    SpanningForest(const Fabric& fabric, std::span<const SwitchIndex> roots,
                   const std::function<bool(LinkIndex)>& is_alive);

    /// The same for two switches just if they are connected.
    SwitchIndex root_of(SwitchIndex at) const { return root_[at]; }
    /// The next link from `at` to another switch of its piece.
    LinkIndex towards(SwitchIndex at, SwitchIndex target) const;

private:
    const Fabric& fabric_;
    std::vector<SwitchIndex> root_;
    std::vector<LinkIndex> from_parent_;
};

}  // namespace ibweave
