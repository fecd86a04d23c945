// Finds new places for routes that a fault has displaced, or that crowd a host's other LIDs.
//
// Idea. A move lifts the routes that pass a switch off their path, and lays them on the cheapest
// one that differs in that switch's entry alone. A link's price is the routes on it to other
// destinations, and above the ceiling the growth of the squared excess. Where routes start, a port
// also costs for each of the destination's neighbours that leave by it.
//
// For a further LID, a link costs more for each sibling, another LID of the same host, whose way
// from that switch takes it. A first port that has its share of the siblings costs more again.
//
// An overloaded link sheds the routes to the first host of every leaf, then to the second, and so
// on. Were it to shed whole leaves, all that one leaf sends to another would share a link.
//
// Invariant. The loads equal the routes in the tables, and only allowed steps are written.
//
// Cost. A move walks each allowed way from its switch until that is dearer than the best. Loose
// entries need only the routes that pass them; an overload needs all the routes to its base
// LIDs, and of further LIDs those upstream of it.

#include "unicast/balance/relief.hpp"

#include <algorithm>
#include <utility>

#include "unicast/balance/prices.hpp"

namespace ibweave {

namespace {

constexpr int most_relief_rounds = 2;

// Prices, as multiples of the ceiling.
constexpr double weight_of_a_sibling = 0.5;
constexpr double weight_of_a_full_port = 2;
constexpr double decisive_weight = 1e6;

/// Whether the route of some host to a LID passes `at`.
bool carries_routes(const Fabric& fabric, std::span<const Port> column, SwitchIndex at) {
    return fabric.hosts_on(at) > 0 ||
           std::ranges::any_of(fabric.links_of(at), [&](const Link& link) {
               return link.leads_to_switch() && column[link.peer_switch] == link.peer_port &&
                      carries_routes(fabric, column, link.peer_switch);
           });
}

}  // namespace

/// No move can take a switch's cables below their even share, and trying would take long.
Relief::Relief(const UpDownContext& updown, Lfts& lfts, Loads& loads, double ceiling)
    : updown_(updown),
      lfts_(lfts),
      loads_(loads),
      ceilings_(lfts.switch_count(), ceiling),
      targets_(updown.targets),
      flow_(ceilings_.size()),
      is_free_(ceilings_.size()),
      clear_in_(ceilings_.size()) {
    const double highest = least_possible_peak(updown);
    if (highest <= ceiling) return;
    for (const Target& target : updown.targets)
        ceilings_[target.at] =
            std::clamp(prices::margin_above_even * even_load(updown, target.at), ceiling, highest);
}

Relief::Relief(const UpDownContext& updown, Lfts& lfts, Loads& loads, double ceiling,
               const LidOffset& further, Diversity diversity)
    : Relief(updown, lfts, loads, ceiling) {
    targets_ = further.targets();
    further_ = &further;
    siblings_.resize(loads.size());
    price_of_a_sibling_ = weight_of_a_sibling * ceiling;
    price_of_a_full_port_ =
        (diversity == Diversity::BeforeBalance ? decisive_weight : weight_of_a_full_port) * ceiling;
}

inline double Relief::excess(SwitchIndex from, LinkIndex link, std::int32_t more) const {
    return (loads_[link] + more) * double{updown_.slowness[link]} -
           std::max(ceilings_[from], ceilings_[updown_.peer[link]]);
}

bool Relief::is_overloaded(LinkIndex link) const {
    return excess(updown_.fabric.links()[link].owner, link, 0) > 0;
}

void Relief::open(const Target& target, Lid lid) {
    target_ = &target;
    lid_ = lid;
    column_ = std::as_const(lfts_).column(lid);
    std::ranges::fill(flow_, 0);
}

void Relief::settle(const Target& target, Lid lid, std::span<const SwitchIndex> loose) {
    open(target, lid);
    for (const SwitchIndex at : loose) {
        shift(at, routes_up_to(updown_.fabric, column_, loose, at), false);
        is_free_[at] = 1;
    }
    const AllowedSteps allowed = updown_.paths.allowed(target.at);
    nearest_first_.assign(loose.begin(), loose.end());
    std::ranges::sort(nearest_first_, {},
                      [&](SwitchIndex at) { return std::pair(allowed.distance(at), at); });
    for (const SwitchIndex at : nearest_first_) {
        if (flow_[at] > 0) reconsider(at);
    }
    for (const SwitchIndex at : loose) is_free_[at] = 0;
}

void Relief::let_siblings_share_ports() {
    price_of_a_full_port_ = weight_of_a_full_port / weight_of_a_sibling * price_of_a_sibling_;
}

void Relief::unload_links() {
    for (int round = 0; round < most_relief_rounds && unload_once(); ++round) {
    }
}

void Relief::unload_down_to(double limit, int rounds) {
    const auto unload_for = [&](int left) {
        while (left-- > 0 && highest_load(updown_, loads_) > limit && unload_once()) {
        }
    };
    unload_for(rounds);
    let_siblings_share_ports();
    unload_for(2 * most_relief_rounds);
}

/// Returns whether routes have moved.
bool Relief::unload_once() {
    const double lowest = std::ranges::min(ceilings_);
    std::vector<LinkIndex> overloaded;
    for (LinkIndex link = 0; link < loads_.size(); ++link) {
        if (loads_[link] * double{updown_.slowness[link]} > lowest && is_overloaded(link))
            overloaded.push_back(link);
    }
    const auto is_concerned = [&](Lid lid) {
        return std::ranges::any_of(overloaded, [&](LinkIndex index) {
            const Link& link = updown_.fabric.links()[index];
            return lfts_.entry(link.owner, lid) == link.port;
        });
    };
    bool has_moved = false;
    for (std::size_t host = 0, left = 1; left > 0 && !overloaded.empty(); ++host) {
        left = 0;
        for (const Target& target : targets_) {
            if (host >= target.base_lids.size()) continue;
            ++left;
            const Lid lid = target.base_lids[host];
            if (!is_concerned(lid) ||
                !(further_ != nullptr ? unload_upstream(target, lid, overloaded)
                                      : unload(target, lid)))
                continue;
            has_moved = true;
            std::erase_if(overloaded, [&](LinkIndex link) { return !is_overloaded(link); });
        }
    }
    return has_moved;
}

bool Relief::unload(const Target& target, Lid lid) {
    open(target, lid);
    trace_all_routes();
    ++version_;
    bool has_moved = false;
    for (const SwitchIndex at : nearest_first_) {
        if (flow_[at] == 0 || !passes_an_overload(at) || !reconsider(at)) continue;
        ++version_;
        moved_.emplace_back(lid, at);
        has_moved = true;
    }
    return has_moved;
}

/// Each source's route is walked until it meets an earlier one, and its hosts are then handed on.
void Relief::trace_all_routes() {
    constexpr std::int32_t walked = 1;
    nearest_first_.clear();
    flow_[target_->at] = walked;
    for (const Target& source : updown_.targets) {
        const auto known = std::ssize(nearest_first_);
        for (SwitchIndex at = source.at; flow_[at] == 0; at = updown_.peer[link_from(at)]) {
            flow_[at] = walked;
            nearest_first_.push_back(at);
        }
        std::reverse(nearest_first_.begin() + known, nearest_first_.end());
    }
    for (auto at = nearest_first_.rbegin(); at != nearest_first_.rend(); ++at) {
        flow_[*at] += static_cast<std::int32_t>(updown_.fabric.hosts_on(*at)) - walked;
        flow_[updown_.peer[link_from(*at)]] += flow_[*at];
    }
}

bool Relief::passes_an_overload(SwitchIndex from) {
    for (SwitchIndex at = from; at != target_->at && clear_in_[at] != version_;) {
        const LinkIndex link = link_from(at);
        if (excess(at, link, 0) > 0) return true;
        at = updown_.peer[link];
    }
    clear_in_[from] = version_;
    return false;
}

/// As unload, but it looks only at the routes that it gets to before the links are relieved.
bool Relief::unload_upstream(const Target& target, Lid lid, std::span<const LinkIndex> overloaded) {
    open(target, lid);
    bool has_moved = false;
    for (const LinkIndex link : overloaded) {
        const SwitchIndex at = updown_.fabric.links()[link].owner;
        if (link_from(at) == link) has_moved |= shed_from(at, link);
    }
    return has_moved;
}

/// The routes from `at` take the `overloaded` link. If they stay, those that feed them may move.
bool Relief::shed_from(SwitchIndex at, LinkIndex overloaded) {
    if (!is_overloaded(overloaded)) return false;
    if (has_a_choice(at)) {
        const std::int32_t routes = routes_up_to(updown_.fabric, column_, {}, at);
        if (routes == 0) return false;
        shift(at, routes, false);
        const bool has_moved = reconsider(at);
        shift(at, -routes, false);
        if (has_moved) return true;
    }
    bool has_moved = false;
    for (const Link& link : updown_.fabric.links_of(at)) {
        if (link.leads_to_switch() && column_[link.peer_switch] == link.peer_port)
            has_moved |= shed_from(link.peer_switch, overloaded);
    }
    return has_moved;
}

bool Relief::has_a_choice(SwitchIndex at) const {
    const AllowedSteps allowed = updown_.paths.allowed(target_->at);
    unsigned steps = 0;
    return std::ranges::any_of(updown_.peers_of(at), [&](SwitchIndex peer) {
        return peer != no_index && allowed.allows(at, peer) && ++steps > 1;
    });
}

/// Returns whether the entry has changed.
bool Relief::reconsider(SwitchIndex at) {
    const std::int32_t routes = flow_[at];
    const LinkIndex present = link_from(at);
    shift(at, -routes, true);
    is_free_[at] = 0;
    count_neighbours(at);
    if (further_ != nullptr) mark_siblings(at);
    const double price = crowding(at, present) + price_onward(at, routes, Choice().price);
    const LinkIndex best = cheapest_way(at, routes, {present, price * prices::inertia}).link;
    if (best != present) take(at, best);
    shift(at, routes, true);
    return best != present;
}

void Relief::take(SwitchIndex at, LinkIndex link) {
    const std::span<Port> column = lfts_.column(lid_);
    column[at] = updown_.fabric.links()[link].port;
    column_ = column;
}

void Relief::shift(SwitchIndex from, std::int32_t routes, bool with_loads) {
    for (SwitchIndex at = from; at != target_->at && routes != 0;) {
        const LinkIndex link = link_from(at);
        flow_[at] += routes;
        if (with_loads) loads_[link] += routes;
        at = updown_.peer[link];
    }
}

Relief::Choice Relief::cheapest_way(SwitchIndex from, std::int32_t routes, Choice best) {
    const AllowedSteps allowed = updown_.paths.allowed(target_->at);
    LinkIndex next_link = updown_.fabric.link_index(from, management_port);
    for (const SwitchIndex peer : updown_.peers_of(from)) {
        const LinkIndex link = next_link++;
        if (peer == no_index || !allowed.allows(from, peer)) continue;
        double price = link_price(from, link, routes) + crowding(from, link);
        if (price >= best.price) continue;
        price += price_onward(peer, routes, best.price - price);
        if (price < best.price) best = {link, price};
    }
    return best;
}

/// Stops counting once the price reaches `limit`. A loose switch that has no routes chooses when
/// it is first reached.
double Relief::price_onward(SwitchIndex from, std::int32_t routes, double limit) {
    double price = 0;
    for (SwitchIndex at = from; at != target_->at && price < limit;) {
        if (is_free_[at] != 0 && flow_[at] == 0) {
            is_free_[at] = 0;
            take(at, cheapest_way(at, routes, {}).link);
        }
        const LinkIndex link = link_from(at);
        price += link_price(at, link, routes);
        at = updown_.peer[link];
    }
    return price;
}

inline double Relief::link_price(SwitchIndex from, LinkIndex link, std::int32_t routes) const {
    const double siblings = further_ != nullptr ? price_of_a_sibling_ * siblings_[link] : 0;
    return siblings + prices::of_link(loads_[link] - flow_[from], updown_.slowness[link],
                                      excess(from, link, routes), routes);
}

void Relief::count_neighbours(SwitchIndex at) {
    chooser_ = updown_.fabric.hosts_on(at) > 0 ? at : no_index;
    if (chooser_ == no_index) return;
    neighbours_ = {};
    for (const Lid other : target_->base_lids) {
        if (other != lid_) ++neighbours_[number(lfts_.entry(at, other))];
    }
}

void Relief::mark_siblings(SwitchIndex at) {
    for (const LinkIndex link : marked_) siblings_[link] = 0;
    marked_.clear();
    further_->for_each_sibling(lid_, [&](Lid sibling) {
        const std::span<const Port> column = std::as_const(lfts_).column(sibling);
        if (!carries_routes(updown_.fabric, column, at)) return;
        for (SwitchIndex next = at; next != target_->at;) {
            const LinkIndex link = updown_.fabric.link_index(next, column[next]);
            if (siblings_[link]++ == 0) marked_.push_back(link);
            next = updown_.peer[link];
        }
    });
    if (at == chooser_) share_of_a_port_ = further_->share_of_a_port(at, target_->at);
}

inline double Relief::crowding(SwitchIndex from, LinkIndex link) const {
    if (from != chooser_) return 0;
    const bool is_full = further_ != nullptr && siblings_[link] >= share_of_a_port_;
    return (is_full ? price_of_a_full_port_ : 0) +
           prices::chance_of_meeting_a_neighbour * updown_.fabric.host_count() *
               neighbours_[link - updown_.fabric.link_index(from, management_port)] *
               updown_.slowness[link];
}

}  // namespace ibweave
