#pragma once

#include "update/stage.hpp"

namespace ibweave {

/// Two proven stages to the `wanted` LFTs, if these will do: first the entries that hosts' routes
/// will pass, and then the others. It looks only at the revision. Otherwise there are none.
std::vector<Stage> stages_with_idle_entries_last(const Fabric& fabric,
                                                 const std::vector<bool>& active,
                                                 const Revision& revision, const Lfts& wanted,
                                                 const TreesOnSls& trees);

}  // namespace ibweave
