#pragma once

#include <memory>

#include "drain/exclusion.hpp"
#include "tables/routed_groups.hpp"
#include "tables/unicast_routing.hpp"

namespace ibweave {

using SharedRouting = std::shared_ptr<const UnicastRouting>;

/// The same routes in the usable fabric and in the whole.
struct Extension {
    const Lfts& usable;
    const Lfts& whole;
};

/// What is left of a fabric without its excluded parts, with indices of its own. Engines route that
/// alone, and this extends their tables to the whole. If nothing is excluded, it copies no table.
class UsableFabric {
public:
    /// `whole` and `lids` must outlive it.
    UsableFabric(const Fabric& whole, const LidMap& lids, Exclusion exclusion = {});

    /// As `earlier`, in a whole fabric that has since `lost` some usable links.
    UsableFabric(const Fabric& whole, const LidMap& lids, const UsableFabric& earlier,
                 std::span<const LinkIndex> lost);

    const Fabric& whole() const { return whole_; }
    const LidMap& whole_lids() const { return whole_lids_; }
    const Fabric& fabric() const { return rest_ ? rest_->first : whole_; }
    const LidMap& lids() const { return rest_ ? rest_->second : whole_lids_; }
    bool is_whole() const { return !rest_; }

    /// Whether routes between hosts may take this cable of the whole.
    bool has_cable(LinkIndex cable) const;

    bool has_switch(SwitchIndex at) const { return !rest_ || !exclusion_.switches[at]; }

    /// The links from an excluded switch to usable ones, by cables that are not excluded
    /// themselves.
    std::vector<LinkIndex> doors_of(SwitchIndex at) const;

    /// Adds routes from and to the excluded switches. It has the LFTs, the ranks, the path
    /// selection and the VLs, and nothing that only an engine needs.
    /// It shares the columns that have not changed since an `earlier` result, which may be null.
    SharedRouting extend(SharedRouting usable, const Extension* earlier = nullptr) const;
    MulticastTree extend(MulticastTree tree) const;
    RoutedGroup extend(RoutedGroup group) const;

    /// The entries of the usable switches for their LIDs. Nothing if that is all of them.
    std::optional<Lfts> restrict(const Lfts& lfts) const;

    /// The same links between switches in the usable fabric. Nothing unless it has them all.
    std::optional<std::vector<LinkIndex>> restrict(std::span<const LinkIndex> links) const;

    template <typename SomeGroup>
    SomeGroup restrict_group(SomeGroup group) const {
        return rest_ ? carry_over(std::move(group), whole_, fabric()) : std::move(group);
    }

private:
    /// Usable switches that follow each other in the whole too.
    struct Run {
        SwitchIndex first = 0;
        SwitchIndex size = 0;
    };

    void hang_excluded_switches();
    Lid model_for(Lid lid) const;
    Lfts extend(const Lfts& served, const Extension* earlier) const;
    void fill_column(Lid lid, std::span<const Port> served, std::span<Port> column) const;
    VlAssignment extend(const VlAssignment& vls) const;

    const Fabric& whole_;
    const LidMap& whole_lids_;
    Exclusion exclusion_;
    std::optional<std::pair<Fabric, LidMap>> rest_;
    std::vector<SwitchIndex> in_whole_;  ///< By usable switch.
    std::vector<Run> runs_;

    /// By switch of the whole: the usable one that it is, or that it hangs from.
    std::vector<SwitchIndex> anchor_;
    std::vector<LinkIndex> uplink_;     ///< By switch of the whole; no_index if it is usable.
    std::vector<SwitchIndex> hanging_;  ///< Each after the one that it hangs from.
};

}  // namespace ibweave
