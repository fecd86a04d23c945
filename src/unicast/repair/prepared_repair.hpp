#pragma once

#include <memory>

#include "unicast/repair/repair_context.hpp"

namespace ibweave {

/// The start of the repair for cables that are yet to be lost. Below, `later` is the fabric that it
/// was prepared for, without the cables of the `lost` links.
class PreparedRepair {
public:
    /// `routing` is what the context's state has installed, and must outlive the result. That is
    /// null while the home order of the switches is broken, and under Descents::Needed, where a
    /// lost cable can bind switches anywhere.
    static std::unique_ptr<PreparedRepair> after(RepairContext context,
                                                 const UnicastRouting& routing);

    bool suits(const Topology& later, std::span<const LinkIndex> lost) const;

    /// Only if it suits. What was prepared is used up.
    UnicastRouting run(const Request& later, std::span<const LinkIndex> lost) &&;

private:
    PreparedRepair(RepairContext context, const UnicastRouting& routing);

    bool keeps_its_rank(const Fabric& later, SwitchIndex at) const;

    RepairContext before_;
    UpDownContext updown_;
    KnownStart start_;
    bool may_omit_cables_;  ///< Lateral ones, and a fault may change which.
};

}  // namespace ibweave
