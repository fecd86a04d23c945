// Joins and leaves between sweeps.

#include <csignal>
#include <thread>

#include "opensm/trap_fixture.hpp"

namespace ibweave::testing {

namespace {

class AJoin : public BetweenSweeps {
protected:
    bool comes_to_serve(const std::vector<Group>& some) const {
        return eventually([&] { return tables_are_sound(*whole, some); });
    }

    std::unique_ptr<Process> launch(const std::string& action, unsigned group,
                                    const std::vector<EndpointIndex>& ports) const {
        const std::string mgid = fmt::format("ff12:7e57:ffff::{:x}", group);
        return live->launch_client(request_command(action, mgid, *whole, ports), action + ".err");
    }

    /// Returns the MFT blocks that are written for it, each of which has to change something.
    std::size_t change(const std::string& action, unsigned index, EndpointIndex port) {
        request(action, *whole, index + 1, {port});
        set_sorted(groups[index].receivers, port, action != "leave");
        groups[index].senders = groups[index].receivers;
        live->await_rest();
        EXPECT_TRUE(comes_to_serve(groups));
        const std::vector<WireRecord> writes = applied_writes();
        for (const WireRecord& write : writes) {
            const Mfts before = installed->mfts;
            write_block(write, whole->find_switch(Guid{write.node_guid}).value(), *installed);
            EXPECT_TRUE(installed->mfts != before);
        }
        forget_the_wire();
        return writes.size();
    }
};

TEST_F(AJoin, WritesOnlyTheBlocksThatChange) {
    for (const char* extra : {"", "single_thread TRUE"}) {
        start({"mport", "8", "3"}, watched({.extra = extra}), 0);
        const std::vector<EndpointIndex> hosts = hosts_of(*whole);
        for (unsigned group = 1; group <= 3; ++group)
            groups.push_back(request("join", *whole, group, {hosts[group], hosts[64 + group]}));
        settle();
        forget_the_wire();
        EXPECT_EQ(change("join", 0, hosts[0]), 1U);
        EXPECT_EQ(change("leave", 0, hosts[1]), 1U);
        EXPECT_EQ(change("join", 1, hosts[127]), 3U);
        EXPECT_EQ(change("leave", 1, hosts[127]), 3U);
        EXPECT_EQ(change("join", 1, hosts[2]), 0U);
    }
}

TEST_F(AJoin, KeepsOpenSmFromItsOwnStepHoweverLateThatThreadRuns) {
    SmSetup setup = watched();
    setup.environment.emplace_back("PRELOAD=" IBWEAVE_WIRE_RECORDER ":" IBWEAVE_SLOW_SWEEPER);
    start({"mport", "8", "2"}, setup, 1);
    for (const std::size_t host : {0, 2, 3})
        EXPECT_EQ(change("join", 0, hosts_of(*whole)[host]), 1U);
}

TEST_F(AJoin, GetsNoBranchToATreeThatASwitchHasNoRoomFor) {
    const Guid second_leaf{number(sm_switch) + 16};
    start({"mport", "8", "2"}, watched({.environment = {"WITHOUT_MFT=" + to_string(second_leaf)}}),
          0);
    const std::vector<EndpointIndex> hosts = hosts_of(*whole);
    request("join", *whole, 1, {hosts[0], hosts[4]});
    settle();
    EXPECT_THAT(live->log(), HasSubstr("has room for 0 LIDs only"));
    request("join", *whole, 1, {hosts[8]});
    live->await_rest();
    EXPECT_TRUE(live->read_multicast(*whole).empty());

    request("leave", *whole, 1, {hosts[4]});
    EXPECT_TRUE(comes_to_serve({request("join", *whole, 1, {hosts[0], hosts[8]})}));
}

TEST_F(AJoin, AmidLeavesEndsInASoundTree) {
    start({"mport", "8", "3"}, watched(), 0);
    const std::vector<EndpointIndex> hosts = hosts_of(*whole);
    // One host on every leaf, of which half are members at a time.
    std::array<std::vector<EndpointIndex>, 2> halves;
    for (std::size_t leaf = 1; leaf < 32; ++leaf) halves[leaf % 2].push_back(hosts[4 * leaf]);
    request("join", *whole, 1, {hosts[0]});
    for (std::size_t round = 0; round < 4; ++round) {
        const auto joins = launch("join", 1, halves[round % 2]);
        if (round > 0) request("leave", *whole, 1, halves[1 - round % 2]);
        EXPECT_EQ(joins->wait(), 0) << live->scratch().read("join.err");
        std::vector<EndpointIndex> members = halves[round % 2];
        set_sorted(members, hosts[0], true);
        EXPECT_TRUE(comes_to_serve(
            {{.lid = first_multicast_lid + 1, .receivers = members, .senders = members}}));
    }
}

TEST_F(AJoin, ThatTakesOverAnMlidGetsNothingOfTheOldTree) {
    start({"mport", "8", "3"}, watched(), 0);
    const std::vector<EndpointIndex> hosts = hosts_of(*whole);
    for (int round = 0; round < 5; ++round) {
        request("join", *whole, 1, {hosts[0], hosts[40]});
        // The SM finds all four requests waiting. Their order changes no group's members.
        live->sm().signal(SIGSTOP);
        std::vector<std::unique_ptr<Process>> clients;
        for (const auto& [action, group, host] :
             {std::tuple("leave", 1, 0), {"leave", 1, 40}, {"join", 2, 80}, {"join", 1, 100}}) {
            clients.push_back(launch(action, group, {hosts[host]}));
            std::this_thread::sleep_for(std::chrono::milliseconds(30));
        }
        live->sm().signal(SIGCONT);
        for (const auto& client : clients) EXPECT_EQ(client->wait(), 0);
        const Group second = request("join", *whole, 2, {hosts[80], hosts[120]});
        // SIGCONT also brings a sweep, which would mend the tree. So it is judged just once, when a
        // later join shows that its writes are over.
        const SwitchPort last = attachment_of(whole->endpoints()[hosts[120]]);
        ASSERT_TRUE(eventually([&] {
            return std::ranges::count(live->read_multicast(*whole)[second.lid], last) > 0;
        }));
        const Group first = request("join", *whole, 1, {hosts[100], hosts[101]});
        ASSERT_TRUE(comes_to_serve({first}));
        EXPECT_TRUE(tables_are_sound(*whole, {second}));
        request("leave", *whole, 2, second.receivers);
        request("leave", *whole, 1, first.receivers);
    }
}

TEST_F(AJoin, InAFurtherBlockRaisesTheTopAndADeletedGroupIsCleared) {
    start({"mport", "4", "2"}, watched(), 0);
    const std::vector<EndpointIndex> ends{hosts_of(*whole).front(), hosts_of(*whole).back()};
    for (unsigned group = 1; group <= 34; ++group)
        groups.push_back(request("join", *whole, group, ends));
    // dump_fts reads no further than each switch's MulticastFDBTop.
    EXPECT_TRUE(comes_to_serve(groups));
    request("leave", *whole, 34, ends);
    EXPECT_TRUE(eventually([&] { return live->read_multicast(*whole).size() == 33; }));
    EXPECT_EQ(live->times_logged("LIDs at LMC"), 3U);
}

TEST_F(AJoin, ThatChangesOnlyTheJoinStateTakesEffectAtOnce) {
    const Scratch files;
    files.write("policy.json",
                R"({"groups": [{"mgid": "ff12:7e57::/32", "senders": ["node00000"]}]})");
    start({"mport", "8", "2"},
          watched({.options = "ibweave.policy=" + (files.path() / "policy.json").string()}), 0);
    const std::vector<EndpointIndex> hosts = hosts_of(*whole);
    Group group = request("join", *whole, 1, {hosts[9]});
    request("send-only", *whole, 1, {hosts[0], hosts[20]});
    group.senders = {hosts[0]};
    EXPECT_TRUE(comes_to_serve({group}));
    request("join", *whole, 1, {hosts[20]});
    group.receivers.push_back(hosts[20]);
    EXPECT_TRUE(comes_to_serve({group}));
    EXPECT_EQ(live->times_logged("engine tree routed"), 3U);
}

TEST_F(AJoin, ChangesNoCapabilityOfTheSa) {
    const auto capabilities = [&] { return live->client({"saquery", "-t", "60000", "-c"}); };
    simulate({"mport", "8", "3"});
    live->start_sm_and_wait({.engine = "minhop", .plugins = "(null)"});
    const std::string stock = capabilities();
    live->stop_sm();
    live->start_sm_and_wait();
    whole.emplace(live->discover());
    Words command{IBWEAVE_COMMAND, "join", "ff12:7e57:ffff::1", "--timeout", "60000"};
    for (int round = 0; round < 20; ++round) {
        for (const EndpointIndex port : hosts_of(*whole))
            command.push_back("--for=" + to_string(whole->endpoints()[port].guid));
    }
    const auto joins = live->launch_client(command, "join.err");
    do {
        EXPECT_EQ(capabilities(), stock);
    } while (joins->running());
    EXPECT_EQ(joins->wait(), 0) << live->scratch().read("join.err");
    EXPECT_EQ(capabilities(), stock);
    const std::vector<EndpointIndex> hosts = hosts_of(*whole);
    EXPECT_TRUE(
        comes_to_serve({{.lid = first_multicast_lid + 1, .receivers = hosts, .senders = hosts}}));
}

}  // namespace

}  // namespace ibweave::testing
