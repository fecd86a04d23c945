#include "harness/property.hpp"

#include <gtest/gtest-spi.h>

namespace ibweave::testing {

TEST(Property, FailsIfNoCaseGetsThrough) {
    EXPECT_NONFATAL_FAILURE(check_property(50, discard_case), "too few cases");
    EXPECT_NONFATAL_FAILURE(discard_case(), "nothing is judged");
}

TEST(Property, ADiscardHidesNoFailure) {
    const auto failing = [] {
        ADD_FAILURE() << "planted";
        discard_case();
    };
    EXPECT_NONFATAL_FAILURE(check_property(50, failing), "planted");
}

}  // namespace ibweave::testing
