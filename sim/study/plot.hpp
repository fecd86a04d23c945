#pragma once

#include <ostream>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace ibweave {

struct Curve {
    std::string name;
    std::vector<std::pair<double, double>> points;
};

struct Plot {
    std::string title;
    std::string x_label;
    std::string y_label;
    bool logarithmic = false;  ///< In y. Points at 0 are then left out.
    std::vector<Curve> curves;

    /// Adds the curve if it is new.
    void add(const std::string& curve, double x, double y);
};

/// Two to a row.
void write_svg(std::ostream& output, std::span<const Plot> plots);

}  // namespace ibweave
