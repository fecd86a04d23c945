// Dimension order on one VL, for meshes, hypercubes and HyperX networks with any faults.
//
// Idea. Detours turn against the order, and so does the tree that multicast groups share. Which
// detours are open therefore depends on that tree. Several are tried, first the one that the groups
// lie in, and the result wins whose busiest link is worth its changes.
//
// After a fault, the installed routes are the start. A return leads to the tables of a fresh
// routing, so nothing is left of earlier faults. If that would drop packets, the tree stays, and
// failing that the installed turns do too.
//
// Invariant. The result depends on the switches and their cables, and not on the hosts.
//
// Cost. A few steps for each pair of switches if the grid is whole. Otherwise one search for
// detours for each tree, and the larger the grid, the fewer trees.

#include "unicast/dor/open_grid_routing.hpp"

#include "unicast/dor/detours.hpp"
#include "unicast/dor/open_grid.hpp"
#include "unicast/dor/relief.hpp"

namespace ibweave {

namespace {

/// Members miss packets while their branches move. Another tree has to gain this share of the peak.
constexpr double price_of_another_tree = 0.04;

/// No further tree is tried for less than this cost.
constexpr double good_enough_cost = 1.1;

constexpr unsigned ways_to_hang = 8;

class TreeContest {
public:
    /// `state` is null in a fresh routing.
    TreeContest(const OpenGrid& grid, const UnicastState* state)
        : grid_(grid), home_(grid.routes_in_order()) {
        if (state == nullptr) return;
        installed_ = grid.routes_of(*state);
        kept_ = grid.tree_of(*state);
    }

    BrokenRoutes home() const { return {home_.without(grid_.weak_trunks()), grid_.no_loads()}; }
    BrokenRoutes installed() const { return {*installed_, grid_.no_loads()}; }

    void try_kept_tree(const BrokenRoutes& start) {
        for (unsigned variant = 0; variant < std::min(ways_to_hang, most_trees() / 2); ++variant)
            try_tree(start, {grid_.trunks(), kept_, variant});
    }

    void try_trees_in_order(const BrokenRoutes& start) {
        for (Parents& parents : grid_.trees_in_order(most_trees()))
            try_tree(start, {grid_.trunks(), std::move(parents)});
    }

    OpenGridRouting winner() const {
        return {grid_.tables_for(best_->found.routes, best_->tree), best_->found.loads.peak()};
    }

private:
    struct Entrant {
        LoadedRoutes found;
        SharedTree tree;
        double cost = 0;
    };

    unsigned most_trees() const {
        constexpr unsigned switches_times_trees = 1024;
        return std::clamp(switches_times_trees / grid_.trunks().switch_count(), 4U, 12U);
    }

    void try_tree(const BrokenRoutes& start, SharedTree tree) {
        if (best_ && best_->cost < good_enough_cost) return;
        const std::pair attempt(&start, tree.parents());
        if (std::ranges::count(tried_, attempt) > 0) return;
        tried_.push_back(attempt);
        grid_.request().workers.stop_if_cancelled();

        LoadedRoutes found = find_detours(start, home_, grid_.weak_trunks(), tree);
        const SwitchIndex switches = grid_.trunks().switch_count();
        double cost = cost_of(found.loads.peak(),
                              found.routes.distance_to(installed_ ? *installed_ : home_), switches);
        if (installed_) {
            const double moved = static_cast<double>(tree.cables_not_in(kept_)) / switches;
            cost *= 1 + price_of_another_tree * std::min(1.0, 4 * moved);
        }
        if (!best_ || cost < best_->cost) best_ = {std::move(found), std::move(tree), cost};
    }

    const OpenGrid& grid_;
    TrunkRoutes home_;
    std::optional<TrunkRoutes> installed_;
    Parents kept_;
    std::vector<std::pair<const BrokenRoutes*, Parents>> tried_;
    std::optional<Entrant> best_;
};

OpenGridRouting route_afresh_on(const OpenGrid& grid) {
    if (grid.is_whole())
        return {grid.tables_for(grid.routes_in_order(),
                                {grid.trunks(), grid.trees_in_order(1).front()})};
    TreeContest contest(grid, nullptr);
    contest.try_trees_in_order(contest.home());
    return contest.winner();
}

UnicastRouting go_round_faults(const OpenGrid& grid, const UnicastState& state) {
    TreeContest contest(grid, &state);
    const BrokenRoutes installed = contest.installed();
    const BrokenRoutes home = contest.home();
    contest.try_kept_tree(installed);
    contest.try_trees_in_order(installed);
    if (home.routes.distance_to(installed.routes) > 0) {
        contest.try_kept_tree(home);
        contest.try_trees_in_order(home);
    }
    return contest.winner().tables;
}

UnicastRouting go_home_beside_the_tree(const OpenGrid& grid, const UnicastState& state) {
    TreeContest contest(grid, &state);
    contest.try_kept_tree(contest.home());
    return contest.winner().tables;
}

UnicastRouting keep_turns(const OpenGrid& grid, const UnicastState& state) {
    TreeContest contest(grid, &state);
    contest.try_trees_in_order(contest.installed());
    return contest.winner().tables;
}

UnicastRouting keep_turns_and_tree(const OpenGrid& grid, const UnicastState& state) {
    TreeContest contest(grid, &state);
    contest.try_kept_tree(contest.installed());
    return contest.winner().tables;
}

UnicastRouting keep_routes(const OpenGrid& grid, const UnicastState& state) {
    const TrunkRoutes routes = grid.routes_of(state);
    if (!routes.has_all_steps()) return keep_turns_and_tree(grid, state);
    return grid.tables_for(routes, {grid.trunks(), grid.tree_of(state)});
}

}  // namespace

OpenGridRouting route_open_grid(const Request& request, const Embedding& embedding) {
    return route_afresh_on(OpenGrid(request, embedding));
}

Repairs open_grid_repairs(const Request& request, const UnicastState& state,
                          const Embedding& embedding) {
    const auto grid = std::make_shared<const OpenGrid>(request, embedding);
    const auto by = [&](auto repair) -> Repairs::Repair {
        return [grid, &state, repair] { return repair(*grid, state); };
    };
    const CablingChange change = SnapshotView(state.installed, request.fabric).change();
    if (!change.any()) return {.cautious = by(keep_routes)};
    const std::vector in_place{by(go_home_beside_the_tree), by(keep_turns),
                               by(keep_turns_and_tree)};
    if (!change.better() && !grid->is_whole())
        return {.thorough = {by(go_round_faults)},
                .in_place = in_place,
                .cautious = by(keep_turns_and_tree)};
    return {.thorough = {[grid] { return route_afresh_on(*grid).tables; }},
            .in_place = grid->is_whole() ? std::vector{by(go_home_beside_the_tree)} : in_place,
            .cautious = by(keep_turns_and_tree)};
}

}  // namespace ibweave
