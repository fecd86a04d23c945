#pragma once

#include <optional>

#include "fabric/fabric.hpp"

namespace ibweave {

/// How many LIDs each endpoint of a fabric needs, and how many there are.
class LidSpace {
public:
    /// With `lmc_for_switches`, an enhanced port 0 gets a block like a host. `fabric` must outlive
    /// the space.
    LidSpace(const Fabric& fabric, bool lmc_for_switches);

    const Fabric& fabric() const { return fabric_; }

    /// The last LID that every switch's table can hold.
    Lid limit() const { return limit_; }

    unsigned block_size(EndpointIndex endpoint, unsigned lmc) const;
    bool fits(unsigned lmc) const;

    /// The largest LMC up to `wanted` that fits, if any does.
    std::optional<unsigned> largest_fitting(unsigned wanted) const;

    /// Throws RoutingError, naming the LMC that would do, unless `lmc` fits.
    void require_fit(unsigned lmc) const;

private:
    unsigned lids_needed(unsigned lmc) const;

    const Fabric& fabric_;
    bool lmc_for_switches_;
    Lid limit_;
    unsigned block_count_ = 0;  ///< Endpoints whose number of LIDs follows the LMC.
};

}  // namespace ibweave
