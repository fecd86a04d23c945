#pragma once

#include <optional>

#include "demand/job_list.hpp"
#include "demand/nodes.hpp"

namespace ibweave {

/// One that runs on its own, as a ring's flows do, at `share` of the hosts' rate.
struct Flow {
    EndpointIndex source = no_index;
    EndpointIndex destination = no_index;
    float share = 1;
};

/// Each sender shares its rate evenly among all receivers but itself.
struct Exchange {
    std::vector<EndpointIndex> senders;
    std::vector<EndpointIndex> receivers;
};

/// A job's traffic in one fabric. It has its flows at one time, and its exchanges at another.
struct Job {
    std::string name;
    JobId id{};
    JobId id_with_ports{};  ///< It changes when ports come or go.
    double weight = 1;
    unsigned node_count = 0;  ///< Of those that were found.
    float gigabits = 1;       ///< Of its fastest port.
    std::vector<Flow> flows;
    std::vector<Exchange> exchanges;    ///< The all-to-all of each rail, in rank order.
    bool spans_switches = false;        ///< Or else no table matters to it.
    bool keeps_fair_routes = false;     ///< Only routes over an overloaded link may move for it.
    std::vector<std::string> warnings;  ///< Safe to print.
};

/// In the order of the list. Nodes that are unknown or repeated are left out, with a warning.
std::vector<Job> find_jobs(const Fabric& fabric, const JobList& list);

/// The traffic that is known to matter in one fabric.
struct KnownTraffic {
    /// `list` may be null.
    KnownTraffic(const Fabric& fabric, const JobList* list);

    bool matters() const;

    std::vector<Job> jobs;

    /// The ports that the site's files or the list name, with those of a server together. The
    /// files do not count if they name most of the hosts, as they then only give an order.
    std::vector<EndpointIndex> storage;
    std::optional<std::string> unknown_storage;  ///< A warning.
};

}  // namespace ibweave
