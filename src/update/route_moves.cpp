// The entries that can change together.
//
// Idea. Each entry in turn is given its wanted port, and keeps it if the packets that can then
// take either port neither close a cycle nor are dropped. An entry whose turn stands in the way of
// the wanted routes, and which cannot take its wanted port yet, may take any other as a detour.
//
// Invariant. No new turn closes a cycle with the installed turns, so the stage is safe. Nor does it
// close one with the wanted turns, so no later stage is made harder.
//
// Cost. For each LID, a few steps for each switch, and the searches of the channel orders.

#include "update/route_moves.hpp"

namespace ibweave {

RouteMoves::RouteMoves(const Fabric& fabric, std::span<const SickSwitch> sick, Limits limits,
                       TurnTracer tracer, Delivery delivery)
    : fabric_(fabric),
      sick_(sick),
      limits_(std::move(limits)),
      tracer_(std::move(tracer)),
      delivery_(std::move(delivery)) {}

bool RouteMoves::move(Lid lid, std::span<const Port> before, std::span<Port> after,
                      std::span<const Port> wanted, Scope scope) {
    before_ = before;
    after_ = after;
    const Columns columns{lid, before, after};
    delivery_.start(columns);
    if (scope == Scope::BrokenLids && delivery_.is_whole()) return false;
    const std::vector<Conflict> conflicts =
        find_conflicts(fabric_, limits_.tolerated.turns(), columns, tracer_);
    for_each_difference(before, wanted, [&](SwitchIndex at) { try_port(at, wanted[at]); });
    for (const auto [first, second] : conflicts) {
        if (after[first] == before[first] && after[second] == before[second] && !try_detour(second))
            try_detour(first);
    }
    return !are_equal(before, after);
}

bool RouteMoves::try_port(SwitchIndex at, Port port) {
    after_[at] = port;
    const bool fits = delivery_.try_entry(at) && tracer_.try_entry(at, [&](Turn turn) {
        return limits_.tolerated.try_turn(turn) &&
               (!limits_.installed || limits_.installed->try_turn(turn));
    });
    const auto end_trial = [&](auto& trial) { fits ? trial.keep() : trial.take_back(); };
    end_trial(delivery_);
    end_trial(tracer_);
    end_trial(limits_.tolerated);
    if (limits_.installed) end_trial(*limits_.installed);
    if (!fits) after_[at] = before_[at];
    return fits;
}

/// A route that does not arrive anyway needs none.
bool RouteMoves::try_detour(SwitchIndex at) {
    const auto is_well = [&](SwitchIndex some) { return find_sick(sick_, some) == nullptr; };
    return is_well(at) && delivery_.carries(at) &&
           std::ranges::any_of(fabric_.links_of(at), [&](const Link& link) {
               return link.leads_to_switch() && is_well(link.peer_switch) &&
                      link.port != before_[at] && try_port(at, link.port);
           });
}

}  // namespace ibweave
