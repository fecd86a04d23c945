#pragma once

#include "drain/exclusion.hpp"
#include "tables/mfts.hpp"
#include "tables/unicast_routing.hpp"

namespace ibweave {

/// What is left of a fabric without its excluded parts. Engines route that alone, and this extends
/// their tables to the whole.
class ServiceFabric {
public:
    /// `whole` and `lids` must outlive it.
    ServiceFabric(const Fabric& whole, const LidMap& lids, const Exclusion& exclusion);

    const Fabric& whole() const { return whole_; }
    const LidMap& whole_lids() const { return whole_lids_; }
    const Fabric& fabric() const { return fabric_; }
    const LidMap& lids() const { return lids_; }

    /// Adds routes from and to the excluded switches. It has the LFTs, the ranks, the path
    /// selection and the VLs, and nothing that only an engine needs.
    UnicastRouting extend(const UnicastRouting& routing) const;
    MulticastTree extend(MulticastTree tree) const;

    /// The entries of the switches in service, for the LIDs in service.
    Lfts restrict(const Lfts& lfts) const;

private:
    void hang_excluded_switches(const Exclusion& exclusion);
    void fill_column(Lid lid, const Lfts& served, std::span<Port> column) const;
    VlAssignment extend(const VlAssignment& vls) const;

    const Fabric& whole_;
    const LidMap& whole_lids_;
    Fabric fabric_;
    LidMap lids_;
    std::vector<SwitchIndex> in_whole_;  ///< By switch in service.

    /// By switch of the whole: the one in service that it is, or that it hangs from.
    std::vector<SwitchIndex> anchor_;
    std::vector<LinkIndex> uplink_;     ///< By switch of the whole; no_index if it is in service.
    std::vector<SwitchIndex> hanging_;  ///< Each after the one that it hangs from.
};

}  // namespace ibweave
