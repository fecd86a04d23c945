#pragma once

#include "tables/routed_groups.hpp"

namespace ibweave {

/// Gives channels the LIDs that they had in `previous`, and merges again those that were merged. A
/// group is known by its name, or else by its place in the list. A LID is not inherited if it lies
/// past `table_size` or some group now names it.
void inherit_lids(std::span<RoutedGroup> groups, std::span<const RoutedGroup> previous,
                  unsigned table_size);

}  // namespace ibweave
