#include "harness/property.hpp"
#include "support/text.hpp"

#include <gtest/gtest-spi.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <sstream>

namespace ibweave::testing {

namespace {

bool is_in_a_case = false;
bool is_discarded = false;

/// Turns GoogleTest's failures into RapidCheck's, so that it can shrink them.
void run_case(const std::function<void()>& property) {
    ::testing::TestPartResultArray failures;
    {
        const ::testing::ScopedFakeTestPartResultReporter interceptor(&failures);
        is_discarded = false;
        property();
    }
    if (failures.size() == 0) {
        if (is_discarded) RC_DISCARD("too few cases get to what they are to judge");
        return;
    }
    std::ostringstream message;
    message << failures.GetTestPartResult(0);
    RC_FAIL(message.str());
}

std::uint64_t setting(const char* variable, std::uint64_t otherwise, std::uint64_t most) {
    const char* value = std::getenv(variable);
    return value != nullptr ? parse_count(value, variable, 0, most) : otherwise;
}

int percent_of_cases() {
    return static_cast<int>(setting("IBWEAVE_TEST_PERCENT", 100, 100'000));
}

}  // namespace

bool runs_all_cases() {
    return percent_of_cases() >= 100;
}

void discard_case() {
    EXPECT_TRUE(is_in_a_case) << "nothing is judged, and no other case can be drawn";
    is_discarded = true;
}

void check_property(int cases, const std::function<void()>& property) {
    rc::detail::TestParams parameters;
    parameters.seed = setting("IBWEAVE_TEST_SEED", 1, ~0ULL);
    parameters.maxSuccess = std::max(1, cases * percent_of_cases() / 100);
    is_in_a_case = true;
    const auto result = rc::detail::checkTestable([&] { run_case(property); },
                                                  rc::detail::TestMetadata{}, parameters);
    is_in_a_case = false;
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>())
        << "with seed " << parameters.seed << ": " << message.str();
}

std::int64_t draw_integer(std::int64_t first, std::int64_t last) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(first, last + 1));
}

}  // namespace ibweave::testing
