#pragma once

#include "tables/lfts.hpp"
#include "tables/lid_map.hpp"
#include "topology/updown/up_down_paths.hpp"

namespace ibweave {

/// Complete tables, each entry a step that `paths` allows, with no attempt at balance. An engine
/// starts from these and rewrites the columns of the hosts.
Lfts route_up_down(const Fabric& fabric, const LidMap& lids, const UpDownPaths& paths,
                   const Workers& workers);

/// Routes all LIDs on `target` alike. `steps` has, by switch, the parallel links to the next one.
/// Those are shared out by the destination's port, which no other host's coming changes, plus
/// the switch's number in `turns` if there are any.
void fill_columns(const Fabric& fabric, const LidMap& lids,
                  std::span<const std::span<const LinkIndex>> steps, SwitchIndex target, Lfts& lfts,
                  std::span<const unsigned> turns = {});

}  // namespace ibweave
