// A drain that does not come about must not pass a script.

#include "command/fixture.hpp"

namespace ibweave::testing {

TEST_F(Command, AMisspeltDrainFails) {
    generate("tree.topo", {"mport", "4", "2"});
    for (const char* name : {"L2-0000O", "L2-0000O:1", "0x0200000009000000"}) {
        expect_refusal({"route", "tree.topo", "--drain", name, "--out", "drained"}, 1,
                       "no such switch or cable");
        expect_refusal({"whatif", "tree.topo", "--drain", name}, 2, "no port has");
    }
    EXPECT_FALSE(std::filesystem::exists(scratch.path() / "drained"));
    EXPECT_EQ(ibweave({"route", "tree.topo", "--drain", "L2-00000"}).status, 0);
}

TEST_F(Command, ARefusedDrainFailsAnyGateOfAReplay) {
    generate("tree.topo", {"mport", "4", "2"});
    scratch.write("one", "drain L2-00000\nswitch down L2-00000\n");
    scratch.write("both", "drain L2-00000\ndrain L2-00001\n");
    for (const char* gate : {"cut-off", "unsafe-transition", "drain"}) {
        EXPECT_EQ(ibweave({"replay", "tree.topo", "--events", "one", "--fail-on", gate}).status, 0);
        const Outcome both =
            ibweave({"replay", "tree.topo", "--events", "both", "--fail-on", gate});
        EXPECT_EQ(both.status, 1);
        EXPECT_THAT(both.errors, HasSubstr("step 3 fails on drain"));
    }
}

}  // namespace ibweave::testing
