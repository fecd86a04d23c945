#pragma once

#include <span>
#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

/// Who sends to whom. A link's load is the number of these routes that cross it, so the demand
/// decides what is balanced and measured. It has no bearing on safety: every LID is routed.
class Demand {
public:
    /// Every host sends to every other.
    static Demand uniform(const Fabric& fabric);

    /// The same among `hosts` alone, which must not repeat.
    static Demand uniform_among(const Fabric& fabric, std::span<const EndpointIndex> hosts);

    bool includes(EndpointIndex endpoint) const { return includes_[endpoint]; }

    /// The hosts that take part: on one switch, and in all.
    unsigned hosts_on(SwitchIndex at) const { return hosts_on_[at]; }
    unsigned host_count() const { return host_count_; }

private:
    explicit Demand(const Fabric& fabric)
        : includes_(fabric.endpoint_count()), hosts_on_(fabric.switch_count()) {}

    void include(const Fabric& fabric, EndpointIndex host);

    std::vector<bool> includes_;
    std::vector<unsigned> hosts_on_;
    unsigned host_count_ = 0;
};

}  // namespace ibweave
