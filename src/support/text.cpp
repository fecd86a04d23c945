#include "support/text.hpp"

#include <charconv>

#include "support/errors.hpp"

namespace ibweave {

std::uint64_t parse_count(std::string_view text, std::string_view what, std::uint64_t least,
                          std::uint64_t most) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end() || value < least || value > most) {
        throw InputError("{} must be a number from {} to {}, not {}", what, least, most,
                         quote(text));
    }
    return value;
}

std::string in_lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
}

}  // namespace ibweave
