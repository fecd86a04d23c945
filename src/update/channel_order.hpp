#pragma once

#include <vector>

#include "support/acyclic_order.hpp"
#include "verify/dependencies.hpp"

namespace ibweave {

/// A channel dependency graph that takes turns one by one, as long as they close no cycle.
class ChannelOrder {
public:
    /// `turns` must close no cycle. `fabric` must outlive the order.
    ChannelOrder(const Fabric& fabric, TurnSet turns);

    const TurnSet& turns() const { return turns_; }

    /// False if the turn closes a cycle, or if the time for searching is used up.
    bool try_turn(Turn turn);

    /// Each of these ends a trial: the turns that it added stay, or go again.
    void keep() { on_trial_.clear(); }
    void take_back();

private:
    const Fabric& fabric_;
    TurnSet turns_;
    TurnSet refused_;  ///< Those that close a cycle with the kept turns alone.
    std::vector<Turn> on_trial_;
    AcyclicOrder order_;
};

}  // namespace ibweave
