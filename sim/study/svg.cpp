#include "study/svg.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace ibweave {

namespace {

std::string as_xml(std::string_view text) {
    std::string safe;
    for (const char letter : escape(text))
        safe += letter == '&'   ? "&amp;"
                : letter == '<' ? "&lt;"
                : letter == '>' ? "&gt;"
                                : std::string(1, letter);
    return safe;
}

}  // namespace

std::string svg_start(double width, double height) {
    return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" )"
                       R"(font-family="sans-serif" font-size="12">)"
                       "\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
                       width, height);
}

std::string svg_text(double x, double y, std::string_view text, std::string_view attributes) {
    return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes,
                       as_xml(text));
}

}  // namespace ibweave
