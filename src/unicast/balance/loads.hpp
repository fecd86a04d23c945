#pragma once

#include "unicast/balance/up_down_context.hpp"

namespace ibweave {

/// Host-to-host routes on each link, by one LID of each host: unless said otherwise, the base LID.
using Loads = std::vector<std::int32_t>;

/// Sets `flow`, by switch, to the number of hosts whose route to one LID passes it.
/// Hosts on a switch whose entry is still no_port are left out.
void trace_flow(const UpDownContext& updown, std::span<const SwitchIndex> upstream,
                std::span<const Port> column, std::span<std::int32_t> flow);

/// The loads of complete tables whose entries are all allowed steps.
Loads count_loads(const UpDownContext& updown, const Lfts& lfts, const Workers& workers);

/// The same for the LIDs that `targets` list.
Loads count_loads(const UpDownContext& updown, std::span<const Target> targets, const Lfts& lfts,
                  const Workers& workers);

/// Adds the routes to one LID. `flow` is scratch space for trace_flow.
void add_loads(const UpDownContext& updown, std::span<const SwitchIndex> upstream,
               std::span<const Port> column, std::span<std::int32_t> flow, Loads& loads);

/// The routes to one LID that get to `at` without passing one of the `changed` switches, which are
/// sorted. It looks only upstream of `at`.
std::int32_t routes_up_to(const Fabric& fabric, std::span<const Port> column,
                          std::span<const SwitchIndex> changed, SwitchIndex at);

/// Follows a change of one LID's entries at the `changed` switches, which are sorted. The model has
/// the cables of both versions.
void move_loads(const LoadModel& model, std::span<const Port> before, std::span<const Port> after,
                std::span<const SwitchIndex> changed, Loads& loads);

/// The routes from a switch's hosts have to leave by its own cables. This is the load on each if
/// they share those evenly.
double even_load(const UpDownContext& updown, SwitchIndex at);

/// The highest of those.
double least_possible_peak(const UpDownContext& updown);

double highest_load(const UpDownContext& updown, const Loads& loads);

/// See PeakLoad.
double load_floor(const UpDownContext& updown);

}  // namespace ibweave
