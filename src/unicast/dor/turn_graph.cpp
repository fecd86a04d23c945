#include "unicast/dor/turn_graph.hpp"

namespace ibweave {

namespace {

/// An order in which few of the turns lead back, which spares most searches: the reverse of that in
/// which a depth-first search leaves the trunks.
std::vector<Trunk> order_for(const Trunks& trunks, const TurnNumbers& numbers,
                             std::span<const TrunkTurn> turns) {
    std::vector<bool> is_wanted(numbers.count());
    for (const TrunkTurn turn : turns) is_wanted[numbers.of(turn)] = true;
    std::vector<Trunk> order;
    std::vector<bool> is_seen(trunks.count());
    std::vector<TrunkTurn> path;  // Each with the next turn to look at.
    const auto enter = [&](Trunk trunk) {
        if (!is_seen[trunk]) path.push_back({trunk, trunks.first_from(trunks.peer(trunk))});
        is_seen[trunk] = true;
    };
    for (Trunk first = 0; first < trunks.count(); ++first) {
        for (enter(first); !path.empty();) {
            const TrunkTurn turn{path.back().in, path.back().out++};
            if (turn.out == trunks.first_from(trunks.peer(turn.in) + 1)) {
                order.push_back(turn.in);
                path.pop_back();
            } else if (is_wanted[numbers.of(turn)]) {
                enter(turn.out);
            }
        }
    }
    std::ranges::reverse(order);
    return order;
}

}  // namespace

TurnNumbers::TurnNumbers(const Trunks& trunks) {
    for (Trunk in = 0; in < trunks.count(); ++in) {
        base_.push_back(count_ - trunks.first_from(trunks.peer(in)));
        count_ += trunks.from(trunks.peer(in)).size();
    }
}

TurnGraph::TurnGraph(const Trunks& trunks, std::span<const TrunkTurn> wanted)
    : trunks_(trunks),
      numbers_(trunks),
      states_(numbers_.count()),
      order_(order_for(trunks, numbers_, wanted)) {
    for (const TrunkTurn turn : wanted) admit(turn);
}

bool TurnGraph::admit(std::span<const TrunkTurn> turns) {
    const auto state_of = [&](TrunkTurn turn) -> State& { return states_[numbers_.of(turn)]; };
    if (std::ranges::any_of(turns,
                            [&](TrunkTurn turn) { return state_of(turn) == State::Refused; }))
        return false;
    on_trial_.clear();
    for (const TrunkTurn turn : turns) {
        if (has(turn)) continue;
        if (!fits(turn)) {
            if (on_trial_.empty()) state_of(turn) = State::Refused;
            for (const TrunkTurn tried : on_trial_) state_of(tried) = State::Open;
            return false;
        }
        state_of(on_trial_.emplace_back(turn)) = State::Taken;
    }
    return true;
}

bool TurnGraph::fits(TrunkTurn turn) {
    const auto successors = [&](Trunk in, auto visit) {
        for (const Trunk out : trunks_.from(trunks_.peer(in))) {
            if (has({in, out})) visit(out);
        }
    };
    return order_.leads_forward(turn.in, turn.out) ||
           order_.put_behind(turn.in, turn.out, successors);
}

}  // namespace ibweave
