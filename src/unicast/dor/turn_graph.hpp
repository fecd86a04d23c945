#pragma once

#include <span>

#include "support/acyclic_order.hpp"
#include "unicast/dor/trunks.hpp"

namespace ibweave {

struct TrunkTurn {
    Trunk in = no_index;
    Trunk out = no_index;
};

/// Numbers the turns from each trunk to each of its peer's. `trunks` must outlive it.
class TurnNumbers {
public:
    explicit TurnNumbers(const Trunks& trunks);

    std::size_t count() const { return count_; }
    std::size_t of(TrunkTurn turn) const { return base_[turn.in] + turn.out; }

private:
    std::vector<std::size_t> base_;  ///< By trunk.
    std::size_t count_ = 0;
};

/// The turns that routes on one VL may take. They never close a credit loop.
class TurnGraph {
public:
    /// Takes each of the `wanted` turns that fits with those before it. `trunks` must outlive the
    /// graph.
    TurnGraph(const Trunks& trunks, std::span<const TrunkTurn> wanted);

    bool has(TrunkTurn turn) const { return states_[numbers_.of(turn)] == State::Taken; }

    /// Whether the turn is known not to fit. There is none, and so no refusal, without an `out`.
    bool has_refused(TrunkTurn turn) const {
        return turn.out != no_index && states_[numbers_.of(turn)] == State::Refused;
    }

    /// Takes all of these turns or none.
    bool admit(std::span<const TrunkTurn> turns);
    bool admit(TrunkTurn turn) { return admit({&turn, 1}); }

    std::uint64_t steps() const { return order_.steps(); }

private:
    enum class State : std::uint8_t { Open, Taken, Refused };

    bool fits(TrunkTurn turn);

    const Trunks& trunks_;
    TurnNumbers numbers_;
    std::vector<State> states_;
    AcyclicOrder order_;
    std::vector<TrunkTurn> on_trial_;
};

}  // namespace ibweave
