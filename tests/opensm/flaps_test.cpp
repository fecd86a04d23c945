// Cables that come and go, in the real opensm.

#include <regex>
#include <thread>

#include "multicast/hanging_tree.hpp"
#include "opensm/wire_fixture.hpp"

namespace ibweave::testing {

TEST_F(OnTheWire, TheHoldOnASlowFlapOutlastsItsRhythm) {
    start({"mport", "4", "2"}, {.options = "ibweave.flap-hold=1"}, 0);
    for (int half = 0; half < 6; ++half) {
        if (half == 2) {
            EXPECT_THAT(live->log(), Not(HasSubstr("[IBW152]")));
        }
        if (half == 4) std::this_thread::sleep_for(std::chrono::seconds(4));
        toggle(cables[5]);
        settle();
    }
    const std::string log = live->log();
    std::smatch hold;
    ASSERT_TRUE(
        std::regex_search(log, hold, std::regex(R"(2 times, and is held out for (\d+) s)")));
    EXPECT_GE(std::stoi(hold[1]), 8);
}

TEST_F(OnTheWire, ACableThatReturnsMovesNoTreeUnlessTreesAreToGoHome) {
    for (const std::string options : {"", "ibweave.keep-trees=0"}) {
        start({"mport", "8", "2"}, {.options = options});
        const Mfts home = installed->mfts;
        const SwitchPort output = cables_of(*whole, home.begin()->second).back();
        const LinkIndex cable = whole->link_index(output.owner, output.port);
        toggle(cable);
        settle();
        const Mfts detours = live->read_multicast(*whole);
        toggle(cable);
        settle();
        EXPECT_FALSE(detours == home);
        EXPECT_TRUE(live->read_multicast(*whole) == (options.empty() ? detours : home)) << options;
    }
}

}  // namespace ibweave::testing
