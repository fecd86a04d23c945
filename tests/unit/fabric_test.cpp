#include "fabric/link_slowness.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace ibweave::testing {

TEST(Rate, GivesDataRatesFromSdrToXdr) {
    const std::vector<std::pair<std::string, float>> rates{
        {"1xSDR", 2},   {"4xDDR", 16},  {"12xQDR", 96}, {"4xFDR10", 40}, {"1xFDR", 13.64F},
        {"4xEDR", 100}, {"2xHDR", 100}, {"8xNDR", 800}, {"4xXDR", 800}};
    for (const auto& [text, gigabits] : rates) {
        EXPECT_EQ(parse_rate(text).gigabits(), gigabits) << text;
        EXPECT_EQ(to_string(parse_rate(text)), text);
    }
    for (const char* text : {"", "4x", "3xEDR", "4xGDR", "4xEDRR"})
        EXPECT_FALSE(parse_rate(text).known()) << text;
}

TEST(Fabric, OrdersSwitchesAsPeopleCount) {
    const Fabric fabric(ring(11));
    EXPECT_EQ(switch_named(fabric, "S2"), 2U);
    EXPECT_EQ(switch_named(fabric, "S10"), 10U);
}

TEST(Fabric, TakesAnUnknownRateAsItsNeighbours) {
    Inventory inventory = mport(4, 2);
    for (Cable& cable : inventory.cables) cable.rate = {4, Speed::Hdr};
    inventory.cables.front().rate = {4, Speed::Unknown};
    const Fabric fabric(inventory);
    const SwitchPort end = inventory.cables.front().other_end;
    EXPECT_EQ(fabric.links_of(end.owner)[number(end.port)].gigabits, 200);
    EXPECT_THAT(unknown_rates_warning(fabric).value(), HasSubstr("around them: 1,"));
}

TEST(Fabric, RefusesAPortWithTwoCablesAndTooManySwitches) {
    Inventory inventory = ring(3);
    inventory.cables.push_back(inventory.cables.front());
    EXPECT_THAT(thrown<std::invalid_argument>([&] { return Fabric(inventory); }),
                HasSubstr("has two cables"));
    EXPECT_THAT(thrown<RoutingError>([] { return Fabric(bare_switches(most_switches + 1)); }),
                HasSubstr("the limit is 16000"));
}

TEST(Inventory, SplitsIntoSubnetsLargestFirst) {
    Inventory inventory = bare_switches(3);
    add_cable(inventory, 1, 2);
    for (const SwitchIndex at : {0, 1, 2}) add_endpoint(inventory, at);
    const std::vector<Inventory> subnets = split_into_subnets(inventory);
    ASSERT_EQ(subnets.size(), 2U);
    EXPECT_EQ(Fabric(subnets[0]).host_count(), 2U);
    EXPECT_TRUE(subnets[1].has_guid(inventory.endpoints[0].guid));
    EXPECT_FALSE(subnets[0].has_guid(inventory.endpoints[0].guid));
}

TEST(Workers, RunEachItemOnceAndPassOnAFailure) {
    std::vector<int> runs(1000);
    Workers(3).for_each(
        runs.size(), [&](std::size_t item, unsigned worker) { runs[item] += worker < 3 ? 1 : 9; });
    EXPECT_THAT(runs, Each(1));
    const auto failing = [](std::size_t, unsigned) { throw RoutingError("planted"); };
    EXPECT_EQ(thrown<RoutingError>([&] { Workers(3).for_each(10, failing); }), "planted");
}

}  // namespace ibweave::testing
