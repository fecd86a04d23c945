#include <map>
#include <numeric>
#include <set>

#include "fabric/link_slowness.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"
#include "harness/routes.hpp"
#include "metrics/balance.hpp"
#include "metrics/traffic.hpp"
#include "support/sequences.hpp"

namespace ibweave::testing {

namespace {

Balance balance_of(const OfflineSubnet& subnet) {
    return measure_balance(subnet.last().scene().request, subnet.unicast().lfts);
}

unsigned worst_shift(const OfflineSubnet& subnet) {
    return measure_traffic(subnet.last().scene().request, subnet.unicast().lfts).shift_worst_link;
}

double excess_over_bound(const Inventory& inventory) {
    const Balance balance = balance_of(*routed(inventory));
    return static_cast<double>(balance.most_routes) / static_cast<double>(balance.lower_bound);
}

Inventory with_records_shuffled(Inventory inventory, std::mt19937_64 random) {
    std::vector<SwitchIndex> order(inventory.switches.size());
    std::iota(order.begin(), order.end(), 0);
    shuffle_repeatably(order, random);
    const std::vector<Switch> switches = inventory.switches;
    for (SwitchIndex at = 0; at < order.size(); ++at) inventory.switches[order[at]] = switches[at];
    for (Endpoint& port : inventory.endpoints) port.attached_switch = order[port.attached_switch];
    for (Cable& cable : inventory.cables) {
        cable = {{order[cable.other_end.owner], cable.other_end.port},
                 {order[cable.one_end.owner], cable.one_end.port},
                 cable.rate};
    }
    shuffle_repeatably(inventory.endpoints, random);
    shuffle_repeatably(inventory.cables, random);
    return inventory;
}

/// How many of the links between switches on a pair's paths, one for each LID, are used twice.
std::size_t links_shared(const OfflineSubnet& subnet, EndpointIndex source,
                         EndpointIndex destination) {
    const LidBlock block = subnet.lids().block(destination);
    std::vector<LinkIndex> links;
    for (unsigned offset = 0; offset < block.size; ++offset) {
        const std::vector<LinkIndex> path = path_of(subnet, source, block.base + offset);
        links.insert(links.end(), path.begin(), path.end() - 1);
    }
    return links.size() - std::set(links.begin(), links.end()).size();
}

}  // namespace

TEST(Engines, AreSoundOnAnyFabric) {
    check_property(300, [] {
        const Inventory inventory = draw_fabric();
        const char* engine = draw(0, 3) == 0 ? "plain" : "tree";
        const auto subnet = routed(inventory, with_lmc(draw(0U, 2U), engine));
        PlainJudge judge(subnet->fabric());
        judge.send_unicast(subnet->lids(), subnet->unicast().lfts);
        EXPECT_TRUE(judge.finds_all_sound());
    });
}

TEST(Engines, RouteAFabricWithNoHosts) {
    Inventory inventory = ring(5);
    inventory.endpoints.clear();
    EXPECT_EQ(routed(inventory)->last().lfts().engine->name(), "general");
    EXPECT_EQ(routed(inventory, {.engine = "tree"})->last().lfts().engine->name(), "tree");
    EXPECT_EQ(routed(bare_switches(1))->unicast().lfts.entry(0, Lid{1}), management_port);
}

TEST(TreeEngine, DependsOnNeitherRecordOrderNorThreadsNorHostNames) {
    check_property(80, [] {
        const Inventory inventory = draw_fabric();
        Settings settings = with_lmc(draw(0U, 2U));
        settings.threads = 1;
        const auto one = routed(inventory, settings);
        Inventory other_dump = with_records_shuffled(inventory, std::mt19937_64(draw(0, 9999)));
        for (Endpoint& port : other_dump.endpoints) port.description = "";
        settings.threads = 3;
        const auto other = routed(other_dump, settings);
        EXPECT_TRUE(one->lids() == other->lids());
        EXPECT_TRUE(one->unicast().lfts == other->unicast().lfts);
    });
}

TEST(TreeEngine, WholeTreesMeetTheBoundAndCarryShiftsFreely) {
    for (const FatTreeShape& shape :
         {mport_shape(12, 2), mport_shape(6, 3), mport_shape(4, 4), kary_shape(3, 4),
          FatTreeShape{{{8}, {6, 4, 2}}}, FatTreeShape{{{4}, {4, 4}, {4, 2, 2}}}}) {
        const auto subnet = routed(degrade(generate_fat_tree(shape), {.scramble = true}));
        EXPECT_EQ(balance_of(*subnet).most_routes, balance_of(*subnet).lower_bound);
        EXPECT_EQ(worst_shift(*subnet), 1U);
    }
}

/// The figure is how many hosts of its target's leaf a route shares its first cable with. A price
/// for loads alone gives 6.4.
TEST(TreeEngine, RoutesBetweenTwoLeavesStaySpreadOnADegradedTree) {
    const FatTreeShape tapered{{{12}, {6, 4}, {4, 3}}};
    const auto subnet = routed(degrade(generate_fat_tree(tapered), {.dead_links = 20}));
    const Fabric& fabric = subnet->fabric();
    std::map<std::tuple<SwitchIndex, SwitchIndex, Port>, unsigned> together;
    for (const EndpointIndex host : hosts_of(fabric)) {
        const SwitchIndex target = fabric.endpoints()[host].attached_switch;
        for (SwitchIndex from = 0; from < fabric.switch_count(); ++from) {
            if (fabric.hosts_on(from) > 0 && from != target)
                ++together[{from, target,
                            subnet->unicast().lfts.entry(from, subnet->lids().block(host).base)}];
        }
    }
    double squares = 0;
    for (const auto& [way, hosts] : together) squares += hosts * hosts;
    EXPECT_LT(squares / (24 * 23 * 12), 6.2);
}

TEST(TreeEngine, DegradedTreesStayNearTheBound) {
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
        EXPECT_LT(excess_over_bound(mport(
                      24, 2, {.dead_links = 9, .dead_hosts = 12, .scramble = true, .seed = seed})),
                  1.05);
        EXPECT_LT(
            excess_over_bound(mport(12, 3, {.dead_links = 12, .scramble = true, .seed = seed})),
            1.05);
    }
}

TEST(TreeEngine, HostsOnSpinesAndEmptyLeavesKeepTheBalance) {
    Inventory inventory = mport(12, 3, {.scramble = true});
    std::erase_if(inventory.endpoints,
                  [](const Endpoint& host) { return host.attached_switch % 20 == 0; });
    for (const SwitchIndex spine : {75, 100, 130, 150, 170}) add_endpoint(inventory, spine);
    EXPECT_LT(excess_over_bound(inventory), 1.1);
}

TEST(TreeEngine, CablesWithinALevelDrawNoTraffic) {
    Inventory inventory = mport(12, 3, {.scramble = true});
    for (const auto& [one, other] : {std::pair(0U, 1U), {3, 40}, {72, 90}, {80, 81}, {150, 170}})
        add_cable(inventory, one, other);
    EXPECT_EQ(excess_over_bound(inventory), 1);
    EXPECT_EQ(worst_shift(*routed(inventory)), 1U);
}

TEST(TreeEngine, UsesCablesWithinALevelWhereTheyJoinIslands) {
    constexpr SwitchIndex island_size = 10;
    Inventory inventory = bare_switches(3 * island_size);
    for (SwitchIndex first = 0; first < inventory.switches.size(); first += island_size) {
        for (SwitchIndex leaf = first + 2; leaf < first + island_size; ++leaf) {
            add_endpoint(inventory, leaf);
            for (const SwitchIndex spine : {first, first + 1}) add_cable(inventory, leaf, spine);
        }
        for (const SwitchIndex spine : {first, first + 1})
            add_cable(inventory, spine, (spine + island_size) % (3 * island_size));
    }
    EXPECT_EQ(balance_of(*routed(inventory)).most_routes, 8U * 8 / 2);
}

TEST(TreeEngine, ASlowLinkCarriesItsShare) {
    for (const Rate slow : {Rate{1, Speed::Sdr}, Rate{1, Speed::Edr}, Rate{2, Speed::Edr}}) {
        Inventory inventory = mport(16, 2);
        inventory.cables.front().rate = slow;
        const auto subnet = routed(inventory);
        const LinkIndex link = find_slow_links(subnet->fabric()).at(0);
        const double share = 8 * 120 * slow.gigabits() / (7 * 100 + slow.gigabits());
        // A leaf's eight hosts move together.
        for (const LinkIndex direction : {link, subnet->fabric().reverse(link)}) {
            EXPECT_NEAR(static_cast<double>(balance_of(*subnet).routes_on_link[direction]), share,
                        8)
                << to_string(slow);
        }
        EXPECT_EQ(balance_of(*routed(inventory, {.ignore_speeds = true})).routes_on_link[link],
                  120U);
    }
}

TEST(TreeEngine, BaseLidsRouteAsAtLmcZero) {
    check_property(60, [] {
        const Inventory inventory = draw_fabric();
        const auto single = routed(inventory, with_lmc(0));
        const auto multiple = routed(inventory, with_lmc(draw(1U, 3U)));
        for (EndpointIndex port = 0; port < single->fabric().endpoint_count(); ++port) {
            EXPECT_TRUE(std::ranges::equal(
                single->unicast().lfts.column(single->lids().block(port).base),
                multiple->unicast().lfts.column(multiple->lids().block(port).base)));
        }
    });
}

TEST(TreeEngine, FurtherLidsShareNoLinkWhileThereAreEnough) {
    for (const auto& [inventory, lmc] : {std::pair(mport(8, 3, {.scramble = true}), 2U),
                                         {generate_fat_tree({{{8}, {4, 2, 2}}}), 2},
                                         {mport(16, 2, {.dead_links = 6}), 2},
                                         {mport(10, 3, {.dead_links = 5}), 1}}) {
        const auto subnet = routed(inventory, with_lmc(lmc));
        for (const EndpointIndex source : hosts_of(subnet->fabric())) {
            for (const EndpointIndex destination : hosts_of(subnet->fabric()))
                ASSERT_EQ(links_shared(*subnet, source, destination), 0U);
        }
    }
}

TEST(TreeEngine, FurtherLidsReachEveryRoot) {
    const auto subnet = routed(mport(8, 3, {.scramble = true}), with_lmc(4));
    const std::vector<EndpointIndex> hosts = hosts_of(subnet->fabric());
    for (const EndpointIndex destination : std::span(hosts).first(hosts.size() / 2)) {
        std::set<SwitchIndex> roots;
        for (unsigned offset = 0; offset < 16; ++offset) {
            const auto path =
                path_of(*subnet, hosts.back(), subnet->lids().block(destination).base + offset);
            roots.insert(subnet->fabric().links()[path.at(2)].owner);
        }
        EXPECT_EQ(roots.size(), 16U);
    }
}

TEST(TreeEngine, SelectedPathsCarryShiftsFreelyAndSpreadIncast) {
    const auto subnet = routed(mport(8, 3, {.scramble = true}), with_lmc(4));
    const std::vector<EndpointIndex> hosts = hosts_of(subnet->fabric());
    std::set<Lid> lids_used;
    for (std::size_t shift = 1; shift < hosts.size(); ++shift) {
        std::set<LinkIndex> links;
        for (std::size_t source = 0; source < hosts.size(); ++source) {
            for (const LinkIndex link :
                 selected_path(*subnet, hosts[source], hosts[(source + shift) % hosts.size()])) {
                ASSERT_TRUE(links.insert(link).second) << "shift " << shift;
            }
        }
        lids_used.insert(
            select_lid(subnet->unicast().path_selection, subnet->lids(), hosts[shift], hosts[0]));
    }
    EXPECT_EQ(lids_used.size(), 16U);
}

}  // namespace ibweave::testing
