// The model of the jobs' pace, against a twin that follows each flow by itself.

#include <gmock/gmock.h>

#include "harness/fabrics.hpp"
#include "harness/property.hpp"
#include "harness/routes.hpp"
#include "harness/scheduler.hpp"
#include "jobs/cabling_bound.hpp"

namespace ibweave::testing {

namespace {

using LoadsOfAPhase = std::map<LinkIndex, double>;

class PlainPaces {
public:
    explicit PlainPaces(const OfflineSubnet& subnet) : subnet_(subnet) {}

    std::vector<LoadsOfAPhase> phases_of(const Job& job, JobPattern pattern) const {
        std::vector<LoadsOfAPhase> phases(1);
        for (const std::vector<EndpointIndex>& rail : job.rails) {
            const auto ranks = static_cast<std::uint32_t>(rail.size());
            for (std::uint32_t rank = 0; rank < ranks; ++rank) {
                for (const auto [phase, to, share] : flows_from(rank, ranks, pattern)) {
                    phases.resize(std::max<std::size_t>(phases.size(), phase + 1));
                    send(job, {rail[rank], rail[to], share}, phases[phase]);
                }
            }
        }
        return phases;
    }

private:
    struct RankFlow {
        std::uint32_t phase;
        std::uint32_t to;
        float share = 1;
    };

    static std::vector<RankFlow> flows_from(std::uint32_t rank, std::uint32_t ranks,
                                            JobPattern pattern) {
        if (pattern == JobPattern::Ring) return {{0, (rank + 1) % ranks}};
        if (pattern == JobPattern::BackwardRing) return {{0, (rank + ranks - 1) % ranks}};
        std::vector<RankFlow> flows;
        if (pattern == JobPattern::Trees) {
            const auto neighbours = neighbours_in_two_trees(ranks);
            for (const std::uint32_t to : neighbours[rank]) flows.push_back({0, to, 0.25F});
        } else if (pattern == JobPattern::Xor) {
            const XorSteps steps(ranks);
            for (unsigned step = 0; step < steps.count() && steps.takes_part(rank); ++step)
                flows.push_back({step, steps.partner(rank, step)});
        } else {
            const float share = 1 / static_cast<float>(ranks - 1);
            for (std::uint32_t shift = 1; shift < ranks; ++shift)
                flows.push_back(has_phases(pattern) ? RankFlow{shift - 1, (rank + shift) % ranks}
                                                    : RankFlow{0, (rank + shift) % ranks, share});
        }
        return flows;
    }

    void send(const Job& job, Flow flow, LoadsOfAPhase& loads) const {
        const PathSelection* steering = subnet_.last().steering();
        const Lid lid = steering != nullptr
                            ? select_lid(*steering, subnet_.lids(), flow.source, flow.destination)
                            : subnet_.lids().block(flow.destination).base;
        for (const LinkIndex link : path_of(subnet_, flow.source, lid))
            loads[link] += flow.share * job.gigabits / subnet_.fabric().links()[link].gigabits;
    }

    const OfflineSubnet& subnet_;
};

double time_of(const LoadsOfAPhase& own, const LoadsOfAPhase& total) {
    double time = 1;
    for (const auto& [link, load] : own) time = std::max(time, total.at(link));
    return time;
}

/// By job, at moments that are drawn at random.
std::vector<double> mean_times(std::span<const std::vector<LoadsOfAPhase>> jobs, int moments) {
    std::mt19937_64 random(1);
    std::vector<double> times(jobs.size());
    std::vector<const LoadsOfAPhase*> now(jobs.size());
    for (int moment = 0; moment < moments; ++moment) {
        LoadsOfAPhase total;
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            now[job] = &jobs[job][random() % jobs[job].size()];
            for (const auto& [link, load] : *now[job]) total[link] += load;
        }
        for (std::size_t job = 0; job < jobs.size(); ++job)
            times[job] += time_of(*now[job], total) / moments;
    }
    return times;
}

void expect_the_twins_paces(const OfflineSubnet& subnet, const JobList& list, JobPattern pattern,
                            std::span<const JobPace> paces) {
    std::vector<std::vector<LoadsOfAPhase>> jobs;
    for (const Job& job : find_jobs(subnet.fabric(), list))
        jobs.push_back(PlainPaces(subnet).phases_of(job, pattern));
    const std::vector<double> together = mean_times(jobs, has_phases(pattern) ? 600 : 1);
    for (std::size_t job = 0; job < jobs.size(); ++job) {
        double alone = 0;
        for (const LoadsOfAPhase& phase : jobs[job])
            alone += time_of(phase, phase) / static_cast<double>(jobs[job].size());
        const Pace& pace = paces[job].patterns[pattern];
        EXPECT_NEAR(pace.alone * alone, 1, 1e-3) << pattern_words[pattern];
        EXPECT_NEAR(pace.share * together[job], 1, has_phases(pattern) ? 0.15 : 1e-3)
            << pattern_words[pattern];
        EXPECT_EQ(pace.limits.empty(), pace.share == 1) << pattern_words[pattern];
    }
}

}  // namespace

TEST(Collectives, TwoTreesFillNoHostsCableAndSpanAllRanks) {
    for (std::uint32_t ranks = 2; ranks <= 70; ++ranks) {
        std::size_t ends = 0;
        for (const auto& neighbours : neighbours_in_two_trees(ranks)) {
            EXPECT_THAT(neighbours.size(), ::testing::AllOf(::testing::Ge(2U), ::testing::Le(4U)));
            ends += neighbours.size();
        }
        EXPECT_EQ(ends, 4 * (ranks - 1));
    }
    // The tree in NCCL's own description, and its mirror image.
    EXPECT_THAT(neighbours_in_two_trees(14)[8], ::testing::UnorderedElementsAre(0, 4, 12, 7));
}

TEST(Collectives, XorStepsPairTheRanksThatAreLeftAfterFolding) {
    const XorSteps steps(6);
    EXPECT_EQ(steps.count(), 2U);
    EXPECT_FALSE(steps.takes_part(0) || steps.takes_part(2));
    EXPECT_EQ(steps.partner(1, 0), 3U);
    EXPECT_EQ(steps.partner(1, 1), 4U);
    EXPECT_EQ(steps.partner(5, 1), 3U);
}

TEST(Collectives, LayoutsHaveTheUsualSizes) {
    EXPECT_THAT(senders_in_layouts(64)[21], ::testing::ElementsAre(20, 19, 18, 17, 16, 23, 22, 20,
                                                                   22, 17, 25, 5, 37, 20, 5, 37));
}

TEST(JobPace, IsThatOfThePlainTwinAndWithinWhatTheCablingAllows) {
    check_property(25, [] {
        const auto subnet = routed(
            draw_small_shape(),
            {.lmc = {LmcRequest::Kind::Fixed, draw(0U, 2U)}, .steer_paths = draw(0, 1) == 0});
        Scheduler scheduler(subnet->fabric(), draw(0, 1000));
        scheduler.run(60);
        const std::vector<JobPace> paces = paces_under(*subnet, *scheduler.jobs());
        for (const JobPattern pattern : job_patterns)
            expect_the_twins_paces(*subnet, *scheduler.jobs(), pattern, paces);
        const std::vector<Job> jobs = find_jobs(subnet->fabric(), *scheduler.jobs());
        const std::vector<JobShares> allowed = shares_that_the_cabling_allows(
            JobTraffic(subnet->last().scene().request, jobs, subnet->last().steering()));
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            for (const JobPattern pattern : job_patterns)
                EXPECT_LE(paces[job].patterns[pattern].alone, allowed[job].alone[pattern] + 1e-3);
        }
    });
}

}  // namespace ibweave::testing
