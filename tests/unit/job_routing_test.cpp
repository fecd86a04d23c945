// The routes of jobs in a fresh routing.

#include "formats/config/jobs_file.hpp"
#include "harness/job_routes.hpp"

namespace ibweave::testing {

namespace {

Inventory with_names(Inventory inventory) {
    for (std::size_t index = 0; index < inventory.endpoints.size(); ++index)
        inventory.endpoints[index].description = fmt::format("n{:03}", index);
    return inventory;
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

}  // namespace ibweave::testing
