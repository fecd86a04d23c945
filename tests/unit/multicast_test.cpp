#include <map>

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"
#include "harness/routes.hpp"
#include "multicast/plain_tree.hpp"

namespace ibweave::testing {

namespace {

std::vector<EndpointIndex> by_pid(const Fabric& fabric, std::vector<EndpointIndex> pids) {
    for (EndpointIndex& pid : pids) pid = hosts_of(fabric).at(pid);
    return pids;
}

using Paths = std::map<std::pair<EndpointIndex, EndpointIndex>, std::vector<LinkIndex>>;

/// By sender and receiver.
Paths paths_through(const Fabric& fabric, const Group& group, const MulticastTree& tree) {
    Paths paths;
    for (const EndpointIndex sender : group.senders) {
        std::vector<LinkIndex> path;
        for (const Copy& copy : trace_tree(fabric, tree, sender)) {
            path.resize(copy.depth);
            path.push_back(copy.link);
            if (fabric.links()[copy.link].leads_to_endpoint())
                paths[{sender, fabric.links()[copy.link].peer_endpoint}] = path;
        }
    }
    return paths;
}

}  // namespace

TEST(Multicast, OneSenderGetsThePublishedUnion) {
    const auto subnet = routed(mport(4, 3), {.engine = "mlid"});
    const Fabric& fabric = subnet->fabric();
    const Group group{.receivers = by_pid(fabric, {0, 2, 8, 9, 15}),
                      .senders = by_pid(fabric, {3})};
    EXPECT_EQ(labelled(fabric, route_group(*subnet, group)), published_union());
}

TEST(Multicast, SeveralSendersGetOneTwoWayTree) {
    const auto subnet = routed(mport(4, 2), {.engine = "mlid"});
    const std::vector<EndpointIndex> members = by_pid(subnet->fabric(), {0, 3});
    const Masks published{{"<0,1>", {1, 3}}, {"<0,0>", {1, 2}}, {"<1,1>", {2, 3}}};
    EXPECT_EQ(labelled(subnet->fabric(),
                       route_group(*subnet, {.receivers = members, .senders = members})),
              published);
}

TEST(Multicast, UnderTheMlidEngineOneSendersTreeIsTheUnionOfItsUnicastPaths) {
    check_property(60, [] {
        const unsigned ports = 2 * draw(2U, 4U);
        const auto subnet =
            routed(mport(ports, draw(2U, 3U), {.scramble = true}), {.engine = "mlid"});
        const std::vector<EndpointIndex> hosts = hosts_of(subnet->fabric());
        const auto draw_host = [&] { return hosts[draw<std::size_t>(0, hosts.size() - 1)]; };
        Group group{.senders = {draw_host()}};
        MulticastTree paths;
        for (int count = draw(1, 12); count > 0; --count) {
            group.receivers.push_back(draw_host());
            if (group.receivers.back() == group.senders[0]) continue;
            for (const LinkIndex link :
                 selected_path(*subnet, group.senders[0], group.receivers.back())) {
                paths.push_back(
                    {subnet->fabric().links()[link].owner, subnet->fabric().links()[link].port});
            }
        }
        sort_and_drop_repeats(group.receivers);
        sort_and_drop_repeats(paths);
        EXPECT_TRUE(route_group(*subnet, group) == paths);
    });
}

TEST(Multicast, DeliversOnceWithNoCreditLoopOnAnyFabric) {
    check_property(200, [] {
        const Inventory inventory = draw_fabric();
        const auto subnet = routed(inventory, with_lmc(0, draw(0, 4) == 0 ? "plain" : "tree"));
        PlainJudge judge(subnet->fabric());
        judge.send_unicast(subnet->lids(), subnet->unicast().lfts);
        for (unsigned index = 0; index < 8; ++index) {
            const Group group = draw_group(subnet->fabric(), first_multicast_lid + index);
            judge.send_multicast(group, route_group(*subnet, group));
            judge.send_multicast(group, plain_tree(subnet->fabric(), SwitchGraph(subnet->fabric()),
                                                   subnet->unicast().rank, group));
        }
        EXPECT_TRUE(judge.finds_all_sound());
    });
}

TEST(Multicast, AGroupWithinASubtreeStaysThere) {
    const auto subnet = routed(mport(8, 3));
    const auto ports_used = [&](const std::vector<EndpointIndex>& pids) {
        const std::vector<EndpointIndex> members = by_pid(subnet->fabric(), pids);
        return route_group(*subnet, {.receivers = members, .senders = members}).size();
    };
    EXPECT_EQ(ports_used({}), 0U);
    EXPECT_EQ(ports_used({5}), 0U);
    EXPECT_EQ(ports_used({4, 5}), 2U);
    EXPECT_EQ(ports_used({0, 4, 8}), 3U + 2 * 3);
}

TEST(Multicast, ADroppedGroupFreesItsLinks) {
    const auto subnet = routed(mport(4, 2));
    const std::vector<EndpointIndex> all = hosts_of(subnet->fabric());
    const auto route = [&](unsigned index) {
        return route_group(*subnet,
                           {.lid = first_multicast_lid + index, .receivers = all, .senders = all});
    };
    const MulticastTree first = route(0);
    const MulticastTree second = route(1);
    EXPECT_FALSE(first == second);
    subnet->controller.rollout()->trees().router().drop_unless(
        [](Lid lid) { return lid != first_multicast_lid + 1; });
    EXPECT_TRUE(route(2) == second);
}

TEST(Grafting, ThousandsOfJoinsAndLeavesLeaveTheOthersPathsAlone) {
    check_property(100, [] {
        const auto subnet = routed(draw_fabric());
        const Fabric& fabric = subnet->fabric();
        PlainJudge judge(fabric);
        judge.send_unicast(subnet->lids(), subnet->unicast().lfts);
        const bool one_sender = draw(0, 3) == 0;
        Group group{.senders = {draw(0U, fabric.endpoint_count() - 1)}};
        Paths before;
        for (int change = 0; change < 50; ++change) {
            const bool leaves = !group.receivers.empty() && draw(0, 2) == 0;
            const EndpointIndex port =
                leaves ? group.receivers[draw<std::size_t>(0, group.receivers.size() - 1)]
                       : draw(0U, fabric.endpoint_count() - 1);
            if (std::erase(group.receivers, port) == 0) group.receivers.push_back(port);
            std::ranges::sort(group.receivers);
            if (!one_sender) group.senders = group.receivers;

            const MulticastTree& tree = route_group(*subnet, group);
            judge.send_multicast(group, tree);
            Paths after = paths_through(fabric, group, tree);
            for (const auto& [pair, path] : before)
                ASSERT_TRUE(!after.contains(pair) || after[pair] == path);
            before = std::move(after);
        }
        EXPECT_TRUE(judge.finds_all_sound());
    });
}

TEST(Grafting, MembersThatJoinOneByOneGetShortestPathsOnAWholeTree) {
    check_property(40, [] {
        const auto subnet = routed(mport(6, 3, {.scramble = true}));
        const std::vector<EndpointIndex> hosts = hosts_of(subnet->fabric());
        Group group;
        for (int joins = 0; joins < 12; ++joins) {
            group.receivers.push_back(
                hosts[draw<std::size_t>(0, joins < 3 ? 8 : hosts.size() - 1)]);
            group.senders = group.receivers = as_member_list(group.receivers);
            for (const auto& [pair, path] :
                 paths_through(subnet->fabric(), group, route_group(*subnet, group))) {
                ASSERT_EQ(
                    path.size(),
                    path_of(*subnet, pair.first, subnet->lids().block(pair.second).base).size());
            }
        }
    });
}

TEST(Grafting, ASweepKeepsTheTreesThatAreStillWhole) {
    Inventory inventory = mport(4, 2);
    const auto subnet = routed(inventory);
    const std::vector<EndpointIndex> all = hosts_of(subnet->fabric());
    const Group first{.lid = Lid{0xC001}, .receivers = all, .senders = all};
    const Group second{.lid = Lid{0xC002}, .receivers = all, .senders = all};
    route_group(*subnet, first);
    const MulticastTree kept = route_group(*subnet, second);
    const Mfts before = subnet->mfts();

    // Routed afresh in this order, the groups would swap their roots.
    route_unicast(*subnet, Fabric(inventory), subnet->lids());
    EXPECT_THAT(subnet->mfts(), IsEmpty());
    route_group(*subnet, second);
    route_group(*subnet, first);
    EXPECT_TRUE(subnet->mfts() == before);

    std::erase_if(inventory.cables, [](const Cable& cable) {
        return cable.one_end.owner == 3 && cable.other_end.owner == 4;
    });
    route_unicast(*subnet, Fabric(inventory), subnet->lids());
    EXPECT_FALSE(route_group(*subnet, first) == before.at(first.lid));
    EXPECT_TRUE(route_group(*subnet, second) == kept);
}

}  // namespace ibweave::testing
