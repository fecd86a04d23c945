#include "audit/cabling.hpp"
#include "fabric/site_lists.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"

namespace ibweave::testing {

namespace {

std::vector<std::string> flaws_in(Inventory inventory) {
    std::vector<std::string> lines;
    for (const Flaw& flaw : audit_cabling(Fabric(std::move(inventory)), Workers(1)).flaws)
        lines.push_back(std::string(to_string(flaw.kind)) + " " + flaw.text);
    return lines;
}

auto is_flaw(const std::string& kind, const std::string& words) {
    return AllOf(::testing::StartsWith(kind), HasSubstr(words));
}

/// S0 to S3 are spines, and S4 to S11 leaves with four hosts each.
Inventory small_tree() {
    Inventory tree = bare_switches(12);
    for (SwitchIndex leaf = 4; leaf < 12; ++leaf) {
        for (SwitchIndex spine = 0; spine < 4; ++spine) {
            add_cable(tree, leaf, spine);
            add_endpoint(tree, leaf);
            tree.endpoints.back().rate = {4, Speed::Edr};
        }
    }
    return tree;
}

TEST(Cabling, WholeFabricsHaveNoFlaws) {
    for (const Inventory& whole :
         {small_tree(), mport(8, 3, {.scramble = true}), grid({5, 5}, true), ring(5)})
        EXPECT_THAT(flaws_in(whole), IsEmpty());
}

TEST(Cabling, LevelsCountFromTheTop) {
    const std::vector<unsigned> levels =
        audit_cabling(Fabric(mport(8, 3, {.dead_links = 5})), Workers(1)).levels;
    EXPECT_EQ(std::ranges::count(levels, 0), 16);
    EXPECT_EQ(std::ranges::count(levels, 1), 32);
    EXPECT_EQ(std::ranges::count(levels, 2), 32);
}

TEST(Cabling, EachPlantedFlawIsFound) {
    Inventory tree = small_tree();
    tree.cables.pop_back();
    tree.cables.front().rate = {1, Speed::Edr};
    tree.endpoints.front().rate = {4, Speed::Qdr};
    add_endpoint(tree, 2);
    add_cable(tree, 5, 6);
    add_cable(tree, 7, 7);
    EXPECT_THAT(
        flaws_in(tree),
        ElementsAre(AllOf(is_flaw("short_of_uplinks", "S11"), HasSubstr("3 of the usual 4")),
                    is_flaw("slow_link", "1xEDR"), is_flaw("slow_link", "4xQDR"),
                    is_flaw("host_on_spine", "S2"), is_flaw("link_within_level", "S6"),
                    is_flaw("loopback", "S7"),
                    AllOf(is_flaw("missing_cable", "S11"), HasSubstr("S3"))));
}

TEST(Cabling, HostsOnOneOfTwoSpinesAreFoundButAPairHasNoSpine) {
    Inventory tree = bare_switches(8);
    for (SwitchIndex leaf = 2; leaf < 8; ++leaf) {
        for (const SwitchIndex spine : {0, 0, 1}) add_cable(tree, leaf, spine);
        for (int host = 0; host < 4; ++host) add_endpoint(tree, leaf);
    }
    add_endpoint(tree, 0);
    EXPECT_THAT(flaws_in(tree), ElementsAre(is_flaw("host_on_spine", "S0")));
    Inventory pair = bare_switches(2);
    add_cable(pair, 0, 1);
    for (const SwitchIndex at : {0, 0, 1}) add_endpoint(pair, at);
    EXPECT_THAT(flaws_in(pair), IsEmpty());
}

TEST(Cabling, InvalidLidsAreNamedWithTheCause) {
    Inventory tree = small_tree();
    unsigned next = 0;
    for (Switch& node : tree.switches) node.lid = static_cast<Lid>(next += 2);
    for (Endpoint& port : tree.endpoints) port.lid = static_cast<Lid>(next += 2);
    tree.endpoints[0].lid = no_lid;
    tree.endpoints[1].lid = Lid{0xFFFF};
    tree.endpoints[2].lid = tree.switches[0].lid;
    tree.endpoints[3].lid = Lid{1001};
    tree.endpoints[3].lmc = 1;
    EXPECT_THAT(
        flaws_in(tree),
        ElementsAre(is_flaw("invalid_lid", "no LID"), is_flaw("invalid_lid", "not a unicast LID"),
                    is_flaw("invalid_lid", "as has \"S0\""), is_flaw("invalid_lid", "LMC 1")));
}

TEST(Cabling, NamedRootsAreTheTop) {
    Inventory chain = bare_switches(3);
    add_cable(chain, 0, 1);
    add_cable(chain, 1, 2);
    for (SwitchIndex at = 0; at < 3; ++at) add_endpoint(chain, at);
    EXPECT_THAT(audit_cabling(Fabric(chain), Workers(1)).levels, ElementsAre(1, 0, 1));
    Inventory with_storage = chain;
    apply_site_lists({.roots = {{chain.switches[2].guid, ""}, {chain.switches[0].guid, ""}}},
                     chain);
    EXPECT_THAT(audit_cabling(Fabric(chain), Workers(1)).levels, ElementsAre(0, 1, 0));
    apply_site_lists({.compute_nodes = {{with_storage.endpoints[0].guid, ""}}}, with_storage);
    EXPECT_THAT(audit_cabling(Fabric(with_storage), Workers(1)).levels, ElementsAre(0, 1, 2));
}

}  // namespace

}  // namespace ibweave::testing
