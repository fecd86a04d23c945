#include "study/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "study/svg.hpp"

namespace ibweave {

namespace {

constexpr double panel_width = 470;
constexpr double left = 70;
constexpr double right = panel_width - 20;
constexpr double top = 35;
constexpr double bottom = 265;
constexpr double legend_top = bottom + 55;
constexpr double line_height = 17;

/// From a round number to a round number.
class Scale {
public:
    Scale(const std::vector<double>& values, bool logarithmic, double from, double to)
        : logarithmic_(logarithmic), from_(from), to_(to) {
        const double most = values.empty() ? 1 : std::max(std::ranges::max(values), 1e-9);
        if (logarithmic) {
            low_ = values.empty() ? 0 : std::floor(std::log10(std::ranges::min(values)));
            steps_ = std::max(1, static_cast<int>(std::ceil(std::log10(most) - low_)));
            return;
        }
        const double power = std::pow(10, std::floor(std::log10(most / 5)));
        step_ = power * (most / power > 25 ? 10 : most / power > 12 ? 5 : most / power > 6 ? 2 : 1);
        steps_ = static_cast<int>(std::ceil(most / step_ - 1e-9));
    }

    double operator()(double value) const {
        return from_ + (to_ - from_) * ((logarithmic_ ? std::log10(value) : value) - low_) /
                           (step_ * steps_);
    }

    std::vector<double> ticks() const {
        std::vector<double> values;
        for (int step = 0; step <= steps_; ++step)
            values.push_back(logarithmic_ ? std::pow(10, low_ + step) : step * step_);
        return values;
    }

private:
    bool logarithmic_;
    double from_;
    double to_;
    double low_ = 0;
    double step_ = 1;
    int steps_ = 1;
};

void write_frame(std::ostream& output, const Plot& plot, const Scale& across, const Scale& up) {
    for (const double tick : across.ticks()) {
        output << fmt::format("<path d=\"M{:.1f} {}V{}\" stroke=\"#ddd\"/>\n", across(tick), top,
                              bottom)
               << svg_text(across(tick), bottom + 16, fmt::format("{:.7g}", tick));
    }
    for (const double tick : up.ticks()) {
        output << fmt::format("<path d=\"M{} {:.1f}H{}\" stroke=\"#ddd\"/>\n", left, up(tick),
                              right)
               << svg_text(left - 5, up(tick) + 4, fmt::format("{:.7g}", tick),
                           R"(text-anchor="end")");
    }
    output << svg_text((left + right) / 2, 20, plot.title,
                       R"(text-anchor="middle" font-weight="bold")")
           << svg_text((left + right) / 2, bottom + 34, plot.x_label)
           << svg_text(-(top + bottom) / 2, 15, plot.y_label,
                       R"svg(text-anchor="middle" transform="rotate(-90)")svg");
}

void write_panel(std::ostream& output, Plot plot) {
    std::vector<double> xs;
    std::vector<double> ys;
    for (Curve& curve : plot.curves) {
        std::erase_if(curve.points,
                      [&](auto point) { return plot.logarithmic && point.second <= 0; });
        std::ranges::sort(curve.points);
        for (const auto& [x, y] : curve.points) {
            xs.push_back(x);
            ys.push_back(y);
        }
    }
    const Scale across(xs, false, left, right);
    const Scale up(ys, plot.logarithmic, bottom, top);
    write_frame(output, plot, across, up);
    for (std::size_t index = 0; index < plot.curves.size(); ++index) {
        const char* colour = svg_colours.at(index % svg_colours.size());
        const double legend = legend_top + line_height * static_cast<double>(index);
        std::string path = fmt::format("M{} {}h20", left, legend - 4);
        char verb = 'M';
        for (const auto& [x, y] : plot.curves[index].points) {
            path += fmt::format("{}{:.1f} {:.1f}", std::exchange(verb, 'L'), across(x), up(y));
            output << fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3\" fill=\"{}\"/>\n",
                                  across(x), up(y), colour);
        }
        // Every other curve is dashed, so that one that lies on another does not hide it.
        output << fmt::format("<path d=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"2\"{}/>\n",
                              path, colour, index % 2 == 1 ? R"( stroke-dasharray="6 4")" : "")
               << svg_text(left + 26, legend, plot.curves[index].name, "");
    }
}

}  // namespace

void Plot::add(const std::string& curve, double x, double y) {
    const auto found = std::ranges::find(curves, curve, &Curve::name);
    (found != curves.end() ? *found : curves.emplace_back(Curve{curve})).points.emplace_back(x, y);
}

void write_svg(std::ostream& output, std::span<const Plot> plots) {
    std::size_t curves = 0;
    for (const Plot& plot : plots) curves = std::max(curves, plot.curves.size());
    const double height = legend_top + line_height * static_cast<double>(curves);
    const auto rows = [](std::size_t panels) {
        return std::floor(static_cast<double>(panels) / 2);
    };
    output << svg_start(panel_width * (plots.size() > 1 ? 2 : 1), height * rows(plots.size() + 1));
    for (std::size_t index = 0; index < plots.size(); ++index) {
        output << fmt::format("<g transform=\"translate({} {})\">\n",
                              index % 2 == 1 ? panel_width : 0, height * rows(index));
        write_panel(output, plots[index]);
        output << "</g>\n";
    }
    output << "</svg>\n";
}

}  // namespace ibweave
