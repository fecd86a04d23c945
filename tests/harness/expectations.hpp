#pragma once

#include <gmock/gmock.h>

#include <string>

namespace ibweave::testing {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// The message of the `Error` that `action` throws, or else a text that matches no expectation.
template <typename Error, typename Action>
std::string thrown(Action action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "(nothing was thrown)";
}

}  // namespace ibweave::testing
