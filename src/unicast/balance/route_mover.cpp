// Local search on the routes to one destination.
//
// Idea. One move lifts the routes that pass a switch off their path and lays them on the cheapest
// one. A link's price is the routes on it to *other* destinations, since only those can compete
// with them in a permutation, times its slowness. Above the ceiling the growth of the squared
// excess is added, with a weight that makes it decisive. Switches that already carry traffic keep
// their entries; idle ones are free, and choose once, when a search first reaches them.
//
// Jobs often send from one whole leaf to another, which that price cannot see. So where routes
// start, a port also costs for each of the destination's neighbours that already leave by it.
//
// Invariant. The loads always equal the routes in the tables, and only allowed steps are written.
//
// Cost. A move looks once at each allowed link of the switch, as does each idle switch it reaches.
// What the rest of a way costs is remembered. Without a ceiling that stays true while the LID is
// open; with one, it only guides the idle switches, and the move itself walks each way again.

#include "unicast/balance/route_mover.hpp"

#include <algorithm>
#include <utility>

#include "unicast/balance/prices.hpp"

namespace ibweave {

namespace {
/// The best of a few is nearly the best of all, so an idle switch tries only a share of its steps.
constexpr std::size_t steps_worth_trying = 4;

/// One of as many parts of `steps` as leaves each at least `fewest`.
std::span<const Hop> share_of(std::span<const Hop> steps, std::size_t fewest, std::size_t turn) {
    const std::size_t shares = steps.size() / fewest;
    if (shares <= 1) return steps;
    const std::size_t share = turn % shares;
    return steps.first((share + 1) * steps.size() / shares).subspan(share * steps.size() / shares);
}
}  // namespace

RouteMover::RouteMover(const UpDownContext& updown, Lfts& lfts, Loads& loads)
    : updown_(updown),
      lfts_(lfts),
      loads_(loads),
      price_of_a_neighbour_(prices::chance_of_meeting_a_neighbour * updown.fabric.host_count()),
      upstream_order_(updown),
      flow_(updown.graph.switch_count()),
      chosen_(flow_.size()),
      suspect_(flow_.size()),
      known_prices_(flow_.size()),
      neighbours_(loads.size()),
      has_counted_(flow_.size()),
      steps_(updown.hops.size()),
      step_counts_(flow_.size()),
      ceilings_(loads.size(), std::numeric_limits<float>::infinity()) {}

/// No move can take a switch's cables below their even share, and trying would take long.
void RouteMover::set_ceiling(double ceiling) {
    has_ceiling_ = ceiling < std::numeric_limits<double>::infinity();
    std::ranges::fill(ceilings_, static_cast<float>(ceiling));
    const double highest = std::max(ceiling, least_possible_peak(updown_));
    for (const Target& target : updown_.targets) {
        const auto forced = static_cast<float>(
            std::min(highest, prices::margin_above_even * even_load(updown_, target.at)));
        for (const Link& link : updown_.fabric.links_of(target.at)) {
            if (!link.leads_to_switch()) continue;
            const LinkIndex out = updown_.fabric.link_index(target.at, link.port);
            for (const LinkIndex way : {out, updown_.fabric.reverse(out)})
                ceilings_[way] = std::max(ceilings_[way], forced);
        }
    }
}

void RouteMover::aim_at(const Target& target) {
    target_ = &target;
    upstream_ = upstream_order_.of(target);
    std::ranges::fill(step_counts_, 0);
    std::ranges::fill(has_counted_, 0);
    sources_.clear();
    for (const SwitchIndex at : upstream_) {
        if (const auto hosts = static_cast<std::int32_t>(updown_.fabric.hosts_on(at)); hosts > 0)
            sources_.push_back({at, updown_.fabric.link_index(at, management_port), hosts});
    }
}

void RouteMover::open(const Target& target, Lid lid) {
    if (target_ != &target) aim_at(target);
    ++openings_;
    column_ = lfts_.column(lid);
    if (2 * sources_.size() < upstream_.size())
        trace_from_sources();
    else
        trace_flow(updown_, upstream_, column_, flow_);
    std::ranges::fill(chosen_, 0);
}

/// As trace_flow, for a tree in which most switches are idle. Leaves in a row that step to the same
/// switch go on together.
void RouteMover::trace_from_sources() {
    std::ranges::fill(flow_, 0);
    SwitchIndex meeting = target_->at;
    std::int32_t gathered = 0;
    const auto go_on = [&] {
        for (SwitchIndex at = meeting; at != target_->at; at = updown_.peer[link_from(at)])
            flow_[at] += gathered;
    };
    for (const auto [at, first_link, hosts] : sources_) {
        if (column_[at] == no_port) continue;
        flow_[at] += hosts;
        if (const SwitchIndex next = updown_.peer[first_link + number(column_[at])];
            next != meeting) {
            go_on();
            meeting = next;
            gathered = 0;
        }
        gathered += hosts;
    }
    go_on();
}

void RouteMover::route_open_entries(std::size_t fewest_steps) {
    // Nearest first, so that no search meets a switch that has hosts and no entry.
    for (const Source& source : sources_) {
        if (column_[source.at] != no_port) continue;
        lift_entry(source.at);
        const auto steps = share_of(steps_from(source.at), fewest_steps, openings_);
        set_entry(source.at, cheapest_way(steps, source.hosts, {}).link);
        shift(source.at, source.hosts);
    }
}

double RouteMover::reconsider_all() {
    double saved = 0;
    for (const SwitchIndex at : upstream_) {
        if (flow_[at] > 0) saved += reconsider(at);
    }
    return saved;
}

double RouteMover::reconsider_overloaded() {
    double saved = 0;
    suspect_[target_->at] = 0;
    for (const SwitchIndex at : upstream_) {
        suspect_[at] = 0;
        if (flow_[at] == 0) continue;
        const LinkIndex link = link_from(at);
        if ((suspect_[updown_.peer[link]] == 0 && !is_above_ceiling(link)) || !is_overloaded(at))
            continue;
        saved += reconsider(at);
        suspect_[at] = 1;
    }
    return saved;
}

bool RouteMover::is_overloaded(SwitchIndex from) const {
    for (SwitchIndex at = from; at != target_->at;) {
        const LinkIndex link = link_from(at);
        if (is_above_ceiling(link)) return true;
        at = updown_.peer[link];
    }
    return false;
}

double RouteMover::reconsider(SwitchIndex at) {
    const std::int32_t routes = flow_[at];
    const LinkIndex present = link_from(at);
    shift(at, -routes);
    chosen_[at] = 1;
    lift_entry(at);
    const double price = crowding(step_by(present)) +
                         price_onward(at, routes, std::numeric_limits<double>::infinity());
    const Choice best = cheapest_way(steps_from(at), routes, {present, price * prices::inertia});
    set_entry(at, best.link);
    known_prices_[at].opening = 0;
    shift(at, routes);
    return best.link == present ? 0 : routes * (price - best.price);
}

void RouteMover::shift(SwitchIndex from, std::int32_t routes) {
    for (SwitchIndex at = from; at != target_->at;) {
        const LinkIndex link = link_from(at);
        sharing_added_ += double{updown_.slowness[link]} * routes * (loads_[link] - flow_[at]);
        flow_[at] += routes;
        loads_[link] += routes;
        at = updown_.peer[link];
    }
}

inline std::span<const Hop> RouteMover::steps_from(SwitchIndex at) {
    Hop* const steps = &steps_[updown_.first_hop[at]];
    if (step_counts_[at] == 0)
        step_counts_[at] = static_cast<std::uint8_t>(
            updown_.paths.allowed(target_->at).keep_allowed(at, updown_.hops_from(at), steps) -
            steps);
    return {steps, step_counts_[at]};
}

void RouteMover::count_neighbours(SwitchIndex at) {
    std::uint8_t* const by_port = &neighbours_[updown_.fabric.link_index(at, management_port)];
    std::fill_n(by_port, updown_.fabric.links_of(at).size(), 0);
    for (const Lid lid : target_->base_lids) {
        const Port port = std::as_const(lfts_).column(lid)[at];
        if (port != no_port) ++by_port[number(port)];
    }
}

/// Leaves only the open LID's neighbours in the count, until set_entry.
inline void RouteMover::lift_entry(SwitchIndex at) {
    if (updown_.fabric.hosts_on(at) == 0) return;
    if (std::exchange(has_counted_[at], 1) == 0) count_neighbours(at);
    if (column_[at] != no_port) --neighbours_[link_from(at)];
}

inline void RouteMover::set_entry(SwitchIndex at, LinkIndex link) {
    column_[at] = static_cast<Port>(link - updown_.fabric.link_index(at, management_port));
    if (has_counted_[at] != 0) ++neighbours_[link];
}

inline double RouteMover::crowding(const Step& step) const {
    return price_of_a_neighbour_ * neighbours_[step.link] * step.slowness;
}

RouteMover::Choice RouteMover::cheapest_way(std::span<const Hop> steps, std::int32_t routes,
                                            Choice best) {
    for (const Step step : steps) {
        double price = link_price(step, 0, routes) + crowding(step);
        if (price >= best.price) continue;
        price += has_ceiling_ ? price_onward(step.peer, routes, best.price - price)
                              : price_from(step.peer, routes);
        if (price < best.price) best = {step.link, price};
    }
    return best;
}

RouteMover::Choice RouteMover::cheapest_by_known_prices(std::span<const Hop> steps,
                                                        std::int32_t routes) {
    Choice best;
    for (const Step step : steps) {
        const double first = link_price(step, 0, routes);
        if (first >= best.price) continue;
        const double price = first + price_from(step.peer, routes);
        best.link = price < best.price ? step.link : best.link;
        best.price = std::min(best.price, price);
    }
    return best;
}

inline void RouteMover::choose_if_idle(SwitchIndex at, std::int32_t routes) {
    if (flow_[at] > 0 || chosen_[at] != 0) return;
    const auto steps = share_of(steps_from(at), steps_worth_trying, openings_ + at);
    const LinkIndex link = cheapest_by_known_prices(steps, routes).link;
    column_[at] = static_cast<Port>(link - updown_.fabric.link_index(at, management_port));
    chosen_[at] = 1;
}

/// Stops counting once the price reaches `limit`.
double RouteMover::price_onward(SwitchIndex from, std::int32_t routes, double limit) {
    double price = 0;
    for (SwitchIndex at = from; at != target_->at && price < limit;) {
        choose_if_idle(at, routes);
        const Step step = step_by(link_from(at));
        price += link_price(step, flow_[at], routes);
        at = step.peer;
    }
    return price;
}

inline double RouteMover::price_from(SwitchIndex from, std::int32_t routes) {
    const KnownPrice& known = known_prices_[from];
    if (known.opening == openings_ && known.routes == routes) return known.price;
    // Sharing grows evenly with the routes, but the excess does not.
    const bool is_far_off =
        has_ceiling_ && (routes > 2 * known.routes || known.routes > 2 * routes);
    if (known.opening != openings_ || is_far_off) find_price_from(from, routes);
    return known.price + (routes - known.routes) * known.slowness / 2;
}

void RouteMover::find_price_from(SwitchIndex from, std::int32_t routes) {
    KnownPrice found{.routes = routes, .opening = openings_};
    if (from != target_->at) {
        choose_if_idle(from, routes);
        const Step step = step_by(link_from(from));
        found.price = link_price(step, flow_[from], routes) + price_from(step.peer, routes);
        found.slowness = step.slowness + known_prices_[step.peer].slowness;
    }
    known_prices_[from] = found;
}

/// For each of `routes` more routes on a link that has `own` routes to the same destination.
inline double RouteMover::link_price(const Step& step, std::int32_t own,
                                     std::int32_t routes) const {
    const auto [link, peer, slowness] = step;
    const double excess = (loads_[link] + routes) * slowness - ceilings_[link];
    return prices::of_link(loads_[link] - own, slowness, excess, routes);
}

}  // namespace ibweave
