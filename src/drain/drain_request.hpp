#pragma once

#include "drain/exclusion.hpp"
#include "tables/routing_state.hpp"

namespace ibweave {

/// The drains of one sweep. Those that the installed tables keep already go before new ones.
class DrainRequest {
public:
    /// `usable` shows the parts that the installed tables use, and is null if none are known.
    /// `fabric` must outlive the request.
    DrainRequest(const Fabric& fabric, const LidMap& lids, std::span<const std::string> names,
                 const SnapshotView* usable);

    /// Drains that an earlier sweep has settled, in a fabric with the same indices.
    DrainRequest(const Fabric& fabric, std::vector<Drain> settled)
        : fabric_(&fabric), drains_(std::move(settled)), is_new_(drains_.size()) {}

    Exclusion decide(const PoorCables& poor);

    /// Those that have waited among the `earlier` go on waiting for the same cause. They are tried
    /// again only in a sweep that has no other new drain, and that `is_calm`.
    void keep_waiting(std::span<const Drain> earlier, bool is_calm);

    /// Makes the new drains wait. False if there are none.
    bool postpone_new_ones(const std::string& cause);

    const std::vector<Drain>& drains() const { return drains_; }

private:
    const Fabric* fabric_;
    std::vector<Drain> drains_;
    std::vector<bool> is_new_;  ///< By drain: whether the installed tables may use its part.
};

/// The names of the parts that the state's tables keep free of traffic.
std::vector<std::string> drains_behind(const UnicastState& state);

}  // namespace ibweave
