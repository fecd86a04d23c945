#include "formats/text/json_fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "formats/text/scanner.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {
/// In the order of GroupMode.
constexpr std::array<std::string_view, 3> mode_names{"shared", "per-source", "per-root"};
}  // namespace

std::string_view to_string(GroupMode mode) {
    return mode_names.at(number(mode));
}

GroupMode read_mode(const JsonValue& value) {
    const auto* found = std::ranges::find(mode_names, value.text());
    if (found == mode_names.end()) {
        value.fail(fmt::format("there is no mode {}; choose from {}", quote(value.text()),
                               fmt::join(mode_names, ", ")));
    }
    return static_cast<GroupMode>(found - mode_names.begin());
}

double read_weight(const JsonValue& value) {
    return value.number_between(0.001, 1'000'000);
}

void require_known_version(const JsonValue& value, unsigned newest) {
    const std::uint64_t version = value.whole_number(std::numeric_limits<unsigned>::max());
    if (version == 0 || version > newest) {
        value.fail(
            fmt::format("this ibweave reads format versions 1 to {}, not {}", newest, version));
    }
}

Guid read_guid(const JsonValue& value) {
    const auto guid = as_hexadecimal(value.text());
    if (!guid) value.fail(quote(value.text()) + " is not a GUID");
    return Guid{*guid};
}

Lid read_multicast_lid(const JsonValue& value) {
    const std::string spelt = value.text_or_number();
    const auto lid = as_multicast_lid(spelt);
    if (!lid)
        value.fail(quote(spelt) + " is not a multicast LID, which runs from 0xc000 to 0xfffe");
    return *lid;
}

}  // namespace ibweave
