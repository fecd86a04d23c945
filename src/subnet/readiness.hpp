#pragma once

#include "subnet/settings.hpp"
#include "unicast/prepared_repair.hpp"
#include "verify/precedent.hpp"

namespace ibweave {

/// What is worked out between sweeps, so that lost cables are soon routed around.
struct Readiness {
    /// Whether it is of use for this fabric. If so, `lost` is set.
    bool meets(const Fabric& fabric, const LidMap& lids) {
        lost = precedent.links_lost(fabric, lids).value_or(std::vector<LinkIndex>());
        return !lost.empty() && repair->suits(fabric, lost);
    }

    Engine engine;
    Precedent precedent;
    std::unique_ptr<PreparedRepair> repair;
    std::vector<LinkIndex> lost;
};

}  // namespace ibweave
