#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "fabric/fabric.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

/// Something that happens to one part of an emulated fabric.
struct Event {
    enum class Kind : std::uint8_t {
        LinkDown,
        LinkUp,
        LinkRate,
        SwitchDown,
        SwitchUp,
        Join,
        Leave,
        Rebalance,
        Drain,
        Undrain
    };

    Kind kind = Kind::Rebalance;
    /// The cable, which may be a host's. For a switch, its port 0; for a member, its cable.
    LinkIndex link = no_index;
    Rate rate;
    std::size_t group = 0;
};

/// The events between two sweeps.
using EventBatch = std::vector<Event>;

/// What discovery would find.
struct Discovery {
    Inventory inventory;             ///< Possibly in several pieces.
    std::vector<Endpoint> stranded;  ///< Hosts that are running, but whose switch is not.
};

/// A fabric whose parts fail and return, and the groups that its hosts want to be in. A host that
/// returns joins its groups again.
class EmulatedFabric {
public:
    /// `whole` must outlive it. `groups` name its endpoints.
    EmulatedFabric(const Fabric& whole, std::vector<Group> groups);

    void apply(const Event& event);
    Discovery discovery() const;

    const Fabric& whole() const { return whole_; }
    const std::vector<Group>& groups() const { return groups_; }

    /// The events that would bring back every part, at its first rate.
    EventBatch restoration() const;

private:
    /// One link for both ends of a cable.
    LinkIndex cable_of(LinkIndex link) const;
    void set_membership(const Event& event, bool member);

    const Fabric& whole_;
    std::vector<Group> groups_;
    std::vector<bool> members_send_;  ///< By group.
    std::set<LinkIndex> down_;
    std::map<LinkIndex, Rate> rates_;
};

}  // namespace ibweave
