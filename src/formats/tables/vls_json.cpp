#include "formats/tables/vls_json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "formats/text/json_fields.hpp"

namespace ibweave {

namespace {

constexpr std::string_view hexadecimal_digits = "0123456789abcdef";

template <typename Values>
std::string as_digits(const Values& values) {
    std::string text;
    for (const auto value : values) text += hexadecimal_digits[static_cast<std::size_t>(value)];
    return text;
}

/// `count` of 0 allows any number.
std::vector<std::uint8_t> read_digits(const JsonValue& text, std::size_t limit, std::size_t count) {
    std::vector<std::uint8_t> values;
    for (const char digit : text.text()) {
        const std::size_t value = hexadecimal_digits.find(digit);
        if (value >= limit) text.fail(fmt::format("expected hexadecimal digits below {}", limit));
        values.push_back(static_cast<std::uint8_t>(value));
    }
    if (count > 0 && values.size() != count) text.fail(fmt::format("expected {} digits", count));
    return values;
}

}  // namespace

nlohmann::ordered_json stored_vls(const VlSnapshot& record) {
    nlohmann::ordered_json stored{{"count", record.count}};
    for (const auto& row : record.maps) {
        std::vector<std::string> maps;
        std::ranges::transform(row, std::back_inserter(maps), as_digits<Sl2VlTable>);
        stored["maps"].push_back(maps);
    }
    for (const VlSnapshot::Switch& known : record.switches)
        stored["switches"].push_back({{"guid", to_string(known.guid)},
                                      {"ports", as_digits(known.port_class)},
                                      {"levels", as_digits(known.sls)}});
    return stored;
}

VlSnapshot read_vls(const JsonValue& stored) {
    VlSnapshot record{.count =
                          static_cast<unsigned>(stored.member("count").whole_number(most_vls))};
    const std::vector<JsonValue> rows = stored.member("maps").items();
    if (record.count < 2 || rows.empty()) stored.fail("expected at least two VLs and one map");
    for (const JsonValue& row : rows) {
        std::vector<Sl2VlTable>& maps = record.maps.emplace_back();
        for (const JsonValue& map : row.items()) {
            std::ranges::transform(read_digits(map, record.count, sl_count),
                                   maps.emplace_back().begin(),
                                   [](std::uint8_t vl) { return Vl{vl}; });
        }
        if (maps.size() != rows.size()) row.fail(fmt::format("expected {} maps", rows.size()));
    }
    for (const JsonValue& known : stored.member("switches").items()) {
        record.switches.push_back(
            {read_guid(known.member("guid")), read_digits(known.member("ports"), rows.size(), 0),
             read_digits(known.member("levels"), sl_count, record.switches.size() + 1)});
    }
    return record;
}

}  // namespace ibweave
