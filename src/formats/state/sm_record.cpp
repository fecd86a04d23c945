#include "formats/state/sm_record.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "formats/state/text_list.hpp"
#include "formats/text/json_fields.hpp"

namespace ibweave {

namespace {

constexpr std::array<std::string_view, 2> drain_source_names{"policy", "former_master"};

DrainSource read_drain_source(const JsonValue& value) {
    const auto* found = std::ranges::find(drain_source_names, value.text());
    if (found == drain_source_names.end()) value.fail("no source of drains has this name");
    return static_cast<DrainSource>(found - drain_source_names.begin());
}

}  // namespace

std::string_view to_string(DrainSource source) {
    return drain_source_names.at(number(source));
}

nlohmann::ordered_json sm_record_json(const SmRecord& record) {
    const auto list = nlohmann::ordered_json::array();
    nlohmann::ordered_json stored{
        {"author", record.author},        {"drains", list}, {"ended", record.drains.ended},
        {"lapsed", record.drains.lapsed}, {"leaves", list}, {"gone", list}};
    for (const auto& [name, source, is_done] : record.drains.asked)
        stored["drains"].push_back(
            {{"name", name}, {"source", to_string(source)}, {"done", is_done}});
    for (const auto& [guid, leaf] : record.roster.leaves)
        stored["leaves"].push_back(
            {{"guid", to_string(guid)}, {"name", leaf.name}, {"uplinks", leaf.uplinks}});
    for (const auto& [name, lid, leaf, port] : record.roster.gone)
        stored["gone"].push_back({{"name", name},
                                  {"lid", number(lid)},
                                  {"leaf", to_string(leaf)},
                                  {"port", number(port)}});
    return stored;
}

SmRecord read_sm_record(const JsonValue& stored) {
    SmRecord record{stored.member("author").text()};
    for (const JsonValue& item : stored.member("drains").items())
        record.drains.asked.push_back({item.member("name").text(),
                                       read_drain_source(item.member("source")),
                                       item.member("done").truth()});
    record.drains.ended = read_texts(stored.member("ended"));
    record.drains.lapsed = read_texts(stored.member("lapsed"));
    for (const JsonValue& item : stored.member("leaves").items())
        record.roster.leaves[read_guid(item.member("guid"))] = {
            item.member("name").text(),
            static_cast<unsigned>(item.member("uplinks").whole_number(number(last_port)))};
    for (const JsonValue& item : stored.member("gone").items())
        record.roster.gone.push_back(
            {item.member("name").text(),
             static_cast<Lid>(item.member("lid").whole_number(number(last_unicast_lid))),
             read_guid(item.member("leaf")),
             static_cast<Port>(item.member("port").whole_number(number(last_port)))});
    return record;
}

}  // namespace ibweave
