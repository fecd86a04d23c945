#include "formats/tables_json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <ostream>

#include "formats/json_fields.hpp"

namespace ibweave {

namespace {

constexpr unsigned tables_format_version = 1;

const char* rule_name(PathSelection::Rule rule) {
    return rule == PathSelection::Rule::SubtreeRank ? "subtree-rank" : "separation";
}

PathSelection read_path_selection(const JsonValue& stored, const Fabric& fabric) {
    PathSelection selection;
    selection.position.assign(fabric.endpoint_count(), no_index);
    for (const JsonValue& host : stored.member("hosts").items()) {
        if (const auto port = fabric.find_endpoint(read_guid(host)))
            selection.position[*port] = selection.host_count;
        ++selection.host_count;
    }
    const JsonValue rule = stored.member("rule");
    if (rule.text() == rule_name(PathSelection::Rule::SubtreeRank)) {
        const JsonValue arity = stored.member("arity");
        selection.rule = PathSelection::Rule::SubtreeRank;
        selection.arity = static_cast<unsigned>(arity.whole_number(selection.host_count / 2));
        unsigned tree_size = 2 * selection.arity;
        while (selection.arity > 1 && tree_size < selection.host_count)
            tree_size *= selection.arity;
        if (tree_size == 0 || tree_size != selection.host_count)
            arity.fail("no tree of this arity has that many hosts");
    } else if (rule.text() != rule_name(PathSelection::Rule::Separation)) {
        rule.fail("there is no such rule");
    }
    return selection;
}

std::vector<EndpointIndex> read_present_ports(const JsonValue& list, const Fabric& fabric) {
    std::vector<EndpointIndex> ports;
    for (const JsonValue& item : list.items()) {
        if (const auto port = fabric.find_endpoint(read_guid(item))) ports.push_back(*port);
    }
    return as_member_list(std::move(ports));
}

Group read_stored_group(const JsonValue& stored, const Fabric& fabric) {
    return {.name = stored.member("name").text(),
            .lid = read_multicast_lid(stored.member("mlid")),
            .receivers = read_present_ports(stored.member("members"), fabric),
            .senders = read_present_ports(
                stored.optional_member("senders").value_or(stored.member("members")), fabric),
            .service_level =
                static_cast<unsigned>(stored.member("sl").whole_number(largest_service_level))};
}

template <typename Item>
std::vector<std::string> guids_of(std::span<const Item> items,
                                  std::span<const std::uint32_t> indices) {
    std::vector<std::string> guids;
    guids.reserve(indices.size());
    for (const std::uint32_t index : indices) guids.push_back(to_string(items[index].guid));
    return guids;
}

nlohmann::ordered_json stored_form(const Fabric& fabric, const PathSelection& selection) {
    std::vector<EndpointIndex> hosts(selection.host_count);
    for (EndpointIndex index = 0; index < selection.position.size(); ++index) {
        if (selection.position[index] != no_index) hosts[selection.position[index]] = index;
    }
    nlohmann::ordered_json stored{{"rule", rule_name(selection.rule)}};
    if (selection.rule == PathSelection::Rule::SubtreeRank) stored["arity"] = selection.arity;
    stored["hosts"] = guids_of(fabric.endpoints(), hosts);
    return stored;
}

nlohmann::ordered_json stored_form(const Fabric& fabric, const Group& group) {
    nlohmann::ordered_json stored{{"name", group.name},
                                  {"mlid", fmt::format("{:#06x}", number(group.lid))},
                                  {"sl", group.service_level},
                                  {"members", guids_of(fabric.endpoints(), group.receivers)}};
    if (group.senders != group.receivers)
        stored["senders"] = guids_of(fabric.endpoints(), group.senders);
    return stored;
}

}  // namespace

RunRecord read_tables_json(std::istream& input, const std::string& file_name,
                           const Fabric& fabric) {
    const JsonDocument document(input, file_name);
    const JsonValue root = document.root();
    require_known_version(root.member("version"), tables_format_version);
    RunRecord record{.engine = root.member("engine").text(),
                     .lmc = static_cast<unsigned>(root.member("lmc").whole_number(largest_lmc)),
                     .path_selection = read_path_selection(root.member("path_selection"), fabric)};
    for (const JsonValue& guid : root.member("switch_order").items()) {
        if (const auto at = fabric.find_switch(read_guid(guid))) record.switch_order.push_back(*at);
    }
    for (const JsonValue& group : root.member("groups").items())
        record.groups.push_back(read_stored_group(group, fabric));
    return record;
}

void write_tables_json(std::ostream& output, const Fabric& fabric, const RunRecord& record) {
    nlohmann::ordered_json stored{
        {"version", tables_format_version},
        {"engine", record.engine},
        {"lmc", record.lmc},
        {"switch_order", guids_of(fabric.switches(), record.switch_order)},
        {"path_selection", stored_form(fabric, record.path_selection)},
        {"groups", nlohmann::ordered_json::array()}};
    for (const Group& group : record.groups) stored["groups"].push_back(stored_form(fabric, group));
    output << stored.dump(1) << '\n';
}

}  // namespace ibweave
