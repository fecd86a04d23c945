// Planning as a function, and what the plugin leaves to the controller: stages, groups by MLID,
// their policy, and the codes of the log.

#include <regex>
#include <set>
#include <thread>

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/live_groups.hpp"
#include "harness/scheduler.hpp"
#include "harness/text.hpp"
#include "plan/groups/group_policy.hpp"
#include "topology/generate/recipe.hpp"

namespace ibweave::testing {

namespace {

std::set<std::string> matches_in(const std::string& file, const std::regex& pattern) {
    std::set<std::string> found;
    std::smatch match;
    for (const std::string& line : lines_of(project_file(file))) {
        if (std::regex_search(line, match, pattern)) {
            EXPECT_TRUE(found.insert(match[1]).second) << line;
        }
    }
    return found;
}

Observation observed(const OfflineSubnet& subnet, Inventory parts) {
    return {{Fabric(std::move(parts)), Workers(1)}, subnet.lids()};
}

/// A subnet under the plain engine that is asked for the tree engine, which takes several stages.
struct SwitchOver : ::testing::Test {
    Proposal plan_with(const StagePlanner& plan_stages) const {
        return plan(old->controller.epoch(), observed(*old, parts), {},
                    {.plan_stages = plan_stages});
    }

    Inventory parts = generate_fabric({"random", {"24", "4", "2"}});
    std::unique_ptr<OfflineSubnet> old = routed(parts, {.engine = "plain"});
};

}  // namespace

TEST(Plan, ADroppedProposalLeavesNoTraceAndThreadsMayShareTheEpoch) {
    const Inventory tree = mport(8, 3, {.scramble = true});
    const auto subnet = std::make_unique<OfflineSubnet>(Settings{}, log_nothing);
    subnet->sweep(Fabric(tree));
    const auto untouched = routed(tree);
    subnet->prepare();
    const Observation fault = observed(*subnet, degrade(tree, {.dead_links = 2}));
    const auto tables_for = [&](const Intent& intent) {
        return subnet->controller.rehearse(fault, intent, log_nothing).sweep->unicast().lfts;
    };
    const Lfts repaired = tables_for({});
    {
        std::vector<std::jthread> threads;
        for (const Intent& intent : {Intent{.rebalance = true}, Intent{.drains = {"L3-00001"}}})
            threads.emplace_back([&, intent] { EXPECT_FALSE(tables_for(intent) == repaired); });
        threads.emplace_back([&] { EXPECT_TRUE(tables_for({}) == repaired); });
    }
    EXPECT_TRUE(subnet->state() == untouched->state());
    for (OfflineSubnet* each : {subnet.get(), untouched.get()}) each->route_lfts(fault);
    EXPECT_TRUE(subnet->unicast().lfts == repaired);
    EXPECT_TRUE(subnet->state() == untouched->state());
}

TEST(Plan, ARebalanceWithJobsIsNotCalledALossOfCables) {
    const Fabric fabric(mport(8, 3));
    Scheduler scheduler(fabric, 1);
    scheduler.run(10);
    std::string log;
    OfflineSubnet subnet({.jobs = scheduler.jobs()},
                         [&](Notice, const std::string& line) { log += line; });
    subnet.sweep(fabric);
    subnet.prepare();
    subnet.intent.rebalance = true;
    subnet.sweep(fabric);
    EXPECT_THAT(log, Not(HasSubstr("cables are lost")));
    subnet.prepare();
    subnet.sweep(Fabric(mport(8, 3, {.dead_links = 1})));
    EXPECT_THAT(log, HasSubstr("cables are lost"));
}

TEST_F(SwitchOver, StagesThatCannotBeProvenCostOnlyThatEngineItsTurn) {
    const Engine* first_choice = plan_with(plan_lft_stages).sweep->lfts().engine;
    bool has_failed = false;
    const Proposal proposal = plan_with([&](const TableChange& change) {
        if (!std::exchange(has_failed, true)) throw std::logic_error("planted");
        return plan_lft_stages(change);
    });
    EXPECT_NE(proposal.sweep->lfts().engine, first_choice);
    EXPECT_TRUE(proposal.update->is_planned);
    EXPECT_THAT(proposal.notices,
                Contains(::testing::Pair(Notice::EnginePassedOver, HasSubstr("planted"))));
}

TEST_F(SwitchOver, ARolloutStopsAtAStageThatIsNotConfirmedAndGoesOnFromThere) {
    struct Switches : SwitchWriter {
        bool write(const Stage& stage) override {
            if (std::exchange(is_deaf, !is_deaf)) return false;
            written.push_back(stage.figures);
            return true;
        }
        bool is_deaf = false;
        std::vector<StageFigures> written;
    } switches;
    Rollout& rollout = old->controller.commit(plan_with(plan_lft_stages));
    ASSERT_GT(rollout.stages().size(), 1U);
    std::size_t stops = 0;
    while (!rollout.advance(switches, NewLinks::Active))
        EXPECT_EQ(switches.written.size(), ++stops);
    EXPECT_EQ(switches.written, figures_of(rollout.stages()));
    EXPECT_FALSE(rollout.has_stages_left());
}

TEST(Notices, TheDocsListEachCodeOnce) {
    std::set<std::string> codes = matches_in("src/support/log.hpp", std::regex(" = ([0-9]{3}),"));
    ASSERT_EQ(codes.erase(std::to_string(number(Notice::OfflineWarning))), 1U);
    EXPECT_EQ(matches_in("docs/man/opensm-ibweave.7.scd", std::regex(R"(^\*IBW([0-9]{3})\*)")),
              codes);
}

TEST(Controller, GroupsGetTheSameTreesOneByOneAsTogether) {
    const Inventory tree = mport(8, 3, {.scramble = true});
    const auto offline = routed(tree, {.keep_trees = false});
    const auto live = std::make_unique<OfflineSubnet>(Settings{.keep_trees = false}, log_nothing);
    std::vector<Group> groups = random_groups(offline->fabric(), 40, 8);
    for (unsigned index = 0; index < groups.size(); ++index)
        groups[index].lid = first_multicast_lid + index;
    live->intent.rebalance = true;
    InstalledMfts installed;
    for (const unsigned dead : {0, 1, 3, 0}) {
        const Fabric fabric(degrade(tree, {.dead_links = dead}));
        offline->sweep(fabric, [&](const Fabric&, const LidMap&) { return groups; });
        installed.sweep(route_unicast(*live, fabric, offline->lids()), groups);
        EXPECT_EQ(installed.mfts.size(), groups.size());
        EXPECT_TRUE(installed.mfts == offline->mfts()) << dead;
        groups.pop_back();
    }
    EXPECT_GT(installed.postponed, 0U);
}

TEST(Controller, ATopologyIsCarriedOverOnlyWhileItsCablingStands) {
    const Inventory tree = mport(4, 3);
    const Fabric first(tree);
    const Topology topology(first, Workers(1));
    const auto is_carried_to = [&](const Inventory& parts) {
        const Fabric later(parts);
        return &topology.carried_to(later).hierarchy() == &topology.hierarchy();
    };
    EXPECT_TRUE(is_carried_to(tree));
    EXPECT_FALSE(is_carried_to(mport(4, 3, {.dead_links = 1})));
    EXPECT_FALSE(is_carried_to(mport(4, 3, {.dead_hosts = 1})));
    Inventory other = tree;
    other.switches.front().is_named_root = true;
    EXPECT_FALSE(is_carried_to(other));
    other = tree;
    other.endpoints.front().computes = false;
    EXPECT_FALSE(is_carried_to(other));
}

TEST(GroupPolicy, NamedSendersAloneSendUnlessOneIsUnknown) {
    const auto subnet = routed(mport(4, 2));
    const std::vector<EndpointIndex> hosts = hosts_of(subnet->fabric());
    std::vector<Notice> notices;
    const GroupPolicy policy(
        {{.mgid = {1}, .senders = {"node00005"}, .mode = GroupMode::PerSource, .weight = 8},
         {.mgid = {2}, .senders = {"node00005", "nobody"}, .spare_of = Mgid{1}}},
        subnet->fabric(), subnet->lids(),
        [&](Notice notice, const std::string&) { notices.push_back(notice); });
    EXPECT_THAT(notices, ElementsAre(Notice::SenderUnknown));
    const auto mlid_of = [](const Mgid& mgid) { return first_multicast_lid + mgid[0]; };
    const auto group_for = [&](std::uint8_t mgid) {
        return policy.group_for(mlid_of({mgid}),
                                std::array{SaGroup{{mgid}, 3, {hosts[0], hosts[1]}, {hosts[1]}}},
                                mlid_of);
    };
    EXPECT_EQ(group_for(1), (Group{.lid = mlid_of({1}),
                                   .receivers = {hosts[1]},
                                   .senders = {hosts[5]},
                                   .sl = 3,
                                   .mode = GroupMode::PerSource,
                                   .weight = 8,
                                   .partner = mlid_of({2})}));
    EXPECT_EQ(group_for(2), (Group{.lid = mlid_of({2}),
                                   .receivers = {hosts[0], hosts[1]},
                                   .senders = {hosts[0], hosts[1]},
                                   .sl = 3,
                                   .partner = mlid_of({1})}));
}

}  // namespace ibweave::testing
