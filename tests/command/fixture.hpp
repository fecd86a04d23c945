#pragma once

#include <nlohmann/json.hpp>

#include "harness/expectations.hpp"
#include "harness/processes.hpp"

namespace ibweave::testing {

class Command : public ::testing::Test {
protected:
    Outcome ibweave(const Words& arguments, const std::string& input = "") const {
        return run_ibweave(scratch, arguments, input);
    }

    /// In `line`, $0 is the command.
    Outcome shell(const std::string& line) const {
        return run(scratch, {"bash", "-o", "pipefail", "-c", line, IBWEAVE_COMMAND});
    }

    nlohmann::json json_of(Words arguments, int expected_status = 0) const {
        arguments.emplace_back("--json");
        const Outcome outcome = ibweave(arguments);
        EXPECT_EQ(outcome.status, expected_status) << outcome.errors;
        return nlohmann::json::parse(outcome.output);
    }

    void generate(const std::string& name, const Words& shape) const {
        scratch.write(name, generated(shape));
    }

    void expect_refusal(const Words& arguments, int status, const std::string& cause) const {
        const Outcome outcome = ibweave(arguments);
        EXPECT_EQ(outcome.status, status) << cause;
        EXPECT_THAT(outcome.errors, HasSubstr(cause));
        EXPECT_EQ(outcome.output, "");
    }

    void SetUp() override {
        for (const auto& file : std::filesystem::directory_iterator(IBWEAVE_SAMPLES "/version-1")) {
            std::filesystem::copy(file, scratch.path());
        }
    }

    Scratch scratch;
};

}  // namespace ibweave::testing
