// New routes for a pool that has fewer hosts than each has LIDs.
//
// Idea. Each new LID avoids the links that the pool's earlier LIDs use. Nearest first, each
// switch takes the step with the least use on it and beyond it, so that a source's paths first
// differ in their first link, and once those are used up, in the next. Ties keep a LID's routes
// together on one main path. That path climbs by the least used link, counting round from the place
// that the base LID has among the links. Hosts differ in that place, so on a whole tree every
// offset is as evenly spread as the base LIDs are.
//
// Invariant. Only allowed steps are chosen, and the base LIDs are not touched.
//
// Cost. One look at each allowed link for each new LID, in parallel over the leaves.

#include "unicast/balance/diverging.hpp"

#include <algorithm>
#include <limits>

namespace ibweave {

namespace {

// In a switch's choice, a use of its own link outweighs all uses further on, which may be other
// sources', and any use outweighs leaving the main path.
constexpr double weight_of_a_later_use = 1.0 / 1024;
constexpr double weight_of_straying = weight_of_a_later_use / 64;

/// Of equally cheap links, the first when counting round from `start`.
template <typename Price>
LinkIndex cheapest_from(std::size_t start, std::span<const LinkIndex> links, Price price_of) {
    start %= links.size();
    LinkIndex best = no_index;
    double least = std::numeric_limits<double>::infinity();
    for (const auto part : {links.subspan(start), links.first(start)}) {
        for (const LinkIndex link : part) {
            const double price = price_of(link);
            if (price >= least) continue;
            best = link;
            least = price;
        }
    }
    return best;
}

class Diverger {
public:
    explicit Diverger(const UpDownContext& updown)
        : updown_(updown),
          steps_(updown.graph.switch_count()),
          ways_down_(steps_.size()),
          uses_(updown.fabric.link_count()),
          flow_(steps_.size()),
          price_(steps_.size()),
          main_step_(steps_.size(), no_index) {}

    void aim_at(const Target& target) {
        target_ = &target;
        const AllowedSteps allowed = updown_.paths.allowed(target.at);
        for (auto& ways : ways_down_) ways.clear();
        for (const SwitchIndex at : upstream_.of(target)) {
            steps_[at].clear();
            for (const Bundle& bundle : updown_.graph.neighbours(at)) {
                if (!allowed.allows(at, bundle.peer)) continue;
                const auto links = updown_.graph.links(bundle);
                std::ranges::copy(links, std::back_inserter(steps_[at]));
                if (updown_.hierarchy.depth[at] > updown_.hierarchy.depth[bundle.peer]) continue;
                std::ranges::copy(links, std::back_inserter(ways_down_[bundle.peer]));
            }
        }
    }

    void route(const RoutePool& pool, unsigned lids_per_host, Lfts& lfts) {
        const auto size = static_cast<unsigned>(pool.size());
        std::ranges::fill(uses_, 0);
        std::vector<Places> places;
        for (const Lid base : pool) {
            note_uses(lfts.column(base));
            places.push_back(find_places(lfts.column(base)));
        }
        for (unsigned offset = size; offset < lids_per_host; offset += size) {
            for (unsigned host = 0; host < size; ++host) {
                const std::span<Port> column = lfts.column(pool[host] + offset);
                lay_main_path(places[host]);
                choose_steps(number(pool[host]) / lids_per_host + offset, column);
                note_uses(column);
            }
        }
    }

private:
    using Places = std::vector<std::size_t>;

    SwitchIndex owner(LinkIndex link) const { return updown_.fabric.links()[link].owner; }

    void note_uses(std::span<const Port> column) {
        trace_flow(updown_, upstream_.of(*target_), column, flow_);
        for (const SwitchIndex at : upstream_.of(*target_)) {
            if (flow_[at] > 0) ++uses_[updown_.fabric.link_index(at, column[at])];
        }
    }

    /// Level by level: which of the ways down brings most of the base LID's routes.
    Places find_places(std::span<const Port> column) {
        Places places;
        for (SwitchIndex at = target_->at; !ways_down_[at].empty();) {
            const auto busiest = std::ranges::max_element(ways_down_[at], {}, [&](LinkIndex link) {
                return updown_.fabric.links()[link].port == column[owner(link)] ? flow_[owner(link)]
                                                                                : 0;
            });
            places.push_back(busiest - ways_down_[at].begin());
            at = owner(*busiest);
        }
        return places;
    }

    void lay_main_path(const Places& places) {
        std::ranges::fill(main_step_, no_index);
        std::size_t level = 0;
        for (SwitchIndex at = target_->at; !ways_down_[at].empty(); ++level) {
            const std::size_t start = level < places.size() ? places[level] : 0;
            const LinkIndex best = cheapest_from(start, ways_down_[at], [&](LinkIndex link) {
                return (uses_[link] + 1) * double{updown_.slowness[link]};
            });
            at = owner(best);
            main_step_[at] = best;
        }
    }

    double price_seen_from_upstream(SwitchIndex at, LinkIndex link) const {
        return updown_.slowness[link] + uses_[link] * weight_of_a_later_use +
               (link == main_step_[at] ? 0 : weight_of_straying) + price_[updown_.peer[link]];
    }

    /// `turn` spreads the switches that have equally good steps.
    void choose_steps(std::size_t turn, std::span<Port> column) {
        price_[target_->at] = 0;
        for (const SwitchIndex at : upstream_.of(*target_)) {
            const LinkIndex best = cheapest_from(turn + at, steps_[at], [&](LinkIndex link) {
                return uses_[link] * double{updown_.slowness[link]} +
                       price_seen_from_upstream(at, link);
            });
            column[at] = updown_.fabric.links()[best].port;
            price_[at] = price_seen_from_upstream(at, best);
        }
    }

    const UpDownContext& updown_;
    UpstreamOrder upstream_{updown_};
    const Target* target_ = nullptr;
    std::vector<std::vector<LinkIndex>> steps_;      ///< By switch: the allowed links out of it.
    std::vector<std::vector<LinkIndex>> ways_down_;  ///< By switch: those into it from its parents.

    std::vector<std::uint8_t> uses_;  ///< By link: earlier LIDs of the pool whose routes take it.
    std::vector<std::int32_t> flow_;
    std::vector<double> price_;
    std::vector<LinkIndex> main_step_;
};

}  // namespace

void diverge_in_small_pools(const UpDownContext& updown, const LidMap& lids,
                            std::span<const std::vector<RoutePool>> pools, Lfts& lfts,
                            const Workers& workers) {
    const unsigned lids_per_host = 1U << lids.lmc();
    std::vector<Diverger> divergers(workers.count(), Diverger(updown));
    workers.for_each(pools.size(), [&](std::size_t position, unsigned worker) {
        for (const RoutePool& pool : pools[position]) {
            if (pool.size() >= lids_per_host) continue;
            divergers[worker].aim_at(updown.targets[position]);
            divergers[worker].route(pool, lids_per_host, lfts);
        }
    });
}

}  // namespace ibweave
