#pragma once

#include <span>

#include "study/statistics.hpp"
#include "support/parallel.hpp"
#include "theses/experiments/experiment.hpp"

namespace ibweave {

enum class Bearing : std::uint8_t {
    Holds,
    Fails,
    AtBound,  ///< The rival leaves no scheme room to do as claimed.
    Unclear,  ///< The interval lies on both sides.
};

enum class Verdict : std::uint8_t { Confirmed, Partly, Failed, NotDecidable };

std::string_view to_string(Bearing bearing);
std::string_view to_string(Verdict verdict);
std::string_view to_string(Role role);
/// Such as "above 1.5".
std::string to_string(Expectation expected);

struct Result {
    Setting setting;
    Interval figure;
    std::optional<double> limit;  ///< The mean.
    Bearing bearing = Bearing::Unclear;

    bool is_control() const { return setting.role >= Role::HoldingControl; }
    bool is_as_made() const {
        return (bearing == Bearing::Holds) == (setting.role == Role::HoldingControl);
    }
};

struct Finding {
    Verdict verdict = Verdict::NotDecidable;
    std::string reason;
    std::vector<Result> results;
};

Result judge_setting(Setting setting, std::span<const Sample> samples);
Finding judge_claim(std::vector<Result> results);

/// The same design gives the same finding, with any number of workers.
Finding carry_out(const Design& design, const Workers& workers);

}  // namespace ibweave
