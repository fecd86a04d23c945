#pragma once

#include <memory>

#include "unicast/repair/repair_context.hpp"

namespace ibweave {

/// The start of the repair for cables that are yet to be lost. Below, `later` is the fabric that it
/// was prepared for, without the `lost` links. Those are sorted, and have both ends of each cable.
class PreparedRepair {
public:
    /// `routing` is what the context's state has installed, and must outlive it.
    PreparedRepair(RepairContext context, const UnicastRouting& routing);

    /// Whether each switch still has a cable up, so that the order holds.
    bool keeps_its_order(std::span<const LinkIndex> lost) const;

    /// Whether the cables that count as lateral are those that did.
    bool keeps_its_graph(const Topology& later, std::span<const LinkIndex> lost) const;

    struct Result {
        UnicastRouting routing;
        std::shared_ptr<const UpDownContext> updown;  ///< The steps that are left.
    };

    /// Only if it keeps both. Threads may run it side by side.
    Result run(const Request& later, std::span<const LinkIndex> lost) const;

private:
    std::vector<std::vector<SwitchIndex>> find_suspects(const UpDownContext& later,
                                                        std::span<const LinkIndex> lost) const;

    RepairContext before_;
    UpDownContext updown_;
    const Lfts& installed_;
    std::vector<Loads> loads_;  ///< By offset.
    bool may_omit_cables_;      ///< Lateral ones, and a fault may change which.
};

}  // namespace ibweave
