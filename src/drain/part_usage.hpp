#pragma once

#include "tables/lfts.hpp"
#include "topology/topology.hpp"

namespace ibweave {

/// What a set of LFTs does with each part of a fabric. It needs no LIDs, as those may have moved.
class PartUsage {
public:
    /// The topology's fabric must outlive it. `telling` says by link which cables carry data, and
    /// leave a switch that takes its LFT.
    PartUsage(Topology topology, const Lfts& lfts, const std::vector<bool>& telling);

    /// Whether a route between hosts passes this cable, or this switch if `part` is its port 0.
    bool carries_traffic(LinkIndex part) const;

    /// Whether neither end of the cable has an entry that leads into it.
    bool is_idle(LinkIndex cable) const;

    /// Whether some switch has no route to another, as under ftree or updn.
    bool has_gaps() const { return has_gaps_; }

    /// The parts that the LFTs avoid as they would drained ones, each as its port 0 or as one end.
    /// Only idle cables that are `suspect`, by link, count as evidence.
    std::vector<LinkIndex> find_drained(const std::vector<bool>& suspect) const;

private:
    void follow_routes(std::span<const Port> column);
    bool spreads_as_a_rule(const std::vector<bool>& telling) const;
    bool is_lateral(LinkIndex cable) const;
    bool has_no_use_for(LinkIndex cable) const;
    bool hangs(SwitchIndex at) const;

    Topology topology_;
    const Fabric& fabric_;
    std::vector<bool> has_entry_;        ///< By link.
    std::vector<bool> has_hosts_entry_;  ///< Likewise, for a host's LID.
    std::vector<unsigned> traffic_;  ///< By link: the hosts' LIDs to which some host sends by it.
    bool has_gaps_ = false;
    bool spreads_ = false;
};

}  // namespace ibweave
