// What the plugin leaves to the driver: groups by MLID, their policy, and the codes of the log.

#include <regex>
#include <set>

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/text.hpp"
#include "subnet/groups/group_policy.hpp"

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

}  // namespace

TEST(Notices, TheDocsListEachCodeOnce) {
    std::set<std::string> codes = matches_in("src/support/log.hpp", std::regex(" = ([0-9]{3}),"));
    ASSERT_EQ(codes.erase(std::to_string(number(Notice::OfflineWarning))), 1U);
    EXPECT_EQ(matches_in("docs/man/opensm-ibweave.7.scd", std::regex(R"(^\*IBW([0-9]{3})\*)")),
              codes);
}

TEST(Driver, GroupsGetTheSameTreesOneByOneAsTogether) {
    const Inventory tree = mport(8, 3, {.scramble = true});
    const auto offline = routed(tree);
    const auto live = std::make_unique<SubnetDriver>(Settings{}, log_nothing);
    std::vector<Group> groups = random_groups(offline->fabric(), 40, 8);
    for (unsigned index = 0; index < groups.size(); ++index)
        groups[index].lid = first_multicast_lid + index;
    const auto place = [](Lid lid) { return mft_entry_of(lid); };
    const GroupTable table{[&](Lid lid) { return place(lid) < groups.size(); },
                           [&](Lid lid) { return groups[place(lid)]; }};

    live->ask_for_rebalance();

    for (const unsigned dead : {0, 1, 3, 0}) {
        const Fabric fabric(degrade(tree, {.dead_links = dead}));
        offline->sweep(fabric, [&](const Fabric&, const LidMap&) { return groups; });
        live->route_unicast(fabric, offline->lids());
        for (const Group& group : groups) live->route_group(group.lid, table);
        EXPECT_EQ(live->mfts().size(), groups.size());
        EXPECT_TRUE(live->mfts() == offline->mfts()) << dead;
        groups.pop_back();
    }
}

TEST(Driver, ATopologyIsCarriedOverOnlyWhileItsCablingStands) {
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
