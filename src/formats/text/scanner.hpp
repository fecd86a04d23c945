#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "fabric/identifiers.hpp"

namespace ibweave {

/// Without the blanks at both ends.
inline std::string_view trimmed(std::string_view text) {
    const auto is_blank = [](char letter) {
        return letter == ' ' || letter == '\t' || letter == '\r';
    };
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

/// Takes a line apart from the left. Blanks between the parts are optional, since terminals lose
/// tabs. A part that does not match is left in place.
class Scanner {
public:
    explicit Scanner(std::string_view text) : rest_(trimmed(text)) {}

    std::string_view rest() const { return rest_; }
    bool at_end() const { return rest_.empty(); }

    bool take(std::string_view literal) {
        if (!rest_.starts_with(literal)) return false;
        advance(literal.size());
        return true;
    }

    /// Moves past the next occurrence of `literal`, if there is one.
    bool skip_past(std::string_view literal) {
        const std::size_t found = rest_.find(literal);
        if (found == std::string_view::npos) return false;
        advance(found + literal.size());
        return true;
    }

    std::optional<std::uint64_t> decimal() { return digits(0, 10); }

    /// With or without "0x".
    std::optional<std::uint64_t> hexadecimal() {
        return digits(has_hexadecimal_prefix() ? 2 : 0, 16);
    }

    /// Decimal, or hexadecimal after "0x".
    std::optional<std::uint64_t> integer() {
        return has_hexadecimal_prefix() ? hexadecimal() : decimal();
    }

    bool has_hexadecimal_prefix() const {
        return rest_.starts_with("0x") || rest_.starts_with("0X");
    }

    /// Moves past the next `mark`, and gives what stood before it.
    std::optional<std::string_view> until(std::string_view mark) {
        const std::string_view before = rest_.substr(0, rest_.find(mark));
        return skip_past(mark) ? std::optional(before) : std::nullopt;
    }

    /// Up to the next blank.
    std::string_view word() {
        const std::string_view found = rest_.substr(0, rest_.find_first_of(" \t"));
        advance(found.size());
        return found;
    }

private:
    void advance(std::size_t length) { rest_ = trimmed(rest_.substr(length)); }

    std::optional<std::uint64_t> digits(std::size_t start, int base) {
        std::uint64_t value = 0;
        const auto [end, error] =
            std::from_chars(rest_.data() + start, rest_.data() + rest_.size(), value, base);
        if (error != std::errc{}) return std::nullopt;
        advance(end - rest_.data());
        return value;
    }

    std::string_view rest_;
};

/// Nothing unless the number is all that `text` holds.
inline std::optional<std::uint64_t> as_integer(std::string_view text) {
    Scanner scanner(text);
    const auto value = scanner.integer();
    return scanner.at_end() ? value : std::nullopt;
}

inline std::optional<std::uint64_t> as_hexadecimal(std::string_view text) {
    Scanner scanner(text);
    const auto value = scanner.hexadecimal();
    return scanner.at_end() ? value : std::nullopt;
}

inline std::optional<Lid> as_multicast_lid(std::string_view text) {
    const std::uint64_t value = as_integer(text).value_or(0);
    if (value < number(first_multicast_lid) || value > number(last_multicast_lid))
        return std::nullopt;
    return static_cast<Lid>(value);
}

}  // namespace ibweave
