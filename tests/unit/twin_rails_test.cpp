// Rails that are cabled alike, and the jobs' routes on them.

#include "jobs/twin_rails.hpp"

#include "formats/config/jobs_file.hpp"
#include "harness/job_routes.hpp"
#include "support/sequences.hpp"

namespace ibweave::testing {

namespace {

Inventory rail_pods(unsigned rails, const Damage& damage = {}) {
    return generate_fabric(
        {.shape = "rails", .sizes = {"8", "12", std::to_string(rails), "12"}, .damage = damage});
}

/// A tree of three levels, whose pods are shared out among the rails and whose cores are common.
Inventory pods_by_rail(unsigned rails, const Damage& damage = {}) {
    Inventory inventory = mport(8, 3, damage);
    for (Endpoint& port : inventory.endpoints) {
        const auto host = std::stoul(port.description.substr(std::strlen("node")));
        const unsigned nodes = 128 / rails;
        port.description = fmt::format("node{:05} HCA-{}", host % nodes, 1 + host / nodes);
    }
    return inventory;
}

TwinRails twins_in(const OfflineSubnet& subnet) {
    return TwinRails(subnet.last().scene().request);
}

/// Two links that follow each other have twins that do, and no link has two models.
void expect_a_likeness(const Fabric& fabric, const TwinRails& twins) {
    std::set<LinkIndex> taken;
    for (std::uint32_t rail = 0; rail < twins.count(); ++rail) {
        std::map<SwitchIndex, SwitchIndex> switches;
        for (LinkIndex link = 0; link < fabric.link_count(); ++link) {
            const LinkIndex twin = twins.twin_of(link, rail);
            if (twin == no_index) continue;
            const SwitchIndex owner = fabric.links()[twin].owner;
            EXPECT_EQ(switches.emplace(fabric.links()[link].owner, owner).first->second, owner);
            EXPECT_EQ(twins.twin_of(fabric.reverse(link), rail), fabric.reverse(twin));
            EXPECT_TRUE(taken.insert(twin).second && twins.twin_of(twin, rail) == no_index);
        }
    }
}

/// The same jobs with only that rail, and no rings.
std::vector<Job> rail_of(std::vector<Job> jobs, std::size_t rail) {
    for (Job& job : jobs) {
        job.rails = {job.rails.at(rail)};
        job.flows.clear();
    }
    return jobs;
}

}  // namespace

TEST(TwinRails, AreFoundWhateverTheOrderOfPorts) {
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
        const Damage damage{.scramble = true, .seed = seed};
        for (const Inventory& inventory : {rail_pods(4, damage), pods_by_rail(4, damage)}) {
            const auto subnet = routed(inventory);
            const TwinRails twins = twins_in(*subnet);
            EXPECT_EQ(twins.count(), 3U);
            EXPECT_THAT(twins.unmatched_links(), IsEmpty());
            expect_a_likeness(subnet->fabric(), twins);
        }
    }
}

TEST(TwinRails, AreNotThoseThatShareCablesOrLackMany) {
    EXPECT_EQ(twins_in(*routed(mport(8, 3))).count(), 0U);
    for (const unsigned hosts_apart : {1U, 4U}) {  // On one leaf, and on the leaves of one pod.
        Inventory inventory = mport(8, 3);
        for (Endpoint& port : inventory.endpoints) {
            const auto host = std::stoul(port.description.substr(std::strlen("node")));
            const auto rail = host / hosts_apart % 4;
            port.description = fmt::format("node{:05} HCA-{}", host - rail * hosts_apart, rail);
        }
        EXPECT_EQ(twins_in(*routed(inventory)).count(), 0U) << hosts_apart;
    }
    EXPECT_EQ(twins_in(*routed(rail_pods(4, {.dead_links = 60}))).count(), 0U);
    const TwinRails worn = twins_in(*routed(rail_pods(4, {.dead_links = 3})));
    EXPECT_EQ(worn.count(), 3U);
    EXPECT_THAT(worn.unmatched_links(), Not(IsEmpty()));
}

TEST(TwinRails, AreRefusedWhicheverOfThemLacksManyCables) {
    for (const char* rail : {"HCA-1", "HCA-2"}) {
        Inventory inventory = rail_pods(2);
        std::map<SwitchIndex, unsigned> cuts;
        for (const Endpoint& port : inventory.endpoints) {
            if (port.description.ends_with(rail)) cuts[port.attached_switch] = 2;
        }
        std::erase_if(inventory.cables, [&](const Cable& cable) {
            unsigned& left =
                cuts[cuts[cable.one_end.owner] > 0 ? cable.one_end.owner : cable.other_end.owner];
            return left > 0 && left-- > 0;
        });
        EXPECT_EQ(twins_in(*routed(inventory)).count(), 0U) << rail;
    }
}

TEST(TwinRails, GiveTwoPortsOfANodeOnOneLeafAModelEach) {
    Inventory inventory = rail_pods(2);
    for (Endpoint& port : inventory.endpoints) {
        const auto node = std::stoul(port.description.substr(std::strlen("node")));
        const unsigned first = port.description.ends_with("HCA-1") ? 1 : 3;
        port.description = fmt::format("node{:05} HCA-{}", node / 2, first + node % 2);
    }
    const auto subnet = routed(inventory);
    const TwinRails twins = twins_in(*subnet);
    std::set<EndpointIndex> models;
    for (const EndpointIndex port : hosts_of(subnet->fabric())) models.insert(twins.model_of(port));
    models.erase(no_index);
    EXPECT_EQ(models.size(), subnet->fabric().host_count() / 2);
}

TEST(TwinRails, GiveAJobThePaceOfItsFirstRailAlone) {
    for (const Inventory& inventory : {rail_pods(8, {.scramble = true}), pods_by_rail(2)}) {
        Scheduler scheduler(Fabric(inventory), 7, Scheduler::Sizes::Round);
        scheduler.run(400);
        const JobList list = *scheduler.jobs();
        const auto subnet = routed(inventory, with_jobs(list));
        const std::vector<Job> first = rail_of(find_jobs(subnet->fabric(), list), 0);
        const Paces alone = mean_paces(first, measure_jobs(subnet->last().scene().request,
                                                           subnet->unicast().lfts, first, nullptr));
        const Paces all = pace_under(*subnet, list);
        ASSERT_LT(alone[JobPattern::Pairwise], 0.95) << "the jobs are too easy to tell";
        EXPECT_GT(all[JobPattern::Pairwise], 0.98 * alone[JobPattern::Pairwise]);
        EXPECT_GT(all[JobPattern::Pairwise],
                  1.2 * pace_under(*routed(inventory), list)[JobPattern::Pairwise]);
    }
}

TEST(TwinRails, LeaveTheTablesSoundAndSlowNoJobAsJobsStartOnWornFabrics) {
    unsigned with_twins = 0;
    check_property(20, [&] {
        const Damage damage{draw(0U, 3U), 0, draw(0U, 6U), true, draw(1U, 1000U)};
        const Inventory inventory =
            draw(0, 1) == 0 ? rail_pods(draw(2U, 4U), damage) : pods_by_rail(2, damage);
        const auto plain = routed(inventory);
        OfflineSubnet subnet({}, log_nothing);
        subnet.intent.is_awaited = true;
        subnet.sweep(Fabric(inventory));
        with_twins += twins_in(subnet).count() > 0 ? 1 : 0;
        JobList list;
        std::mt19937_64 random(damage.seed);
        for (int start = 0; start < 6; ++start) {
            JobEntry job = job_on(std::to_string(start), "node000[00-63]");
            shuffle_repeatably(job.nodes, random);
            job.nodes.resize(draw(2U, 24U));
            if (draw(0, 4) == 0) job.flows = {{0, 1}, {1, 0}};
            list.jobs.push_back(job);
            const Lfts before = subnet.unicast().lfts;
            const std::vector<JobPace> paces = paces_under(subnet, list);
            if (draw(0, 1) == 0) subnet.prepare();
            subnet.intent.settings.jobs = std::make_shared<const JobList>(list);
            subnet.sweep(Fabric(inventory));
            expect_only_lids_of({&job, 1}, subnet, before);
            expect_no_loss(paces_under(*plain, list), paces, paces_under(subnet, list));
        }
        PlainJudge judge(subnet.fabric(), subnet.unicast().vls);
        judge.send_unicast(subnet.lids(), subnet.unicast().lfts);
        EXPECT_TRUE(judge.finds_all_sound());
    });
    if (!runs_all_cases()) return;
    EXPECT_GT(with_twins, 10U);
}

}  // namespace ibweave::testing
