#pragma once

#include "drain/part_usage.hpp"
#include "plan/inputs.hpp"

namespace ibweave {

/// What the switches tell of whoever routed last, to an SM that is taking charge.
class FormerMaster {
public:
    /// `state` may be null. Both must outlive it.
    FormerMaster(const Observation& observation, const UnicastState* state);

    /// Whether the switches hold routes that are not the state's.
    bool has_routed() const { return has_routed_; }

    bool uses(const Drain& drain) const;

    /// Whether it uses the part, and passes for ibweave. Another engine knows nothing of drains.
    bool has_ended(const Drain& drain) const { return uses(drain) && passes_for_ibweave(); }

    /// The names of the parts that it has drained, but for those that the `known` drains account
    /// for. A `current` state, which no other master has followed, accounts for its idle cables
    /// too.
    std::vector<std::string> find_drains_beside(std::span<const std::string> known,
                                                bool current) const;

private:
    const PartUsage& usage() const;
    bool passes_for_ibweave() const;

    const Observation& observation_;
    const Fabric& fabric_;
    std::optional<SnapshotView> view_;
    std::optional<Lfts> stored_;
    bool has_routed_ = false;
    Lazy<PartUsage> usage_;
    Lazy<bool> passes_for_ibweave_;
};

}  // namespace ibweave
