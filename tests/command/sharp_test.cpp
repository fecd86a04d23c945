// The warning for parts that SHARP's trees may use.

#include "command/fixture.hpp"
#include "harness/fabrics.hpp"

namespace ibweave::testing {

namespace {

/// The first leaf and the first spine have aggregation nodes. Port 5 of each leaf leads to that
/// spine.
class WithSharp : public Command {
protected:
    void SetUp() override {
        Inventory tree = mport(8, 2);
        for (const char* name : {"L1-00000", "L2-00000"}) add_aggregator(tree, name);
        scratch.write("sharp.topo", dump_of(Fabric(tree)));
    }

    std::vector<std::string> warnings_for(const char* flag, const char* part) const {
        return json_of({"whatif", "sharp.topo", flag, part})["after"]["warnings"];
    }
};

}  // namespace

TEST_F(WithSharp, WhatifWarnsOfASwitchWithAnAggregationNode) {
    for (const char* flag : {"--drain", "--switch"}) {
        EXPECT_THAT(warnings_for(flag, "L2-00000"),
                    ElementsAre(AllOf(HasSubstr("switch \"L2-00000\""), HasSubstr("SHARP"))));
        EXPECT_THAT(warnings_for(flag, "L2-00001"), IsEmpty());
        EXPECT_THAT(ibweave({"whatif", "sharp.topo", flag, "L2-00000"}).output,
                    HasSubstr("warning: switch"));
    }
}

TEST_F(WithSharp, WhatifWarnsOfACableOnlyBetweenTwoOfThem) {
    for (const char* flag : {"--drain", "--cable"}) {
        EXPECT_THAT(warnings_for(flag, "L1-00000:5"), ElementsAre(HasSubstr("at each end")));
        EXPECT_THAT(warnings_for(flag, "L1-00000:6"), IsEmpty());
        EXPECT_THAT(warnings_for(flag, "L1-00001:5"), IsEmpty());
    }
    EXPECT_THAT(warnings_for("--host", "node00000"), IsEmpty());
}

TEST_F(WithSharp, ARefusedDrainNeedsNoWarning) {
    const auto after = json_of({"whatif", "sharp.topo", "--drain", "L1-00000"}, 1)["after"];
    EXPECT_EQ(after["drains"][0]["state"], "refused");
    EXPECT_THAT(after["warnings"], IsEmpty());
}

TEST_F(WithSharp, RouteWarnsOfADrain) {
    const Outcome drained = ibweave({"route", "sharp.topo", "--drain", "L2-00000"});
    EXPECT_EQ(drained.status, 0);
    EXPECT_THAT(drained.errors, HasSubstr("has a SHARP aggregation node"));
    EXPECT_EQ(ibweave({"route", "sharp.topo", "--drain", "L2-00001"}).errors, "");
}

}  // namespace ibweave::testing
