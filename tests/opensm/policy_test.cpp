// Multicast under a policy file, in the real OpenSM under ibsim.

#include "harness/routes.hpp"
#include "metrics/multicast_load.hpp"
#include "opensm/fixture.hpp"

namespace ibweave::testing {

namespace {

class UnderPolicy : public InOpenSm {
protected:
    void start(const std::string& policy, const std::string& options = "") {
        live->scratch().write("policy.json", policy);
        live->start_sm_and_wait({.options = "ibweave.policy=policy.json " + options});
    }

    void reload(const std::string& policy) {
        live->scratch().write("policy.json", policy);
        live->sweep();
    }
};

}  // namespace

TEST_F(UnderPolicy, ANamedSenderGetsThePublishedUnionAndABadFileKeepsIt) {
    simulate({"mport", "4", "3"});
    start(R"({"groups": [{"mgid": "ff12:7e57:ffff::1", "senders": ["node00003"]}]})",
          "ibweave.engine=mlid ibweave.lmc=2");
    const Fabric fabric = live->discover();
    const std::vector<EndpointIndex> hosts = hosts_of(fabric);
    const Lid lid = request("send-only", fabric, 1, {hosts[3]}).lid;
    for (const unsigned receiver : {0, 2, 8, 9, 15}) request("join", fabric, 1, {hosts[receiver]});
    const auto masks = [&] { return labelled(fabric, live->read_multicast(fabric)[lid]); };
    EXPECT_TRUE(eventually([&] { return masks() == published_union(); }));

    reload("{\"groups\": [\n{\"mgid\": 5}]}");
    EXPECT_THAT(live->log(), HasSubstr("ERROR: the last good policy stays in force: policy.json:2: "
                                       "groups[0].mgid: expected a string"));
    EXPECT_EQ(masks(), published_union());

    reload(R"({"groups": [{"mgid": "ff12:7e57::/32", "senders": ["nobody"]}]})");
    EXPECT_THAT(live->log(), HasSubstr("groups[0] lets all members send, since no port has"));
    const std::vector<EndpointIndex> members{hosts[0], hosts[2], hosts[3],
                                             hosts[8], hosts[9], hosts[15]};
    EXPECT_TRUE(tables_are_sound(fabric, {{.lid = lid, .receivers = members, .senders = members}}));
}

TEST_F(UnderPolicy, SweepsChangeNoMaskUntilARebalanceIsAskedFor) {
    simulate({"mport", "4", "2"});
    start(R"({"rebalance": 7})");
    const Fabric fabric = live->discover();
    const std::vector<EndpointIndex> hosts = hosts_of(fabric);
    // The groups take the two roots in turn, and those on one root then go.
    std::vector<Group> groups;
    for (unsigned group = 1; group <= 8; ++group) {
        groups.push_back(request("join", fabric, group, {hosts[0], hosts[7]}));
        ASSERT_TRUE(eventually([&] { return tables_are_sound(fabric, groups); }));
    }
    for (unsigned group = 8; group > 0; group -= 2) {
        request("leave", fabric, group, {hosts[0], hosts[7]});
        groups.erase(groups.begin() + group - 1);
    }
    const auto most_trees = [&] {
        return measure_multicast(fabric, live->read_multicast(fabric), {}, true).most_trees;
    };
    ASSERT_TRUE(eventually([&] { return live->read_multicast(fabric).size() == 4; }));
    const Mfts before = live->read_multicast(fabric);
    live->sweep();
    EXPECT_TRUE(live->read_multicast(fabric) == before);
    EXPECT_EQ(most_trees(), 4U);

    reload(R"({"rebalance": 8})");
    EXPECT_EQ(most_trees(), 2U);
    EXPECT_TRUE(tables_are_sound(fabric, groups));
    const Mfts after = live->read_multicast(fabric);
    live->sweep();
    EXPECT_TRUE(live->read_multicast(fabric) == after);
}

TEST_F(UnderPolicy, TheIpoibExampleServesBroadcastAndEachSolicitedNodeGroup) {
    simulate({"mport", "8", "2"});
    for (const std::string name : {"partitions.conf", "policy.json"}) {
        std::filesystem::copy(IBWEAVE_EXAMPLES "/ipoib/" + name, live->scratch().path());
    }
    live->start_sm_and_wait({.extra = live->scratch().read(IBWEAVE_EXAMPLES "/ipoib/opensm.conf")});
    const Fabric fabric = live->discover();
    const std::vector<EndpointIndex> hosts = hosts_of(fabric);
    std::vector<Group> groups{
        {.lid = live->request("join", "ff12:401b:ffff::ffff:ffff", fabric, hosts),
         .receivers = hosts,
         .senders = hosts}};
    EXPECT_EQ(groups.front().lid, first_multicast_lid);
    for (std::size_t host = 0; host < hosts.size(); ++host) {
        // A host listens to its own group, and another joins it to ask for the host's address.
        const std::string mgid = fmt::format("ff12:601b:ffff::1:ff00:{:x}", host);
        const EndpointIndex asker = hosts[(host + 9) % hosts.size()];
        live->request("join", mgid, fabric, std::array{hosts[host]});
        const std::vector<EndpointIndex> both = as_member_list({hosts[host], asker});
        groups.push_back({.lid = live->request("send-only", mgid, fabric, std::array{asker}),
                          .receivers = both,
                          .senders = both});
    }
    EXPECT_TRUE(eventually([&] { return tables_are_sound(fabric, groups); }));
    EXPECT_EQ(live->read_multicast(fabric).size(), hosts.size() + 1);
    EXPECT_THAT(live->log(),
                AllOf(HasSubstr("is in force, with 2 rules"), Not(HasSubstr("ibweave: ERROR"))));
}

}  // namespace ibweave::testing
