#pragma once

#include <optional>
#include <set>

#include "demand/job_list.hpp"
#include "demand/nodes.hpp"

namespace ibweave {

/// One that runs on its own, as a ring's flows do, at `share` of the hosts' rate.
struct Flow {
    EndpointIndex source = no_index;
    EndpointIndex destination = no_index;
    float share = 1;
};

/// A job's traffic in one fabric.
struct Job {
    std::string name;
    JobId id{};
    double weight = 1;
    unsigned node_count = 0;  ///< Of those that were found.
    unsigned port_count = 0;  ///< Of those that are up.
    float gigabits = 1;       ///< Of its fastest port.
    std::vector<Flow> flows;  ///< Of its rings, or those that it lists.

    /// The ports of each rail in rank order, unless it lists its flows.
    std::vector<std::vector<EndpointIndex>> rails;
    bool spans_switches = false;        ///< Or else no table matters to it.
    std::vector<std::string> warnings;  ///< Safe to print.
};

// A state records a job by its id, and by that id plus 1 plus the most ports that it has had.

/// Whether it has more ports now than the record `ids` has ever known it to have.
bool has_gained_ports(const Job& job, const std::set<JobId>& ids);

/// Adds to `ids` what the `earlier` record, which may be null, says of the job. If it `is_routed`
/// with all the ports that it has now, that is noted too.
void record_job(const Job& job, const std::set<JobId>* earlier, bool is_routed,
                std::set<JobId>& ids);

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
