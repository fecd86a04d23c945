#pragma once

#include "unicast/engine.hpp"

namespace ibweave {

/// An engine whose routes on one VL are up*/down* under some order of the switches. All such
/// engines repair alike, and can take over each other's LFTs.
class UpDownEngine : public Engine {
public:
    UpDownEngine(const Traits& traits, Order order) : Engine(traits), order_(order) {}

    std::optional<Repairs> repairs(const Request& request,
                                   const UnicastState& state) const override;
    std::unique_ptr<PreparedRepair> prepare_repair(const Request& request,
                                                   const UnicastRouting& routing,
                                                   const UnicastState& state) const override;

private:
    Order order_;
};

/// If the cables between switches are as in `state`, these change no entry of a port that has
/// stayed. `state`, and all that `request` refers to, must outlive them.
Repairs up_down_repairs(const Request& request, const UnicastState& state, Order order);

}  // namespace ibweave
