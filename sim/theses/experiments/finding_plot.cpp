#include "theses/experiments/finding_plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fabric/identifiers.hpp"
#include "study/svg.hpp"

namespace ibweave {

namespace {

constexpr double axis_start = 440;
constexpr double axis_end = 750;
constexpr double page_width = 950;
constexpr double first_row = 50;
constexpr double row_height = 18;

/// Logarithmic, between powers of two. What lies outside is drawn at its end.
class RatioAxis {
public:
    explicit RatioAxis(const std::vector<Result>& results) {
        constexpr double least_shown = 1.0 / 16;
        for (const Result& result : results) {
            for (const double value : {result.figure.mean, result.setting.expected.threshold}) {
                low_ = std::min(low_, std::floor(std::log2(std::max(value, least_shown))));
                high_ = std::max(high_, std::ceil(std::log2(std::max(value, least_shown))));
            }
        }
        high_ = std::max(high_, low_ + 1);
    }

    double operator()(double value) const {
        const double power = std::clamp(std::log2(std::max(value, 1e-9)), low_, high_);
        return axis_start + (axis_end - axis_start) * (power - low_) / (high_ - low_);
    }

    bool shows(double value) const { return value >= std::exp2(low_) && value <= std::exp2(high_); }

    void write(std::ostream& output, double end) const {
        for (int step = 0; step <= high_ - low_; ++step) {
            const double tick = std::exp2(low_ + step);
            output << fmt::format("<path d=\"M{:.1f} {}V{}\" stroke=\"#ddd\"/>\n", (*this)(tick),
                                  first_row - row_height, end)
                   << svg_text((*this)(tick), end + 14,
                               tick < 1 ? fmt::format("1/{}", 1 / tick) : fmt::format("{}", tick));
        }
    }

private:
    double low_ = 0;
    double high_ = 0;
};

void write_row(std::ostream& output, const Result& result, const RatioAxis& axis, double y) {
    const char* colour =
        std::array{svg_colours[0], svg_colours[1], "#777", "#777"}[number(result.bearing)];
    output << svg_text(axis_start - 12, y + 4, label_of(result.setting), R"(text-anchor="end")")
           << fmt::format("<path d=\"M{:.1f} {}v{}\" stroke=\"black\"/>\n",
                          axis(result.setting.expected.threshold), y - row_height / 2, row_height);
    if (result.limit && axis.shows(*result.limit))
        output << fmt::format(
            "<circle cx=\"{:.1f}\" cy=\"{}\" r=\"5.5\" fill=\"none\" stroke=\"#555\"/>\n",
            axis(*result.limit), y);
    output << fmt::format(
                  "<path d=\"M{0:.1f} {1}H{2:.1f}\" stroke=\"{3}\" stroke-width=\"2\"/>\n"
                  "<circle cx=\"{4:.1f}\" cy=\"{1}\" r=\"3.5\" fill=\"{3}\"/>\n",
                  axis(result.figure.low()), y, axis(result.figure.high()), colour,
                  axis(result.figure.mean))
           << svg_text(axis_end + 14, y + 4, to_string(result.figure), "")
           << svg_text(axis_end + 115, y + 4, to_string(result.bearing),
                       fmt::format(R"(fill="{}")", colour));
}

}  // namespace

std::string label_of(const Setting& setting) {
    return fmt::format(
        "{}{}{}", setting.role == Role::Test ? "" : std::string(to_string(setting.role)) + ": ",
        setting.name, setting.is_chosen_later ? " *" : "");
}

std::string to_string(Interval figure) {
    return fmt::format("{:.{}f} ± {:.{}f}", figure.mean, figure.mean < 10 ? 3 : 1, figure.margin,
                       figure.mean < 10 ? 3 : 1);
}

void write_finding_svg(std::ostream& output, const Design& design, const Finding& finding) {
    const double end = first_row + row_height * (static_cast<double>(finding.results.size()) - 0.5);
    const RatioAxis axis(finding.results);
    output << svg_start(page_width, end + 66)
           << svg_text(page_width / 2, 20, design.figure,
                       R"(text-anchor="middle" font-weight="bold")");
    axis.write(output, end);
    for (std::size_t row = 0; row < finding.results.size(); ++row)
        write_row(output, finding.results[row], axis,
                  first_row + row_height * static_cast<double>(row));
    output << svg_text(page_width / 2, end + 38,
                       "Black line: the claim's threshold. Ring: a scheme at the bound. Star: "
                       "chosen after earlier runs.")
           << svg_text(page_width / 2, end + 55, "Bound: " + design.bound) << "</svg>\n";
}

}  // namespace ibweave
