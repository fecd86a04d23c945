// Raises the bandwidth of random permutations where even loads are not enough.
//
// Idea. A flow runs at the pace of its busiest link. So it loses nothing by meeting the same flows
// again on the next link, and a flow that is throttled anyway should keep off the links of those
// that are not. Loads alone show neither. Here a route has a contention: the sum over its links of
// a steeply growing function of the flows expected there, less the same for each of its turns,
// whose flows were counted twice. Its bandwidth falls with that sum, and the slope is its weight.
// Each switch in turn takes the step that makes the weighted contention of all routes least.
//
// Invariant. Only allowed steps are chosen. The links and turns count all routes but those to the
// open LID, which never compete with each other.
//
// Cost. For each host and pass, a walk from each allowed link until it is dearer than the best.
// Or else one look at each, which takes the rest of its way by its slope, and a walk from the best.

#include "unicast/balance/contention.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace ibweave {

namespace {

/// The ceiling is soft at first, so that two routes can swap links by way of an overload.
constexpr std::array stages{0.3F, 3.0F, 30.0F, 300.0F};

/// Routes between the same two leaves meet in a shift, so each counts as this many flows more.
constexpr float flows_from_a_neighbour = 0.25F;

/// The fourth power makes two equally busy links count as much as the busier of them does in a
/// permutation, over the usual range of one to ten flows.
float contention_of(float flows) {
    const float base = 1 + flows / 4;
    return (base * base) * (base * base) - 1;
}

/// With f other flows expected, a flow gets (1 - exp(-f)) / f. This is close to the slope of that.
float weight_of(float contention) {
    const float base = std::sqrt(std::sqrt(1 + std::max(contention, 0.0F)));
    const float flows = 4 * (base - 1);
    return 1 / ((2 + flows + flows * flows) * base * base * base);
}

/// Some routes, and the sum of their weights.
struct Stream {
    float routes = 0;
    float weight = 0;

    void add(Stream other, float times) {
        routes += times * other.routes;
        weight += times * other.weight;
    }
};

/// What a link or a way costs a small stream: for each unit of its weight, and for each route.
struct Slope {
    float suffered = 0;
    float inflicted = 0;

    void add(Slope other, float times) {
        suffered += times * other.suffered;
        inflicted += times * other.inflicted;
    }
    float price_for(Stream moved) const {
        return moved.weight * suffered + moved.routes * inflicted;
    }
};

class ContentionSearch {
public:
    ContentionSearch(const UpDownContext& updown, Lfts& lfts, double ceiling, Pricing pricing)
        : updown_(updown),
          fabric_(updown.fabric),
          lfts_(lfts),
          pricing_(pricing),
          ceiling_(static_cast<float>(ceiling)),
          chance_(1 / static_cast<float>(fabric_.host_count())),
          links_(fabric_.link_count()),
          own_(fabric_.switch_count()),
          contention_(own_.size()),
          onward_(own_.size()),
          steps_(own_.size()),
          weights_(own_.size() * fabric_.host_count()) {
        for (const Link& link : fabric_.links()) {
            first_turn_.push_back(turns_.size());
            if (link.leads_to_switch())
                turns_.resize(turns_.size() + fabric_.links_of(link.peer_switch).size());
        }
        // Weights follow from the loads, so those are counted first.
        for_each_lid([&] { count(1); });
        for_each_lid([&] {
            reweigh();
            count(1);
        });
    }

    /// `strictness` is what a route pays for lifting a link by all of the ceiling above it.
    void pass(float strictness) {
        strictness_ = strictness;
        for_each_lid([&] {
            reweigh();
            onward_[target_->at] = {};
            for (const SwitchIndex at : upstream_) {
                reconsider(at);
                if (pricing_ == Pricing::LikeliestStep)
                    onward_[at] = slope_of_way(link_from(at), own_[at].routes);
            }
            count(1);
        });
    }

private:
    template <typename Visit>
    void for_each_lid(Visit visit) {
        std::size_t host = 0;
        for (const Target& target : updown_.targets) {
            aim_at(target);
            for (const Lid lid : target.base_lids) {
                column_ = lfts_.column(lid);
                weight_ = std::span(weights_).subspan(host++ * own_.size(), own_.size());
                trace();
                visit();
            }
        }
    }

    void aim_at(const Target& target) {
        target_ = &target;
        upstream_ = upstream_order_.of(target);
        const AllowedSteps allowed = updown_.paths.allowed(target.at);
        for (const SwitchIndex at : upstream_) {
            steps_[at].clear();
            for (const Bundle& bundle : updown_.graph.neighbours(at)) {
                if (allowed.allows(at, bundle.peer))
                    std::ranges::copy(updown_.graph.links(bundle), std::back_inserter(steps_[at]));
            }
        }
    }

    LinkIndex link_from(SwitchIndex at) const { return fabric_.link_index(at, column_[at]); }
    Stream& turn(LinkIndex in, Port out) { return turns_[first_turn_[in] + number(out)]; }

    void trace() {
        std::ranges::fill(own_, Stream{});
        for (auto at = upstream_.rbegin(); at != upstream_.rend(); ++at) {
            own_[*at].add({1, weight_[*at]}, static_cast<float>(fabric_.hosts_on(*at)));
            own_[updown_.peer[link_from(*at)]].add(own_[*at], 1);
        }
    }

    void count(float times) {
        for (const SwitchIndex at : upstream_) {
            if (own_[at].routes == 0) continue;
            const LinkIndex link = link_from(at);
            const SwitchIndex next = updown_.peer[link];
            links_[link].add(own_[at], times);
            if (next != target_->at) turn(link, column_[next]).add(own_[at], times);
        }
    }

    /// Takes the open LID's routes off the links, and gives them the weights that they have now.
    void reweigh() {
        count(-1);
        contention_[target_->at] = 0;
        for (const SwitchIndex at : upstream_) {
            const LinkIndex link = link_from(at);
            const SwitchIndex next = updown_.peer[link];
            contention_[at] =
                contention_[next] + contention(links_[link].routes, updown_.slowness[link]);
            if (next != target_->at)
                contention_[at] -=
                    contention(turn(link, column_[next]).routes, slowness(link, link_from(next)));
            weight_[at] = weight_of(contention_[at]);
        }
        trace();
    }

    float slowness(LinkIndex in, LinkIndex out) const {
        return std::min(updown_.slowness[in], updown_.slowness[out]);
    }

    /// A slow link holds a flow back as other flows would.
    float contention(float routes, float slowness) const {
        return contention_of(std::max(0.0F, (1 + routes * chance_) * slowness - 1));
    }

    /// What `moved` suffers from the `others` on a link or turn, and what it adds for them.
    float price(Stream others, float own, Stream moved, float slowness) const {
        return moved.weight * contention(others.routes, slowness) +
               others.weight * (contention(others.routes + own + moved.routes, slowness) -
                                contention(others.routes + own, slowness));
    }

    float overload_price(LinkIndex link, float own, float moved) const {
        const float slow = updown_.slowness[link];
        const float after = (links_[link].routes + own + moved) * slow - ceiling_;
        if (after <= 0) return 0;
        const float before = std::max(0.0F, after - moved * slow);
        return strictness_ * (after * after - before * before) / ceiling_;
    }

    /// Stops counting once the price reaches `limit`.
    float price_of_path(LinkIndex link, Stream moved, float sum, float limit) {
        for (float own = 0; sum < limit;) {
            sum += price(links_[link], own, moved, updown_.slowness[link]) +
                   overload_price(link, own, moved.routes);
            const SwitchIndex next = updown_.peer[link];
            if (next == target_->at) break;
            const LinkIndex onward = link_from(next);
            sum -= price(turn(link, column_[next]), own, moved, slowness(link, onward));
            link = onward;
            own = own_[next].routes;
        }
        return sum;
    }

    /// In routes.
    float crowd_at(Port port) const {
        return flows_from_a_neighbour * static_cast<float>(neighbours_[number(port)]) / chance_;
    }

    /// For the turns into `step`, and for the target's other hosts that leave the same way.
    float price_of_entering(LinkIndex step) {
        const Port port = fabric_.links()[step].port;
        const float routes = links_[step].routes;
        float sum =
            starting_weight_ * (contention(routes + crowd_at(port), updown_.slowness[step]) -
                                contention(routes, updown_.slowness[step]));
        for (const SwitchIndex feeder : feeders_) {
            const LinkIndex in = link_from(feeder);
            sum -= price(turn(in, port), 0, own_[feeder], slowness(in, step));
        }
        return sum;
    }

    Slope slope(Stream others, float own, float slowness) const {
        const float base =
            1 + std::max(0.0F, (1 + (others.routes + own) * chance_) * slowness - 1) / 4;
        return {contention(others.routes, slowness),
                others.weight * chance_ * slowness * (base * base * base)};
    }

    Slope slope_of_way(LinkIndex link, float own) {
        const SwitchIndex next = updown_.peer[link];
        const auto leaf = static_cast<float>(target_->base_lids.size());
        Slope sum = slope(links_[link], own, updown_.slowness[link]);
        sum.inflicted += overload_price(link, own, leaf) / leaf;
        sum.add(onward_[next], 1);
        if (next != target_->at)
            sum.add(slope(turn(link, column_[next]), own, slowness(link, link_from(next))), -1);
        return sum;
    }

    /// The prices of entering and of the path, by their slopes.
    float estimate(LinkIndex step, Port port, Stream moved) {
        const Slope crowding =
            slope({links_[step].routes, starting_weight_}, 0, updown_.slowness[step]);
        float sum = slope_of_way(step, 0).price_for(moved) + crowd_at(port) * crowding.inflicted;
        for (const SwitchIndex feeder : feeders_) {
            const LinkIndex in = link_from(feeder);
            sum -= slope(turn(in, port), 0, slowness(in, step)).price_for(own_[feeder]);
        }
        return sum;
    }

    /// None, if the present one is the likeliest.
    std::span<const LinkIndex> steps_to_price(SwitchIndex at, Stream moved) {
        if (pricing_ == Pricing::AllSteps) return steps_[at];
        const LinkIndex first = fabric_.link_index(at, management_port);
        const LinkIndex* best = steps_[at].data();
        float least = std::numeric_limits<float>::infinity();
        for (const LinkIndex& step : steps_[at]) {
            const float offer = estimate(step, static_cast<Port>(step - first), moved);
            best = offer < least ? &step : best;
            least = std::min(least, offer);
        }
        return {best, *best == link_from(at) ? 0U : 1U};
    }

    void list_feeders(SwitchIndex at) {
        for (const Bundle& bundle : updown_.graph.neighbours(at)) {
            if (own_[bundle.peer].routes > 0 && updown_.peer[link_from(bundle.peer)] == at)
                feeders_.push_back(bundle.peer);
        }
    }

    void look_around(SwitchIndex at) {
        feeders_.clear();
        const auto hosts = static_cast<float>(fabric_.hosts_on(at));
        if (own_[at].routes > hosts) list_feeders(at);
        neighbours_ = {};
        starting_weight_ = hosts * weight_[at];
        if (hosts == 0) return;
        for (const Lid lid : target_->base_lids) ++neighbours_[number(lfts_.column(lid)[at])];
        --neighbours_[number(column_[at])];
    }

    void shift(SwitchIndex from, Stream moved, float times) {
        for (SwitchIndex at = from; at != target_->at;) {
            at = updown_.peer[link_from(at)];
            own_[at].add(moved, times);
        }
    }

    /// An idle switch chooses for the routes of a leaf like the target, which may come to it.
    void reconsider(SwitchIndex at) {
        if (steps_[at].size() == 1) return;
        const auto leaf = static_cast<float>(target_->base_lids.size());
        const Stream moved =
            own_[at].routes > 0 ? own_[at] : Stream{leaf, leaf * weight_[upstream_.back()]};
        shift(at, own_[at], -1);
        look_around(at);
        LinkIndex best = link_from(at);
        float least = price_of_path(best, moved, price_of_entering(best),
                                    std::numeric_limits<float>::infinity());
        for (const LinkIndex step : steps_to_price(at, moved)) {
            const float offer = price_of_path(step, moved, price_of_entering(step), least);
            if (offer >= least) continue;
            best = step;
            least = offer;
        }
        column_[at] = fabric_.links()[best].port;
        shift(at, own_[at], 1);
    }

    const UpDownContext& updown_;
    UpstreamOrder upstream_order_{updown_};
    const Fabric& fabric_;
    Lfts& lfts_;
    Pricing pricing_;
    float ceiling_;
    float chance_;  ///< That a permutation has a flow on a given route.
    float strictness_ = 0;
    std::vector<Stream> links_;
    std::vector<Stream> turns_;
    std::vector<std::size_t> first_turn_;  ///< By the link that leads into the turn.

    // For the open LID, and by switch.
    const Target* target_ = nullptr;
    std::span<const SwitchIndex> upstream_;
    std::span<Port> column_;
    std::span<float> weight_;  ///< Of one route that starts there.
    std::vector<Stream> own_;
    std::vector<float> contention_;
    std::vector<Slope> onward_;  ///< Of its way to the target, once it has chosen.
    std::vector<std::vector<LinkIndex>> steps_;
    std::vector<float> weights_;  ///< By host, then switch.

    // For the switch that is choosing.
    std::vector<SwitchIndex> feeders_;
    std::array<std::uint8_t, 256> neighbours_{};  ///< By port.
    float starting_weight_ = 0;                   ///< Of the routes from its own hosts.
};

}  // namespace

Loads lower_contention(const UpDownContext& updown, Lfts& lfts, double ceiling, std::size_t passes,
                       Pricing pricing) {
    ContentionSearch search(updown, lfts, ceiling, pricing);
    for (const float strictness : stages) {
        for (std::size_t pass = 0; pass < passes; ++pass) search.pass(strictness);
    }
    return count_loads(updown, lfts, Workers(1));
}

}  // namespace ibweave
