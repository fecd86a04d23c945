#include "command/fixture.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {

namespace {

class OnVls : public Command {
protected:
    /// It crashes after its verdict, so only the text counts.
    std::string ibdmchk(const Words& more) const {
        Words command{
            "stdbuf",          "-oL", "ibdmchk",          "-s", "out/opensm-subnet.lst", "-f",
            "out/opensm.fdbs", "-m",  "out/opensm.mcfdbs"};
        command.insert(command.end(), more.begin(), more.end());
        return run(scratch, command).output;
    }
};

}  // namespace

TEST_F(OnVls, IbdmchkFindsALoopOnlyWithoutTheLevels) {
    for (const Words& shape :
         {Words{"torus", "5,5,3", "--dead-switches", "1"}, Words{"random", "40", "4"}}) {
        generate("direct", shape);
        EXPECT_EQ(
            json_of({"route", "direct", "--lanes", "4", "--out", "out", "--ibdmchk"})["lanes"], 4);
        EXPECT_THAT(ibdmchk({"-c", "out/opensm.psl", "-d", "out/opensm.slvl"}),
                    AllOf(HasSubstr("no credit loops found"), Not(HasSubstr("-E-"))));
        EXPECT_THAT(ibdmchk({}), HasSubstr("-E- credit loops"));
    }
}

TEST_F(OnVls, CheckAndTraceKnowTheVlsOnlyFromTheDirectory) {
    generate("torus", {"torus", "5,5"});
    const auto report = json_of({"route", "torus", "--lanes", "2", "--out", "out"});
    EXPECT_EQ(report["engine"], "dor");
    EXPECT_EQ(report["topology"], "5x5 torus");
    EXPECT_EQ(json_of({"check", "torus", "--tables", "out"})["lanes"], 2);
    EXPECT_EQ(json_of({"check", "torus", "--lfts", "out/opensm-lfts.dump"}, 1)["faults"][0]["kind"],
              "credit_loop");
    const auto trace = json_of({"trace", "torus", "--tables", "out", "S-0-0", "S-0-4"});
    EXPECT_GT(trace["sl"], 8);
    EXPECT_EQ(trace["hops"][0]["lane"], 1);
    EXPECT_THAT(json_of({"route", "torus"})["engine_reason"].get<std::string>(),
                HasSubstr("needs 2 VLs"));
}

TEST_F(OnVls, TheSamplesOfVersionOneOpenWhole) {
    for (const std::string name : {"torus", "graph"}) {
        const std::string directory = IBWEAVE_SAMPLES "/version-1-" + name;
        const std::string fabric = directory + "/fabric.topo";
        EXPECT_EQ(json_of({"check", fabric, "--tables", directory})["lanes"], 2);
        const auto report = json_of({"route", fabric, "--lanes", "2", "--previous", directory});
        EXPECT_TRUE(report["change"]["repaired"] == true && report["change"]["entries"] == 0 &&
                    report["change"]["changed_levels"] == 0)
            << report;
    }
}

TEST_F(OnVls, EveryShapeIsRouted) {
    for (const Words& shape : std::vector<Words>{{"mesh", "3,4", "2"},
                                                 {"hypercube", "4"},
                                                 {"supercube", "11"},
                                                 {"flexible", "13"},
                                                 {"ieh", "11"},
                                                 {"dragonfly", "3", "2", "1"},
                                                 {"dragonfly+", "3", "2", "4", "1"},
                                                 {"hyperx", "4,4", "3"}}) {
        generate("direct", shape);
        EXPECT_THAT(json_of({"route", "direct"})["warnings"], IsEmpty()) << shape[0];
    }
    expect_refusal({"generate", "torus", "200,200"}, 2, "too large");
    expect_refusal({"generate", "dragonfly", "4"}, 2, "dragonfly takes GROUP-SIZE");
}

}  // namespace ibweave::testing
