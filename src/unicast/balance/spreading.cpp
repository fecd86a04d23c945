// Balance for networks without levels.
//
// Idea. Each host in turn gets the allowed steps that are cheapest under the others' loads, and
// this is repeated.
//
// Invariant. Only allowed steps are chosen, so safety does not depend on the loads.
//
// Cost. For each host and pass, one look at each allowed link. Each host has to see the last one's
// routes, so one thread chooses, while another lists the steps for the next targets.

#include "unicast/balance/spreading.hpp"

#include <algorithm>
#include <bit>

namespace ibweave {

namespace {

/// Enough work to wake a thread for.
constexpr std::size_t hops_in_a_batch = 200'000;

/// A price and the port that gives it, in one word that sorts by both. Which of two is cheaper is
/// anyone's guess, and the minimum of words takes no branch. The port replaces the lowest bits.
class Offer {
public:
    explicit Offer(double price, Port port = {})
        : bits_((std::bit_cast<std::uint64_t>(price) & ~port_bits) | number(port)) {}

    double price() const { return std::bit_cast<double>(bits_ & ~port_bits); }
    Port port() const { return static_cast<Port>(bits_ & port_bits); }
    void improve(Offer other) { bits_ = std::min(bits_, other.bits_); }

private:
    static constexpr std::uint64_t port_bits = 0xFF;
    std::uint64_t bits_;
};

/// The steps that are allowed towards one target, the nearest switches first.
struct Approach {
    void list(const UpDownContext& updown, const Target& destination, UpstreamOrder& order) {
        target = &destination;
        const std::span<const SwitchIndex> switches = order.of(destination);
        upstream.assign(switches.begin(), switches.end());
        hops.resize(updown.hops.size());
        ends.clear();
        const AllowedSteps allowed = updown.paths.allowed(destination.at);
        Hop* end = hops.data();
        for (const SwitchIndex at : switches) {
            end = allowed.keep_allowed(at, updown.hops_from(at), end);
            ends.push_back(end);
        }
    }

    const Target* target = nullptr;
    std::vector<SwitchIndex> upstream;
    std::vector<Hop> hops;
    std::vector<const Hop*> ends;  ///< Of the hops from each of `upstream`.
};

// A stored port may alias anything, so the loops work on local copies of the members.
class alignas(cache_line) Spreader {
public:
    Spreader(const UpDownContext& updown, Lfts& lfts, Loads& loads)
        : loads_(loads), updown_(updown), lfts_(lfts), offers_(lfts.switch_count(), Offer(0)) {
        for (LinkIndex link = 0; link < loads.size(); ++link)
            prices_.push_back(price_of(loads[link], updown.slowness[link]));
        for (SwitchIndex at = 0; at < lfts.switch_count(); ++at)
            switches_.push_back({updown.fabric.link_index(at, management_port),
                                 static_cast<std::int32_t>(updown.fabric.hosts_on(at))});
    }

    void spread(const Approach& approach, bool is_routed) {
        for (const Lid lid : approach.target->base_lids) {
            const std::span<Port> column = lfts_.column(lid);
            if (is_routed)
                shift_routes(approach, -1, [column](SwitchIndex at) { return column[at]; });
            const Offer* offers = find_offers(approach);
            shift_routes(approach, 1,
                         [=](SwitchIndex at) { return column[at] = offers[at].port(); });
        }
    }

private:
    struct Passage {
        LinkIndex first_link;
        std::int32_t hosts;
        std::int32_t arriving = 0;
    };

    static double price_of(std::int32_t load, double slowness) {
        const double weighted = (load + 1) * slowness;
        return weighted * weighted;
    }

    /// Adds `sign` times the routes to one LID to the loads.
    template <typename PortOf>
    void shift_routes(const Approach& approach, std::int32_t sign, PortOf port_of) {
        Passage* const switches = switches_.data();
        std::int32_t* const load = loads_.data();
        double* const prices = prices_.data();
        const float* const slowness = updown_.slowness.data();
        const SwitchIndex* const peer = updown_.peer.data();
        const std::span<const SwitchIndex> upstream = approach.upstream;
        for (auto at = upstream.rbegin(); at != upstream.rend(); ++at) {
            Passage& here = switches[*at];
            const std::int32_t routes = std::exchange(here.arriving, 0) + here.hosts;
            const LinkIndex link = here.first_link + number(port_of(*at));
            load[link] += sign * routes;
            prices[link] = price_of(load[link], slowness[link]);
            switches[peer[link]].arriving += routes;
        }
        switches[approach.target->at].arriving = 0;
    }

    /// By switch: its best way to the target.
    const Offer* find_offers(const Approach& approach) {
        Offer* const offers = offers_.data();
        const double* const prices = prices_.data();
        offers[approach.target->at] = Offer(0);
        const auto offer_of = [=](const Hop& hop) {
            return Offer(prices[hop.link] + offers[hop.to].price(), hop.port);
        };
        const Hop* hop = approach.hops.data();
        for (const Hop* const end : approach.ends) {
            Offer best = offer_of(*hop);
            while (++hop != end) best.improve(offer_of(*hop));
            offers[end[-1].from] = best;
        }
        return offers;
    }

    Loads& loads_;
    const UpDownContext& updown_;
    Lfts& lfts_;
    std::vector<Passage> switches_;
    std::vector<Offer> offers_;
    std::vector<double> prices_;  ///< By link.
};

void make_passes(const UpDownContext& updown, Lfts& lfts, Loads& loads, unsigned passes,
                 bool is_routed, const Workers& workers) {
    const std::size_t targets = updown.targets.size();
    const std::size_t turns = passes * targets;
    const std::size_t batch =
        std::clamp<std::size_t>(hops_in_a_batch / (updown.hops.size() + 1), 2, 32);
    Spreader spreader(updown, lfts, loads);
    UpstreamOrder order(updown);
    std::vector<Approach> ring(2 * batch);
    for (std::size_t next = 0; next < turns + batch; next += batch) {
        workers.for_each(2, [&](std::size_t job, unsigned) {
            if (job == 0 && next == 0) return;
            const std::size_t first = job == 0 ? next - batch : next;
            for (std::size_t turn = first; turn < std::min(first + batch, turns); ++turn) {
                Approach& approach = ring[turn % ring.size()];
                if (job == 0)
                    spreader.spread(approach, is_routed);
                else
                    approach.list(updown, updown.targets[turn % targets], order);
            }
        });
    }
}

}  // namespace

Loads spread_routes(const UpDownContext& updown, Lfts& lfts, const Workers& workers) {
    Loads loads(updown.fabric.link_count());
    make_passes(updown, lfts, loads, 1, false, workers);
    return loads;
}

void spread_again(const UpDownContext& updown, Lfts& lfts, Loads& loads, unsigned passes,
                  const Workers& workers) {
    if (passes > 0) make_passes(updown, lfts, loads, passes, true, workers);
}

}  // namespace ibweave
