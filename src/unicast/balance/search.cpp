// Looks for better tables than an engine's first draft.
//
// Idea. No one order of the switches suits all cabling, so a draft is measured against a proven
// bound. If it is well above that, other orders are sketched: the levels, with fewer steps down,
// and orders that forbid little of the traffic. The most even of those are finished. The best
// drafts are then tuned for bandwidth, on a large fabric only if a bottleneck throttles some of the
// flows. The highest merit wins, and the first draft has a small lead, since main paths suit
// shifts.
//
// Invariant. Each draft is sound by itself. Effort is counted in steps and not in time, so the
// result depends on neither the machine nor the threads.
//
// Cost. Nothing for a tree that is whole or nearly so. Otherwise up to fifty drafts on a small
// fabric, and three on a large one.

#include "unicast/balance/search.hpp"

#include <algorithm>

#include "metrics/quality.hpp"
#include "metrics/traffic.hpp"
#include "tables/path_selection.hpp"
#include "topology/host_distances.hpp"
#include "topology/recognise/classification.hpp"
#include "topology/updown/peeling.hpp"
#include "topology/updown/switch_ranks.hpp"
#include "unicast/balance/balancing.hpp"
#include "unicast/balance/bottlenecks.hpp"
#include "unicast/balance/contention.hpp"
#include "unicast/balance/mixed_rates.hpp"

namespace ibweave {

namespace {

/// When a draft is left as it is.
struct Tolerance {
    double above_bound;
    double above_host_cable;  ///< Whose load is that of one destination.
};

// Sizes are hosts times links, which is what one pass of balancing looks at. The search takes
// milliseconds on a small fabric and seconds on a large one, where more must be at stake. The
// two steps lie at about 400 and 2,000 hosts.
Tolerance tolerance_for(double size) {
    if (size <= 3e5) return {1.01, 0};
    return size <= 8e6 ? Tolerance{1.05, 1.5} : Tolerance{1.25, 4};
}

constexpr double steps_for_orders = 12e6;
constexpr std::size_t most_orders_unless_quick = 8;
constexpr double steps_for_finalists = 2e6;
constexpr double steps_for_tuning = 6e5;
constexpr double largest_size_tuned = 1e8;
constexpr std::size_t fewest_orders = 2;
constexpr std::size_t most_orders = 48;
constexpr std::size_t most_finalists = 4;
constexpr std::size_t most_tuning_passes = 2;

/// A peak this far above the bound is as good as any, and leaves room to tune.
constexpr double slack_above_bound = 1.05;
constexpr double lead_of_the_first_draft = 1.01;

/// Nearer than this, no other order is worth more than milliseconds.
constexpr double as_good_as_the_bound = 1.015;

/// Whether three cables in four join switches that both have many hosts.
bool has_hosts_throughout(const Fabric& fabric) {
    unsigned most_hosts = 0;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at)
        most_hosts = std::max(most_hosts, fabric.hosts_on(at));
    std::ptrdiff_t balance = 0;
    for (const Link& link : fabric.links()) {
        if (!link.leads_to_switch()) continue;
        const unsigned fewer =
            std::min(fabric.hosts_on(link.owner), fabric.hosts_on(link.peer_switch));
        balance += 2 * fewer >= most_hosts ? 1 : -3;
    }
    return balance > 0;
}

/// On one VL those stay far above the bound under any order, and the general engine's is made for
/// them.
bool is_a_large_direct_network(const Request& request, const Draft& draft) {
    return !is_small(request.fabric) && !draft.follows_levels &&
           (has_hosts_throughout(request.fabric) || request.topology.grid());
}

class DraftSearch {
public:
    DraftSearch(Draft first, const Request& request)
        : request_(request),
          size_(balancing_steps(request)),
          tolerance_(tolerance_for(size_)),
          bound_(bound_on_peak(request, *first.updown, first.peak() / tolerance_.above_bound)) {
        drafts_.push_back({std::move(first)});
    }

    Draft run() && {
        if (is_settled(leader())) return std::move(leader());
        drafts_.front().merit = lead_of_the_first_draft * merit_of(leader());
        if (!is_near_bound(leader())) enter_fewer_descents();
        if (is_worth_other_orders(leader())) enter_other_orders();
        if (is_worth_tuning(leader())) enter_tuned_drafts();
        return std::move(leader());
    }

private:
    struct RankedDraft {
        Draft draft;
        double merit = 0;
    };

    bool is_near_bound(const Draft& draft) const {
        return draft.peak() <= tolerance_.above_bound * bound_;
    }

    bool is_settled(const Draft& draft) const {
        const double peak = draft.peak();
        const double one_destination = request_.fabric.host_count();
        if (peak > tolerance_.above_bound * bound_) return false;
        if (peak <= tolerance_.above_host_cable * one_destination) return true;
        // With fewer hosts than uplinks, even a regular tree leaves a choice of which to use.
        return draft.is_regular &&
               (peak >= one_destination || peak <= least_possible_peak(*draft.updown));
    }

    bool is_worth_other_orders(const Draft& draft) const {
        return !is_settled(draft) &&
               (is_quick_to_balance(request_) || draft.peak() > as_good_as_the_bound * bound_);
    }

    /// Tuning takes ten times as long as even loads do, and gains little unless some flows can make
    /// way for others at no cost.
    bool is_worth_tuning(const Draft& draft) const {
        if (is_settled(draft) || size_ > largest_size_tuned) return false;
        return is_quick_to_balance(request_) ||
               throttles_some_routes(*draft.updown, draft.lfts, draft.loads);
    }

    std::size_t affordable(double steps, std::size_t fewest, std::size_t most) const {
        return std::clamp(static_cast<std::size_t>(steps / size_), fewest, most);
    }

    Draft& leader() { return drafts_.front().draft; }

    double ceiling_for(const Draft& draft) const {
        return std::max(draft.peak(), slack_above_bound * bound_);
    }

    double merit_of(const Draft& draft) const {
        return Quality{ceiling_for(draft), sample_bandwidth(request_, draft.lfts)}.merit();
    }

    void enter(Draft draft) {
        const double merit = merit_of(draft);
        const auto place = std::ranges::find_if(
            drafts_, [&](const RankedDraft& other) { return other.merit < merit; });
        drafts_.insert(place, {std::move(draft), merit});
    }

    /// A draft by levels without main paths has chosen its descents, and the general engine's gets
    /// the levels among the other orders.
    void enter_fewer_descents() {
        if (is_quick_to_balance(request_) || leader().has_main_paths)
            enter(draft_by_levels(request_, Descents::Needed));
    }

    /// The levels are the only one if they allow all shortest paths, or if roots are named.
    std::vector<Ranks> list_orders(const SwitchGraph& graph) const {
        const TransitTraffic transit(request_.fabric, graph);
        std::vector<Ranks> orders{request_.topology.hierarchy(Order::Tree, Links::All).rank};
        if (std::ranges::any_of(request_.fabric.switches(), &Switch::is_named_root) ||
            transit.share_forbidden(orders.front()) == 0)
            return orders;
        const std::size_t count =
            affordable(steps_for_orders, fewest_orders,
                       is_quick_to_balance(request_) ? most_orders : most_orders_unless_quick);
        for (unsigned variant = 0; variant + 1 < count; ++variant) {
            auto rank =
                variant % 4 == 1 ? peel_ranks(graph, variant / 4) : peel_ranks(transit, variant);
            if (std::ranges::none_of(
                    orders, [&](const auto& known) { return orient_alike(graph, known, rank); }))
                orders.push_back(std::move(rank));
        }
        return orders;
    }

    std::vector<Draft> sketch_under(std::span<const Ranks> orders) const {
        const std::vector<SwitchIndex> host_switches = switches_with_hosts(request_.fabric);
        return draft_side_by_side(orders.size(), request_.workers, [&](std::size_t index) {
            const Hierarchy ranked{orders[index], orders[index], host_switches};
            return sketch_by_loads(
                request_, std::make_shared<const UpDownContext>(request_, request_.topology.graph(),
                                                                ranked, Descents::Needed));
        });
    }

    void enter_other_orders() {
        const auto orders = list_orders(request_.topology.graph());
        std::vector<Draft> drafts = sketch_under(orders);
        std::ranges::stable_sort(drafts, {}, &Draft::unevenness);
        const auto finished = [&](std::size_t index) {
            Draft& draft = drafts[index];
            draft.spread_fully(request_.workers);
            lower_peak(*draft.updown, draft.lfts, draft.loads, bound_);
            return std::move(draft);
        };
        enter_finalists(drafts.size(), finished);
    }

    void enter_finalists(std::size_t count, const std::function<Draft(std::size_t)>& make) {
        count = std::min(count, affordable(steps_for_finalists, 1, most_finalists));
        for (Draft& draft : draft_side_by_side(count, request_.workers, make))
            enter(std::move(draft));
    }

    void enter_tuned_drafts() {
        const Pricing pricing =
            is_quick_to_balance(request_) ? Pricing::AllSteps : Pricing::LikeliestStep;
        const auto tuned = [&](std::size_t index) {
            Draft draft = drafts_[index].draft;
            const double ceiling = ceiling_for(draft);
            draft.loads =
                lower_contention(*draft.updown, draft.lfts, ceiling,
                                 affordable(steps_for_tuning, 1, most_tuning_passes), pricing);
            lower_peak(*draft.updown, draft.lfts, draft.loads, ceiling);
            return draft;
        };
        enter_finalists(drafts_.size(), tuned);
    }

    const Request& request_;
    double size_;
    Tolerance tolerance_;
    double bound_;
    std::vector<RankedDraft> drafts_;  ///< The highest merit first.
};

}  // namespace

UnicastRouting route_from(Draft draft, const Request& request, Effort effort) {
    // A repair finds the positions of the first draft again, whichever draft has won.
    PathSelection selection =
        select_by_separation(request.fabric, draft.updown->hierarchy.host_switches);
    const bool is_a_tree = draft.has_main_paths;
    if (effort == Effort::Search && !is_a_large_direct_network(request, draft))
        draft = DraftSearch(std::move(draft), request).run();
    if (effort == Effort::Search && is_a_tree)
        draft = unless_better_without_rates(std::move(draft), request);
    UnicastRouting routing = std::move(draft).finish(request);
    routing.path_selection = std::move(selection);
    return routing;
}

}  // namespace ibweave
