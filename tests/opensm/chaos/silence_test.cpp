// Switches that discovery misses in whole or in part, under the judge that follows the ports'
// states.

#include <gtest/gtest.h>

#include "opensm/chaos/site.hpp"

namespace ibweave::testing {

namespace {

/// The site throws if a promise is broken.
void sicken_in_turn(const Words& shape, SwitchIndex step, Sickness sickness) {
    Site site(generated(shape));
    site.restart();
    const std::size_t stages = site.hardware().stages_judged();
    for (SwitchIndex at = 1; at < site.fabric().switch_count(); at += step) {
        SCOPED_TRACE(at);
        site.make_sick(at, sickness);
        site.sweep("heavy");
        site.heal(at);
        site.sweep("heavy");
        site.judge();
    }
    EXPECT_GT(site.hardware().stages_judged(), stages);
}

TEST(Silence, NoStageCanLoopThroughASilentSwitchOfATorus) {
    sicken_in_turn({"torus", "5,6"}, 2, Sickness::silent());
}

TEST(Silence, NorWhenHalfOfASwitchsPortInfosAreLost) {
    sicken_in_turn({"mport", "4", "3"}, 3, Sickness::deaf_to(Sickness::port_info, 50));
}

}  // namespace

}  // namespace ibweave::testing
