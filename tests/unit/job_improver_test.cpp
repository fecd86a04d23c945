// The searches for jobs' routes that run beside the sweeps.

#include "control/job_improver.hpp"

#include <thread>

#include "formats/config/jobs_file.hpp"
#include "harness/job_routes.hpp"
#include "support/sequences.hpp"

namespace ibweave::testing {

namespace {

/// A search that is no fitting of a draft waits until it is let go, or told to stop.
class BesideTheSweeps : public ::testing::Test {
protected:
    BesideTheSweeps() { subnet.intent.is_awaited = true; }

    std::shared_ptr<const ReadyJobRoutes> find(const Sweep& swept, const Workers& workers,
                                               const ReadyJobRoutes* draft) {
        ++(draft != nullptr ? fittings : searches);
        while (draft == nullptr && is_held) {
            try {
                workers.stop_if_cancelled();
            } catch (const Cancelled&) {
                ++cancelled;
                throw;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        return find_job_routes(swept, workers, draft);
    }

    /// Returns what the improver had for it.
    std::shared_ptr<const ReadyJobRoutes> sweep(const JobList& list, const Fabric& cabled) {
        const bool has_changed = !are_the_same(subnet.intent.settings.jobs.get(), &list);
        subnet.intent.settings.jobs = std::make_shared<const JobList>(list);
        const Observation observation{{cabled, Workers(1)}, fresh_lids(cabled, {})};
        auto ready = subnet.intent.ready_job_routes = improver.take(observation, subnet.intent);
        subnet.sweep(cabled);
        improver.follow(subnet.rollout().shared_sweep(), {.has_changed = has_changed});
        return ready;
    }

    template <typename Condition>
    static bool comes_true(Condition condition) {
        for (int poll = 0; poll < 30'000; ++poll) {
            if (condition()) return true;
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        return false;
    }

    void scatter_jobs() {
        for (int batch = 0; batch < 30; ++batch) {
            scheduler.run(3);
            sweep(*scheduler.jobs(), fabric);
        }
    }

    const Fabric fabric{mport(16, 2)};
    Scheduler scheduler{fabric, 1};
    OfflineSubnet subnet{{}, log_nothing};
    std::atomic<bool> is_held = true;
    std::atomic<unsigned> searches = 0;
    std::atomic<unsigned> fittings = 0;
    std::atomic<unsigned> cancelled = 0;
    JobImprover improver{log_nothing, std::bind_front(&BesideTheSweeps::find, this)};
};

}  // namespace

TEST_F(BesideTheSweeps, AnImprovementOutlivesStartsAndEndsAndSlowsNoneOfTheNewJobs) {
    scatter_jobs();
    ASSERT_TRUE(comes_true([&] { return searches == 1; }));
    for (int step = 0; step < 4; ++step) {
        scheduler.step();
        EXPECT_EQ(sweep(*scheduler.jobs(), fabric), nullptr);
    }
    is_held = false;
    ASSERT_TRUE(comes_true([&] { return improver.calls_for_a_sweep(); }));
    EXPECT_TRUE(searches == 1 && fittings == 1);
    const JobList list = *scheduler.jobs();
    const std::vector<JobPace> before = paces_under(subnet, list);
    const double pairwise = pace_under(subnet, list)[JobPattern::Pairwise];
    EXPECT_NE(sweep(list, fabric), nullptr);
    expect_no_loss(paces_under(*routed(mport(16, 2)), list), before, paces_under(subnet, list));
    EXPECT_GT(pace_under(subnet, list)[JobPattern::Pairwise], 1.05 * pairwise);
}

TEST_F(BesideTheSweeps, AnImprovementIsInstalledByTheSweepOfALaterStart) {
    scatter_jobs();
    is_held = false;
    ASSERT_TRUE(comes_true([&] { return improver.calls_for_a_sweep(); }));
    const JobEntry job = scheduler.start(8);
    const auto ready = sweep(*scheduler.jobs(), fabric);
    ASSERT_NE(ready, nullptr);
    const JobEntry oldest = scheduler.jobs()->jobs.front();
    const Job running = find_jobs(fabric, {{oldest}}).at(0);
    for (const EndpointIndex port : running.rails.at(0)) {
        const Lid lid = subnet.lids().block(port).base;
        EXPECT_TRUE(are_equal(subnet.unicast().lfts.column(lid), ready->lfts.column(lid)));
    }
    EXPECT_TRUE(subnet.last().lfts().jobs.ids.contains(id_of(job)));
}

TEST_F(BesideTheSweeps, ALostCableEndsTheSearchBeforeItsRepair) {
    scatter_jobs();
    ASSERT_TRUE(comes_true([&] { return searches == 1; }));
    sweep(*scheduler.jobs(), fabric.without_cable(cables_between_switches(fabric)[5]));
    EXPECT_TRUE(comes_true([&] { return searches == 2; }));
    EXPECT_EQ(fittings, 0U);
}

TEST_F(BesideTheSweeps, ADrainADampedCableOrARebalanceEndsTheSearchBeforeItsSweep) {
    scatter_jobs();
    const Link& cable = fabric.links()[cables_between_switches(fabric)[5]];
    const Guid owner = fabric.switches()[cable.owner].guid;
    const Observation observation{{fabric, Workers(1)}, subnet.lids()};
    for (const Intent& intent :
         {Intent{.drains = {to_string(owner)}}, Intent{.damped = {{owner, cable.port}}},
          Intent{.rebalance = true}}) {
        ASSERT_TRUE(comes_true([&] { return searches == cancelled + 1; }));
        improver.take(observation, intent);
        ASSERT_TRUE(comes_true([&] { return searches == cancelled; }));
        improver.follow(subnet.rollout().shared_sweep(), {});
    }
}

TEST_F(BesideTheSweeps, ALargeJobGetsItsFirstRoutesWhileOthersStartAndEnd) {
    const Fabric wide(mport(24, 2));
    JobList list{{job_on("large", "node00[000-229]")}};
    std::mt19937_64 random(1);
    shuffle_repeatably(list.jobs[0].nodes, random);
    sweep(list, wide);
    const double before = ring_under(subnet, list);
    ASSERT_TRUE(comes_true([&] { return searches == 1; }));
    for (const char* nodes : {"node00[230-259]", "node00[240-287]"}) {
        list.jobs.resize(1);
        list.jobs.push_back(job_on("small", nodes));
        EXPECT_EQ(sweep(list, wide), nullptr);
    }
    is_held = false;
    ASSERT_TRUE(comes_true([&] { return improver.calls_for_a_sweep(); }));
    EXPECT_EQ(searches, 1U);
    sweep(list, wide);
    EXPECT_FALSE(subnet.last().lfts().jobs.are_some_left);
    EXPECT_GT(ring_under(subnet, {{list.jobs[0]}}), before);
}

namespace {

ImprovementSchedule::Clock::time_point at_second(int second) {
    return ImprovementSchedule::Clock::time_point(std::chrono::seconds(second));
}

}  // namespace

TEST(ImprovementSchedule, MovesJobsAtMostOnceAMinuteAndOnlyAfterAChange) {
    ImprovementSchedule schedule;
    schedule.note_sweep(at_second(0), {});
    EXPECT_FALSE(schedule.is_due(at_second(600)));
    schedule.note_sweep(at_second(0), {.has_changed = true, .is_allowed = false});
    EXPECT_FALSE(schedule.is_due(at_second(600)));
    schedule.note_sweep(at_second(0), {});
    EXPECT_FALSE(schedule.is_due(at_second(0)));
    schedule.note_sweep(at_second(1), {.has_changed = true});
    EXPECT_TRUE(schedule.is_due(at_second(1)));
    schedule.note_search(ImprovementSchedule::Kind::Thorough, at_second(1), at_second(2), true);
    EXPECT_FALSE(schedule.is_due(at_second(600)));
    schedule.note_move(at_second(2));
    schedule.note_sweep(at_second(3), {.has_changed = true});
    EXPECT_FALSE(schedule.is_due(at_second(61)));
    EXPECT_TRUE(schedule.is_due(at_second(62)));
    schedule.note_sweep(at_second(4), {.is_allowed = false, .is_asked_for = true});
    EXPECT_TRUE(schedule.is_due(at_second(5)));
}

TEST(ImprovementSchedule, RestsAndThenSearchesAgainForTheJobsThatStartedMeanwhile) {
    ImprovementSchedule schedule;
    schedule.note_sweep(at_second(0), {.has_changed = true});
    schedule.note_search(ImprovementSchedule::Kind::Thorough, at_second(1), at_second(2), false);
    schedule.note_search(ImprovementSchedule::Kind::Fitting, at_second(2), at_second(3), true);
    EXPECT_FALSE(schedule.is_due(at_second(19)));
    EXPECT_TRUE(schedule.is_due(at_second(20)));
}

TEST(ImprovementSchedule, OwesASearchThatIsAskedForUntilOneIsUpToDate) {
    ImprovementSchedule schedule;
    schedule.note_sweep(at_second(0), {.is_allowed = false, .is_asked_for = true});
    schedule.note_search(ImprovementSchedule::Kind::Thorough, at_second(1), at_second(2), false);
    EXPECT_TRUE(schedule.is_due(at_second(11)));
    schedule.note_search(ImprovementSchedule::Kind::Fitting, at_second(2), at_second(3), true);
    EXPECT_FALSE(schedule.is_due(at_second(600)));
}

}  // namespace ibweave::testing
