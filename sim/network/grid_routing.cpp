// The 3D-torus thesis's routing, as we read it.
//
// Idea. In dimension order a packet starts each axis on VL 0, and takes VL 1 from the wrap link
// on (Dally and Seitz, 1987). A multicast packet is split by those same moves, so its copies add no
// dependency. The adaptive scheme first crosses, on VL 0, each wrap link that it needs. The rest
// is a mesh route on VL 1, with all backward moves before any forward one (Glass and Ni, 1992).
//
// The directed scheme is for schedules. It uses VL 1 while the wrap link is still ahead, which
// keeps the sends of one U-torus step off each other's VLs. That rule needs no memory of
// the way so far, so it also serves as the escape of the schemes with a third VL (Duato, 1993).
//
// Invariant. Unless a direction is asked for, every path is a shortest one, and where both ways are
// equally long it does not wrap.
//
// Cost. A look at each axis for each destination at each switch.

#include "network/grid_routing.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "network/escape_proof.hpp"
#include "support/errors.hpp"
#include "verify/dependencies.hpp"

namespace ibweave {

GridRouting::GridRouting(const Fabric& fabric, Embedding embedding, Scheme scheme,
                         std::vector<Group> groups)
    : fabric_(fabric),
      graph_(fabric),
      embedding_(std::move(embedding)),
      lines_(graph_, embedding_),
      scheme_(scheme),
      groups_(std::move(groups)) {
    if (!lines_.is_whole())
        throw RoutingError("this scheme needs a whole {}, and parts of it are missing",
                           embedding_.grid.name());
}

Header GridRouting::address(EndpointIndex /*source*/, EndpointIndex destination) const {
    return {.destination = destination};
}

Header GridRouting::address_group(EndpointIndex source, std::size_t group) const {
    if (scheme_ == Scheme::Adaptive || offers_choices())
        throw InputError("the {} scheme has no multicast; send repeated unicasts",
                         offers_choices() ? "escape" : "adaptive");
    std::vector<EndpointIndex> destinations = groups_.at(group).receivers;
    std::erase(destinations, source);
    return {.destinations = share(std::move(destinations))};
}

void GridRouting::route(const Header& header, const Position& position,
                        std::vector<Exit>& exits) const {
    if (offers_choices()) {
        for (const auto [link, vl] : moves(position, header.destination))
            exits.push_back({link, mask_of(vl), header});
        return;
    }
    if (!header.destinations) {
        const Move move = std::ranges::max(
            moves(position, header.destination, header.direction), {},
            [&](Move some) { return position.credits[some.link * vls() + number(some.vl)]; });
        exits.push_back({move.link, mask_of(move.vl), header});
        return;
    }
    std::map<std::pair<LinkIndex, Vl>, std::vector<EndpointIndex>> shares;
    for (const EndpointIndex destination : *header.destinations) {
        const Move move = moves(position, destination).front();
        shares[{move.link, move.vl}].push_back(destination);
    }
    for (auto& [move, part] : shares)
        exits.push_back(
            {move.first, mask_of(move.second), {.destinations = share(std::move(part))}});
}

std::vector<GridRouting::Move> GridRouting::moves(const Position& position,
                                                  EndpointIndex destination,
                                                  Direction direction) const {
    const Endpoint& port = fabric_.endpoints()[destination];
    if (port.attached_switch == position.at)
        return {{fabric_.link_index(position.at, port.attached_port), Vl{}}};
    if (scheme_ == Scheme::Adaptive) return adaptively(position.at, port.attached_switch);
    if (offers_choices()) return with_escape(position, port.attached_switch);
    return {in_dimension_order(position, port.attached_switch, direction)};
}

GridRouting::Bearing GridRouting::bearing(SwitchIndex at, SwitchIndex target, std::size_t axis,
                                          Direction direction) const {
    const Grid& grid = embedding_.grid;
    const unsigned here = grid.coordinate(lines_.place_of(at), axis);
    const unsigned there = grid.coordinate(lines_.place_of(target), axis);
    if (direction != Direction::Shortest && grid.axes()[axis].wraps)
        return {here != there, (here < there) != (direction == Direction::Positive),
                direction == Direction::Positive};
    const bool wraps = grid.axes()[axis].wraps &&
                       2 * (std::max(here, there) - std::min(here, there)) > grid.axes()[axis].side;
    return {here != there, wraps, (here < there) != wraps};
}

LinkIndex GridRouting::link_along(SwitchIndex at, std::size_t axis, bool forward) const {
    return graph_.links(*lines_.ray(at, axis, forward).cables).front();
}

GridRouting::Move GridRouting::in_dimension_order(const Position& position, SwitchIndex target,
                                                  Direction direction) const {
    std::size_t axis = 0;
    while (!bearing(position.at, target, axis).differs) ++axis;
    const auto [differs, wraps, forward] = bearing(position.at, target, axis, direction);
    if (scheme_ != Scheme::PacketCopy)
        return {link_along(position.at, axis, forward), wraps ? Vl{1} : Vl{0}};
    const Grid& grid = embedding_.grid;
    const bool wraps_now = grid.coordinate(lines_.place_of(position.at), axis) ==
                           (forward ? grid.axes()[axis].side - 1 : 0);
    const Bundle* behind = lines_.ray(position.at, axis, !forward).cables;
    const bool goes_on =
        behind != nullptr && behind->peer == fabric_.links()[position.entrance].peer_switch;
    return {link_along(position.at, axis, forward), wraps_now ? Vl{1}
                                                    : goes_on ? position.vl
                                                              : Vl{0}};
}

std::vector<GridRouting::Move> GridRouting::with_escape(const Position& position,
                                                        SwitchIndex target) const {
    const std::size_t width = scheme_ == Scheme::AdaptiveEscape ? 2 : 1;
    std::vector<Move> open;
    open.reserve(width + 1);
    for (std::size_t axis = 0; axis < embedding_.grid.axes().size() && open.size() < width;
         ++axis) {
        if (const Bearing way = bearing(position.at, target, axis); way.differs)
            open.push_back({link_along(position.at, axis, way.forward), adaptive_vl});
    }
    open.push_back(in_dimension_order(position, target, Direction::Shortest));
    return open;
}

std::vector<GridRouting::Move> GridRouting::adaptively(SwitchIndex at, SwitchIndex target) const {
    std::vector<Move> backward;
    std::vector<Move> forward;
    for (std::size_t axis = 0; axis < embedding_.grid.axes().size(); ++axis) {
        const Bearing way = bearing(at, target, axis);
        if (way.wraps) return {{link_along(at, axis, way.forward), Vl{0}}};
        if (way.differs)
            (way.forward ? forward : backward)
                .push_back({link_along(at, axis, way.forward), Vl{1}});
    }
    return backward.empty() ? forward : backward;
}

void GridRouting::add_turns(SwitchIndex target, Direction direction, TurnSet& turns) const {
    std::set<std::pair<LinkIndex, Vl>> seen;
    std::vector<Position> pending;
    for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at)
        pending.push_back({at, fabric_.link_index(at, management_port), Vl{}});
    while (!pending.empty()) {
        const Position position = pending.back();
        pending.pop_back();
        for (const auto [link, vl] :
             moves(position, fabric_.management_endpoint(target), direction)) {
            const Link& out = fabric_.links()[link];
            if (!out.leads_to_switch()) continue;
            if (fabric_.links()[position.entrance].leads_to_switch())
                turns.insert({fabric_.reverse(position.entrance), out.port, position.vl, vl});
            if (seen.emplace(link, vl).second)
                pending.push_back({out.peer_switch, fabric_.reverse(link), vl});
        }
    }
}

bool GridRouting::is_deadlock_free() const {
    if (offers_choices())
        return has_sound_escape(
            fabric_, [&](SwitchIndex at, SwitchIndex target) { return with_escape({at}, target); });
    TurnSet turns(fabric_, vls());
    for (SwitchIndex target = 0; target < fabric_.switch_count(); ++target) {
        add_turns(target, Direction::Shortest, turns);
        if (scheme_ != Scheme::Directed) continue;
        add_turns(target, Direction::Positive, turns);
        add_turns(target, Direction::Negative, turns);
    }
    return Dependencies(fabric_, std::move(turns)).cycle().empty();
}

}  // namespace ibweave
