// Takes the routes of a grid round its faults, on one VL.
//
// Idea. As in Nue (Domke, Hoefler and Matsuoka, 2016), a route may take any turn that closes no
// cycle with the turns taken so far. But those begin as the turns of the routes that are there, so
// only the broken ones are searched for. A switch that finds a way takes with it all that it feeds.
//
// The turns of the shared tree go in first. Any old turn that then no longer fits is dropped, and
// its routes count as broken. A switch that finds no way takes its path in the tree.
//
// Invariant. Each route that arrives takes only turns of the graph, which has no cycle.
//
// Cost. A shortest-path search for each target with a broken route, and a search of the graph for
// each turn against its order.

#include "unicast/dor/detours.hpp"

#include <queue>

#include "unicast/dor/relief.hpp"

namespace ibweave {

namespace {

/// In steps: what a detour may be longer for keeping to dimension order at a switch.
constexpr double worth_of_the_home_step = 0.1;

constexpr double steps_for_a_weak_trunk = 100;

/// Calls `visit(trunk, routes)` for each trunk by which routes arrive at `target`. Returns whether
/// those of all switches do.
template <typename Visit>
bool count_arrivals(const TrunkRoutes& routes, SwitchIndex target, Visit visit) {
    const Trunks& trunks = routes.trunks();
    std::vector<SwitchIndex> order{target};
    for (std::size_t done = 0; done < order.size(); ++done)
        routes.for_each_feeder(order[done], target,
                               [&](Trunk in) { order.push_back(trunks.owner(in)); });
    std::vector<std::int32_t> senders(trunks.switch_count(), 1);
    for (std::size_t index = order.size(); --index > 0;) {
        const Trunk out = routes.next(order[index], target);
        senders[trunks.peer(out)] += senders[order[index]];
        visit(out, senders[order[index]]);
    }
    return order.size() == senders.size();
}

class DetourSearch {
public:
    DetourSearch(const BrokenRoutes& start, const TrunkRoutes& home,
                 const std::vector<bool>& is_weak, const SharedTree& tree, TurnGraph& turns)
        : start_(start),
          home_(home),
          is_weak_(is_weak),
          tree_(tree),
          turns_(turns),
          found_(start) {}

    LoadedRoutes run() && {
        const std::vector<bool> is_broken = broken_targets();
        for (target_ = 0; target_ < is_broken.size(); ++target_) {
            if (is_broken[target_]) mend();
        }
        return std::move(found_);
    }

private:
    static constexpr double unreached = -1;

    std::vector<bool> broken_targets() const {
        std::vector<bool> is_broken = start_.is_broken;
        for (const TrunkTurn turn : start_.turns) {
            for (SwitchIndex to = 0; !turns_.has(turn) && to < is_broken.size(); ++to) {
                if (start_.routes.next(trunks_.owner(turn.in), to) == turn.in &&
                    start_.routes.next(trunks_.owner(turn.out), to) == turn.out)
                    is_broken[to] = true;
            }
        }
        return is_broken;
    }

    void mend() {
        count_arrivals(found_.routes, target_,
                       [&](Trunk trunk, std::int32_t routes) { found_.loads.add(trunk, -routes); });
        kept_.resize(trunks_.switch_count());
        for (SwitchIndex at = 0; at < kept_.size(); ++at)
            kept_[at] = start_.routes.next(at, target_);
        for (SwitchIndex stuck = search(); stuck != no_index; stuck = search()) {
            for (const Trunk step : tree_.path(stuck, target_)) kept_[trunks_.owner(step)] = step;
        }
        count_arrivals(found_.routes, target_,
                       [&](Trunk trunk, std::int32_t routes) { found_.loads.add(trunk, routes); });
    }

    /// Returns the switch that is nearest in the tree of those that find no way, or no_index.
    SwitchIndex search() {
        price_.assign(kept_.size(), unreached);
        reach(target_, no_index, 0);
        while (!offers_.empty()) {
            const auto [rating, out] = offers_.top();
            offers_.pop();
            if (price_[trunks_.owner(out)] == unreached && may_take(out))
                reach(trunks_.owner(out), out, price_by(out));
        }
        std::pair<std::size_t, SwitchIndex> stuck{kept_.size(), no_index};
        for (SwitchIndex at = 0; at < kept_.size(); ++at) {
            if (price_[at] == unreached)
                stuck = std::min(stuck, {tree_.path(at, target_).size(), at});
        }
        return stuck.second;
    }

    /// With all the switches whose kept steps lead there.
    void reach(SwitchIndex first, Trunk out, double price) {
        found_.routes.set(first, target_, out);
        price_[first] = price;
        std::vector<SwitchIndex> reached{first};
        for (std::size_t done = 0; done < reached.size(); ++done) {
            for (const Trunk back : trunks_.from(reached[done])) {
                const SwitchIndex at = trunks_.peer(back);
                if (kept_[at] != trunks_.reverse(back) || price_[at] != unreached ||
                    !may_take(kept_[at]))
                    continue;
                found_.routes.set(reached.emplace_back(at), target_, kept_[at]);
                price_[at] = price_by(kept_[at]);
            }
        }
        for (const SwitchIndex at : reached) offer_ways_to(at);
    }

    void offer_ways_to(SwitchIndex at) {
        for (const Trunk back : trunks_.from(at)) {
            if (price_[trunks_.peer(back)] != unreached) continue;
            const Trunk in = trunks_.reverse(back);
            const bool is_home = home_.next(trunks_.owner(in), target_) == in;
            offers_.emplace(price_by(in) - (is_home ? worth_of_the_home_step : 0), in);
        }
    }

    /// The trunk's peer has been reached.
    bool may_take(Trunk out) {
        const SwitchIndex next = trunks_.peer(out);
        return next == target_ || turns_.admit({out, found_.routes.next(next, target_)});
    }

    double price_by(Trunk out) const {
        const double load = found_.loads.load(out);
        return price_[trunks_.peer(out)] + (is_weak_[out] ? steps_for_a_weak_trunk : 1) +
               load * load * load * load;
    }

    using Offer = std::pair<double, Trunk>;

    const BrokenRoutes& start_;
    const TrunkRoutes& home_;
    const std::vector<bool>& is_weak_;
    const SharedTree& tree_;
    TurnGraph& turns_;
    const Trunks& trunks_ = home_.trunks();
    LoadedRoutes found_;

    SwitchIndex target_ = no_index;
    std::vector<Trunk> kept_;    ///< By switch: the step that it takes if that leads on.
    std::vector<double> price_;  ///< By switch: of its route.
    std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers_;
};

}  // namespace

BrokenRoutes::BrokenRoutes(TrunkRoutes given, TrunkLoads none)
    : LoadedRoutes{std::move(given), std::move(none)} {
    const Trunks& trunks = routes.trunks();
    const TurnNumbers numbers(trunks);
    std::vector<std::int32_t> use(numbers.count());
    for (SwitchIndex target = 0; target < trunks.switch_count(); ++target) {
        const auto note_turn = [&](Trunk in, std::int32_t count) {
            const TrunkTurn turn{in, routes.next(trunks.peer(in), target)};
            if (turn.out == no_index || turn.out == trunks.reverse(in)) return;
            if (use[numbers.of(turn)] == 0) turns.push_back(turn);
            use[numbers.of(turn)] += count;
        };
        is_broken.push_back(!count_arrivals(routes, target, [&](Trunk trunk, std::int32_t count) {
            loads.add(trunk, count);
            note_turn(trunk, count);
        }));
        // The turns of broken routes stay too, as the switches hold them until they are rewritten.
        for (SwitchIndex at = 0; is_broken.back() && at < trunks.switch_count(); ++at) {
            if (const Trunk in = routes.next(at, target); in != no_index) note_turn(in, 1);
        }
    }
    std::ranges::stable_sort(turns, std::greater{},
                             [&](TrunkTurn turn) { return use[numbers.of(turn)]; });
}

LoadedRoutes find_detours(const BrokenRoutes& start, const TrunkRoutes& home,
                          const std::vector<bool>& is_weak, const SharedTree& tree) {
    std::vector<TrunkTurn> wanted = tree.turns();
    wanted.insert(wanted.end(), start.turns.begin(), start.turns.end());
    TurnGraph turns(home.trunks(), wanted);
    LoadedRoutes found = DetourSearch(start, home, is_weak, tree, turns).run();
    spread_detours(found, turns);
    return found;
}

}  // namespace ibweave
