// Spreads the load of detours.
//
// Idea. A move gives one switch another step towards one target, and all that it feeds follow. The
// moves that take routes off the busiest trunk are rated by a steep function of the loads, and the
// best are made if their turns fit. In the end, those are undone that came after the last gain that
// was worth its entries.
//
// Invariant. All routes arrive, by turns of the graph.
//
// Cost. For each busy trunk, a walk along the routes beside those that cross it. A fixed number of
// steps ends the search.

#include "unicast/dor/relief.hpp"

namespace ibweave {

namespace {

/// Changing the routes of all switches to one target is worth this share of the peak.
constexpr double price_of_a_column = 0.04;

/// A load this near to the whole grid's peak is left alone.
constexpr double tolerated_load = 1.02;

/// A trunk is relieved by this share before the busiest is looked for again.
constexpr double share_at_a_time = 0.03;

/// Relieving a trunk with this share of the peak load may make room for the busiest.
constexpr double nearly_the_busiest = 0.9;

/// So many trunks are relieved in a row with no gain before the search ends.
constexpr unsigned relief_patience = 12;

constexpr std::uint64_t most_relief_steps = 10'000'000;

double strain(double load) {
    const double cube = load * load * load;
    return cube * cube;
}

class DetourRelief {
public:
    DetourRelief(LoadedRoutes& found, TurnGraph& turns)
        : routes_(found.routes),
          loads_(found.loads),
          turns_(turns),
          mark_(trunks_.switch_count()) {}

    void run() {
        std::pair best{cost(), undo_.size()};
        std::vector<bool> is_stuck(trunks_.count());
        for (unsigned in_vain = 0;
             in_vain < relief_patience && steps_ + turns_.steps() < most_relief_steps;) {
            const Trunk busiest = busiest_except(is_stuck);
            if (busiest == no_index) break;
            is_stuck[busiest] = !relieve(busiest);
            if (!is_stuck[busiest]) is_stuck.assign(is_stuck.size(), false);
            const std::pair reached{cost(), undo_.size()};
            in_vain = reached < best ? 0 : in_vain + 1;
            best = std::min(best, reached);
        }
        for (; undo_.size() > best.second; undo_.pop_back()) make(undo_.back());
    }

private:
    struct Move {
        SwitchIndex target = no_index;
        Trunk step = no_index;
        std::int32_t routes = 0;  ///< That follow it.
        double gain = 0;
    };

    double cost() const { return cost_of(loads_.peak(), undo_.size(), trunks_.switch_count()); }

    Trunk busiest_except(const std::vector<bool>& is_stuck) {
        std::pair busiest{std::max(tolerated_load, nearly_the_busiest * loads_.peak()), no_index};
        for (Trunk trunk = 0; trunk < trunks_.count(); ++trunk) {
            if (!is_stuck[trunk] && loads_.load(trunk) > busiest.first)
                busiest = {loads_.load(trunk), trunk};
        }
        steps_ += trunks_.count() / 4;
        return busiest.second;
    }

    bool relieve(Trunk busy) {
        const double load = loads_.load(busy);
        std::vector<Move> moves;
        for (SwitchIndex target = 0; target < trunks_.switch_count(); ++target) {
            if (routes_.next(trunks_.owner(busy), target) == busy)
                list_moves(trunks_.owner(busy), target, busy, moves);
        }
        std::ranges::stable_sort(moves, std::greater{}, &Move::gain);
        for (Move move : moves) {
            const SwitchIndex at = trunks_.owner(move.step);
            move.routes = count_senders(at, move.target);
            if (gain_of(move, busy) < move.gain / 2 || !admit(move)) continue;
            undo_.push_back({move.target, routes_.next(at, move.target), move.routes});
            make(move);
            if (loads_.load(busy) < (1 - share_at_a_time) * load) break;
        }
        return loads_.load(busy) < load;
    }

    /// Those of `at` and of all that feed it. Returns the number of these switches.
    std::int32_t list_moves(SwitchIndex at, SwitchIndex target, Trunk busy,
                            std::vector<Move>& moves) {
        std::int32_t senders = 1;
        routes_.for_each_feeder(at, target, [&](Trunk in) {
            senders += list_moves(trunks_.owner(in), target, busy, moves);
        });
        steps_ += trunks_.from(at).size();
        if (senders < least_share_moved * loads_.routes(busy)) return senders;
        for (const Trunk step : trunks_.from(at)) {
            Move move{target, step, senders};
            if (turns_.has_refused({step, routes_.next(trunks_.peer(step), target)})) continue;
            move.gain = gain_of(move, busy);
            if (move.gain > 0) moves.push_back(move);
        }
        return senders;
    }

    std::int32_t count_senders(SwitchIndex at, SwitchIndex target) const {
        std::int32_t senders = 1;
        routes_.for_each_feeder(
            at, target, [&](Trunk in) { senders += count_senders(trunks_.owner(in), target); });
        return senders;
    }

    /// Zero unless the routes leave `busy`, and still arrive.
    double gain_of(const Move& move, Trunk busy) {
        const SwitchIndex at = trunks_.owner(move.step);
        const auto after = [&](Trunk step) {
            return routes_.next(trunks_.peer(step), move.target);
        };
        ++epoch_;
        for (Trunk step = routes_.next(at, move.target); step != no_index; step = after(step)) {
            mark_[trunks_.peer(step)] = epoch_;
            ++steps_;
        }
        double gain = 0;
        Trunk step = move.step;
        for (;; step = after(step), ++steps_) {
            if (trunks_.peer(step) == at) return 0;
            gain -= strain(loads_.load(step, move.routes)) - strain(loads_.load(step));
            if (mark_[trunks_.peer(step)] == epoch_) break;
        }
        const SwitchIndex meeting = trunks_.peer(step);
        bool leaves_busy = false;
        for (SwitchIndex from = at; from != meeting; from = trunks_.peer(step)) {
            step = routes_.next(from, move.target);
            gain += strain(loads_.load(step)) - strain(loads_.load(step, -move.routes));
            leaves_busy = leaves_busy || step == busy;
        }
        return leaves_busy && move.step != busy ? gain : 0;
    }

    bool admit(const Move& move) {
        std::vector<TrunkTurn> needed;
        if (const Trunk next = routes_.next(trunks_.peer(move.step), move.target); next != no_index)
            needed.push_back({move.step, next});
        routes_.for_each_feeder(trunks_.owner(move.step), move.target, [&](Trunk in) {
            needed.push_back({in, move.step});
        });
        return turns_.admit(needed);
    }

    void make(const Move& move) {
        const auto carry = [&](std::int32_t routes) {
            for (SwitchIndex at = trunks_.owner(move.step); at != move.target;) {
                loads_.add(routes_.next(at, move.target), routes);
                at = trunks_.peer(routes_.next(at, move.target));
            }
        };
        carry(-move.routes);
        routes_.set(trunks_.owner(move.step), move.target, move.step);
        carry(move.routes);
    }

    /// A move must take at least this share of the busy trunk's routes to be worth its entries.
    static constexpr double least_share_moved = 0.001;

    TrunkRoutes& routes_;
    TrunkLoads& loads_;
    TurnGraph& turns_;
    const Trunks& trunks_ = routes_.trunks();
    std::vector<Move> undo_;
    std::vector<std::uint32_t> mark_;  ///< By switch: `epoch_` if it lies on the old route.
    std::uint32_t epoch_ = 0;
    std::uint64_t steps_ = 0;
};

}  // namespace

double cost_of(double peak, std::size_t changes, SwitchIndex switches) {
    return std::max(peak, tolerated_load) *
           (1 + price_of_a_column * static_cast<double>(changes) / switches);
}

void spread_detours(LoadedRoutes& found, TurnGraph& turns) {
    DetourRelief(found, turns).run();
}

}  // namespace ibweave
