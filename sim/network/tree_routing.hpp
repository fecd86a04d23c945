#pragma once

#include "network/routing.hpp"
#include "network/spanning_forest.hpp"
#include "tables/mfts.hpp"
#include "topology/recognise/mport_tree.hpp"

#include <map>

namespace ibweave {

struct Failure {
    SwitchPort part;  ///< A cable, or with port 0 the whole switch.
    Time time = 0;
};

inline constexpr std::size_t most_failures = 1000;

/// Multicast in a k-ary n-tree by the switches' labels, with local detours round faults.
class TreeRouting : public Routing {
public:
    /// `fabric` is the one that `tree` labels, with or without spare hardware, and must outlive the
    /// routing. Throws RoutingError for a tree too wide for the end-routing vector.
    TreeRouting(const Fabric& fabric, MportTree tree, std::vector<Group> groups = {},
                std::span<const Failure> failures = {});

    /// Without faults, only the first is used.
    unsigned vls() const override { return fails_at_.empty() ? 1 : 6; }
    Header address(EndpointIndex source, EndpointIndex destination) const override;
    Header address_group(EndpointIndex source, std::size_t group) const override;
    void route(const Header& header, const Position& position,
               std::vector<Exit>& exits) const override;
    std::span<const Time> failure_times() const override { return fails_at_; }
    EndpointIndex sending_port(EndpointIndex host, Time now) const override;
    EndpointIndex host_behind(EndpointIndex port) const override;

    Header address_hosts(EndpointIndex source, std::vector<EndpointIndex> hosts) const;

    unsigned label_of(EndpointIndex host) const { return label_[host]; }
    /// The hosts outside the largest piece that the failures leave.
    std::vector<EndpointIndex> hosts_cut_off() const;

private:
    class Decision;

    void lay_out_failures(std::span<const Failure> failures);
    bool is_alive(LinkIndex link, Time now) const {
        return fails_at_.empty() || now < fails_at_[link];
    }
    const SpanningForest& forest_at(Time now) const {
        return std::prev(forests_.upper_bound(now))->second;
    }
    /// The port by which `host` can be reached from `at`, or no_index.
    EndpointIndex receiving_port(EndpointIndex host, SwitchIndex at, Time now) const;

    const Fabric& fabric_;
    MportTree tree_;
    std::vector<Group> groups_;
    std::vector<unsigned> label_;   ///< By endpoint: the digits of its host, as one number.
    std::vector<unsigned> powers_;  ///< Of k.
    std::vector<EndpointIndex> second_ports_;  ///< By label.
    std::vector<Time> fails_at_;
    std::map<Time, SpanningForest> forests_;  ///< By the time from which each holds.
};

}  // namespace ibweave
