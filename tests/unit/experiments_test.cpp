#include <sstream>

#include "harness/bliss.hpp"
#include "harness/expectations.hpp"
#include "theses/experiments/finding_plot.hpp"
#include "theses/experiments/theses.hpp"

namespace ibweave {

inline std::ostream& operator<<(std::ostream& output, const Experiment& experiment) {
    return output << experiment.name;
}

}  // namespace ibweave

namespace ibweave::testing {
namespace {

Bearing bearing_for(Expectation expected, double mean, double spread,
                    std::optional<double> limit = {}) {
    std::vector<Sample> samples;
    for (const double step : {-1, 0, 0, 0, 1}) samples.push_back({mean + step * spread, limit});
    return judge_setting({.expected = expected}, samples).bearing;
}

TEST(VerdictRule, ASettingTellsOnlyWithItsWholeInterval) {
    using enum Bearing;
    EXPECT_EQ(bearing_for(above(1), 1.01, 0), Holds);
    EXPECT_EQ(bearing_for(above(1), 1.05, 0.1), Unclear);
    EXPECT_EQ(bearing_for(above(1), 1, 0), Fails);
    EXPECT_EQ(bearing_for(above(1.5), 1.3, 0.1), Fails);
    EXPECT_EQ(bearing_for(below_one, 0.8, 0.1), Holds);
    EXPECT_EQ(bearing_for(below_one, 1.2, 0.1), Fails);
    EXPECT_EQ(bearing_for(equal_to_one, 1.01, 0.005), Holds);
    EXPECT_EQ(bearing_for(equal_to_one, 1, 0.1), Unclear);
    EXPECT_EQ(bearing_for(equal_to_one, 0.9, 0.01), Fails);
    EXPECT_EQ(bearing_for(always_one, 1, 0), Holds);
    EXPECT_EQ(bearing_for(always_one, 1, 0.001), Fails);
}

TEST(VerdictRule, ATieWithARivalAtTheBoundTellsNothingButALossDoes) {
    using enum Bearing;
    EXPECT_EQ(bearing_for(above(1), 1, 0, 1.01), AtBound);
    EXPECT_EQ(bearing_for(above(1), 1, 0, 2), Fails);
    EXPECT_EQ(bearing_for(above(1), 0.99, 0, 1.01), Fails);
    EXPECT_EQ(bearing_for(below_one, 1, 0, 0.99), AtBound);
    EXPECT_EQ(bearing_for(below_one, 1.2, 0, 0.99), Fails);
}

TEST(VerdictRule, AClaimIsJudgedByTheSettingsThatTell) {
    using enum Bearing;
    const auto result = [](Bearing bearing, Role role = Role::Test, const char* question = "") {
        return Result{.setting = {.role = role, .question = question}, .bearing = bearing};
    };
    const auto verdict = [](std::vector<Result> results) {
        return to_string(judge_claim(std::move(results)).verdict);
    };
    EXPECT_EQ(verdict({result(Holds), result(Holds), result(AtBound)}), "confirmed");
    EXPECT_EQ(verdict({result(Holds), result(Fails, Role::Aside)}), "confirmed");
    EXPECT_EQ(verdict({result(Holds), result(Fails)}), "partly");
    EXPECT_EQ(verdict({result(Fails), result(Holds, Role::HoldingControl)}), "failed");
    EXPECT_EQ(verdict({result(Holds), result(Unclear)}), "not decidable");
    EXPECT_EQ(verdict({result(Holds), result(Holds), result(Holds, Role::Undefined)}),
              "not decidable");
    EXPECT_EQ(verdict({result(Holds), result(Holds, Role::FailingControl)}), "not decidable");
    EXPECT_EQ(verdict({result(Fails), result(Fails, Role::HoldingControl)}), "not decidable");
    EXPECT_EQ(verdict({result(Holds, Role::Test, "a"), result(Fails, Role::Test, "a")}),
              "not decidable");
    EXPECT_EQ(verdict({result(Holds, Role::Test, "a"), result(Fails, Role::Test, "b")}), "partly");
}

class SmallExperiment : public ::testing::TestWithParam<Experiment> {};

TEST_P(SmallExperiment, HasAControlThatWorksAndNoFigureBeyondItsBound) {
    if (GetParam().name == "hypercube-types") SKIP_WITHOUT_BLISS();
    const Design design = GetParam().design(Size::Small);
    const Finding finding = carry_out(design, Workers());
    EXPECT_TRUE(std::ranges::any_of(finding.results, &Result::is_control));
    for (const Result& result : finding.results) {
        SCOPED_TRACE(result.setting.name);
        EXPECT_TRUE(std::isfinite(result.figure.mean));
        EXPECT_TRUE(!result.is_control() || result.is_as_made());
        const bool is_floor = result.setting.expected.kind == Expectation::Kind::Below;
        const double limit = result.limit.value_or(result.figure.mean);
        EXPECT_LE(is_floor ? limit : result.figure.mean,
                  1.001 * (is_floor ? result.figure.mean : limit));
    }
    std::ostringstream plot;
    write_finding_svg(plot, design, finding);
    EXPECT_THAT(plot.str(), AllOf(HasSubstr("control: "), Not(HasSubstr("nan"))));
}

INSTANTIATE_TEST_SUITE_P(Theses, SmallExperiment,
                         ::testing::ValuesIn(all_experiments().begin(), all_experiments().end()),
                         [](const auto& test) {
                             std::string name(test.param.name);
                             std::ranges::replace(name, '-', '_');
                             return name;
                         });

}  // namespace
}  // namespace ibweave::testing
