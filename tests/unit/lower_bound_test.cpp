#include "metrics/lower_bound.hpp"

#include "fabric/link_slowness.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/property.hpp"
#include "harness/sites.hpp"
#include "metrics/balance.hpp"
#include "topology/generate/recipe.hpp"

namespace ibweave::testing {

namespace {

double bound_of(Inventory inventory) {
    const Fabric fabric(std::move(inventory));
    return least_peak_load(request_for(fabric, fresh_lids(fabric)), link_slowness(fabric, false));
}

}  // namespace

TEST(LowerBound, DealsASwitchsRoutesInWholeLots) {
    // Five hosts send to seven over three cables, so one cable has three destinations.
    EXPECT_EQ(bound_of(generate_fabric({"pair", {"5", "7", "3"}})), 5 * 3);
}

TEST(LowerBound, WeighsTheCablesRates) {
    Inventory inventory = generate_fabric({"pair", {"6", "6", "3"}});
    inventory.cables.front().rate = {2, Speed::Edr};
    // Two destinations for each fast cable and one for the slow one leave a sixth to place.
    EXPECT_EQ(bound_of(inventory), 6 * 3);
}

TEST(LowerBound, FindsTheCutAboveEachSubtree) {
    // Four subtrees of 32 hosts, with 8 cables up from each.
    EXPECT_EQ(bound_of(generate_fabric({"fattree", {"8,4,4", "1,4,2"}})), 32 * 96 / 8);
}

TEST(LowerBound, FindsTheCutBetweenIslands) {
    for (const char* joint : {"cores", "leaves"}) {
        for (std::uint64_t seed = 1; seed <= 5; ++seed) {
            const Recipe islands{.shape = "islands",
                                 .sizes = {"2", "4", joint, "4,4,4", "1,4,4"},
                                 .damage = {.scramble = true, .seed = seed}};
            EXPECT_EQ(bound_of(generate_fabric(islands)), 64 * 64 / 4) << command_for(islands);
        }
    }
}

TEST(LowerBound, CountsTheHopsOfADirectNetwork) {
    // Each of 64 hosts is 192 hops from the others in all, and there are 384 links.
    EXPECT_EQ(bound_of(generate_fabric({"hypercube", {"6"}})), 64 * 192 / 384);
}

TEST(LowerBound, IsMetOrExceededByEveryEngineOnAnyFabric) {
    check_property(200, [] {
        const std::array engines{"tree", "general", "plain"};
        const auto subnet =
            routed(draw_fabric(), {.engine = engines.at(draw(0, 2)), .vls = draw(1U, 3U)});
        const Balance balance =
            measure_balance(subnet->last().scene().request, subnet->unicast().lfts);
        EXPECT_LE(balance.lower_bound, balance.most_routes);
        EXPECT_LE(balance.load_lower_bound, balance.highest_load * 1.000'001);
    });
}

}  // namespace ibweave::testing
