#include <set>

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/property.hpp"
#include "harness/sites.hpp"
#include "support/errors.hpp"
#include "topology/generate/recipe.hpp"
#include "topology/recognise/lateral_links.hpp"
#include "topology/recognise/mport_tree.hpp"
#include "topology/updown/hierarchy.hpp"
#include "topology/updown/transit_traffic.hpp"
#include "topology/updown/up_down_paths.hpp"

namespace ibweave::testing {

namespace {

std::set<SwitchPort> cable_ends(const Inventory& inventory) {
    std::set<SwitchPort> ends;
    for (const Cable& cable : inventory.cables) ends.insert(cable.one_end);
    return ends;
}

std::string mismatch(const Inventory& inventory) {
    return thrown<RoutingError>([&] { return recognise_mport_tree(Fabric(inventory)); });
}

/// Hops to `target` over any cables, by repeated relaxation.
std::vector<unsigned> plain_distances(const Fabric& fabric, SwitchIndex target) {
    std::vector<unsigned> distance(fabric.switch_count(), fabric.switch_count());
    distance[target] = 0;
    for (SwitchIndex round = 0; round < fabric.switch_count(); ++round) {
        for (const Link& link : fabric.links()) {
            if (link.leads_to_switch())
                distance[link.owner] =
                    std::min(distance[link.owner], distance[link.peer_switch] + 1);
        }
    }
    return distance;
}

}  // namespace

TEST(Generator, MportTreeHasThePublishedSizesAndPorts) {
    const Fabric fabric(mport(4, 3));
    EXPECT_EQ(fabric.host_count(), 16U);
    EXPECT_EQ(fabric.switch_count(), 20U);
    // Port 4 of <21,1> is port 3 of <11,0>.
    const Link& link = fabric.links_of(switch_named(fabric, "L2-00005"))[4];
    EXPECT_EQ(link.peer_switch, switch_named(fabric, "L3-00003"));
    EXPECT_EQ(link.peer_port, Port{3});
}

TEST(Generator, KaryAndTaperedTreesHaveTheirSizes) {
    const Inventory kary = generate_fat_tree(kary_shape(3, 4));
    EXPECT_EQ(kary.endpoints.size(), 81U);
    EXPECT_EQ(kary.switches.size(), 4 * 27U);
    const Inventory tapered = generate_fat_tree({{{24}, {12, 12}, {8, 4, 3}}});
    EXPECT_EQ(tapered.endpoints.size(), 2304U);
    EXPECT_EQ(tapered.switches.size(), 96U + 96 + 48);
    EXPECT_EQ(tapered.cables.size(), 96U * 12 + 96 * 12);
}

TEST(Generator, RefusesImpossibleShapes) {
    const auto refusal = [](auto make) { return thrown<InputError>(make); };
    EXPECT_THAT(refusal([] { return mport(7, 3); }), HasSubstr("even m"));
    EXPECT_THAT(refusal([] { return mport(254, 16); }), HasSubstr("too large"));
    EXPECT_THAT(refusal([] { return mport(4, 17); }), HasSubstr("1 to 16 levels"));
    EXPECT_THAT(refusal([] { return generate_fat_tree(kary_shape(128, 2)); }),
                HasSubstr("256 ports"));
    EXPECT_THAT(refusal([] {
                    return generate_fat_tree({{{4, 2}}});
                }),
                HasSubstr("a host has one cable"));
    EXPECT_THAT(refusal([] { return mport(4, 2, {.dead_links = 4}); }),
                HasSubstr("can lose 3 cables"));
    EXPECT_THAT(refusal([] { return mport(4, 2, {.dead_switches = 2}); }),
                HasSubstr("can lose 1 switches"));
}

TEST(Damage, IsSeededNestedAndLeavesOneSubnet) {
    const auto ten = cable_ends(mport(8, 3, {.dead_links = 10}));
    EXPECT_EQ(ten.size(), 256U - 10);
    EXPECT_TRUE(std::ranges::includes(ten, cable_ends(mport(8, 3, {.dead_links = 11}))));
    EXPECT_NE(ten, cable_ends(mport(8, 3, {.dead_links = 10, .seed = 2})));
    const Inventory ruin = mport(8, 3, {.dead_links = 90, .dead_switches = 5, .dead_hosts = 7});
    EXPECT_EQ(split_into_subnets(ruin).size(), 1U);
    EXPECT_EQ(ruin.switches.size(), 75U);
    EXPECT_EQ(ruin.endpoints.size(), 121U);
}

TEST(MportRecogniser, SaysWhatDoesNotMatch) {
    EXPECT_THAT(mismatch(generate_fat_tree({{{6}, {8, 2}}})),
                HasSubstr("ports and cables fit none"));
    EXPECT_THAT(thrown<RoutingError>([] {
                    return recognise_kary_tree(
                        Fabric(degrade(generate_fat_tree(kary_shape(4, 3)), {.dead_links = 1})));
                }),
                HasSubstr("has 3 cables up, where a 4-ary 3-tree has 4"));
    EXPECT_THAT(mismatch(generate_fat_tree({{{4}, {4, 2, 2}}})), HasSubstr("has 2 cables to"));
    EXPECT_THAT(mismatch(ring(5)), HasSubstr("equally far from the hosts"));
    EXPECT_THAT(mismatch(bare_switches(1)), HasSubstr("no hosts"));
}

TEST(MportRecogniser, AMissingSwitchLeavesAGapWherePortsAreInOrder) {
    const Fabric whole(mport(6, 3));
    const MportTree tree = recognise_mport_tree(whole);
    for (SwitchIndex missing = 0; missing < whole.switch_count(); ++missing) {
        std::vector<LinkIndex> cables = cables_between_switches(whole);
        std::erase_if(cables, [&](LinkIndex link) {
            return whole.links()[link].owner != missing &&
                   whole.links()[link].peer_switch != missing;
        });
        const Fabric rest(split_into_subnets(inventory_of(whole.without_cables(cables))).front());
        const MportTree found = recognise_mport_tree(rest);
        for (SwitchIndex at = 0; at < rest.switch_count(); ++at) {
            const MportTree::Place& wanted = tree.places[at < missing ? at : at + 1];
            const MportTree::Place& place = found.places[at];
            ASSERT_EQ(std::tie(place.height, place.subtree, place.plane),
                      std::tie(wanted.height, wanted.subtree, wanted.plane))
                << switch_name(whole, missing);
        }
    }
}

TEST(MportRecogniser, JoinsTheHalvesOfASubtreeBesideOneThatLacksASwitch) {
    const MportTree tree = recognise_mport_tree(
        Fabric(mport(4, 3, {.dead_links = 2, .dead_switches = 1, .seed = 24})));
    EXPECT_EQ(tree.places[0].subtree / 2, tree.places[1].subtree / 2);
    EXPECT_THAT(tree.hosts, AllOf(::testing::SizeIs(16), Not(Contains(no_index))));
}

TEST(MportRecogniser, RefusesEveryTwistThatKeepsTheCounts) {
    const Inventory whole = generate_fat_tree(mport_shape(6, 3));
    const std::size_t first_top_cable = whole.cables.size() / 2;
    unsigned twists = 0;
    for (std::size_t one = first_top_cable; one < whole.cables.size(); ++one) {
        for (std::size_t other = first_top_cable; other < one; ++other) {
            // Swapping the roots of two switches of different planes joins those planes.
            if (whole.cables[one].one_end.owner % 3 == whole.cables[other].one_end.owner % 3)
                continue;
            ++twists;
            Inventory twisted = whole;
            std::swap(twisted.cables[one].other_end, twisted.cables[other].other_end);
            ASSERT_THAT(mismatch(twisted), HasSubstr("not an m-port n-tree"))
                << one << " and " << other;
        }
    }
    EXPECT_GT(twists, 0U);
}

TEST(Hierarchy, FindsTheLevelsDespiteStrayHostsAndAnEmptyLeaf) {
    Inventory inventory = mport(8, 3, {.dead_links = 4, .scramble = true});
    std::erase_if(inventory.endpoints,
                  [](const Endpoint& host) { return host.attached_switch == 5; });
    for (const SwitchIndex spine : {40, 70, 71}) add_endpoint(inventory, spine);
    const Fabric fabric(inventory);
    const Hierarchy hierarchy = Topology(fabric, Workers()).hierarchy();
    for (const Link& link : fabric.links()) {
        // The generator's names begin with the level.
        if (link.leads_to_switch() && link.owner < link.peer_switch) {
            EXPECT_GT(hierarchy.depth[link.owner], hierarchy.depth[link.peer_switch]);
        }
    }
}

TEST(Hierarchy, PutsTheSwitchesWithHostsBelowDirectorsAndSparseSpines) {
    for (const Recipe& recipe :
         {Recipe{"director", {"36", "9", "2", "shifted"}},
          Recipe{.shape = "director", .sizes = {"36", "9", "1", "random"}, .half_filled = true},
          Recipe{.shape = "sparse", .sizes = {"36", "12", "8", "12"}, .damage = {.dead_links = 17}},
          Recipe{.shape = "mport", .sizes = {"24", "2"}, .damage = {.dead_links = 90}}}) {
        const Fabric fabric(generate_fabric(recipe));
        const Hierarchy hierarchy = Topology(fabric, Workers()).hierarchy();
        for (const SwitchIndex leaf : filled_leaves(fabric, SwitchGraph(fabric))) {
            for (const Link& link : fabric.links_of(leaf)) {
                ASSERT_TRUE(!link.leads_to_switch() ||
                            hierarchy.depth[leaf] > hierarchy.depth[link.peer_switch])
                    << command_for(recipe);
            }
        }
        EXPECT_GE(filled_leaves(fabric, SwitchGraph(fabric)).size(), 24U);
    }
}

/// Of the twelve routes round a ring of four, four have two ways, and each switch is on one way of
/// two of those.
TEST(TransitTraffic, CountsTheRoutesThatAnOrderForbids) {
    const Fabric fabric(ring(4));
    const SwitchGraph graph(fabric);
    const TransitTraffic transit(fabric, graph);
    EXPECT_DOUBLE_EQ(transit.share_forbidden(std::vector<std::uint32_t>{0, 1, 3, 2}), 1.0 / 12);
    EXPECT_DOUBLE_EQ(transit.share_forbidden(std::vector<std::uint32_t>{0, 2, 1, 3}), 2.0 / 12);
}

TEST(Hierarchy, KeepsTheLeavesOfASubtreeTogetherWhateverTheirNames) {
    Inventory inventory = mport(4, 3);
    for (unsigned leaf = 0; leaf < 8; ++leaf) {
        inventory.switches[leaf].description =
            std::to_string(leaf % 2) + "-" + std::to_string(leaf / 2);
    }
    const Fabric fabric(inventory);
    std::string names;
    const Topology topology(fabric, Workers(1));
    for (const SwitchIndex at : topology.hierarchy().host_switches)
        names += fabric.switches()[at].description + " ";
    EXPECT_EQ(names, "0-0 1-0 0-1 1-1 0-2 1-2 0-3 1-3 ");
}

TEST(LateralLinks, AreFoundOnEveryLevel) {
    Inventory inventory = mport(8, 3);
    for (const auto& [one, other] : {std::pair(0U, 1U), {0, 20}, {33, 50}, {64, 79}})
        add_cable(inventory, one, other);
    const Fabric fabric(inventory);
    const SwitchGraph graph = Topology(fabric, Workers()).graph(Links::WithoutLateral);
    EXPECT_EQ(graph.link_count(), 2 * 256U);
    EXPECT_EQ(graph.neighbours(0).size(), 4U);
}

TEST(UpDownPaths, AllowOnlyLegalStepsThatArrive) {
    check_property(120, [] {
        const Fabric fabric(draw_fabric());
        const SwitchGraph graph = Topology(fabric, Workers()).graph(Links::WithoutLateral);
        const auto rank = find_hierarchy(fabric, graph, Workers()).rank;
        const UpDownPaths paths(fabric, graph, rank, Workers(), static_cast<Descents>(draw(0, 1)));
        const SwitchIndex target = draw(0U, fabric.switch_count() - 1);
        const AllowedSteps allowed = paths.allowed(target);
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            if (at == target) continue;
            EXPECT_TRUE(allowed.allows(
                at, fabric.links_of(at)[number(paths.some_ports(target)[at])].peer_switch));
            for (const Bundle& before : graph.neighbours(at)) {
                if (!allowed.allows(before.peer, at) || rank[before.peer] > rank[at]) continue;
                for (const Bundle& after : graph.neighbours(at)) {
                    EXPECT_FALSE(allowed.allows(at, after.peer) && rank[after.peer] < rank[at]);
                }
            }
        }
    });
}

/// No leaf has all spines, so two leaves are lifted.
TEST(UpDownPaths, WithNeededDescentsLeaveALiftedLeafAllItsSpines) {
    const Fabric fabric(generate_fabric({"sparse", {"17", "8", "7", "2"}}));
    const SwitchGraph graph(fabric);
    const Hierarchy hierarchy = Topology(fabric, Workers()).hierarchy();
    const auto fewest_ways = [&](Descents descents) {
        const UpDownPaths paths(fabric, graph, hierarchy.rank, Workers(), descents);
        std::ptrdiff_t fewest = 7;
        for (const SwitchIndex target : hierarchy.host_switches) {
            for (const SwitchIndex from : hierarchy.host_switches) {
                const auto leads_on = [&](const Bundle& bundle) {
                    return paths.allowed(target).allows(from, bundle.peer);
                };
                if (from != target)
                    fewest =
                        std::min(fewest, std::ranges::count_if(graph.neighbours(from), leads_on));
            }
        }
        return fewest;
    };
    EXPECT_EQ(fewest_ways(Descents::All), 1);
    EXPECT_EQ(fewest_ways(Descents::Needed), 6);
}

TEST(UpDownPaths, BetweenLeavesAreAsShortAsAnyPath) {
    for (const Damage damage :
         {Damage{}, Damage{.dead_links = 12, .dead_switches = 1, .scramble = true}}) {
        const Fabric fabric(mport(8, 3, damage));
        const Hierarchy hierarchy = Topology(fabric, Workers()).hierarchy();
        const UpDownPaths paths(fabric, SwitchGraph(fabric), hierarchy.rank, Workers());
        for (const SwitchIndex target : hierarchy.host_switches) {
            const std::vector<unsigned> shortest = plain_distances(fabric, target);
            for (const SwitchIndex from : hierarchy.host_switches)
                EXPECT_EQ(paths.allowed(target).distance(from), shortest[from]);
        }
    }
}

}  // namespace ibweave::testing
