#include "unicast/dor/open_grid.hpp"

#include "fabric/link_slowness.hpp"
#include "metrics/balance.hpp"
#include "tables/path_selection.hpp"
#include "unicast/switch_routes.hpp"

namespace ibweave {

namespace {

/// With less of the usual capacity, a trunk is worth less than the turns that its loss would free.
constexpr double weak_share = 0.4;

bool takes_one_step(const Grid::Axis& axis) {
    return axis.is_complete || axis.wraps;
}

/// In the whole grid.
std::size_t trunks_along(const Grid& grid, std::size_t axis) {
    const std::size_t side = grid.axes()[axis].side;
    return (takes_one_step(grid.axes()[axis]) ? side : 2) * (side - 1) * (grid.size() / side);
}

/// The routes between switches on the busiest step along an axis of the whole grid.
unsigned routes_across(const Grid& grid, std::size_t axis) {
    const unsigned side = grid.axes()[axis].side;
    return (takes_one_step(grid.axes()[axis]) ? 1 : side * side / 4) * (grid.size() / side);
}

/// The axes in the order in which a path to the root corrects them. The tree's turns fit with
/// dimension order as long as each is the lowest or the highest of those that are left.
std::vector<std::size_t> ending_with(std::size_t spine, std::size_t axes, bool highest_first) {
    std::vector<std::size_t> order;
    for (std::size_t axis = axes; --axis > spine;) order.push_back(axis);
    const auto higher = std::ssize(order);
    for (std::size_t axis = 0; axis < spine; ++axis) order.push_back(axis);
    if (!highest_first) std::rotate(order.begin(), order.begin() + higher, order.end());
    order.push_back(spine);
    return order;
}

/// The targets behind one step differ only on its axis and the later ones. Counting them through
/// lets them share parallel cables, even if each has fewer hosts than there are cables.
unsigned turn_among_targets(const Embedding& embedding, SwitchIndex from, SwitchIndex to,
                            SwitchIndex target) {
    const auto& [grid, places] = embedding;
    const std::size_t axis = grid.axis_between(places[from], places[to]);
    unsigned later = 0;
    for (std::size_t other = grid.axes().size(); --other > axis;)
        later = later * grid.axes()[other].side + grid.coordinate(places[target], other);
    return later + grid.coordinate(places[target], axis);
}

}  // namespace

OpenGrid::OpenGrid(const Request& request, Embedding embedding)
    : request_(request),
      embedding_(std::move(embedding)),
      trunks_(request.topology.graph()),
      switches_(embedding_.grid.size(), no_index) {
    for (SwitchIndex at = 0; at < trunks_.switch_count(); ++at) {
        switches_[embedding_.places[at]] = at;
        for (std::size_t axis = 0; axis < embedding_.grid.axes().size(); ++axis)
            coordinates_.push_back(embedding_.grid.coordinate(embedding_.places[at], axis));
    }
    weigh_trunks();
}

/// Parallel cables share their routes evenly, so the slowest counts for all.
void OpenGrid::weigh_trunks() {
    const Grid& grid = embedding_.grid;
    const std::vector<float> slowness = link_slowness(request_.fabric, request_.ignore_speeds);
    std::vector<double> capacity;
    std::vector<std::vector<Trunk>> on_axis(grid.axes().size());
    for (Trunk trunk = 0; trunk < trunks_.count(); ++trunk) {
        float slowest = 0;
        for (const LinkIndex link : trunks_.links(trunk))
            slowest = std::max(slowest, slowness[link]);
        capacity.push_back(static_cast<double>(trunks_.links(trunk).size()) / slowest);
        on_axis[grid.axis_between(embedding_.places[trunks_.owner(trunk)],
                                  embedding_.places[trunks_.peer(trunk)])]
            .push_back(trunk);
    }
    double peak = 0;
    is_weak_.resize(trunks_.count());
    for (std::size_t axis = 0; axis < on_axis.size(); ++axis) {
        std::vector<Trunk>& along = on_axis[axis];
        std::ranges::sort(along, {}, [&](Trunk trunk) { return capacity[trunk]; });
        const double usual = along.empty() ? 1 : capacity[along[along.size() / 2]];
        if (along.size() < trunks_along(grid, axis) || capacity[along.front()] < usual)
            damaged_axes_.insert(axis);
        for (const Trunk trunk : along) is_weak_[trunk] = capacity[trunk] < weak_share * usual;
        peak = std::max(peak, routes_across(grid, axis) / usual);
    }
    for (const double each : capacity) usual_peaks_.push_back(each * peak);
}

/// no_index if that switch is missing.
SwitchIndex OpenGrid::step_along(std::size_t axis, SwitchIndex from, unsigned goal) const {
    const unsigned here = coordinate(from, axis);
    if (!takes_one_step(embedding_.grid.axes()[axis])) goal = goal > here ? here + 1 : here - 1;
    return switches_[embedding_.grid.with(embedding_.places[from], axis, goal)];
}

TrunkRoutes OpenGrid::routes_in_order() const {
    const std::vector<Grid::Axis>& axes = embedding_.grid.axes();
    const SwitchIndex count = trunks_.switch_count();
    std::vector<std::vector<Trunk>> steps(axes.size());  // By axis, then goal and switch.
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        for (unsigned goal = 0; goal < axes[axis].side; ++goal) {
            for (SwitchIndex at = 0; at < count; ++at)
                steps[axis].push_back(goal == coordinate(at, axis)
                                          ? no_index
                                          : trunks_.between(at, step_along(axis, at, goal)));
        }
    }
    TrunkRoutes routes(trunks_);
    request_.workers.for_each(count, [&](std::size_t item, unsigned) {
        const auto target = static_cast<SwitchIndex>(item);
        for (SwitchIndex at = 0; at < count; ++at) {
            if (at == target) continue;
            std::size_t axis = 0;
            while (coordinate(at, axis) == coordinate(target, axis)) ++axis;
            routes.set(at, target, steps[axis][coordinate(target, axis) * count + at]);
        }
    });
    return routes;
}

/// An entry for a lost cable still names its trunk, if that has another.
TrunkRoutes OpenGrid::routes_of(const UnicastState& state) const {
    const Fabric& fabric = request_.fabric;
    const SnapshotView view(state.installed, fabric);
    std::vector<std::vector<Trunk>> by_port(fabric.switch_count());
    for (SwitchIndex at = 0; at < by_port.size(); ++at) {
        by_port[at].assign(number(no_port) + 1, no_index);
        if (view.row_of(at) == no_index) continue;
        for (const LftSnapshot::Cable& cable : state.installed.switches[view.row_of(at)].cables) {
            if (cable.peer == no_index) continue;
            if (const auto peer = fabric.find_switch(state.installed.switches[cable.peer].guid))
                by_port[at][number(cable.port)] = trunks_.between(at, *peer);
        }
    }
    TrunkRoutes routes(trunks_);
    request_.workers.for_each(fabric.switch_count(), [&](std::size_t item, unsigned) {
        const auto target = static_cast<SwitchIndex>(item);
        std::vector<Port> column(fabric.switch_count());
        view.read(fabric.management_endpoint(target), 0, column);
        for (SwitchIndex at = 0; at < column.size(); ++at) {
            if (at != target) routes.set(at, target, by_port[at][number(column[at])]);
        }
    });
    return routes;
}

Parents OpenGrid::tree_of(const UnicastState& state) const {
    if (!state.grid || state.grid->parents.empty()) return trees_in_order(1).front();
    Parents parents(trunks_.switch_count(), no_index);
    for (const auto& [child, parent] : state.grid->parents) {
        if (const auto at = request_.fabric.find_switch(child))
            parents[*at] = request_.fabric.find_switch(parent).value_or(no_index);
    }
    return parents;
}

Parents OpenGrid::tree_to(SwitchIndex root, std::span<const std::size_t> axes) const {
    Parents parents(trunks_.switch_count(), no_index);
    for (SwitchIndex at = 0; at < parents.size(); ++at) {
        const auto axis = std::ranges::find_if(
            axes, [&](std::size_t some) { return coordinate(at, some) != coordinate(root, some); });
        if (axis != axes.end()) parents[at] = step_along(*axis, at, coordinate(root, *axis));
    }
    return parents;
}

/// The middle gives the shallowest tree, and a corner leaves the most turns open. Then come others
/// from all over the grid.
std::vector<SwitchIndex> OpenGrid::roots_to_try(std::size_t count) const {
    std::vector<SwitchIndex> by_place = switches_;
    std::erase(by_place, no_index);
    std::vector roots{std::ranges::min(by_place, {},
                                       [&](SwitchIndex at) {
                                           return embedding_.grid.off_centre(embedding_.places[at]);
                                       }),
                      by_place.back(), by_place.front()};
    std::mt19937_64 random(by_place.size());  // NOLINT(cert-msc51-cpp): routing is repeatable.
    shuffle_repeatably(by_place, random);
    roots.insert(roots.end(), by_place.begin(), by_place.end());
    roots.resize(std::min(roots.size(), count));
    return roots;
}

/// Detours along an axis fit best with a tree whose spine, the line through its root that all paths
/// end on, runs the same way.
std::vector<Parents> OpenGrid::trees_in_order(std::size_t most) const {
    const std::size_t axes = embedding_.grid.axes().size();
    const std::vector<SwitchIndex> roots = roots_to_try(most);
    std::vector<Parents> trees{tree_to(roots.front(), ending_with(0, axes, true))};
    if (is_whole()) return trees;
    const std::set spines{*damaged_axes_.begin(), *damaged_axes_.rbegin(),
                          *std::next(damaged_axes_.begin(), std::ssize(damaged_axes_) / 2)};
    std::vector<std::vector<std::size_t>> orders;
    for (const std::size_t spine : spines)
        orders.insert(orders.end(),
                      {ending_with(spine, axes, true), ending_with(spine, axes, false)});
    for (const SwitchIndex root : roots) {
        for (const std::vector<std::size_t>& order : orders) {
            if (trees.size() == most) return trees;
            Parents tree = tree_to(root, order);
            if (std::ranges::count(trees, tree) == 0) trees.push_back(std::move(tree));
        }
    }
    return trees;
}

UnicastRouting OpenGrid::tables_for(const TrunkRoutes& routes, const SharedTree& tree) const {
    const Fabric& fabric = request_.fabric;
    UnicastRouting routing{
        .lfts = {fabric.switch_count(), request_.lids.highest(), request_.workers},
        .rank = tree.ranks(),
        .path_selection = select_by_separation(fabric, indices(fabric.switch_count())),
        .embedding = embedding_,
        .multicast_parent = tree.parents()};
    request_.workers.for_each(fabric.switch_count(), [&](std::size_t item, unsigned) {
        const auto target = static_cast<SwitchIndex>(item);
        std::vector<std::span<const LinkIndex>> steps(fabric.switch_count());
        std::vector<unsigned> turns(steps.size());
        for (SwitchIndex at = 0; at < steps.size(); ++at) {
            if (at == target) continue;
            const Trunk trunk = routes.next(at, target);
            steps[at] = trunks_.links(trunk);
            if (steps[at].size() > 1)
                turns[at] = turn_among_targets(embedding_, at, trunks_.peer(trunk), target);
        }
        fill_columns(fabric, request_.lids, steps, target, routing.lfts, turns);
    });
    if (!is_whole())
        routing.load = {measure_peak_load(request_, routing.lfts), 1.0 * fabric.host_count()};
    return routing;
}

}  // namespace ibweave
