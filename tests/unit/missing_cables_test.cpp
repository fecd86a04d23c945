// What the audit infers from a fabric's shape, and what it finds against a plan.

#include <set>
#include <sstream>

#include "audit/plan_check.hpp"
#include "formats/topology/plan_file.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/sites.hpp"
#include "harness/text.hpp"
#include "support/errors.hpp"
#include "topology/generate/recipe.hpp"

namespace ibweave::testing {

namespace {

using GuidPairs = std::multiset<std::pair<Guid, Guid>>;

std::pair<Guid, Guid> guids_of(const Fabric& fabric, SwitchIndex one, SwitchIndex other) {
    return std::minmax(fabric.switches()[one].guid, fabric.switches()[other].guid);
}

std::vector<Flaw> flaws_of_kind(FlawKind kind, const Fabric& fabric) {
    std::vector<Flaw> flaws = audit_cabling(fabric, Workers(1)).flaws;
    std::erase_if(flaws, [&](const Flaw& flaw) { return flaw.kind != kind; });
    return flaws;
}

/// Takes cables out, and expects the audit to list those and no others.
void expect_lost_cables_found(const Recipe& recipe, std::size_t count) {
    const Fabric whole(generate_fabric(recipe));
    Recipe damaged = recipe;
    damaged.damage.dead_links = static_cast<unsigned>(count);
    const Fabric worn(generate_fabric(damaged));
    GuidPairs expected;
    for (const Fabric* fabric : {&whole, &worn}) {
        for (const LinkIndex cable : cables_between_switches(*fabric)) {
            const Link& link = fabric->links()[cable];
            const auto pair = guids_of(*fabric, link.owner, link.peer_switch);
            if (fabric == &whole)
                expected.insert(pair);
            else
                expected.erase(expected.find(pair));
        }
    }
    GuidPairs found;
    for (const Flaw& flaw : flaws_of_kind(FlawKind::MissingCable, worn)) {
        const Link& end = worn.links()[flaw.link];
        found.insert(guids_of(worn, end.owner, flaw.peer));
        if (recipe.shape != "mport" || recipe.damage.scramble) continue;
        EXPECT_EQ(whole.links()[flaw.link].peer_switch, flaw.peer) << flaw.text;
    }
    EXPECT_TRUE(found == expected) << command_for(damaged) << ": " << found.size() << " found";
}

SwitchPort& upper_end(Inventory& inventory, std::string_view lower, std::string_view upper) {
    const auto is_on = [&](SwitchPort end, std::string_view name) {
        return inventory.switches[end.owner].description == name;
    };
    for (Cable& cable : inventory.cables) {
        if (is_on(cable.one_end, lower) && is_on(cable.other_end, upper)) return cable.other_end;
        if (is_on(cable.other_end, lower) && is_on(cable.one_end, upper)) return cable.one_end;
    }
    throw std::logic_error("there is no such cable");
}

CablingPlan plan_in(const std::string& text) {
    std::istringstream input(text);
    return read_plan(input, "plan").value();
}

std::vector<std::string> against_plan(Inventory inventory, const CablingPlan& plan) {
    std::vector<std::string> lines;
    for (const Flaw& flaw : compare_with_plan(Fabric(std::move(inventory)), plan))
        lines.push_back(std::string(to_string(flaw.kind)) + " " + flaw.text);
    return lines;
}

Inventory leaf_under_a_director() {
    Inventory inventory = bare_switches(3);
    inventory.switches[0].description = "MF0;edge-1:MQM8700/U1";
    inventory.switches[1].description = "MF0;core-a:MCS8500/L06/U2";
    inventory.switches[2].description = "MF0;core-a:MCS8500/S01/U1";
    add_cable(inventory, 0, 1);
    add_cable(inventory, 1, 2);
    add_endpoint(inventory, 0);
    inventory.endpoints[0].description = "box1 mlx5_0";
    return inventory;
}

const std::string director_plan =
    "#StartDevice,StartPort,EndDevice,EndPort,LinkType\n"
    "EDGE-1,Port 1,CORE-A,Blade 06_Port 2/1,Data\n"
    "CORE-A,Blade 6_Port 2/1,EDGE-1,Port 1,Data\n"
    "BOX1,BOX1 mlx5_0,EDGE-1,Port 2, Data\n";

}  // namespace

TEST(MissingCables, AreJustThoseThatTreesAndToriHaveLost) {
    for (Recipe recipe :
         {Recipe{"mport", {"8", "2"}}, Recipe{"mport", {"36", "2"}}, Recipe{"mport", {"4", "3"}},
          Recipe{"mport", {"8", "3"}}, Recipe{"mport", {"16", "3"}}, Recipe{"kary", {"3", "4"}},
          Recipe{"kary", {"4", "3"}}, Recipe{"mport", {"4", "4"}},
          Recipe{"fattree", {"12,6,4", "1,6,2", "1,1,3"}},
          Recipe{"fattree", {"16,12", "1,4", "1,4"}}, Recipe{"torus", {"6,6,6"}},
          Recipe{"torus", {"5,7"}}, Recipe{"torus", {"4,4,4"}}, Recipe{"mesh", {"6,6"}}}) {
        const std::size_t cables = generate_fabric(recipe).cables.size();
        for (std::uint64_t seed = 1; seed <= 6; ++seed) {
            recipe.damage = {.scramble = seed % 2 == 0, .seed = seed};
            for (const std::size_t count : {std::size_t{0}, std::size_t{1}, cables * 3 / 100})
                expect_lost_cables_found(recipe, count);
        }
    }
}

TEST(MissingCables, AreNotSeenInFabricsThatWereBuiltUneven) {
    for (const Recipe& recipe :
         {Recipe{"sparse", {"12", "8", "7", "4"}}, Recipe{"director", {"18", "6", "2", "shifted"}},
          Recipe{"director", {"18", "18", "1", "random"}},
          Recipe{"rails", {"3", "8", "4", "4", "2"}},
          Recipe{"storage", {"8,8,4", "1,8,4", "12,6", "4,0", "2,3"}},
          Recipe{"dragonfly", {"4", "2", "2"}},
          Recipe{"islands", {"3", "4", "cores", "8,8", "1,4"}},
          Recipe{"dragonfly+", {"4", "4", "2", "2"}}}) {
        for (const FlawKind kind : {FlawKind::MissingCable, FlawKind::SwappedUplinks})
            EXPECT_EQ(flaws_of_kind(kind, Fabric(generate_fabric(recipe))).size(), 0U)
                << command_for(recipe);
    }
}

TEST(SwappedUplinks, AreBothNamedWithinAPodOrBetweenTwo) {
    for (const auto& [leaf, spine] :
         {std::pair{"L1-00001", "L2-00001"}, {"L1-00004", "L2-00005"}}) {
        Inventory inventory = mport(8, 3);
        std::swap(upper_end(inventory, "L1-00000", "L2-00000"), upper_end(inventory, leaf, spine));
        const Fabric fabric(std::move(inventory));
        const std::vector<Flaw> swapped = flaws_of_kind(FlawKind::SwappedUplinks, fabric);
        ASSERT_EQ(swapped.size(), 2U) << leaf;
        EXPECT_EQ(swapped[0].link, fabric.link_index(switch_named(fabric, "L1-00000"), Port{5}));
        EXPECT_EQ(swapped[1].link, fabric.link_index(switch_named(fabric, leaf), Port{6}));
        EXPECT_THAT(swapped[0].text, HasSubstr("should lead to \"L2-00000\""));
        EXPECT_THAT(flaws_of_kind(FlawKind::MissingCable, fabric), IsEmpty());
    }
}

TEST(SlowLinks, OfASwitchWhoseCablesAreAllSlowAreFound) {
    for (const auto& [name, count] : {std::pair{"L1-00002", 4U}, {"L2-00001", 8U}}) {
        Inventory inventory = mport(8, 2);
        for (Cable& cable : inventory.cables) {
            for (const SwitchPort end : {cable.one_end, cable.other_end}) {
                if (inventory.switches[end.owner].description == name) cable.rate = {4, Speed::Sdr};
            }
        }
        EXPECT_EQ(flaws_of_kind(FlawKind::SlowLink, Fabric(std::move(inventory))).size(), count);
    }
}

TEST(SlowLinks, AreFoundHoweverManyOfOneSwitchAreSlow) {
    for (std::size_t count = 1; count <= 8; ++count) {
        Inventory inventory = mport(16, 2);
        std::size_t left = 2 * count;
        for (Cable& cable : inventory.cables) {
            if (left == 0 || std::max(cable.one_end.owner, cable.other_end.owner) != 20) continue;
            cable.rate = {1, Speed::Sdr};
            --left;
        }
        for (std::size_t host = 0; host < count; ++host)
            inventory.endpoints[host].rate = {1, Speed::Sdr};
        EXPECT_EQ(flaws_of_kind(FlawKind::SlowLink, Fabric(std::move(inventory))).size(),
                  3 * count);
    }
}

TEST(Plan, MayHaveWholeDescriptionsCagesNotesAndIdlePorts) {
    const std::string plan =
        "rack #,#Fields:StartDevice,StartPort,EndDevice,EndPort,Note\n"
        "#N/A,MF0;edge-1:MQM8700/U1,Port 1/1/2,box1,box1 mlx5_0,\"two\nlines\"\n"
        "7,edge-1,Port 9,,,Disconnected\n# a comment\n";
    EXPECT_EQ(plan_in(plan).size(), 1U);
    EXPECT_THAT(against_plan(leaf_under_a_director(), plan_in(plan)), IsEmpty());
    EXPECT_THAT(thrown<InputError>([&] {
                    against_plan(leaf_under_a_director(), plan_in(replaced(plan, "1/1/2", "A3")));
                }),
                HasSubstr("Port A3"));
}

TEST(Plan, FromADumpOutlivesNewNamesAndNewGuids) {
    Inventory inventory = mport(4, 2);
    const CablingPlan plan = plan_of(Fabric(inventory));
    inventory.switches[0].description = "renamed";
    inventory.endpoints[0].description = "MT4123 ConnectX6";
    inventory.switches[3].guid = inventory.switches[3].port_guid = Guid{0x77};
    inventory.endpoints[5].guid = Guid{0x78};
    EXPECT_THAT(against_plan(inventory, plan), IsEmpty());
}

TEST(Plan, GivesTheSameAsSpreadsheetsSaveIt) {
    for (const std::string& text :
         {director_plan, "Site plan,,\n\n" + replaced(director_plan, "\n", ",,\r\n,,,,,,\r\n"),
          replaced(director_plan, ",", ";"),
          replaced(replaced(director_plan, ",", "\t"), "\n", "\n\t").insert(0, "\t"),
          replaced(replaced(director_plan, "#", "#Fields:"), "EDGE-1", "\"edge-1\"")}) {
        EXPECT_EQ(plan_in(text).size(), 3U);
        EXPECT_THAT(against_plan(leaf_under_a_director(), plan_in(text)), IsEmpty()) << text;
    }
    EXPECT_THAT(thrown<InputError>([] { plan_in(director_plan + "a,Port 1,,Port 2\n"); }),
                HasSubstr("plan:5: EndDevice is empty"));
}

TEST(Plan, FindsMiswiredAbsentAndUnplannedCables) {
    Inventory inventory = leaf_under_a_director();
    inventory.endpoints[0].description = "box2 mlx5_0";
    add_cable(inventory, 0, 1);
    inventory.switches[0].port_count = 8;
    EXPECT_THAT(against_plan(inventory,
                             plan_in(director_plan + "box3,box3 mlx5_0,edge-1,Port 8\nx,1,y,1\n")),
                ElementsAre(AllOf(HasSubstr("miswired \"BOX1 mlx5_0\" should be"),
                                  HasSubstr("box2"), HasSubstr("plan:4")),
                            HasSubstr("planned_but_absent \"box3 mlx5_0\""),
                            HasSubstr("neither is in the fabric"),
                            AllOf(HasSubstr("unplanned"), HasSubstr("port 3"))));
}

TEST(Plan, ThatIsWrittenOutFitsItsFabricWhateverTheNames) {
    Inventory inventory = mport(4, 3);
    for (const SwitchIndex at : {0, 1}) inventory.switches[at].description = "twin";
    inventory.switches[2].description = "=cmd(),\"x\"\n";
    for (const EndpointIndex at : {0, 1}) inventory.endpoints[at].description = "MT4123 ConnectX6";
    inventory.endpoints[2].description = "7";
    std::ostringstream text;
    write_plan(text, plan_of(Fabric(inventory)));
    EXPECT_THAT(text.str(), Not(HasSubstr("=cmd")));
    EXPECT_THAT(against_plan(inventory, plan_in(text.str())), IsEmpty());
    inventory.cables.pop_back();
    EXPECT_THAT(against_plan(inventory, plan_in(text.str())),
                ElementsAre(HasSubstr("planned_but_absent")));
}

}  // namespace ibweave::testing
