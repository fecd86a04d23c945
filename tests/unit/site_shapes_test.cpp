#include <map>
#include <set>
#include <sstream>

#include "harness/episodes.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/sites.hpp"
#include "support/errors.hpp"
#include "topology/generate/recipe.hpp"

namespace ibweave::testing {

namespace {

using PeerCables = std::map<std::string, unsigned>;

Fabric site_of(const std::string& shape_and_sizes, std::uint64_t seed = 1) {
    Recipe recipe = recipe_of(shape_and_sizes);
    recipe.damage.seed = seed;
    return Fabric(generate_fabric(recipe));
}

/// The cables of one switch, counted by the switch at their other end.
PeerCables cables_from(const Fabric& fabric, std::string_view name) {
    PeerCables peers;
    for (const Link& link : fabric.links_of(switch_named(fabric, name))) {
        if (link.leads_to_switch()) ++peers[fabric.switches()[link.peer_switch].description];
    }
    return peers;
}

unsigned hosts_at(const Fabric& fabric, std::string_view name) {
    return fabric.hosts_on(switch_named(fabric, name));
}

std::set<unsigned> port_counts(const Fabric& fabric) {
    std::set<unsigned> counts;
    for (const Switch& node : fabric.switches()) counts.insert(node.port_count);
    return counts;
}

/// By node, the switch of each adapter.
std::map<std::string, std::vector<std::string>> leaves_by_node(const Fabric& fabric) {
    std::map<std::string, std::vector<std::string>> leaves;
    for (const EndpointIndex index : hosts_by_name(fabric)) {
        const Endpoint& host = fabric.endpoints()[index];
        leaves[host.description.substr(0, host.description.find(' '))].push_back(
            fabric.switches()[host.attached_switch].description);
    }
    return leaves;
}

}  // namespace

TEST(SiteShapes, FullDirectorsUseEveryPortOfEveryBoard) {
    for (const std::string cabling : {"shifted", "random", "blocks-1", "blocks-3", "blocks-18"}) {
        const Fabric fabric = site_of("director 36 9 2 " + cabling);
        EXPECT_EQ(fabric.switch_count(), 36 + 2 * (18 + 9));
        EXPECT_EQ(fabric.host_count(), 648);
        EXPECT_THAT(port_counts(fabric), ElementsAre(36)) << cabling;
    }
}

TEST(SiteShapes, DirectorsAreCabledAsAsked) {
    EXPECT_EQ(cables_from(site_of("director 18 2 2 shifted"), "edge17"),
              (PeerCables{{"D0-L17", 1}, {"D0-L00", 1}, {"D1-L17", 1}, {"D1-L00", 1}}));
    EXPECT_EQ(cables_from(site_of("director 18 6 1 blocks-3"), "edge01"),
              (PeerCables{{"D0-L02", 3}, {"D0-L03", 3}}));
    EXPECT_NE(cables_from(site_of("director 36 9 1 random", 1), "edge00"),
              cables_from(site_of("director 36 9 1 random", 2), "edge00"));

    const Fabric small = site_of("director 4 2 1 shifted 5 2,2,3");
    EXPECT_EQ(small.host_count(), 20);
    EXPECT_EQ(cables_from(small, "D0-S01"), (PeerCables{{"D0-L00", 3}, {"D0-L01", 3}}));
}

TEST(SiteShapes, SparseLeavesReachSomeSpines) {
    EXPECT_EQ(cables_from(site_of("sparse 5 5 3 4"), "leaf01"),
              (PeerCables{{"spine03", 1}, {"spine04", 1}, {"spine00", 1}}));
    EXPECT_EQ(cables_from(site_of("sparse 5 5 2 4 shifted"), "leaf01"),
              (PeerCables{{"spine01", 1}, {"spine02", 1}}));

    const Fabric fabric = site_of("sparse 10 12 8 4 random");
    std::set<PeerCables> choices;
    for (int leaf = 0; leaf < 10; ++leaf) {
        const PeerCables spines = cables_from(fabric, "leaf0" + std::to_string(leaf));
        EXPECT_EQ(spines.size(), 8);
        choices.insert(spines);
    }
    EXPECT_GT(choices.size(), 5);
}

TEST(SiteShapes, IslandsMeetOnlyWhereAsked) {
    for (const auto& [place, level] : {std::pair{"cores", "L3"}, std::pair{"leaves", "L1"}}) {
        const Fabric fabric = site_of(std::string("islands 3 2 ") + place + " 2,2,2 1,2,2");
        EXPECT_EQ(fabric.host_count(), 24);
        PeerCables between_islands;
        std::set<SwitchIndex> gateways;
        for (const Link& link : fabric.links()) {
            if (!link.leads_to_switch()) continue;
            const std::string& here = fabric.switches()[link.owner].description;
            const std::string& there = fabric.switches()[link.peer_switch].description;
            if (here.substr(0, 2) == there.substr(0, 2)) continue;
            EXPECT_THAT(here, HasSubstr(level));
            ++between_islands[here.substr(0, 2) + there.substr(0, 2)];
            gateways.insert(link.owner);
        }
        EXPECT_EQ(between_islands.size(), 6);
        EXPECT_THAT(between_islands, Each(::testing::Pair(::testing::_, 2)));
        EXPECT_EQ(gateways.size(), 12);
    }
}

TEST(SiteShapes, ANodeHasAnAdapterOnEachRailOfItsPod) {
    const Fabric flat = site_of("rails 2 4 3 2 0 2");
    const auto leaves = leaves_by_node(flat);
    EXPECT_EQ(leaves.size(), 8);
    EXPECT_THAT(leaves.at("node00005"),
                ElementsAre("pod01-leaf00", "pod01-leaf01", "pod01-leaf02"));
    EXPECT_EQ(cables_from(flat, "pod01-leaf02"), (PeerCables{{"spine00", 2}, {"spine01", 2}}));

    const Fabric deep = site_of("rails 2 4 3 2 1");
    EXPECT_EQ(cables_from(deep, "rail02-spine01"),
              (PeerCables{{"pod00-leaf02", 1}, {"pod01-leaf02", 1}, {"core01-00", 1}}));
    EXPECT_EQ(cables_from(deep, "core01-00").size(), 3);
}

TEST(SiteShapes, StorageHasItsOwnSizesAndLevel) {
    const Fabric fabric = site_of("storage 2,2,2 1,2,2 7,3,2 1,2,0 2,3,3");
    EXPECT_EQ(fabric.host_count(), 8 + 7 + 3 + 2);
    EXPECT_EQ(hosts_at(fabric, "storage00"), 7);
    EXPECT_EQ(cables_from(fabric, "storage00"), (PeerCables{{"L2-00000", 1}}));
    EXPECT_EQ(cables_from(fabric, "storage01"), (PeerCables{{"L3-00000", 1}, {"L3-00001", 1}}));
    EXPECT_EQ(hosts_at(fabric, "L3-00002"), 1);
    EXPECT_EQ(hosts_at(fabric, "L3-00003"), 1);
}

TEST(SiteShapes, RingsAreUnevenAndAPairHasOneHop) {
    const Fabric fabric = site_of("ring 5,0,2,9 1,2,3,4");
    EXPECT_EQ(cables_from(fabric, "ring00"), (PeerCables{{"ring01", 1}, {"ring03", 4}}));
    EXPECT_EQ(hosts_at(fabric, "ring01"), 0);
    EXPECT_EQ(hosts_at(fabric, "ring03"), 9);
    for (const char* pair : {"pair 1 4 3", "ring 1,4 3"}) {
        EXPECT_EQ(cables_from(site_of(pair), "ring00"), (PeerCables{{"ring01", 3}}));
        EXPECT_EQ(hosts_at(site_of(pair), "ring01"), 4);
    }
}

TEST(SiteShapes, HalfFilledRacksAreUnevenAndKeepWholeNodes) {
    Recipe recipe = recipe_of("rails 20 16 4 2");
    recipe.half_filled = true;
    const Fabric fabric(generate_fabric(recipe));
    EXPECT_NEAR(fabric.host_count(), 20 * 16 * 4 / 2.0, 200);
    std::map<std::string, unsigned> nodes_in_pod;
    for (const auto& [node, leaves] : leaves_by_node(fabric)) {
        EXPECT_EQ(leaves.size(), 4) << node;
        ++nodes_in_pod[leaves.front()];
    }
    EXPECT_EQ(nodes_in_pod.size(), 20);
    std::set<unsigned> fillings;
    for (const auto& [pod, nodes] : nodes_in_pod) fillings.insert(nodes);
    EXPECT_GT(fillings.size(), 5);
}

TEST(SiteShapes, EmptyPortsAreAddedAndNoneTaken) {
    Recipe recipe = recipe_of("pair 2 9 2");
    recipe.ports = 8;
    const Fabric fabric(generate_fabric(recipe));
    EXPECT_THAT(port_counts(fabric), ElementsAre(8, 11));
    EXPECT_EQ(fabric.host_count(), 11);
}

TEST(SiteShapes, BadSizesAreRefusedWithTheirCause) {
    for (const auto& [sizes, cause] : std::map<std::string, std::string>{
             {"director 37 9 1 random", "a chassis has 324 ports"},
             {"director 36 9 1 neat", "shifted, random or blocks-N"},
             {"director 36 9 1 blocks-0", "a block must be"},
             {"director 4 2 1 shifted 4 18,9", "such as 18,9,2"},
             {"director 4 2 1 random 4 254,254,254", "the limit is 254"},
             {"director 4 1 254 random 4 254,127,1", "too large"},
             {"sparse 36 12 4 12", "3 pieces"},
             {"sparse 16000 254 254 254", "too large"},
             {"islands 1 2 cores 2,2 1,2", "at least 2 islands"},
             {"islands 2 2 spines 2,2 1,2", "cores or leaves"},
             {"islands 254 254 cores 18,18,36 1,18,18", "too large"},
             {"rails 254 254 254 254 254", "too large"},
             {"rails 100 2 4 2", "switch spine00 would need more than 254 ports"},
             {"storage 2,2 1,2 4 2 3", "no level 3"},
             {"storage 2,2 1,2 4,4 2", "one number for each storage leaf"},
             {"ring 4 1", "at least 2 switches"},
             {"ring 1,2,3 1,2", "this ring has 3"},
             {"pair 0 0 1", "no host"},
             {"pair 2 2", "pair takes"}}) {
        const Recipe recipe = recipe_of(sizes);
        EXPECT_THAT(thrown<InputError>([&] { generate_fabric(recipe); }), HasSubstr(cause))
            << sizes;
    }
}

TEST(SiteDraws, StayWithinTheirSizeAndCoverEveryFamilyAndOption) {
    constexpr unsigned draws = 160;
    for (const unsigned most_hosts : {16U, 200U}) {
        std::set<std::string_view> families;
        std::map<std::string, unsigned> uses;
        for (unsigned seed = 0; seed < draws; ++seed) {
            const SiteFabric site = draw_site(seed, most_hosts);
            families.insert(site.family);
            EXPECT_LE(site.inventory.endpoints.size(), most_hosts) << site.command;
            EXPECT_EQ(split_into_subnets(site.inventory).size(), 1) << site.command;
            std::istringstream words(site.command);
            for (std::string word; words >> word;) {
                ++uses[word];
                if (std::size_t dead = 0; word == "--dead-links" && words >> dead) {
                    EXPECT_LE(10 * dead, 3 * (dead + site.inventory.cables.size())) << site.command;
                }
            }
        }
        EXPECT_EQ(families.size(), 8);
        for (const char* option : {"--half-filled", "--ports", "--dead-links", "--dead-switches",
                                   "--dead-hosts", "--scramble"})
            EXPECT_THAT(uses[option], AllOf(::testing::Gt(0), ::testing::Lt(draws * 3 / 4)))
                << option;
    }
}

}  // namespace ibweave::testing
