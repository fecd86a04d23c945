#include "emulator/ranking_file.hpp"

#include <algorithm>
#include <ostream>

#include "formats/text/json_fields.hpp"

namespace ibweave {

namespace {

constexpr unsigned ranking_shard_version = 1;

std::string read_printable(const JsonValue& value) {
    if (std::ranges::any_of(value.text(),
                            [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }))
        value.fail("this has a control character");
    return value.text();
}

double read_load(const JsonValue& value) {
    return value.number_between(0, 1e30);
}

RankedFailure read_failure(const JsonValue& stored) {
    const auto count = [&](const char* key) { return stored.member(key).whole_number(~0ULL); };
    return {
        read_printable(stored.member("part")),
        {stored.member("no_tables").truth(), count("cut_off"), read_load(stored.member("load"))},
        count("entries"),
        count("stages"),
        count("blanked"),
        read_printable(stored.member("verdict")),
        stored.optional_member("site_routes") ? std::optional(count("site_routes")) : std::nullopt,
        stored.member("details").unchecked()};
}

}  // namespace

void write_ranking_shard(std::ostream& output, const FailureRanking& ranking) {
    using nlohmann::ordered_json;
    ordered_json list = ordered_json::array();
    for (const auto& [place, failure] : ranking.failures) {
        list.push_back({{"number", place},
                        {"part", failure.part},
                        {"no_tables", failure.severity.has_no_tables},
                        {"cut_off", failure.severity.cut_off},
                        {"load", failure.severity.load},
                        {"entries", failure.entries},
                        {"stages", failure.stages},
                        {"blanked", failure.blanked},
                        {"verdict", failure.verdict},
                        {"details", failure.details}});
        if (failure.site_routes) list.back()["site_routes"] = *failure.site_routes;
    }
    const ordered_json stored{
        {"version", ranking_shard_version}, {"setting", ranking.setting},
        {"total", ranking.total},           {"load", ranking.load_before},
        {"before", ranking.before},         {"trips_a_gate", ranking.trips_a_gate},
        {"failures", std::move(list)}};
    output << stored.dump(-1, ' ', true, ordered_json::error_handler_t::replace) << '\n';
}

void merge_ranking_shard(const JsonValue& root, FailureRanking& ranking) {
    require_known_version(root.member("version"), ranking_shard_version);
    const FailureRanking plan{root.member("setting").text(), root.member("total").whole_number(~0U),
                              read_load(root.member("load")), root.member("before").unchecked()};
    if (plan.total == 0) root.member("total").fail("a fabric has at least one switch to lose");
    if (ranking.total == 0) ranking = plan;
    if (plan.setting != ranking.setting || plan.total != ranking.total)
        root.member("setting").fail("this shard is of another ranking than the first");
    ranking.trips_a_gate |= root.member("trips_a_gate").truth();
    for (const JsonValue& stored : root.member("failures").items())
        ranking.failures[stored.member("number").whole_number(plan.total - 1)] =
            read_failure(stored);
}

}  // namespace ibweave
