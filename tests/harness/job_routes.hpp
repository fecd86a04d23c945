// What the tests of routes for jobs and storage share.

#pragma once

#include "harness/judged_history.hpp"
#include "harness/routes.hpp"
#include "harness/scheduler.hpp"

namespace ibweave::testing {

inline std::shared_ptr<const JobList> scattered_jobs(const Inventory& inventory,
                                                     std::uint64_t seed) {
    Scheduler scheduler(Fabric(inventory), seed);
    scheduler.run(200);
    return scheduler.jobs();
}

inline Settings with_jobs(JobList list) {
    return {.jobs = std::make_shared<const JobList>(std::move(list))};
}

inline void expect_only_lids_of(std::span<const JobEntry> jobs, const OfflineSubnet& subnet,
                                const Lfts& before) {
    std::set<std::string_view> nodes;
    for (const JobEntry& job : jobs) nodes.insert(job.nodes.begin(), job.nodes.end());
    for (Lid lid{1}; lid <= subnet.lids().highest(); lid = lid + 1) {
        if (std::ranges::equal(before.column(lid), subnet.unicast().lfts.column(lid))) continue;
        EXPECT_THAT(nodes,
                    Contains(node_name(subnet.fabric().endpoints()[subnet.lids().owner(lid)])));
    }
}

inline std::vector<LinkIndex> cables_on_the_route(const OfflineSubnet& subnet, EndpointIndex from,
                                                  EndpointIndex to) {
    std::vector<LinkIndex> path = path_of(subnet, from, subnet.lids().block(to).base);
    path.pop_back();
    return path;
}

/// `plain` is the pace with no routes for jobs.
inline void expect_no_loss(std::span<const JobPace> plain, std::span<const JobPace> before,
                           std::span<const JobPace> after) {
    for (std::size_t job = 0; job < before.size(); ++job) {
        for (const JobPattern pattern : job_patterns) {
            const Pace& had = before[job].patterns[pattern];
            const Pace& has = after[job].patterns[pattern];
            EXPECT_GE(has.alone, 0.979 * had.alone) << job << pattern_words[pattern];
            EXPECT_GE(has.share, (has_phases(pattern) ? 0.949 : 0.979) *
                                     std::min(had.share, plain[job].patterns[pattern].share))
                << job << pattern_words[pattern];
        }
    }
}

inline double ring_under(const OfflineSubnet& subnet, const JobList& list) {
    return pace_under(subnet, list)[JobPattern::Ring];
}

}  // namespace ibweave::testing
