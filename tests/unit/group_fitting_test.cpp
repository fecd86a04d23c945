#include <set>

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"
#include "metrics/multicast_load.hpp"
#include "support/errors.hpp"
#include "verify/trace.hpp"

namespace ibweave::testing {

namespace {

MulticastLoad load_of(const OfflineSubnet& subnet, const std::vector<RoutedGroup>& groups) {
    return measure_multicast(subnet.fabric(), subnet.mfts(), groups_by_tree(groups), false);
}

Group group_of(const Fabric& fabric, std::vector<EndpointIndex> hosts,
               GroupMode mode = GroupMode::Shared) {
    for (EndpointIndex& host : hosts) host = hosts_of(fabric).at(host);
    return {.lid = no_lid, .receivers = hosts, .senders = hosts, .mode = mode};
}

/// The links that each sender's packet crosses.
std::map<EndpointIndex, std::set<LinkIndex>> links_crossed(const OfflineSubnet& subnet,
                                                           const RoutedGroup& routed) {
    std::map<EndpointIndex, std::set<LinkIndex>> links;
    const Mfts tables = subnet.mfts();
    for (const Channel& channel : routed.channels) {
        for (const EndpointIndex sender : channel.senders) {
            for (const Copy& copy : trace_tree(subnet.fabric(), tables.at(channel.lid), sender))
                links[sender].insert(copy.link);
        }
    }
    return links;
}

}  // namespace

TEST(GroupBalance, ComesWithinOneTreeOfTheBound) {
    for (const Damage damage : {Damage{}, Damage{.dead_links = 6, .scramble = true}}) {
        const auto subnet = routed(mport(12, 3, damage));
        const MulticastLoad load =
            load_of(*subnet, subnet->route_groups(random_groups(subnet->fabric(), 128, 16)));
        EXPECT_GE(load.most_trees, load.trees_bound);
        EXPECT_LE(load.most_trees, load.trees_bound + 1);
    }
}

TEST(GroupBalance, HoldsWhenMembersJoinOneByOneAndIsRestoredByARebalance) {
    const auto subnet = routed(mport(16, 3));
    std::vector<Group> groups = random_groups(subnet->fabric(), 256, 32);
    std::vector<RoutedGroup> routed;
    for (Group& group : groups) {
        group.lid = first_multicast_lid + static_cast<unsigned>(routed.size());
        routed.push_back(on_its_own_lid(group, static_cast<std::uint32_t>(routed.size())));
        Group growing{.lid = group.lid};
        for (std::size_t turn = 0; turn < 32; ++turn) {
            growing.receivers.push_back(group.receivers[(turn * 13 + routed.size()) % 32]);
            growing.senders = growing.receivers = as_member_list(growing.receivers);
            route_group(*subnet, growing);
        }
    }
    EXPECT_LE(load_of(*subnet, routed).most_trees, 20U);
    subnet->controller.rollout()->trees().router().rebalance(groups);
    EXPECT_LE(load_of(*subnet, routed).most_trees, 11U);
}

TEST(GroupBalance, CountsWeightsAndRates) {
    Inventory inventory = mport(4, 2);
    const auto subnet = routed(inventory);
    std::vector<Group> groups(5, group_of(subnet->fabric(), {0, 2, 4, 6}));
    groups.back().weight = 4;
    const MulticastLoad weighted = load_of(*subnet, subnet->route_groups(groups));
    EXPECT_EQ(weighted.most_trees, 4U);
    EXPECT_EQ(weighted.highest_load, 4);
    EXPECT_EQ(weighted.load_bound, 4);

    for (Cable& cable : inventory.cables) cable.rate.width = cable.other_end.owner == 4 ? 1 : 4;
    const auto uneven = routed(inventory);
    groups.back().weight = 1;
    const MulticastLoad by_rate = load_of(*uneven, uneven->route_groups(groups));
    EXPECT_EQ(by_rate.most_trees, 4U);
    EXPECT_EQ(by_rate.highest_load, by_rate.load_bound);
}

TEST(GroupModes, PerRootCrossesExactlyTheLinksOfPerSource) {
    const auto subnet = routed(mport(6, 3, {.scramble = true}), {.engine = "mlid"});
    std::vector<Group> groups(2, random_groups(subnet->fabric(), 1, 30).front());
    groups[0].mode = GroupMode::PerSource;
    groups[1].mode = GroupMode::PerRoot;
    const std::vector<RoutedGroup> routed = subnet->route_groups(groups);
    EXPECT_EQ(routed[0].channels.size(), 30U);
    EXPECT_EQ(routed[1].channels.size(), 9U);
    EXPECT_EQ(links_crossed(*subnet, routed[0]), links_crossed(*subnet, routed[1]));
}

TEST(GroupModes, PerRootSpreadsOneGroupOverAllRoots) {
    const auto subnet = routed(mport(8, 2));
    Group everyone = random_groups(subnet->fabric(), 1, 32).front();
    everyone.mode = GroupMode::PerRoot;
    const std::vector<RoutedGroup> routed = subnet->route_groups(std::vector{everyone});
    EXPECT_EQ(routed[0].channels.size(), 4U);
    EXPECT_EQ(load_of(*subnet, routed).most_trees, 1U);
}

TEST(TableFitting, TreesThatDoNotMeetShareALid) {
    const auto subnet = routed(mport(4, 3));
    std::vector<Group> groups;
    for (unsigned first = 0; first < 16; first += 4)
        groups.push_back(group_of(subnet->fabric(), {first, first + 2}));
    const std::vector<RoutedGroup> routed = subnet->route_groups(groups, {1, false});
    EXPECT_EQ(subnet->mfts().size(), 1U);
    EXPECT_EQ(extra_copies(routed), 0U);
}

TEST(TableFitting, TheMostSimilarMerge) {
    const auto subnet = routed(mport(4, 2));
    const Fabric& fabric = subnet->fabric();
    const std::vector groups{group_of(fabric, {0, 2, 4, 6}), group_of(fabric, {0, 1, 2, 4, 6}),
                             group_of(fabric, {1, 3})};
    const std::vector<RoutedGroup> routed = subnet->route_groups(groups, {2});
    EXPECT_EQ(routed[0].group.lid, routed[1].group.lid);
    EXPECT_NE(routed[0].group.lid, routed[2].group.lid);
    EXPECT_EQ(extra_copies(routed), 4U);
}

TEST(TableFitting, RefusesWithTheReason) {
    const auto subnet = routed(mport(4, 2));
    std::vector<Group> groups(3, group_of(subnet->fabric(), {0, 7}));
    const auto refusal = [&](MftLimit limit) {
        return thrown<RoutingError>([&] { return subnet->route_groups(groups, limit); });
    };
    EXPECT_EQ(refusal({2, false}),
              "1 of 3 trees find no room in MFTs of 2 entries, and merging groups is "
              "not allowed");
    groups[1].sl = 1;
    groups[2].lid = Lid{0xC001};
    EXPECT_THAT(refusal({2}), HasSubstr("cannot be merged"));
    EXPECT_THAT(refusal({1}), HasSubstr("past the end of a table of 1"));
}

TEST(TableFitting, NeitherASpareNorItsTreeIsMerged) {
    const auto subnet = routed(mport(4, 2));
    std::vector<Group> groups(3, group_of(subnet->fabric(), {0, 7}));
    groups[1].wants_spare = true;
    EXPECT_THAT(thrown<RoutingError>([&] { return subnet->route_groups(groups, {2}); }),
                HasSubstr("cannot be merged"));
    const std::vector<RoutedGroup> fitted = subnet->route_groups(groups, {3});
    EXPECT_EQ(fitted[0].group.lid, fitted[2].group.lid);
    EXPECT_EQ(std::set({fitted[0].group.lid, fitted[1].channels[0].lid, fitted[1].channels[1].lid})
                  .size(),
              3U);
}

TEST(TableFitting, AnyGroupsFitAnyTableAndEachMemberGetsOneCopy) {
    check_property(150, [] {
        const auto subnet = routed(draw_fabric());
        std::vector<Group> groups(draw(1U, 10U));
        for (Group& group : groups) {
            group = draw_group(subnet->fabric(), no_lid);
            group.mode = static_cast<GroupMode>(draw(0, 2));
            group.weight = draw(1, 4);
        }
        const unsigned size = draw(1U, 12U);
        const std::vector<RoutedGroup> routed = subnet->route_groups(groups, {size});
        const Mfts tables = subnet->mfts();
        EXPECT_LT(tables.rbegin()->first, first_multicast_lid + size);

        PlainJudge judge(subnet->fabric());
        judge.send_unicast(subnet->lids(), subnet->unicast().lfts);
        for (std::size_t index = 0; index < groups.size(); ++index) {
            std::vector<EndpointIndex> senders;
            for (const Channel& channel : routed[index].channels) {
                judge.send_multicast(
                    {.receivers = groups[index].receivers, .senders = channel.senders},
                    tables.at(channel.lid));
                senders.insert(senders.end(), channel.senders.begin(), channel.senders.end());
            }
            std::ranges::sort(senders);
            EXPECT_EQ(senders, groups[index].senders);
        }
        EXPECT_EQ(std::exchange(judge.stray, 0), extra_copies(routed));
        EXPECT_TRUE(judge.finds_all_sound());
    });
}

TEST(SpareTree, SharesNoCableThatTheFabricCanSpare) {
    const auto shared_cables = [](Inventory inventory) {
        const auto subnet = routed(std::move(inventory));
        std::vector<Group> groups = random_groups(subnet->fabric(), 20, 5);
        for (Group& group : groups) group.wants_spare = true;
        std::size_t most = 0;
        for (const auto& [group, channels] : subnet->route_groups(groups)) {
            EXPECT_TRUE(channels.size() == 2 && channels[1].spare &&
                        channels[0].lid != channels[1].lid);
            const Mfts trees = subnet->mfts();
            PlainJudge judge(subnet->fabric());
            for (const Channel& channel : channels)
                judge.send_multicast(group, trees.at(channel.lid));
            EXPECT_TRUE(judge.finds_all_sound());
            const MulticastTree& spare = trees.at(channels[1].lid);
            const auto in_both =
                std::ranges::count_if(trees.at(channels[0].lid), [&](SwitchPort output) {
                    return subnet->fabric()
                               .links_of(output.owner)[number(output.port)]
                               .leads_to_switch() &&
                           std::ranges::binary_search(spare, output);
                });
            most = std::max<std::size_t>(most, in_both / 2);
        }
        return most;
    };
    EXPECT_EQ(shared_cables(mport(8, 3)), 0U);
    EXPECT_EQ(shared_cables(mport(8, 3, {.dead_links = 4})), 0U);
    EXPECT_EQ(shared_cables(ring(5)), 3U);
}

TEST(Merging, EqualGroupsAreSpreadOverTheTable) {
    const auto subnet = routed(mport(8, 2));
    const std::vector<Group> groups(16, group_of(subnet->fabric(), {0, 10, 20}));
    EXPECT_EQ(load_of(*subnet, subnet->route_groups(groups, {4, true})).highest_load, 4);
}

TEST(MulticastBound, IsAtLeastTheHeaviestTree) {
    const auto subnet = routed(mport(8, 2));
    Group heavy = group_of(subnet->fabric(), {0, 10});
    heavy.weight = 100;
    EXPECT_EQ(load_of(*subnet, subnet->route_groups(std::vector{heavy})).load_bound, 100);
}

}  // namespace ibweave::testing
