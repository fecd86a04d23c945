#pragma once

#include <functional>

#include "fabric/fabric.hpp"

namespace ibweave {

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
