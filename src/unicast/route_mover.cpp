// Local search on the routes to one destination.
//
// Idea. One move lifts the routes that pass a switch off their path and lays them on the cheapest
// one. A link's price is the routes on it to *other* destinations, since only those can compete
// with them in a permutation, times its slowness. Above the ceiling the growth of the squared
// excess is added, with a weight that makes it decisive. Switches that already carry traffic keep
// their entries; idle ones are free, and choose once, when a search first reaches them.
//
// Invariant. The loads always equal the routes in the tables, and only allowed steps are written.
//
// Cost. A move walks one path for each allowed link of the switch.

#include "unicast/route_mover.hpp"

#include <algorithm>

namespace ibweave {

namespace {
constexpr double excess_weight = 1000;

/// A route moves only for a real gain, so that equal prices leave the main paths whole.
constexpr double inertia = 0.999;
}  // namespace

RouteMover::RouteMover(const Terrain& terrain, Loads& loads)
    : terrain_(terrain),
      loads_(loads),
      flow_(terrain.graph.switch_count()),
      chosen_(flow_.size()) {}

void RouteMover::open(const Target& target, std::span<Port> column) {
    target_ = &target;
    column_ = column;
    trace_flow(terrain_, target, column, flow_);
    std::ranges::fill(chosen_, keeps_idle_entries_ ? 1 : 0);
}

void RouteMover::place_stragglers() {
    // Nearest first, so that no search meets a switch that has hosts and no entry.
    for (const SwitchIndex at : target_->upstream) {
        if (column_[at] != no_port) continue;
        const auto routes = static_cast<std::int32_t>(terrain_.fabric.hosts_on(at));
        column_[at] = terrain_.fabric.links()[cheapest_way(at, routes, {}).link].port;
        shift(at, routes);
    }
}

double RouteMover::reconsider_all() {
    double saved = 0;
    for (const SwitchIndex at : target_->upstream) {
        if (flow_[at] > 0) saved += reconsider(at);
    }
    return saved;
}

double RouteMover::reconsider_strained() {
    double saved = 0;
    for (const SwitchIndex at : target_->upstream) {
        if (flow_[at] > 0 && is_strained(at)) saved += reconsider(at);
    }
    return saved;
}

void RouteMover::reconsider_only(std::span<const SwitchIndex> switches) {
    for (const SwitchIndex at : switches) chosen_[at] = 0;
    for (const SwitchIndex at : target_->upstream) {
        if (flow_[at] > 0 && std::ranges::binary_search(switches, at)) reconsider(at);
    }
}

bool RouteMover::is_strained(SwitchIndex from) const {
    for (SwitchIndex at = from; at != target_->at;) {
        const LinkIndex link = link_from(at);
        if (loads_[link] * double{terrain_.slowness[link]} > ceiling_) return true;
        at = terrain_.peer[link];
    }
    return false;
}

double RouteMover::reconsider(SwitchIndex at) {
    const std::int32_t routes = flow_[at];
    const LinkIndex present = link_from(at);
    shift(at, -routes);
    chosen_[at] = 1;
    const double price = price_onward(at, routes, std::numeric_limits<double>::infinity());
    const Choice best = cheapest_way(at, routes, {present, price * inertia});
    column_[at] = terrain_.fabric.links()[best.link].port;
    shift(at, routes);
    return best.link == present ? 0 : routes * (price - best.price);
}

void RouteMover::shift(SwitchIndex from, std::int32_t routes) {
    for (SwitchIndex at = from; at != target_->at;) {
        const LinkIndex link = link_from(at);
        sharing_added_ += double{terrain_.slowness[link]} * routes * (loads_[link] - flow_[at]);
        flow_[at] += routes;
        loads_[link] += routes;
        at = terrain_.peer[link];
    }
}

RouteMover::Choice RouteMover::cheapest_way(SwitchIndex from, std::int32_t routes, Choice best) {
    const Approach approach = terrain_.paths.approach(target_->at);
    for (const Bundle& bundle : terrain_.graph.neighbours(from)) {
        if (!approach.allows(from, bundle.peer)) continue;
        Choice first_step;
        for (const LinkIndex link : terrain_.graph.links(bundle)) {
            const double price = link_price(link, 0, routes);
            if (price < first_step.price) first_step = {link, price};
        }
        if (first_step.price >= best.price) continue;
        first_step.price += price_onward(bundle.peer, routes, best.price - first_step.price);
        if (first_step.price < best.price) best = first_step;
    }
    return best;
}

/// Stops counting once the price reaches `limit`.
double RouteMover::price_onward(SwitchIndex from, std::int32_t routes, double limit) {
    double price = 0;
    for (SwitchIndex at = from; at != target_->at && price < limit;) {
        if (flow_[at] == 0 && chosen_[at] == 0) {
            column_[at] = terrain_.fabric.links()[cheapest_way(at, routes, {}).link].port;
            chosen_[at] = 1;
        }
        const LinkIndex link = link_from(at);
        price += link_price(link, flow_[at], routes);
        at = terrain_.peer[link];
    }
    return price;
}

/// For each of `routes` more routes on a link that has `own` routes to the same destination.
double RouteMover::link_price(LinkIndex link, std::int32_t own, std::int32_t routes) const {
    const double slowness = terrain_.slowness[link];
    const double sharing = (loads_[link] - own + routes / 2.0) * slowness;
    const double excess_after = (loads_[link] + routes) * slowness - ceiling_;
    if (excess_after <= 0) return sharing;
    const double excess_before = std::max(0.0, loads_[link] * slowness - ceiling_);
    return sharing +
           excess_weight * (excess_after * excess_after - excess_before * excess_before) / routes;
}

}  // namespace ibweave
