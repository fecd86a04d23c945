#pragma once

#include <optional>
#include <span>

#include "update/conflicts.hpp"

namespace ibweave {

/// Fills one stage with entries that close no cycle and drop no packet.
class RouteMoves {
public:
    struct Limits {
        ChannelOrder tolerated;  ///< The wanted turns, and the installed ones that fit with them.

        /// All installed turns. Nothing if all of them are tolerated.
        std::optional<ChannelOrder> installed;
    };

    /// No detour begins at one of the `sick`, or leads to one. They must outlive it, like what
    /// `tracer` and `delivery` refer to.
    RouteMoves(const Fabric& fabric, std::span<const SickSwitch> sick, Limits limits,
               TurnTracer tracer, Delivery delivery);

    enum class Scope : std::uint8_t { BrokenLids, AllLids };

    /// Changes `after`, which starts as a copy of `before`. False if no entry could be changed.
    bool move(Lid lid, std::span<const Port> before, std::span<Port> after,
              std::span<const Port> wanted, Scope scope);

private:
    bool try_port(SwitchIndex at, Port port);
    bool try_detour(SwitchIndex at);

    const Fabric& fabric_;
    std::span<const SickSwitch> sick_;
    Limits limits_;
    TurnTracer tracer_;
    Delivery delivery_;
    std::span<const Port> before_;
    std::span<Port> after_;
};

}  // namespace ibweave
