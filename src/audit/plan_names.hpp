#pragma once

#include <map>

#include "fabric/cabling_plan.hpp"
#include "fabric/fabric.hpp"

namespace ibweave {

/// Translates between a fabric's ports and a plan's names for them, in any letter case.
class PlanNames {
public:
    /// `fabric` must outlive it.
    explicit PlanNames(const Fabric& fabric);

    /// A switch port, and what is at the other end of its cable. A GUID stands in for a name that
    /// would not lead back to it.
    PlannedEnd near_end(LinkIndex link) const;
    PlannedEnd far_end(LinkIndex link) const;

    /// The switch ports that it may name.
    std::vector<LinkIndex> switch_ports(const PlannedEnd& end) const;

    /// The switch ports whose cable leads to a host port that it may name.
    std::vector<LinkIndex> links_to_hosts(const PlannedEnd& end) const;

    /// A plan has neither the cables inside a chassis, nor those to aggregation nodes.
    bool belongs_in_a_plan(LinkIndex link) const;

    /// The same for all spellings of one end. Throws InputError for a label that it cannot read.
    static std::string key_of(const PlannedEnd& end);

    static bool names_a_switch_port(const PlannedEnd& end);

private:
    /// Such as "MF0;NAME:MCS8500/L06/U2" tells.
    struct Chip {
        std::string device;
        unsigned blade = 0;  ///< 0 outside a director's line boards.
        unsigned unit = 0;
        bool is_in_a_chassis = false;
    };

    static Chip chip_named(std::string_view description);

    const Fabric& fabric_;
    std::vector<Chip> chips_;
    std::multimap<std::tuple<std::string, unsigned, unsigned>, SwitchIndex> switches_;
    std::map<std::string, std::vector<LinkIndex>> hosts_;  ///< Each list is sorted.
};

}  // namespace ibweave
