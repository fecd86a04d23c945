#include <map>

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"
#include "harness/routes.hpp"
#include "multicast/plain_tree.hpp"
#include "multicast/switch_tree.hpp"
#include "support/shuffle.hpp"
#include "verify/balance.hpp"

namespace ibweave::testing {

namespace {

using Masks = std::map<std::string, std::vector<unsigned>>;

Masks labelled(const Fabric& fabric, const MulticastTree& tree) {
    Masks masks;
    for (const SwitchPort output : tree)
        masks[paper_label(fabric, output.owner)].push_back(number(output.port));
    return masks;
}

std::vector<EndpointIndex> by_pid(const Fabric& fabric, std::vector<EndpointIndex> pids) {
    for (EndpointIndex& pid : pids) pid = hosts_of(fabric).at(pid);
    return pids;
}

}  // namespace

TEST(Multicast, OneSenderGetsThePublishedUnion) {
    const auto subnet = routed(mport(4, 3), {.engine = Engine::Mlid});
    const Fabric& fabric = subnet->fabric();
    // 011 sends to 000, 010, 200, 201 and 311.
    const Group group{.receivers = by_pid(fabric, {0, 2, 8, 9, 15}),
                      .senders = by_pid(fabric, {3})};
    const Masks published{{"<01,2>", {1, 4}}, {"<01,1>", {1, 4}}, {"<00,2>", {1}},
                          {"<11,0>", {3, 4}}, {"<21,1>", {1}},    {"<20,2>", {1, 2}},
                          {"<31,1>", {2}},    {"<31,2>", {2}}};
    EXPECT_EQ(labelled(fabric, subnet->route_group(group)), published);
}

TEST(Multicast, SeveralSendersGetOneTwoWayTree) {
    const auto subnet = routed(mport(4, 2), {.engine = Engine::Mlid});
    const std::vector<EndpointIndex> members = by_pid(subnet->fabric(), {0, 3});
    const Masks published{{"<0,1>", {1, 3}}, {"<0,0>", {1, 2}}, {"<1,1>", {2, 3}}};
    EXPECT_EQ(
        labelled(subnet->fabric(), subnet->route_group({.receivers = members, .senders = members})),
        published);
}

TEST(Multicast, UnderTheMlidEngineOneSendersTreeIsTheUnionOfItsUnicastPaths) {
    check_property(60, [] {
        const unsigned ports = 2 * draw(2U, 4U);
        const auto subnet =
            routed(mport(ports, draw(2U, 3U), {.scramble = true}), {.engine = Engine::Mlid});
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
        EXPECT_TRUE(subnet->route_group(group) == paths);
    });
}

TEST(Multicast, DeliversOnceWithNoCreditLoopOnAnyFabric) {
    check_property(200, [] {
        const Inventory inventory = draw_fabric();
        const auto subnet =
            routed(inventory, with_lmc(0, draw(0, 4) == 0 ? Engine::Plain : Engine::Tree));
        PlainJudge judge(subnet->fabric());
        judge.send_unicast(subnet->lids(), subnet->unicast().tables);
        for (unsigned index = 0; index < 8; ++index) {
            const Group group = draw_group(subnet->fabric(), first_multicast_lid + index);
            judge.send_multicast(group, subnet->route_group(group));
            judge.send_multicast(group,
                                 plain_tree(subnet->fabric(), subnet->unicast().rank, group));
        }
        EXPECT_TRUE(judge.finds_all_sound());
    });
}

TEST(Multicast, AGroupWithinASubtreeStaysThere) {
    const auto subnet = routed(mport(8, 3));
    const auto ports_used = [&](const std::vector<EndpointIndex>& pids) {
        const std::vector<EndpointIndex> members = by_pid(subnet->fabric(), pids);
        return subnet->route_group({.receivers = members, .senders = members}).size();
    };
    EXPECT_EQ(ports_used({}), 0U);
    EXPECT_EQ(ports_used({5}), 0U);
    EXPECT_EQ(ports_used({4, 5}), 2U);
    EXPECT_EQ(ports_used({0, 4, 8}), 3U + 2 * 3);
}

TEST(Multicast, GroupsSpreadOverTheRoots) {
    for (const Wear wear : {Wear{}, Wear{.dead_links = 4, .scramble = true}}) {
        const auto subnet = routed(mport(8, 3, wear));
        std::vector<EndpointIndex> hosts = hosts_of(subnet->fabric());
        std::mt19937_64 random(1);
        std::map<SwitchIndex, unsigned> groups_on_leaf;
        for (unsigned index = 0; index < 64; ++index) {
            shuffle_repeatably(hosts, random);
            const auto members = as_member_list({hosts.begin(), hosts.begin() + 8});
            subnet->route_group(
                {.lid = first_multicast_lid + index, .receivers = members, .senders = members});
            for (const SwitchIndex leaf : member_switches(subnet->fabric(), {.receivers = members}))
                ++groups_on_leaf[leaf];
        }
        unsigned bound = 0;
        for (const auto& [leaf, groups] : groups_on_leaf) {
            const auto cables = static_cast<unsigned>(
                std::ranges::count_if(subnet->fabric().links_of(leaf), &Link::leads_to_switch));
            bound = std::max(bound, (groups + cables - 1) / cables);
        }
        EXPECT_LE(most_groups_on_a_link(subnet->fabric(), subnet->multicast()), 2 * bound);
    }
}

TEST(Multicast, ADroppedGroupFreesItsLinks) {
    const auto subnet = routed(mport(4, 2));
    const std::vector<EndpointIndex> all = hosts_of(subnet->fabric());
    const auto route = [&](unsigned index) {
        return subnet->route_group(
            {.lid = first_multicast_lid + index, .receivers = all, .senders = all});
    };
    route(0);
    const MulticastTree second = route(1);
    EXPECT_EQ(most_groups_on_a_link(subnet->fabric(), subnet->multicast()), 1U);
    subnet->drop_group(first_multicast_lid + 1);
    EXPECT_TRUE(route(2) == second);
}

}  // namespace ibweave::testing
