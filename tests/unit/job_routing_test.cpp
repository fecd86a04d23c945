// Routes for jobs and storage.

#include <sstream>

#include "control/job_improver.hpp"
#include "formats/config/jobs_file.hpp"
#include "formats/state/state_file.hpp"
#include "harness/judged_history.hpp"
#include "harness/routes.hpp"
#include "harness/scheduler.hpp"
#include "plan/job_layer.hpp"
#include "support/sequences.hpp"

namespace ibweave::testing {

namespace {

std::shared_ptr<const JobList> scattered_jobs(const Inventory& inventory, std::uint64_t seed) {
    Scheduler scheduler(Fabric(inventory), seed);
    scheduler.run(200);
    return scheduler.jobs();
}

Settings with_jobs(JobList list) {
    return {.jobs = std::make_shared<const JobList>(std::move(list))};
}

void expect_only_lids_of(std::span<const JobEntry> jobs, const OfflineSubnet& subnet,
                         const Lfts& before) {
    std::set<std::string_view> nodes;
    for (const JobEntry& job : jobs) nodes.insert(job.nodes.begin(), job.nodes.end());
    for (Lid lid{1}; lid <= subnet.lids().highest(); lid = lid + 1) {
        if (std::ranges::equal(before.column(lid), subnet.unicast().lfts.column(lid))) continue;
        EXPECT_THAT(nodes,
                    Contains(node_name(subnet.fabric().endpoints()[subnet.lids().owner(lid)])));
    }
}

std::vector<LinkIndex> cables_from(const OfflineSubnet& subnet, EndpointIndex from,
                                   EndpointIndex to) {
    std::vector<LinkIndex> path = path_of(subnet, from, subnet.lids().block(to).base);
    path.pop_back();
    return path;
}

/// `plain` is the pace with no routes for jobs.
void expect_no_loss(std::span<const JobPace> plain, std::span<const JobPace> before,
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

double ring_under(const OfflineSubnet& subnet, const JobList& list) {
    return pace_under(subnet, list)[JobPattern::Ring];
}

Inventory with_names(Inventory inventory) {
    for (std::size_t index = 0; index < inventory.endpoints.size(); ++index)
        inventory.endpoints[index].description = fmt::format("n{:03}", index);
    return inventory;
}

/// The most of these pairs on one link.
std::size_t most_on_a_link(const OfflineSubnet& subnet, std::span<const EndpointIndex> senders,
                           std::span<const EndpointIndex> receivers) {
    std::map<LinkIndex, std::size_t> pairs;
    std::size_t most = 0;
    for (const EndpointIndex from : senders) {
        for (const EndpointIndex to : receivers) {
            for (const LinkIndex link : cables_from(subnet, from, to))
                most = std::max(most, ++pairs[link]);
        }
    }
    return most;
}

}  // namespace

TEST(JobRoutes, AreSoundOnAnyFabricMoveOnlyTheJobsOwnLidsAndSlowNoJob) {
    check_property(60, [] {
        const Inventory inventory =
            with_names(draw(0, 1) == 0 ? draw_fabric() : draw_small_shape());
        Settings settings{.lmc = {LmcRequest::Kind::Fixed, draw(0U, 1U)},
                          .vls = draw(1U, 2U),
                          .steer_paths = draw(0, 1) == 0};
        const auto plain = routed(inventory, settings);
        JobList list = *scattered_jobs(inventory, draw(0, 1000));
        if (!list.jobs.empty()) list.jobs.push_back({"shares", list.jobs[0].nodes, 1, {2, 5}});
        settings.jobs = std::make_shared<const JobList>(list);
        const auto subnet = routed(inventory, settings);
        PlainJudge judge(subnet->fabric(), subnet->unicast().vls);
        judge.send_unicast(subnet->lids(), subnet->unicast().lfts);
        EXPECT_TRUE(judge.finds_all_sound());
        expect_only_lids_of(list.jobs, *subnet, plain->unicast().lfts);
        expect_no_loss(paces_under(*plain, list), paces_under(*plain, list),
                       paces_under(*subnet, list));
    });
}

TEST(JobRoutes, GiveScatteredJobsNearlyTheirFullRateOnTrees) {
    for (const Inventory& inventory : {mport(16, 2), mport(8, 3), mport(24, 2, {.dead_links = 3}),
                                       generate_fabric({"rails", {"4", "16", "4", "16"}})}) {
        for (std::uint64_t seed = 1; seed <= 2; ++seed) {
            const JobList list = *scattered_jobs(inventory, seed);
            const Paces paces = pace_under(*routed(inventory, with_jobs(list)), list);
            const Paces plain = pace_under(*routed(inventory), list);
            SCOPED_TRACE(fmt::format("{} ports, seed {}: {}; without jobs: {}",
                                     inventory.endpoints.size(), seed, describe_paces(paces),
                                     describe_paces(plain)));
            for (const JobPattern pattern : {JobPattern::Ring, JobPattern::BackwardRing})
                EXPECT_GT(paces[pattern], 0.95);
            EXPECT_GT(paces[JobPattern::Trees], 0.95);
            for (const JobPattern pattern :
                 {JobPattern::AllToAll, JobPattern::Xor, JobPattern::Pairwise})
                EXPECT_GE(paces[pattern], std::min(1.0, 1.1 * plain[pattern]));
        }
    }
}

TEST(JobRoutes, LeaveAJobThatHasNoContentionAsItIs) {
    const JobList list{{job_on("a", "node00[003-130]")}};
    const auto subnet = routed(mport(16, 3), with_jobs(list));
    const auto plain = routed(mport(16, 3));
    expect_no_loss(paces_under(*plain, list), paces_under(*plain, list),
                   paces_under(*subnet, list));
    EXPECT_EQ(pace_under(*subnet, list)[JobPattern::Pairwise], 1);
    EXPECT_EQ(pace_under(*subnet, list)[JobPattern::Xor], 1);
}

TEST(JobRoutes, AreGivenToASmallJobAmongManyThatNeedNone) {
    JobList list{{job_on("a", "node000[00,08]"), job_on("b", "node000[01,16]")}};
    for (int first = 24; first < 1024; first += 8)
        list.jobs.push_back(job_on("leaf", fmt::format("node[{:05}-{:05}]", first, first + 7)));
    EXPECT_LT(ring_under(*routed(mport(16, 3)), list), 1);
    EXPECT_EQ(ring_under(*routed(mport(16, 3), with_jobs(list)), list), 1);
}

TEST(JobRoutes, AreChosenForTheLidsThatAreSteeredTo) {
    const JobList list = *scattered_jobs(mport(16, 2), 1);
    Settings settings = with_jobs(list);
    settings.lmc = {LmcRequest::Kind::Fixed, 2};
    const auto for_base_lids = routed(mport(16, 2), settings);
    settings.steer_paths = true;
    const auto subnet = routed(mport(16, 2), settings);
    const auto most_flows_on_a_link = [&](const OfflineSubnet& some) {
        std::map<LinkIndex, unsigned> flows;
        unsigned most = 0;
        for (const Job& job : find_jobs(some.fabric(), list)) {
            for (const auto& [from, to, share] : job.flows) {
                const Lid lid = select_lid(some.unicast().path_selection, some.lids(), from, to);
                for (const LinkIndex link : path_of(some, from, lid))
                    most = std::max(most, ++flows[link]);
            }
        }
        return most;
    };
    EXPECT_GT(most_flows_on_a_link(*for_base_lids), 1U);
    EXPECT_EQ(most_flows_on_a_link(*subnet), 1U);
    EXPECT_EQ(ring_under(*subnet, list), 1);
}

TEST(JobRoutes, AreTheEnginesOwnIfNoJobLeavesItsSwitch) {
    const Lfts plain = routed(mport(8, 3))->unicast().lfts;
    for (const JobList& list : {JobList{}, JobList{{job_on("a", "node000[04-07],unknown")}}}) {
        History history(mport(8, 3), 0, with_jobs(list));
        EXPECT_TRUE(history.tables() == plain);
    }
}

TEST(JobRoutes, KeepOffASlowCableAndGiveTheHeavierJobTheFreeOne) {
    Inventory inventory = bare_switches(2);
    for (SwitchIndex host = 0; host < 6; ++host) add_endpoint(inventory, host / 3);
    add_cable(inventory, 0, 1, {1, Speed::Sdr});
    add_cable(inventory, 0, 1);
    add_cable(inventory, 0, 1);
    JobList list{{job_on("a", "n000,n003"), job_on("b", "n001,n004"), job_on("c", "n002,n005")}};
    for (std::size_t heavy = 0; heavy < 3; ++heavy) {
        JobList weighted = list;
        weighted.jobs[heavy].weight = 4;
        const auto subnet = routed(with_names(inventory), with_jobs(weighted));
        const auto paces = paces_under(*subnet, weighted);
        for (std::size_t job = 0; job < 3; ++job)
            EXPECT_EQ(paces[job].patterns[JobPattern::Ring].share, job == heavy ? 1 : 0.5) << heavy;
    }
}

TEST(JobRoutes, DoNotDependOnTheScaleOfTheWeightsOrOnATwinOnTheSameNodes) {
    const JobList list = *scattered_jobs(mport(16, 2), 2);
    const Lfts usual = routed(mport(16, 2), with_jobs(list))->unicast().lfts;
    for (const double weight : {0.001, 4.0}) {
        JobList scaled = list;
        for (JobEntry& job : scaled.jobs) job.weight = weight;
        EXPECT_TRUE(routed(mport(16, 2), with_jobs(scaled))->unicast().lfts == usual);
    }
    JobList twins = list;
    for (const JobEntry& job : list.jobs) twins.jobs.push_back({"twin", job.nodes});
    EXPECT_GT(ring_under(*routed(mport(16, 2), with_jobs(twins)), list), 0.97);
}

TEST(JobRoutes, ServeStridesAndAJobsOwnFlows) {
    JobEntry job = job_on("a", "node00[000-127]");
    for (unsigned rank = 0; rank < 127; ++rank) job.flows.emplace_back(rank, rank * 8 % 127);
    JobEntry strided = job_on("b", "node00[064-127],node00[000-063]");
    std::ranges::shuffle(strided.nodes, std::mt19937_64(1));
    strided.strides = {7};
    for (const JobList& list : {JobList{{job}}, JobList{{strided}}}) {
        EXPECT_LT(ring_under(*routed(mport(16, 2)), list), 1);
        EXPECT_EQ(ring_under(*routed(mport(16, 2), with_jobs(list)), list), 1);
    }
}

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
                    for (const LinkIndex link : cables_from(subnet, flow.source, flow.destination))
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

TEST(ImprovementSchedule, MovesJobsAtMostOnceAMinuteAndOnlyAfterAChange) {
    using std::chrono::seconds;
    const ImprovementSchedule::Clock::time_point start;
    ImprovementSchedule schedule;
    schedule.note_sweep(start, false, true, false);
    EXPECT_FALSE(schedule.is_due(start + seconds(600)));
    schedule.note_sweep(start, true, false, false);
    EXPECT_FALSE(schedule.is_due(start + seconds(600)));
    schedule.note_sweep(start, false, true, false);
    EXPECT_FALSE(schedule.is_due(start));
    EXPECT_TRUE(schedule.is_due(start + seconds(1)));
    schedule.note_search(start + seconds(1), start + seconds(2));
    schedule.note_move(start + seconds(2));
    schedule.note_sweep(start + seconds(3), true, true, false);
    EXPECT_FALSE(schedule.is_due(start + seconds(61)));
    EXPECT_TRUE(schedule.is_due(start + seconds(62)));
    schedule.note_sweep(start + seconds(4), false, false, true);
    EXPECT_TRUE(schedule.is_due(start + seconds(5)));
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

TEST(Storage, ServersOnOneLeafGetADownlinkEachAndSpreadWhatTheySend) {
    for (const unsigned levels : {2U, 3U}) {
        Inventory inventory = mport(16, levels);
        for (const unsigned host : {0, 1, 2, 3, 8, 9, 16, 17, 18})
            inventory.endpoints[host].stores = true;
        const auto subnet = routed(inventory);
        const std::vector<EndpointIndex> storage = KnownTraffic(subnet->fabric(), nullptr).storage;
        std::vector<EndpointIndex> clients = hosts_of(subnet->fabric());
        std::erase_if(clients, [&](EndpointIndex host) { return host <= storage.back(); });
        EXPECT_LE(most_on_a_link(*subnet, clients, storage), clients.size());
        EXPECT_LE(most_on_a_link(*subnet, storage, clients), clients.size());
    }
}

TEST(Storage, ThePortsOfOneServerGoOverDifferentSpines) {
    Inventory inventory = mport(16, 2);
    for (std::size_t leaf = 0; leaf < 4; ++leaf)
        inventory.endpoints[8 * leaf].description = fmt::format("oss HCA-{}", leaf);
    const auto spines_to_the_server = [&](const Settings& settings) {
        const auto subnet = routed(inventory, settings);
        const Fabric& fabric = subnet->fabric();
        const Nodes nodes(fabric);
        std::set<SwitchIndex> spines;
        for (const EndpointIndex port : nodes.ports_of("oss")) {
            const LinkIndex up = cables_from(*subnet, nodes.ports_of("node00100")[0], port)[0];
            spines.insert(fabric.links()[up].peer_switch);
        }
        return spines.size();
    };
    EXPECT_LT(spines_to_the_server({}), 4U);
    EXPECT_EQ(spines_to_the_server(with_jobs({.storage = {"oss"}})), 4U);
}

}  // namespace ibweave::testing
