// Dimension order for tori (Dally and Seitz, 1987).
//
// Idea. A packet corrects one coordinate after another, so only the rings themselves can close a
// loop. Each ring has a dateline between its last switch and its first. A path's SL says
// which datelines it crosses in the whole grid, and it travels those axes on VL 1. A broken ring
// cannot loop, so a path may go the long way round it and keep its SL.
//
// Where the switch at a path's corner is missing, the path takes one step of its next axis early,
// and turns back. That turn is against the order. With twice the VLs, the step after it has
// VLs of its own. So has the first step along the last axis, or multicast could feed such a turn.
//
// A two-way multicast tree turns against the order too. One such tree is safe, as its paths lead
// towards its root and then away for good, but two are not. So all groups share one.
//
// Invariant. SLs depend only on places, and are the same in both directions.
//
// Cost. A few steps for each pair of switches and one for each entry, in parallel over the targets.

#include "unicast/dor/dimension_order.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/sequences.hpp"
#include "tables/path_selection.hpp"
#include "topology/recognise/grid_lines.hpp"
#include "unicast/switch_routes.hpp"

namespace ibweave {

namespace {

/// Three bits are all that the SLs for paths can hold.
constexpr std::ptrdiff_t most_datelines = 3;

constexpr unsigned vls_for_datelines = 2;

/// In a ring of three, every path is one step.
bool has_dateline(const Grid::Axis& axis) {
    return axis.wraps && axis.side > 3;
}

/// Where both ways are equally long, every other pair of switches takes each.
bool crosses_dateline(const Grid::Axis& axis, unsigned one, unsigned other) {
    const unsigned twice_direct = 2 * (std::max(one, other) - std::min(one, other));
    return axis.wraps &&
           (twice_direct == axis.side ? std::min(one, other) % 2 == 1 : twice_direct > axis.side);
}

class Navigator {
public:
    Navigator(const Fabric& fabric, const GridLines& lines)
        : fabric_(fabric), lines_(lines), axes_(lines.grid().axes()) {
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            for (std::size_t axis = 0; axis < axes_.size(); ++axis)
                coordinates_.push_back(lines.grid().coordinate(lines.place_of(at), axis));
        }
    }

    const Bundle& step(SwitchIndex from, SwitchIndex target) const {
        const std::size_t axis = first_difference(from, target, 0);
        const Grid::Place corner =
            lines_.grid().with(lines_.place_of(from), axis, coordinate(target, axis));
        const unsigned short_of_it = lines_.switch_at(corner) == no_index ? 1 : 0;
        for (const bool forward : ways(from, target, axis)) {
            const unsigned distance = steps(from, target, axis, forward);
            if (distance == short_of_it) return turn_early(from, target, axis, forward);
            if (distance <= lines_.ray(from, axis, forward).length + short_of_it)
                return *lines_.ray(from, axis, forward).cables;
        }
        fail(from, target);
    }

    std::uint8_t sl(SwitchIndex one, SwitchIndex other) const {
        unsigned crossed = 0;
        for (std::size_t axis = axes_.size(); axis-- > 0;) {
            if (has_dateline(axes_[axis]))
                crossed = 2 * crossed + (crosses_dateline(axes_[axis], coordinate(one, axis),
                                                          coordinate(other, axis))
                                             ? 1
                                             : 0);
        }
        return path_sl(crossed);
    }

private:
    unsigned coordinate(SwitchIndex at, std::size_t axis) const {
        return coordinates_[at * axes_.size() + axis];
    }

    std::size_t first_difference(SwitchIndex one, SwitchIndex other, std::size_t axis) const {
        while (coordinate(one, axis) == coordinate(other, axis)) ++axis;
        return axis;
    }

    /// Whether forward: first for the way of a whole grid, then for the other.
    std::array<bool, 2> ways(SwitchIndex from, SwitchIndex target, std::size_t axis) const {
        const unsigned here = coordinate(from, axis);
        const unsigned there = coordinate(target, axis);
        const bool forward = (here < there) != crosses_dateline(axes_[axis], here, there);
        return {forward, axes_[axis].wraps ? !forward : forward};
    }

    unsigned steps(SwitchIndex from, SwitchIndex target, std::size_t axis, bool forward) const {
        if (!forward) std::swap(from, target);
        return (coordinate(target, axis) + axes_[axis].side - coordinate(from, axis)) %
               axes_[axis].side;
    }

    const Bundle& turn_early(SwitchIndex from, SwitchIndex target, std::size_t axis,
                             bool back) const {
        const std::size_t next_axis = first_difference(from, target, axis + 1);
        for (const bool forward : ways(from, target, next_axis)) {
            const Bundle* cables = lines_.ray(from, next_axis, forward).cables;
            if (cables == nullptr) continue;
            const bool beside_another = lines_.switch_at(lines_.grid().next(
                                            lines_.place_of(cables->peer), axis, back)) == no_index;
            if (beside_another || lines_.ray(cables->peer, axis, back).length > 0) return *cables;
        }
        fail(from, target);
    }

    [[noreturn]] void fail(SwitchIndex from, SwitchIndex target) const {
        throw RoutingError("faults leave no way in dimension order from {} to {}",
                           switch_name(fabric_, from), switch_name(fabric_, target));
    }

    const Fabric& fabric_;
    const GridLines& lines_;
    const std::vector<Grid::Axis>& axes_;
    std::vector<unsigned> coordinates_;
};

/// SLs that cross the dateline with bit `dateline` take the VL after `first`.
Sl2VlTable map_for(std::size_t dateline, unsigned first) {
    Sl2VlTable map{};
    for (unsigned sl = 0; sl < sl_count; ++sl)
        map[sl] = static_cast<Vl>(first + ((kind_of_sl(sl) & dateline) != 0 ? 1 : 0));
    return map;
}

/// A port's class is its axis plus one. The VLs for turns are set up whenever there are enough,
/// so that no map changes when a switch fails.
VlAssignment vls_by_axis(const Fabric& fabric, const Embedding& embedding, unsigned available) {
    const std::vector<Grid::Axis>& axes = embedding.grid.axes();
    const unsigned with_turns = vls_with_missing_switches(embedding.grid);
    VlAssignment vls{.count = available >= with_turns ? with_turns : vls_for_datelines};
    for (const Link& link : fabric.links()) {
        const bool on_an_axis = link.leads_to_switch() && link.peer_switch != link.owner;
        vls.port_class.push_back(static_cast<std::uint8_t>(
            on_an_axis ? 1 + embedding.grid.axis_between(embedding.places[link.owner],
                                                         embedding.places[link.peer_switch])
                       : 0));
    }
    vls.maps.assign(axes.size() + 1, std::vector<Sl2VlTable>(axes.size() + 1));
    for (std::size_t out = 1, bit = 1; out <= axes.size(); ++out) {
        for (std::size_t in = 0; in <= axes.size(); ++in) {
            const bool set_apart = in > out || (in != out && out == axes.size());
            vls.maps[in][out] = map_for(has_dateline(axes[out - 1]) ? bit : 0,
                                        set_apart ? vls.count - vls_for_datelines : 0);
        }
        if (has_dateline(axes[out - 1])) bit *= 2;
    }
    vls.sls.resize(pair_index(fabric.switch_count()));
    return vls;
}

/// From the switch nearest the middle whose tree reaches all.
void choose_multicast_tree(const GridLines& lines, UnicastRouting& routing) {
    const Grid& grid = lines.grid();
    std::vector<std::pair<unsigned, Grid::Place>> roots;
    for (Grid::Place place = 0; place < grid.size(); ++place) {
        if (lines.switch_at(place) != no_index) roots.emplace_back(grid.off_centre(place), place);
    }
    std::ranges::sort(roots);
    for (const auto& [off_centre, place] : roots) {
        const auto tree = lines.copy_tree(lines.switch_at(place));
        if (tree.size() + 1 < roots.size()) continue;
        routing.rank.assign(roots.size(), 0);
        routing.multicast_parent.assign(roots.size(), no_index);
        std::uint32_t next = 0;
        for (const auto& [child, parent] : tree) {
            routing.rank[child] = ++next;
            routing.multicast_parent[child] = parent;
        }
        return;
    }
    throw RoutingError(
        "so many switches are missing that no multicast tree in dimension order reaches all");
}

}  // namespace

bool needs_datelines(const Grid& grid) {
    return std::ranges::any_of(grid.axes(), has_dateline);
}

unsigned vls_with_missing_switches(const Grid& grid) {
    return vls_for_datelines * (grid.axes().size() > 1 ? 2 : 1);
}

std::string obstacle_to_dimension_order(const Fabric& fabric, const Embedding& embedding,
                                        unsigned vls) {
    const Grid& grid = embedding.grid;
    if (std::ranges::count_if(grid.axes(), has_dateline) > most_datelines)
        return fmt::format("SLs can tell the datelines of only {} dimensions", most_datelines);
    const SwitchGraph graph(fabric);
    if (const SwitchIndex cut = GridLines(graph, embedding).find_broken_line(); cut != no_index)
        return fmt::format("a ring or line through {} is in pieces", switch_name(fabric, cut));
    const bool early_turns = fabric.switch_count() < grid.size() && grid.axes().size() > 1;
    const unsigned needed = early_turns ? vls_with_missing_switches(grid) : vls_for_datelines;
    return vls < needed ? fmt::format("it needs {} VLs{}", needed,
                                      early_turns ? " to go round missing switches" : "")
                        : "";
}

UnicastRouting route_dimension_order(const Request& request, const Embedding& embedding) {
    const Fabric& fabric = request.fabric;
    if (const std::string obstacle = obstacle_to_dimension_order(fabric, embedding, request.vls);
        !obstacle.empty())
        throw RoutingError("dimension order cannot route this {}: {}", embedding.grid.name(),
                           obstacle);
    const SwitchGraph& graph = request.topology.graph();
    const GridLines lines(graph, embedding);
    const Navigator navigator(fabric, lines);
    std::vector by_name = indices(fabric.switch_count());
    UnicastRouting routing{.lfts = {fabric.switch_count(), request.lids.highest()},
                           .path_selection = select_by_separation(fabric, by_name),
                           .vls = vls_by_axis(fabric, embedding, request.vls),
                           .embedding = embedding};
    choose_multicast_tree(lines, routing);
    request.workers.for_each(fabric.switch_count(), [&](std::size_t item, unsigned) {
        const auto target = static_cast<SwitchIndex>(item);
        std::vector<std::span<const LinkIndex>> steps(fabric.switch_count());
        for (SwitchIndex at = 0; at < steps.size(); ++at) {
            if (at != target) steps[at] = graph.links(navigator.step(at, target));
            if (at < target) routing.vls.sls[pair_index(at, target)] = navigator.sl(at, target);
        }
        fill_columns(fabric, request.lids, steps, target, routing.lfts);
    });
    return routing;
}

}  // namespace ibweave
