// Seeded mixes of all that can befall a subnet, under the real opensm. Longer runs are chosen by
// IBWEAVE_CHAOS_SEED (the first), IBWEAVE_CHAOS_SEEDS, IBWEAVE_CHAOS_STEPS (for each seed) and
// IBWEAVE_CHAOS_SHAPE, which holds the arguments of `ibweave generate`. With
// IBWEAVE_CHAOS_IMPROVE the jobs' routes are improved too, at times that no seed repeats.

#include <gmock/gmock.h>

#include <iostream>
#include <iterator>
#include <sstream>

#include "opensm/chaos/steps.hpp"

namespace ibweave::testing {

namespace {

struct Shape {
    const char* name;
    const char* recipe;
};

std::ostream& operator<<(std::ostream& output, const Shape& shape) {
    return output << shape.recipe;
}

unsigned setting(const char* name, unsigned otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stoi(text) : otherwise;
}

std::vector<Shape> shapes() {
    if (const char* recipe = std::getenv("IBWEAVE_CHAOS_SHAPE")) return {{"chosen", recipe}};
    return {{"two_levels", "mport 8 2"},
            {"three_levels", "fattree 3,3,4 1,3,2"},
            {"directors", "director 8 2 2 shifted 4 4,2,2"},
            {"torus", "torus 4,5 2"}};
}

class InChaos : public ::testing::TestWithParam<Shape> {
protected:
    void run_seeds(bool has_sick_switches) const {
        std::istringstream recipe(GetParam().recipe);
        const std::string dump = generated({std::istream_iterator<std::string>(recipe), {}});
        const unsigned first = setting("IBWEAVE_CHAOS_SEED", 1);
        for (unsigned seed = first; seed < first + setting("IBWEAVE_CHAOS_SEEDS", 1); ++seed) {
            Site site(dump);
            Chaos chaos(site, seed, has_sick_switches);
            try {
                run_steps(site, chaos);
                std::cout << fmt::format("seed {}: {} steps, {} stages judged\n", seed, steps_,
                                         site.hardware().stages_judged())
                          << std::flush;
            } catch (const std::exception& broken) {
                ADD_FAILURE() << fmt::format(
                    "seed {}: {}\n{}\n\n{}\nTo replay: {}", seed, broken.what(), chaos.story(),
                    site.master().end_of_log(setting("IBWEAVE_CHAOS_LOG_LINES", 40)), replay(seed));
            }
        }
    }

private:
    void run_steps(Site& site, Chaos& chaos) const {
        chaos.start();
        for (unsigned step = 1; step <= steps_; ++step) {
            chaos.step();
            if (step % 10 == 0) site.check_the_picture();
        }
        chaos.end();
        site.check_the_picture();
    }

    std::string replay(unsigned seed) const {
        const std::string test = ::testing::UnitTest::GetInstance()->current_test_info()->name();
        return fmt::format(
            "IBWEAVE_CHAOS_SHAPE='{}' IBWEAVE_CHAOS_SEED={} IBWEAVE_CHAOS_STEPS={} chaos_test "
            "--gtest_filter='*.{}/*'",
            GetParam().recipe, seed, steps_, test.substr(0, test.find('/')));
    }

    unsigned steps_ = setting("IBWEAVE_CHAOS_STEPS", 25);
};

TEST_P(InChaos, EveryPromiseHolds) {
    run_seeds(false);
}

TEST_P(InChaos, EveryPromiseHoldsWithSickSwitches) {
    run_seeds(true);
}

INSTANTIATE_TEST_SUITE_P(Shape, InChaos, ::testing::ValuesIn(shapes()),
                         [](const auto& shape) { return shape.param.name; });

TEST(ChaosJudge, FindsTheLoopInMinhopsTablesForATorus) {
    Site site(generated({"torus", "5,5"}), "minhop");
    EXPECT_THAT([&] { site.restart(); },
                ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("can loop")));
}

TEST(ChaosJudge, FindsWhatACableCarriesAndWhatItsLossBreaksUntilTheRepair) {
    Site site(generated({"mport", "4", "2"}));
    site.restart();
    const std::vector<LinkIndex> cables = cables_between_switches(site.fabric());
    EXPECT_THAT(find_loss_without(site.hardware(), std::span(cables).first(1)).value_or(""),
                ::testing::HasSubstr("host pairs"));
    site.master().resume();
    site.subnet.request("join", "ff12:7e57:ffff::1", site.fabric(), hosts_of(site.fabric()));
    site.run();
    EXPECT_EQ(find_loss_without(site.hardware(), cables), "the tree of group 0xc001");

    site.pulled = {cables.front()};
    site.rewire();
    EXPECT_TRUE(find_unserved_pairs(site.hardware(), site.working()));
    site.judge();
    EXPECT_FALSE(find_unserved_pairs(site.hardware(), site.working()));
}

}  // namespace

}  // namespace ibweave::testing
