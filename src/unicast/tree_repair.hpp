#pragma once

#include <memory>
#include "support/parallel.hpp"
#include "tables/memory.hpp"
#include "unicast/repairs.hpp"

namespace ibweave {

/// How a fresh routing would order the switches.
enum class Order : std::uint8_t { Tree, Peeled };

/// Repairs of up-then-down tables. If the cables between switches are as remembered, they change no
/// entry of a port that has stayed. The first three arguments must outlive the result.
Repairs repairs_of_tree(const Fabric& fabric, const LidMap& lids, const Memory& memory,
                        bool ignore_speeds, const Workers& workers, Order order = Order::Tree);

/// The thorough repair for cables yet to be lost from `fabric`, whose tables are `routing` and are
/// installed in `memory`. All must outlive the result, which is null while the plan's order is
/// broken.
std::unique_ptr<PreparedRepair> prepare_repair_of_tree(const Fabric& fabric, const LidMap& lids,
                                                       const UnicastRouting& routing,
                                                       const Memory& memory, bool ignore_speeds,
                                                       const Workers& workers, Order order);

}  // namespace ibweave
