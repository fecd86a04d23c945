// The routes of jobs as those start and end, and as parts fail and return.

#include "formats/config/jobs_file.hpp"
#include "harness/job_routes.hpp"
#include "plan/job_layer.hpp"
#include "support/sequences.hpp"

namespace ibweave::testing {

TEST(LiveJobs, AStartOrAnEndMovesOnlyThatJobsLidsAndAnImprovementDropsNothing) {
    std::uint64_t moved = 0;
    check_property(30, [&] {
        const Inventory inventory = draw_small_shape();
        const Settings settings{.vls = draw(1U, 2U)};
        History history(inventory, 2, settings);
        OfflineSubnet& subnet = history.emulator.subnet();
        const Lfts first = history.tables();
        Scheduler scheduler(history.fabric, draw(0, 1000));
        for (int step = 0; step < 25; ++step) {
            const auto earlier = scheduler.jobs();
            scheduler.step();
            const Lfts before = history.tables();
            if (draw(0, 1) == 0) subnet.prepare();
            subnet.intent.settings.jobs = scheduler.jobs();
            const Findings findings = play_and_judge(history, {});
            EXPECT_TRUE(findings.blanked == 0 && !findings.drops);
            std::vector<JobEntry> news;
            const auto by_number = [](const JobEntry& job) { return std::stoi(job.name); };
            std::ranges::set_symmetric_difference(earlier->jobs, subnet.intent.settings.jobs->jobs,
                                                  std::back_inserter(news), {}, by_number,
                                                  by_number);
            expect_only_lids_of(news, subnet, before);
            moved += count_differences(before, history.tables());
        }
        const std::vector<JobPace> paces = paces_under(subnet, *scheduler.jobs());
        if (subnet.improve_jobs()) {
            const Findings findings = play_and_judge(history, {});
            EXPECT_TRUE(findings.blanked == 0 && !findings.drops);
            expect_no_loss(paces_under(*routed(inventory, settings), *scheduler.jobs()), paces,
                           paces_under(subnet, *scheduler.jobs()));
        }
        subnet.intent.settings.jobs = std::make_shared<const JobList>();
        history.play({});
        EXPECT_TRUE(history.tables() == first);
    });
    if (!runs_all_cases()) return;
    EXPECT_GT(moved, 0U);
}

TEST(LiveJobs, GetTheSameTablesWithAndWithoutAPreparation) {
    check_property(10, [] {
        const Fabric fabric(draw_small_shape());
        OfflineSubnet prepared({}, log_nothing);
        OfflineSubnet unprepared({}, log_nothing);
        Scheduler scheduler(fabric, draw(0, 1000));
        for (int step = 0; step < 20; ++step) {
            scheduler.run(draw(1U, 3U));
            for (OfflineSubnet* subnet : {&prepared, &unprepared}) {
                subnet->intent.is_awaited = true;
                subnet->intent.settings.jobs = scheduler.jobs();
                subnet->sweep(fabric);
            }
            EXPECT_TRUE(prepared.state() == unprepared.state());
            prepared.prepare();
        }
    });
}

TEST(LiveJobs, StaySoundAmongFaultsAndDrains) {
    check_property(40, [] {
        History history(draw_small_shape(), 2);
        OfflineSubnet& subnet = history.emulator.subnet();
        Scheduler scheduler(history.fabric, draw(0, 1000));
        const std::vector<LinkIndex> cables = cables_between_switches(history.fabric);
        const std::vector<EventBatch> batches = draw_history(history.emulated);
        if (!leaves_a_switch(history.emulated, batches)) return discard_case();
        for (EventBatch batch : batches) {
            scheduler.run(draw(0U, 6U));
            if (draw(0, 1) == 0) subnet.prepare();
            subnet.intent.settings.jobs = scheduler.jobs();
            if (draw(0, 3) == 0)
                batch.push_back(
                    {Event::Kind::Drain, cables[draw<std::size_t>(0, cables.size() - 1)]});
            play_and_judge(history, batch);
            EXPECT_TRUE(history.is_sound());
            for (const Job& job : find_jobs(subnet.fabric(), *scheduler.jobs())) {
                for (const Flow& flow : job.flows) {
                    for (const LinkIndex link :
                         cables_on_the_route(subnet, flow.source, flow.destination))
                        EXPECT_TRUE(subnet.last().scene().usable.has_cable(link));
                }
            }
        }
    });
}

TEST(LiveJobs, KeepTheirPaceThroughARepair) {
    const JobList list = *scattered_jobs(mport(16, 2), 1);
    double sum = 0;
    unsigned repairs = 0;
    for (std::size_t cable = 0; cable < 128; cable += 9, ++repairs) {
        History history(mport(16, 2), 0, with_jobs(list));
        const Event loss{Event::Kind::LinkDown, cables_between_switches(history.fabric)[cable]};
        const Step step = history.play({loss});
        EXPECT_LT(step.transition->rewrites.entries, 200U);
        sum += step.job_pace.value()[JobPattern::Ring];
    }
    EXPECT_GT(sum / repairs, 0.95);
}

TEST(LiveJobs, RegainTheirPaceByAnImprovementWhenPartsReturnAndLeaveASlowCableAtOnce) {
    using Kind = Event::Kind;
    History history(mport(16, 2), 0, with_jobs(*scattered_jobs(mport(16, 2), 1)));
    const auto pace_after = [&](const EventBatch& events) {
        return history.play(events).job_pace.value()[JobPattern::AllToAll];
    };
    const double first = pace_after({});
    const LinkIndex spine =
        history.fabric.link_index(switch_named(history.fabric, "L2-00003"), management_port);
    const double drained = pace_after({{Kind::Drain, spine}});
    EXPECT_LT(drained, first - 0.03);
    EXPECT_EQ(pace_after({{Kind::Undrain, spine}}), drained);
    EXPECT_TRUE(history.emulator.subnet().improve_jobs());
    EXPECT_GT(pace_after({}), std::max(drained + 0.03, first - 0.06));
    for (std::size_t index = 0; index < 128; index += 33) {
        Event slowed{Kind::LinkRate, cables_between_switches(history.fabric)[index]};
        slowed.rate = {1, Speed::Sdr};
        EXPECT_GT(pace_after({slowed}), 0.7);
    }
}

TEST(LiveJobs, AreImprovedOnlyForAClearGainAndAsForAnyThreads) {
    OfflineSubnet subnet({}, log_nothing);
    subnet.intent.is_awaited = true;
    Scheduler scheduler(Fabric(mport(16, 2)), 1);
    for (int batch = 0; batch < 40; ++batch) {
        scheduler.run(3);
        subnet.intent.settings.jobs = scheduler.jobs();
        subnet.sweep(Fabric(mport(16, 2)));
    }
    unsigned improvements = 0;
    for (; improvements < 10 && subnet.improve_jobs(); ++improvements) {
        EXPECT_TRUE(find_job_routes(subnet.last(), Workers(3))->lfts ==
                    find_job_routes(subnet.last(), Workers(1))->lfts);
        const Paces before = pace_under(subnet, *scheduler.jobs());
        subnet.sweep(Fabric(mport(16, 2)));
        const Paces after = pace_under(subnet, *scheduler.jobs());
        EXPECT_TRUE(std::ranges::any_of(job_patterns, [&](JobPattern pattern) {
            return after[pattern] >= 1.05 * before[pattern];
        }));
    }
    EXPECT_THAT(improvements, ::testing::AllOf(::testing::Ge(1U), ::testing::Le(3U)));
}

TEST(LiveJobs, AHostThatGoesOrReturnsMovesNoEntryOfAnother) {
    const Inventory whole = mport(16, 2);
    const JobList list = *scattered_jobs(whole, 1);
    History history(whole, 0, with_jobs(list));
    for (const Job& job : find_jobs(history.fabric, list)) {
        if (job.node_count < 8) continue;
        const LinkIndex cable = history.fabric.link_to(job.rails[0][1]);
        for (const auto kind : {Event::Kind::LinkDown, Event::Kind::LinkUp})
            EXPECT_EQ(history.play({{kind, cable}}).transition->rewrites.rerouted, 0U);
    }
}

TEST(LiveJobs, OneThatStartsAsACableIsLostWaitsForTheRepair) {
    const Fabric whole(mport(16, 2));
    const Fabric damaged = whole.without_cable(cables_between_switches(whole)[5]);
    const JobList list = *scattered_jobs(mport(16, 2), 1);
    OfflineSubnet subnet({}, log_nothing);
    OfflineSubnet without_jobs({}, log_nothing);
    subnet.intent.is_awaited = true;
    for (OfflineSubnet* some : {&subnet, &without_jobs}) some->sweep(whole);
    subnet.intent.settings.jobs = std::make_shared<const JobList>(list);
    for (OfflineSubnet* some : {&subnet, &without_jobs}) some->sweep(damaged);
    EXPECT_TRUE(subnet.unicast().lfts == without_jobs.unicast().lfts);
    EXPECT_TRUE(subnet.last().lfts().jobs.are_some_left);
    ASSERT_TRUE(subnet.improve_jobs());
    subnet.sweep(damaged);
    EXPECT_FALSE(subnet.last().lfts().jobs.are_some_left);
    EXPECT_GT(ring_under(subnet, list), 0.95);
}

TEST(LiveJobs, ALargeOneGetsItsRoutesOutsideTheSweep) {
    JobList list{{job_on("a", "node00[000-229]")}};
    std::mt19937_64 random(1);
    shuffle_repeatably(list.jobs[0].nodes, random);
    OfflineSubnet subnet(with_jobs(list), log_nothing);
    subnet.intent.is_awaited = true;
    subnet.sweep(Fabric(mport(24, 2)));
    EXPECT_TRUE(subnet.unicast().lfts == routed(mport(24, 2))->unicast().lfts);
    const double before = ring_under(subnet, list);
    ASSERT_TRUE(subnet.improve_jobs());
    subnet.sweep(Fabric(mport(24, 2)));
    EXPECT_FALSE(subnet.last().lfts().jobs.are_some_left);
    EXPECT_GT(ring_under(subnet, list), before);
}

TEST(LiveJobs, GetTheirRoutesWhenTheirNodesHaveBooted) {
    const JobList list = *scattered_jobs(mport(16, 2), 1);
    OfflineSubnet subnet(with_jobs(list), log_nothing);
    Inventory booting = mport(16, 2);
    for (Endpoint& port : booting.endpoints) port.description = "MT4123 ConnectX6";
    subnet.sweep(Fabric(booting));
    subnet.sweep(Fabric(mport(16, 2)));
    EXPECT_GT(ring_under(subnet, list), 0.97);
}

}  // namespace ibweave::testing
