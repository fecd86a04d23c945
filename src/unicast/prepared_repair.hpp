#pragma once

#include "unicast/situation.hpp"

#include <memory>

namespace ibweave {

/// The thorough one of up_down_repairs, for cables that are yet to be lost. Below, `later` is the
/// fabric that it was prepared for, without the cables of the `lost` links.
class PreparedRepair {
public:
    /// `routing` is what the situation's memory has installed, and must outlive the result. That is
    /// null while the plan's order of the switches is broken, and under Descents::Needed, where
    /// a lost cable can bind switches anywhere.
    static std::unique_ptr<PreparedRepair> after(Situation situation,
                                                 const UnicastRouting& routing);

    bool suits(const Fabric& later, std::span<const LinkIndex> lost) const;

    /// Only if it suits. What was prepared is used up.
    UnicastRouting run(const Fabric& later, std::span<const LinkIndex> lost) &&;

private:
    PreparedRepair(Situation situation, const UnicastRouting& routing);

    bool keeps_its_rank(const Fabric& later, SwitchIndex at) const;

    Situation before_;
    const UnicastTables& installed_;
    Terrain terrain_;
    UnicastTables tables_;
    Loads loads_;
    bool may_omit_cables_;  ///< Lateral ones, and a fault may change which.
};

}  // namespace ibweave
