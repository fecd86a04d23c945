// fmt can do this from version 9 on. Version 8 aborts on bytes that are not UTF-8, and any host can
// put those into its description.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "support/text.hpp"

namespace ibweave {

namespace {

struct Character {
    std::uint32_t code;
    std::size_t bytes;
};

/// Nothing if `text` does not begin with a character in its one valid UTF-8 spelling.
std::optional<Character> first_character(std::string_view text) {
    constexpr std::array<std::uint32_t, 5> least_code{0, 0, 0x80, 0x800, 0x1'0000};
    const auto lead = static_cast<std::uint8_t>(text.front());
    const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
    if (bytes == 0) return Character{lead, 1};
    if (bytes == 1 || bytes >= least_code.size() || bytes > text.size()) return std::nullopt;
    std::uint32_t code = lead & (0xffU >> bytes);
    for (const char byte : text.substr(1, bytes - 1)) {
        if ((byte & 0xc0) != 0x80) return std::nullopt;
        code = code << 6 | (byte & 0x3fU);
    }
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < least_code[bytes] || code > 0x10'ffff || is_surrogate) return std::nullopt;
    return Character{code, bytes};
}

/// Control codes, spaces but the plain one, characters that have no width or turn the direction of
/// the text, and those for private use.
bool is_unseen(std::uint32_t code) {
    using Range = std::pair<std::uint32_t, std::uint32_t>;
    static constexpr auto ranges = std::to_array<Range>({{0, 0x1f},
                                                         {0x7f, 0xa0},
                                                         {0xad, 0xad},
                                                         {0x61c, 0x61c},
                                                         {0x1680, 0x1680},
                                                         {0x180e, 0x180e},
                                                         {0x2000, 0x200f},
                                                         {0x2028, 0x202f},
                                                         {0x205f, 0x206f},
                                                         {0x3000, 0x3000},
                                                         {0xe000, 0xf8ff},
                                                         {0xfeff, 0xfeff},
                                                         {0xfff0, 0xfffb},
                                                         {0xfffe, 0xffff},
                                                         {0xe'0000, 0x10'ffff}});
    const auto* const next = std::ranges::lower_bound(ranges, code, {}, &Range::second);
    return next->first <= code;
}

std::string escape_sequence(std::uint32_t code) {
    switch (code) {
        case '\n':
            return "\\n";
        case '\r':
            return "\\r";
        case '\t':
            return "\\t";
        case '"':
            return "\\\"";
        case '\\':
            return "\\\\";
        default:
            break;
    }
    if (code <= 0xff) return fmt::format("\\x{:02x}", code);
    return code <= 0xffff ? fmt::format("\\u{:04x}", code) : fmt::format("\\U{:08x}", code);
}

}  // namespace

std::string escape(std::string_view text) {
    std::string escaped;
    while (!text.empty()) {
        const std::optional<Character> valid = first_character(text);
        const auto [code, bytes] = valid.value_or(Character{static_cast<std::uint8_t>(text[0]), 1});
        if (!valid || is_unseen(code) || code == '"' || code == '\\')
            escaped += escape_sequence(code);
        else
            escaped += text.substr(0, bytes);
        text.remove_prefix(bytes);
    }
    return escaped;
}

std::string quote(std::string_view text) {
    return fmt::format("\"{}\"", escape(text));
}

}  // namespace ibweave
