#pragma once

#include "subnet/forest.hpp"

namespace ibweave {

/// Warns if balancing `groups` afresh would be clearly better than the forest's `trees`.
void compare_with_fresh_trees(const Forest& forest, const MulticastTables& trees,
                              std::span<const Group> groups, const Settings& settings,
                              const Log& log);

}  // namespace ibweave
