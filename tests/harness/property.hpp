#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>
#include <utility>

namespace ibweave::testing {

/// Checks a RapidCheck property on `cases` inputs. The seed is fixed, so a failure repeats.
template <typename Property>
void check_property(int cases, Property property) {
    rc::detail::TestParams parameters;
    parameters.seed = 1;
    parameters.maxSuccess = cases;
    const auto result = rc::detail::checkTestable(std::move(property), {}, parameters);
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << message.str();
}

/// Draws from `first` to `last`, both included, over the whole range from the first case on.
template <typename Number>
Number draw(Number first, Number last) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Number>(first, last + 1));
}

}  // namespace ibweave::testing
