// Adapts the order of the switches to the cables that a network without levels has left.
//
// Idea. There, a lost or slow cable can leave many routes with one allowed way, which no choice of
// entries relieves. So one switch at a time changes places with a neighbour, most often near the
// busiest link, and the change stays if it promises a lighter peak. The promise comes from flows
// that split over all allowed ways, and shun the links that earlier passes found busy. Where no
// small change helps, the search starts again from the best of some fresh orders.
//
// Invariant. Every switch but the first has an earlier neighbour. Effort is counted in steps, and
// the draws are seeded, so the result depends on neither the machine nor the threads.
//
// Cost. For each order, the allowed steps to all switches and a few passes over them.

#include "unicast/repair/order_search.hpp"

#include <cmath>

#include "fabric/link_slowness.hpp"
#include "support/sequences.hpp"
#include "topology/host_distances.hpp"
#include "topology/updown/peeling.hpp"

namespace ibweave {

namespace {

/// A step is a look at one link for one target.
constexpr double steps_for_the_search = 8e6;
constexpr std::size_t most_orders_tried = 200;
constexpr std::size_t fewest_orders_worth_trying = 8;

constexpr int passes_of_a_forecast = 3;

/// By how much one pass lowers the appeal of the busiest link, as a power of e.
constexpr float shunning = 2;

/// Each cable that turns moves routes, so a change must gain this much.
constexpr double gain_due = 1.005;

/// A fresh order turns many cables, and its way takes many stages.
constexpr double lead_due_from_a_fresh_order = 1.1;
constexpr std::size_t near_orders_for_each_fresh_one = 8;

struct Forecast {
    double peak = 0;  ///< A norm of the loads that is near the highest, but feels the others too.
    Hop busiest{};
};

class Forecaster {
public:
    Forecaster(const LoadModel& model, const SwitchGraph& graph)
        : fabric_(model.fabric),
          graph_(graph),
          targets_(switches_with_hosts(fabric_)),
          reach_(graph.switch_count()),
          flow_(reach_.size()) {
        const std::vector<float> slowness = link_slowness(fabric_, model.ignore_speeds);
        for (SwitchIndex at = 0; at < graph.switch_count(); ++at) {
            hosts_.push_back(static_cast<float>(fabric_.hosts_on(at)));
            for (const Bundle& bundle : graph.neighbours(at)) {
                float rate = 0;
                for (const LinkIndex link : graph.links(bundle)) rate += 1 / slowness[link];
                bundles_.push_back({static_cast<LinkIndex>(bundles_.size()),
                                    static_cast<std::uint16_t>(at),
                                    static_cast<std::uint16_t>(bundle.peer), 1 / rate});
            }
            first_bundle_.push_back(bundles_.size());
        }
    }

    Forecast under(const Ranks& rank) {
        list_steps(rank);
        appeal_.clear();
        for (const Hop& bundle : bundles_) appeal_.push_back(1 / bundle.slowness);
        for (int pass = 1;; ++pass) {
            loads_.assign(bundles_.size(), 0);
            for (std::size_t target = 0; target < targets_.size(); ++target) spread(target);
            for (const Hop& bundle : bundles_) loads_[bundle.link] *= bundle.slowness;
            const auto busiest = std::ranges::max_element(loads_);
            if (pass == passes_of_a_forecast)
                return {norm_of_loads(*busiest), bundles_[busiest - loads_.begin()]};
            for (std::size_t link = 0; link < loads_.size(); ++link)
                appeal_[link] *= falling_curve(shunning * loads_[link] / *busiest);
        }
    }

private:
    /// Nearly e to the minus `x`, in arithmetic that is the same on every machine.
    static float falling_curve(float x) {
        const float root = 1 + x / 4;
        return 1 / ((root * root) * (root * root));
    }

    double norm_of_loads(float highest) const {
        double sum = 0;
        for (const float load : loads_) {
            const double square = double{load / highest} * (load / highest);
            sum += (square * square) * (square * square);
        }
        return highest * std::sqrt(std::sqrt(std::sqrt(sum)));
    }

    /// For each target, the nearest first.
    void list_steps(const Ranks& rank) {
        const UpDownPaths paths(fabric_, graph_, rank, Workers(1), Descents::Needed);
        for (Hop& bundle : bundles_) bundle.climbs = rank[bundle.to] < rank[bundle.from] ? 1 : 0;
        first_step_.assign(1, 0);
        for (const SwitchIndex target : targets_) {
            const AllowedSteps allowed = paths.allowed(target);
            steps_.resize(std::max(steps_.size(), first_step_.back() + bundles_.size()));
            Hop* end = &steps_[first_step_.back()];
            for (const SwitchIndex at : nearest_first(allowed)) {
                const std::span<const Hop> own(&bundles_[first_bundle_[at]],
                                               first_bundle_[at + 1] - first_bundle_[at]);
                if (at != target) end = allowed.keep_allowed(at, own, end);
            }
            first_step_.push_back(end - steps_.data());
        }
    }

    std::span<const SwitchIndex> nearest_first(AllowedSteps allowed) {
        places_.assign(hosts_.size() + 1, 0);
        for (SwitchIndex at = 0; at < hosts_.size(); ++at) ++places_[allowed.distance(at) + 1];
        std::partial_sum(places_.begin(), places_.end(), places_.begin());
        sorted_.resize(hosts_.size());
        for (SwitchIndex at = 0; at < hosts_.size(); ++at)
            sorted_[places_[allowed.distance(at)]++] = at;
        return sorted_;
    }

    /// Each way gets a share by the product of its links' appeals.
    void spread(std::size_t target) {
        const std::span<const Hop> steps(steps_.data() + first_step_[target],
                                         steps_.data() + first_step_[target + 1]);
        std::ranges::fill(reach_, 0);
        reach_[targets_[target]] = 1;
        for (const Hop& step : steps) reach_[step.from] += appeal_[step.link] * reach_[step.to];
        for (SwitchIndex at = 0; at < flow_.size(); ++at)
            flow_[at] = hosts_[at] * hosts_[targets_[target]] / reach_[at];
        for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
            const double share = flow_[step->from] * appeal_[step->link];
            flow_[step->to] += share;
            loads_[step->link] += static_cast<float>(share * reach_[step->to]);
        }
    }

    const Fabric& fabric_;
    const SwitchGraph& graph_;
    std::vector<SwitchIndex> targets_;
    std::vector<Hop> bundles_;  ///< Each as one link, numbered by its place here.
    std::vector<std::size_t> first_bundle_{0};
    std::vector<Hop> steps_;
    std::vector<std::size_t> first_step_;  ///< By target.

    // By bundle.
    std::vector<float> appeal_;
    std::vector<float> loads_;

    // By switch.
    std::vector<float> hosts_;
    std::vector<double> reach_;  ///< The appeal of all its ways to the target.
    std::vector<double> flow_;   ///< Its routes, divided by that.
    std::vector<std::uint32_t> places_;
    std::vector<SwitchIndex> sorted_;
};

/// `moved` goes just past its neighbour `other`. Nothing if that leaves some switch no way up.
std::optional<Ranks> with_switch_moved(const SwitchGraph& graph, Ranks rank, SwitchIndex moved,
                                       SwitchIndex other) {
    const std::uint32_t from = rank[moved];
    const std::uint32_t to = rank[other];
    for (std::uint32_t& place : rank) {
        if (from < place && place <= to)
            --place;
        else if (to <= place && place < from)
            ++place;
    }
    rank[moved] = to;
    for (SwitchIndex at = 0; at < rank.size(); ++at) {
        const auto leads_up = [&](const Bundle& bundle) { return rank[bundle.peer] < rank[at]; };
        if (rank[at] > 0 && std::ranges::none_of(graph.neighbours(at), leads_up))
            return std::nullopt;
    }
    return rank;
}

class OrderSearch {
public:
    OrderSearch(const LoadModel& model, const SwitchGraph& graph, std::size_t orders)
        : fabric_(model.fabric), graph_(graph), forecaster_(model, graph), orders_(orders) {}

    Ranks from(Ranks start) {
        Judged best = improve(judge(std::move(start)));
        Judged fresh = best_of_fresh_orders();
        if (lead_due_from_a_fresh_order * fresh.forecast.peak < best.forecast.peak)
            best = improve(std::move(fresh));
        return std::move(best.rank);
    }

private:
    struct Judged {
        Forecast forecast;
        Ranks rank;
    };

    Judged judge(Ranks rank) {
        const Forecast forecast = forecaster_.under(rank);
        return {forecast, std::move(rank)};
    }

    Judged improve(Judged best) {
        for (std::size_t tried = 0; tried < orders_; ++tried) {
            Judged other = judge(draw_near(best));
            if (gain_due * other.forecast.peak < best.forecast.peak) best = std::move(other);
        }
        return best;
    }

    Judged best_of_fresh_orders() {
        const TransitTraffic transit(fabric_, graph_);
        Judged best = judge(peel_ranks(graph_));
        for (unsigned variant = 0; variant < orders_ / near_orders_for_each_fresh_one; ++variant) {
            Judged other = judge(peel_ranks(transit, variant));
            if (other.forecast.peak < best.forecast.peak) best = std::move(other);
        }
        return best;
    }

    /// The switch that moves is most often a few cables from the busiest link.
    Ranks draw_near(const Judged& order) {
        const Hop& busiest = order.forecast.busiest;
        for (;;) {
            SwitchIndex moved = random_() % 2 == 0 ? busiest.from : busiest.to;
            if (random_() % 3 == 0) moved = static_cast<SwitchIndex>(random_() % order.rank.size());
            while (random_() % 3 != 0) moved = neighbour_of(moved);
            if (auto next = with_switch_moved(graph_, order.rank, moved, neighbour_of(moved)))
                return std::move(*next);
        }
    }

    SwitchIndex neighbour_of(SwitchIndex at) {
        return graph_.neighbours(at)[random_() % graph_.neighbours(at).size()].peer;
    }

    const Fabric& fabric_;
    const SwitchGraph& graph_;
    Forecaster forecaster_;
    std::size_t orders_;   ///< To try near each start.
    std::mt19937 random_;  ///< Its default seed keeps the result repeatable.
};

}  // namespace

Ranks improve_order(const LoadModel& model, const SwitchGraph& graph, Ranks start) {
    if (switches_with_hosts(model.fabric).size() < 2) return start;
    const double size = graph.switch_count() * static_cast<double>(graph.link_count());
    const auto orders =
        std::min(most_orders_tried, static_cast<std::size_t>(steps_for_the_search / size));
    if (orders < fewest_orders_worth_trying) return start;
    return OrderSearch(model, graph, orders).from(std::move(start));
}

}  // namespace ibweave
