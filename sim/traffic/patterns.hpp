#pragma once

#include <memory>
#include <span>
#include <string>

#include "demand/job_list.hpp"
#include "traffic/workload.hpp"

namespace ibweave {

struct TrafficRequest {
    std::string pattern = "uniform";  ///< Such as "shift:2".
    std::uint32_t message_flits = 1;
    bool once = false;                    ///< Each source sends one message, at the start.
    bool to_self = false;                 ///< Whether uniform traffic includes the source.
    std::shared_ptr<const JobList> jobs;  ///< For the patterns of jobs. It may be null.
};

/// One to a line.
std::string list_patterns();

/// `known_groups` are for the pattern "groups". Throws InputError if the pattern does not exist or
/// does not suit the fabric.
Workload make_workload(const Fabric& fabric, const TrafficRequest& request,
                       std::span<const Group> known_groups, std::uint64_t seed);

}  // namespace ibweave
