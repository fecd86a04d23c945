#pragma once

#include <array>
#include <string>
#include <string_view>

namespace ibweave {

/// Okabe and Ito's, which colour-blind readers can tell apart.
inline constexpr std::array svg_colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                        "#e69f00", "#56b4e9", "#000000"};

/// The opening tag, and a white ground.
std::string svg_start(double width, double height);

/// Any `text` stays text.
std::string svg_text(double x, double y, std::string_view text,
                     std::string_view attributes = R"(text-anchor="middle")");

}  // namespace ibweave
