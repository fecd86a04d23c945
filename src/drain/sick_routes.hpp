#pragma once

#include "drain/usable_fabric.hpp"
#include "tables/read_tables.hpp"

namespace ibweave {

/// The links by which the sick switches send hosts' packets, and would go on sending them.
std::vector<LinkIndex> links_pinned_by_the_sick(const Fabric& fabric, const LidMap& lids,
                                                const ReadTables& read);

/// Whether hosts that only a sick switch leads to may be reached through it.
enum class Transit : std::uint8_t { WhereNeeded, None };

/// Turns LFTs that `usable` has extended into those that the switches can be brought to hold. The
/// sick ones must be excluded.
UnicastRouting fit_to_the_sick(const UsableFabric& usable, const ReadTables& read,
                               UnicastRouting extended, Transit transit);

}  // namespace ibweave
