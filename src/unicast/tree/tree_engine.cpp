// The engine for fat-trees.
//
// Idea. Its first draft follows the levels of a tree. A tree whose hosts are mostly still switched
// off is routed as it will be, so that each host finds its routes planned when it comes, and no
// other route has to make way. If the empty ports may well stay empty, that room must cost the
// running hosts nothing.

#include "unicast/tree/tree_engine.hpp"

#include "metrics/quality.hpp"
#include "topology/recognise/vacancies.hpp"
#include "unicast/repair/up_down_engine.hpp"

namespace ibweave {

namespace {

/// Bandwidth is sampled, so equally good tables can differ by this much in merit.
constexpr double share_of_merit_due = 0.99;

/// Blocks one after another, in which only hosts have several LIDs.
std::optional<LidMap> packed_lids(const Fabric& fabric, unsigned lmc) {
    std::vector<LidBlock> blocks;
    unsigned next = 1;
    for (const Endpoint& endpoint : fabric.endpoints()) {
        const unsigned size = endpoint.carries_traffic() ? 1U << lmc : 1;
        blocks.push_back({static_cast<Lid>(next), size});
        next += size;
    }
    if (next - 1 > number(last_unicast_lid)) return std::nullopt;
    return LidMap(std::move(blocks), lmc);
}

/// Nothing unless most host ports are empty, and no link gets busier than a host's own cable.
std::optional<UnicastRouting> route_as_it_will_be(const Request& request) {
    const std::optional<Fabric> booted = with_all_hosts_booted(request.fabric);
    const std::optional<LidMap> all_lids =
        booted ? packed_lids(*booted, request.lids.lmc()) : std::nullopt;
    if (!all_lids) return std::nullopt;
    const Request for_all{{*booted, *all_lids, request.ignore_speeds, request.workers}};
    const UnicastRouting full = draft_by_levels(for_all).finish(for_all);
    UnicastState state{.installed = snapshot_of(*booted, *all_lids, full.lfts, full.rank),
                       .home_load = full.load,
                       .uses_lateral_links = full.uses_lateral_links};
    UnicastRouting routing = up_down_repairs(request, state, Order::Tree).cautious();
    if (routing.load.peak > routing.load.floor) return std::nullopt;
    routing.home = std::move(state.installed);
    routing.load = full.load;
    return routing;
}

class TreeEngine : public UpDownEngine {
public:
    TreeEngine()
        : UpDownEngine({.name = "tree", .follows_site_lists = true, .follows_jobs = true},
                       Order::Tree) {}

    UnicastRouting route(const Request& request) const override { return route_tree(request); }
    Suitability suitability(const Request& /*request*/, const UnicastState* state) const override {
        return {true,
                state != nullptr && has_made(*state) ? "the earlier tables are that engine's" : ""};
    }
};

}  // namespace

const Engine& tree_engine() {
    static const TreeEngine engine;
    return engine;
}

UnicastRouting route_tree(const Request& request, Effort effort) {
    std::optional<UnicastRouting> future = route_as_it_will_be(request);
    if (future && is_evidently_booting(request.fabric)) return std::move(*future);
    UnicastRouting present = route_from(draft_by_levels(request), request, effort);
    const auto merit = [&](const UnicastRouting& routing) {
        return measure_quality(request, routing.lfts).merit();
    };
    if (future && merit(*future) >= share_of_merit_due * merit(present)) return std::move(*future);
    return present;
}

}  // namespace ibweave
