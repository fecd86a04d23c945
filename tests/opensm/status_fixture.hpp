#pragma once

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "harness/processes.hpp"

namespace ibweave::testing {

/// Runs a command that asks the plugin or the service whose cache directory is `home`.
inline Outcome ask(const Scratch& home, Words command) {
    command.insert(command.end(), {"--cache", home.path()});
    return run_ibweave(home, command);
}

inline nlohmann::json status_in(const Scratch& home) {
    return nlohmann::json::parse(ask(home, {"status", "--json"}).output);
}

/// The status follows a sweep on a thread of its own. `place` is a JSON pointer.
inline ::testing::AssertionResult comes_to_show(const Scratch& home, const std::string& place,
                                                const nlohmann::json& value) {
    nlohmann::json status;
    if (eventually([&] {
            return (status = status_in(home))[nlohmann::json::json_pointer(place)] == value;
        }))
        return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << status;
}

/// Whether the status comes to have that state, with the exit code that goes with it.
inline bool reaches_state(const Scratch& home, const std::string& state) {
    return eventually([&] { return status_in(home)["state"] == state; }) &&
           ask(home, {"status"}).status == (state == "in_charge" ? 0 : 1);
}

}  // namespace ibweave::testing
