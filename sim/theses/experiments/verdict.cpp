// The one rule by which all claims are judged.
//
// Idea. A setting bears a claim out, or tells against it, only if its whole 95% interval does. A
// tie with a rival that is at the bound does neither. The verdict follows from the settings that
// tell, provided that they are the greater part, that the controls come out as they were made to,
// and that it does not hang on how the abstract is read.

#include "theses/experiments/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fabric/identifiers.hpp"
#include "support/sequences.hpp"

namespace ibweave {

namespace {

/// Figures this near to each other are equal.
constexpr double tolerance = 0.02;

Bearing bearing_if_above(Interval figure, std::optional<double> limit, double threshold,
                         double tie) {
    if (figure.low() > threshold + 1e-9) return Bearing::Holds;
    if (limit && *limit <= threshold + tolerance && figure.high() >= tie - 1e-3)
        return Bearing::AtBound;
    return figure.high() <= threshold + 1e-9 ? Bearing::Fails : Bearing::Unclear;
}

Bearing bearing_of(const Result& result, double least) {
    const auto [kind, threshold] = result.setting.expected;
    const auto [mean, margin] = result.figure;
    switch (kind) {
        case Expectation::Kind::Above:
            return bearing_if_above(result.figure, result.limit, threshold, 1);
        case Expectation::Kind::Below:
            return bearing_if_above({-mean, margin},
                                    result.limit ? std::optional(-*result.limit) : std::nullopt,
                                    -threshold, -1);
        case Expectation::Kind::Equal:
            return std::abs(mean - threshold) + margin <= tolerance  ? Bearing::Holds
                   : std::abs(mean - threshold) - margin > tolerance ? Bearing::Fails
                                                                     : Bearing::Unclear;
        default:
            return least >= threshold ? Bearing::Holds : Bearing::Fails;
    }
}

bool readings_disagree(const Result& one, const Result& other) {
    return !one.setting.question.empty() && one.setting.question == other.setting.question &&
           one.bearing == Bearing::Holds && other.bearing != Bearing::Holds;
}

std::optional<std::string> find_obstacle(const std::vector<Result>& results) {
    for (const Result& result : results) {
        if (result.is_control() && !result.is_as_made())
            return "a control did not come out as it was made to: " + result.setting.name;
        if (result.setting.role == Role::Undefined)
            return "the abstract does not define what is compared: " + result.setting.name;
        if (std::ranges::any_of(
                results, [&](const Result& other) { return readings_disagree(result, other); }))
            return "the readings of the abstract disagree, first on " + result.setting.question;
    }
    return std::nullopt;
}

}  // namespace

std::string_view to_string(Bearing bearing) {
    return std::array{"holds", "fails", "at the bound", "unclear"}[number(bearing)];
}

std::string_view to_string(Verdict verdict) {
    return std::array{"confirmed", "partly", "failed", "not decidable"}[number(verdict)];
}

std::string_view to_string(Role role) {
    return std::array{"test", "undefined", "aside", "control", "control"}[number(role)];
}

std::string to_string(Expectation expected) {
    return fmt::format("{} {:.3g}",
                       std::array{"above", "below", "equal to", "always"}[number(expected.kind)],
                       expected.threshold);
}

Result judge_setting(Setting setting, std::span<const Sample> samples) {
    std::vector<double> figures;
    std::vector<double> limits;
    for (const Sample& sample : samples) {
        figures.push_back(sample.figure);
        if (sample.limit) limits.push_back(*sample.limit);
    }
    Result result{std::move(setting), interval_of(figures)};
    if (!limits.empty()) result.limit = interval_of(limits).mean;
    result.bearing = bearing_of(result, std::ranges::min(figures));
    return result;
}

Finding judge_claim(std::vector<Result> results) {
    std::size_t holding = 0;
    std::size_t failing = 0;
    std::size_t all = 0;
    for (const Result& result : results) {
        const Role role = result.setting.role;
        all += role == Role::Test || role == Role::Undefined ? 1 : 0;
        holding += role == Role::Test && result.bearing == Bearing::Holds ? 1 : 0;
        failing += role == Role::Test && result.bearing == Bearing::Fails ? 1 : 0;
    }
    std::string reason =
        fmt::format("of {} settings, it holds in {} and fails in {}; {} cannot tell", all, holding,
                    failing, all - holding - failing);
    const std::optional<std::string> obstacle = find_obstacle(results);
    const Verdict verdict = obstacle || 2 * (holding + failing) <= all ? Verdict::NotDecidable
                            : failing == 0                             ? Verdict::Confirmed
                            : holding == 0                             ? Verdict::Failed
                                                                       : Verdict::Partly;
    return {verdict, obstacle ? reason + "; " + *obstacle : reason, std::move(results)};
}

Finding carry_out(const Design& design, const Workers& workers) {
    std::vector<Sample> samples(design.settings.size() * seed_count);
    // Neighbours share runs, and would wait for each other.
    std::vector<std::uint32_t> order = indices(samples.size());
    std::mt19937_64 random(1);
    shuffle_repeatably(order, random);
    workers.for_each(order.size(), [&](std::size_t turn, unsigned) {
        const std::size_t run = order[turn];
        samples[run] = design.settings[run / seed_count].second(1 + run % seed_count);
    });
    std::vector<Result> results;
    for (const auto& [setting, measure] : design.settings)
        results.push_back(judge_setting(
            setting, std::span(samples).subspan(results.size() * seed_count, seed_count)));
    return judge_claim(std::move(results));
}

}  // namespace ibweave
