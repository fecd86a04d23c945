#include "formats/json_fields.hpp"

#include <fmt/core.h>

#include "formats/scanner.hpp"
#include "support/text.hpp"

namespace ibweave {

void require_known_version(const JsonValue& value, unsigned newest) {
    const std::uint64_t version = value.whole_number(std::numeric_limits<unsigned>::max());
    if (version == 0 || version > newest) {
        value.fail(
            fmt::format("this ibweave reads format versions 1 to {}, not {}", newest, version));
    }
}

Guid read_guid(const JsonValue& value) {
    Scanner text(value.text());
    const auto guid = text.hexadecimal();
    if (!guid || !text.at_end()) value.fail(quote(value.text()) + " is not a GUID");
    return Guid{*guid};
}

Lid read_multicast_lid(const JsonValue& value) {
    const std::string spelt = value.text_or_number();
    Scanner text(spelt);
    const auto lid = text.integer();
    if (!lid || !text.at_end() || *lid < number(first_multicast_lid) ||
        *lid > number(last_multicast_lid)) {
        value.fail(quote(spelt) + " is not a multicast LID, which runs from 0xc000 to 0xfffe");
    }
    return static_cast<Lid>(*lid);
}

}  // namespace ibweave
