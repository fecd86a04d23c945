// From a job's hosts to its trees in the switches, and the model of OpenSM's own trees.

#include "formats/config/policy_file.hpp"
#include "harness/text.hpp"
#include "opensm/fixture.hpp"
#include "opensm/status_fixture.hpp"
#include "theses/experiments/stock_tree.hpp"

namespace ibweave::testing {

namespace {

/// The commands of the example in the docs, one to an item.
Words worked_example() {
    Words commands;
    for (const std::string& line : lines_of(project_file("docs/multicast.md"))) {
        if (line.starts_with("    # ibweave ")) commands.push_back("\"$0\"" + line.substr(13));
    }
    return commands;
}

bool share_a_cable(const Fabric& fabric, const MulticastTree& one, const MulticastTree& other) {
    return std::ranges::any_of(one, [&](SwitchPort end) {
        const Link& link = fabric.link_at(end.owner, end.port);
        return link.leads_to_switch() &&
               (std::ranges::binary_search(other, end) ||
                std::ranges::binary_search(other, SwitchPort{link.peer_switch, link.peer_port}));
    });
}

}  // namespace

TEST_F(InOpenSm, TheExampleGivesEachHostOfAJobATreeAndASpare) {
    simulate({"mport", "8", "3"});
    const Scratch& home = live->scratch();
    home.write("policy.json", "{}");
    live->start_sm_and_wait(
        {.options = "ibweave.policy=" + (home.path() / "policy.json").string()});
    ASSERT_TRUE(reaches_state(home, "in_charge"));
    const Words commands = worked_example();
    ASSERT_EQ(commands.size(), 6U);
    const auto run_step = [&](std::size_t step) {
        const Outcome outcome = live->try_client({"sh", "-c", commands[step], IBWEAVE_COMMAND},
                                                 {"OSM_CACHE_DIR=" + home.path().string()});
        EXPECT_EQ(outcome.status, 0) << commands[step] << outcome.errors;
        return outcome.output;
    };
    run_step(0);
    run_step(1);
    std::istringstream joined(run_step(2));

    const Fabric fabric = live->discover();
    const std::vector<EndpointIndex> hosts = hosts_of(fabric);
    const std::vector<EndpointIndex> job{hosts[0], hosts[1],  hosts[2],
                                         hosts[5], hosts[40], hosts[99]};
    std::vector<Group> groups;
    for (std::string mgid, mlid; joined >> mgid >> mlid;)
        groups.push_back({.lid = static_cast<Lid>(std::stoul(mlid, nullptr, 0)),
                          .receivers = job,
                          .senders = {job[groups.size() % job.size()]}});
    ASSERT_EQ(groups.size(), 2 * job.size());
    ASSERT_TRUE(eventually([&] { return tables_are_sound(fabric, groups); }));
    const Mfts trees = live->read_multicast(fabric);
    for (std::size_t sender = 0; sender < job.size(); ++sender) {
        const MulticastTree& first = trees.at(groups[sender].lid);
        const Endpoint& source = fabric.endpoints()[job[sender]];
        EXPECT_THAT(first, Not(Contains(SwitchPort{source.attached_switch, source.attached_port})));
        EXPECT_FALSE(share_a_cable(fabric, first, trees.at(groups[sender + job.size()].lid)))
            << sender;
    }

    EXPECT_TRUE(comes_to_show(home, "/multicast/mlids_promised", 0));
    for (const std::string& line : lines_of(run_step(3)))
        EXPECT_THAT(project_file("docs/multicast.md"), HasSubstr("\n    " + line + "\n"));
    run_step(4);
    run_step(5);
    EXPECT_TRUE(eventually([&] { return live->read_multicast(fabric).empty(); }));
    EXPECT_THAT(home.read("policy.json"), Not(HasSubstr("mgid")));
    EXPECT_THAT(live->log(), Not(HasSubstr("[IBW")));
}

namespace {

/// The MFTs hold 1,024 MLIDs. Two go to broadcast groups, and all but ten others to idle rules.
class JobTrees : public InOpenSm {
protected:
    void SetUp() override {
        simulate({"mport", "4", "2"});
        nlohmann::json rules;
        for (unsigned group = 0; group < 1012; ++group)
            rules.push_back({{"name", "idle"}, {"mgid", fmt::format("ff12:7e57::{:x}", group)}});
        home().write("policy.json", nlohmann::json{{"groups", rules}}.dump());
        home().write("parts", "Default=0x7fff,ipoib:ALL=full;\nfive=0x5,ipoib:ALL=full;\n");
        start();
    }

    void start() {
        live->start_sm_and_wait(
            {.options = "ibweave.policy=" + (home().path() / "policy.json").string(),
             .extra = "partition_config_file " + (home().path() / "parts").string()});
        ASSERT_TRUE(reaches_state(home(), "in_charge"));
    }

    const Scratch& home() const { return live->scratch(); }

    Outcome add(const std::string& job, const std::string& trees, Words more = {}) const {
        more.insert(more.begin(), {"groups", "fabric.topo", "--job", job, "--hosts",
                                   "node0000[0-7]", "--trees", trees});
        return ask(home(), more);
    }

    Outcome ask_sa(Words command) const {
        command.insert(command.begin(), IBWEAVE_COMMAND);
        command.insert(command.end(), {"--fabric", "fabric.topo", "--hosts", "node0000[0,7]"});
        return live->try_client(command);
    }

    Outcome join(const std::string& job) const {
        return ask_sa({"join", "--job", job, "--policy", "policy.json"});
    }
};

}  // namespace

TEST_F(JobTrees, AreCountedLeftAfterTheirRemovalAndMissedAfterARestart) {
    EXPECT_EQ(status_in(home())["multicast"]["mlids_left"], 10);
    ASSERT_EQ(add("a", "3", {"--spare", "--pkey", "5"}).status, 0);
    EXPECT_THAT(ask(home(), {"status"}).output, HasSubstr("\"a\": 6 groups with no members"));
    EXPECT_THAT(add("b", "5").errors, HasSubstr("needs 5 more MLIDs, and 4 of 1024 are left"));
    ASSERT_EQ(join("a").status, 0);
    ASSERT_TRUE(comes_to_show(home(), "/multicast/mlids_used", 8));
    EXPECT_THAT(ask(home(), {"status"}).output, Not(HasSubstr("\"a\"")));

    // Groups without rules still hold their MLIDs, against all but their own job.
    const Words removal{"groups", "--job", "a", "--remove"};
    EXPECT_THAT(ask(home(), removal).errors, HasSubstr("6 of its groups keep their MLIDs"));
    EXPECT_THAT(ask(home(), {"groups"}).output,
                HasSubstr("3 groups with members, but not in the policy"));
    EXPECT_EQ(add("b", "5", {"--policy", "policy.json", "--wait", "0"}).status, 1);
    EXPECT_EQ(add("a", "5", {"--spare", "--pkey", "5"}).status, 0);
    EXPECT_THAT(ask(home(), {"status"}).output, HasSubstr("10 groups, 4 of them with no members"));
    ask(home(), removal);
    EXPECT_EQ(ask_sa({"leave", "--job", "a", "--pkey", "5"}).status, 0);
    ASSERT_EQ(add("b", "5", {"--spare"}).errors, "");

    ASSERT_EQ(join("b").status, 0);
    ASSERT_TRUE(comes_to_show(home(), "/multicast/mlids_used", 12));
    EXPECT_THAT(ask_sa({"leave", "--job", "a"}).errors, HasSubstr("has no groups of"));
    live->stop_sm();
    EXPECT_FALSE(status_in(home()).contains("multicast"));
    start();
    EXPECT_THAT(ask(home(), {"status"}).output, HasSubstr("\"b\": 10 groups with no members"));
    EXPECT_THAT(
        ask(home(), {"status", "--prometheus"}).output,
        AllOf(HasSubstr("\nibweave_empty_groups 1022\n"), HasSubstr("\nibweave_mlids_left 0\n")));
    ASSERT_EQ(join("b").status, 0);
    EXPECT_TRUE(comes_to_show(home(), "/multicast/groups/1/has_members", true));
}

TEST_F(JobTrees, AreLeftWhateverGapsLieBetweenThem) {
    ASSERT_EQ(add("a", "1", {"--pkey", "5"}).status, 0);
    const std::string first = status_in(home())["multicast"]["groups"][0]["mgid"];
    ASSERT_THAT(first, ::testing::StartsWith("ff12:4957:8005:"));
    ASSERT_EQ(ask(home(), {"groups", "--job", "a", "--remove"}).status, 0);
    ASSERT_EQ(add("b", "1").status, 0);
    ASSERT_EQ(join("b").status, 0);
    const auto tree = [&](std::uint8_t high, std::uint8_t low) {
        Mgid mgid = as_mgid(first).value();
        mgid[14] = high;
        mgid[15] = low;
        return to_string(mgid);
    };
    ASSERT_EQ(ask_sa({"join", tree(0, 40), tree(0, 100), tree(0x30, 0)}).status, 0);
    ASSERT_TRUE(comes_to_show(home(), "/multicast/mlids_used", 6));
    EXPECT_THAT(ask_sa({"leave", "--job", "a", "--pkey", "6"}).errors, HasSubstr("has no groups"));
    ASSERT_EQ(ask_sa({"leave", "--job", "a"}).status, 0);
    EXPECT_TRUE(comes_to_show(home(), "/multicast/mlids_used", 3));

    // With the broadcast groups, this one makes a table that fits a packet.
    EXPECT_EQ(ask_sa({"leave", "--job", "b"}).status, 0);
    EXPECT_TRUE(comes_to_show(home(), "/multicast/mlids_used", 2));
}

TEST_F(JobTrees, AreLeftInWhicheverWayThePortsHaveJoined) {
    ASSERT_EQ(add("a", "1").status, 0);
    for (const bool also_receives : {false, true}) {
        ASSERT_EQ(ask_sa({"join", "--job", "a", "--policy", "policy.json", "--send-only"}).status,
                  0);
        ASSERT_TRUE(!also_receives || join("a").status == 0);
        ASSERT_TRUE(comes_to_show(home(), "/multicast/mlids_used", 3));
        ASSERT_EQ(ask_sa({"leave", "--job", "a"}).status, 0);
        EXPECT_TRUE(comes_to_show(home(), "/multicast/mlids_used", 2));
    }
    EXPECT_THAT(live->log(), Not(HasSubstr("invalid delete")));
    ASSERT_EQ(join("a").status, 0);
    EXPECT_EQ(ask_sa({"leave", "--job", "a", "--send-only"}).status, 1);
}

TEST_F(InOpenSm, APortJoinsAndLeavesByItselfAndARefusalNamesItsCause) {
    simulate({"mport", "4", "2"});
    const auto ask_sa = [&](Words command) {
        command.insert(command.begin(), IBWEAVE_COMMAND);
        command.emplace_back("ff12:4957:ffff::1");
        return live->try_client(command, {"SIM_HOST=H-0200000000100010"});
    };
    EXPECT_THAT(ask_sa({"join"}).errors, HasSubstr("knows of no SM"));
    live->start_sm_and_wait();
    EXPECT_EQ(ask_sa({"join"}).output, "ff12:4957:ffff::1 0xc001\n");
    EXPECT_THAT(ask_sa({"join", "--for", "0x0200000000100021", "--sl", "3"}).errors,
                HasSubstr("another P_Key, Q_Key or SL"));
    EXPECT_EQ(ask_sa({"join", "--for", "0x1234"}).status, 1);
    const auto join_other_partition = [&](Words more) {
        more.insert(more.begin(), {IBWEAVE_COMMAND, "join", "ff12:4957:8005::1"});
        return live->try_client(more).status;
    };
    EXPECT_EQ(join_other_partition({}), 1);
    EXPECT_EQ(join_other_partition({"--pkey", "0xffff"}), 0);
    EXPECT_EQ(ask_sa({"leave"}).status, 0);
    const Outcome again = ask_sa({"leave"});
    EXPECT_EQ(again.status, 1);
    EXPECT_THAT(again.errors, HasSubstr("no such member"));
}

TEST_F(InOpenSm, TheRivalTreesOfTheExperimentsAreOpenSmsOwn) {
    for (const Words& shape : std::vector<Words>{
             {"mport", "8", "3"}, {"mport", "6", "3", "--scramble", "--dead-links", "5"}}) {
        simulate(shape);
        live->start_sm_and_wait({.engine = "minhop", .plugins = "(null)"});
        const Fabric fabric = live->discover();
        std::vector<Group> groups = random_groups(fabric, 4, 3);
        groups.push_back(random_groups(fabric, 1, 30).front());
        Mfts expected;
        for (unsigned index = 0; index < groups.size(); ++index) {
            const std::vector<EndpointIndex> members = groups[index].receivers;
            request("send-only", fabric, index + 1, {members.front()});
            const Lid lid =
                request("join", fabric, index + 1, {members.begin() + 1, members.end()}).lid;
            expected[lid] = stock_tree(fabric, groups[index]);
        }
        EXPECT_TRUE(eventually([&] { return live->read_multicast(fabric) == expected; }));
    }
}

}  // namespace ibweave::testing
