#include "formats/tables/tables_json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <ostream>
#include <set>

#include "formats/tables/vls_json.hpp"
#include "formats/text/json_fields.hpp"

namespace ibweave {

namespace {

constexpr unsigned tables_format_version = 1;

const char* rule_name(PathSelection::Rule rule) {
    return rule == PathSelection::Rule::SubtreeRank ? "subtree-rank" : "separation";
}

PathSelection read_path_selection(const JsonValue& stored, const Fabric& fabric) {
    PathSelection selection;
    selection.position.assign(fabric.endpoint_count(), no_index);
    std::set<std::uint64_t> gaps;
    if (const auto list = stored.optional_member("gaps")) {
        for (const JsonValue& gap : list->items()) gaps.insert(gap.whole_number(no_index));
    }
    const auto skip_gaps = [&] {
        while (gaps.contains(selection.host_count)) ++selection.host_count;
    };
    for (const JsonValue& host : stored.member("hosts").items()) {
        skip_gaps();
        if (const auto port = fabric.find_endpoint(read_guid(host)))
            selection.position[*port] = selection.host_count;
        ++selection.host_count;
    }
    skip_gaps();
    const JsonValue rule = stored.member("rule");
    if (rule.text() == rule_name(PathSelection::Rule::SubtreeRank)) {
        const JsonValue arity = stored.member("arity");
        selection.rule = PathSelection::Rule::SubtreeRank;
        selection.arity = static_cast<unsigned>(arity.whole_number(selection.host_count / 2));
        if (!is_a_tree_size(selection.arity, selection.host_count))
            arity.fail("no tree of this arity has that many hosts");
    } else if (rule.text() != rule_name(PathSelection::Rule::Separation)) {
        rule.fail("there is no such rule");
    }
    return selection;
}

/// The hosts that the tables were made for, which "all" stands for in a list of ports.
std::vector<EndpointIndex> all_hosts(const PathSelection& selection) {
    std::vector<EndpointIndex> hosts;
    for (EndpointIndex index = 0; index < selection.position.size(); ++index) {
        if (selection.position[index] != no_index) hosts.push_back(index);
    }
    return hosts;
}

RoutedGroup read_stored_group(const JsonValue& stored, const Fabric& fabric,
                              const std::vector<EndpointIndex>& all) {
    const auto present_ports = [&](const JsonValue& list) {
        if (list.is_text() && list.text() == "all") return all;
        std::vector<EndpointIndex> ports;
        for (const JsonValue& item : list.items()) {
            if (const auto port = fabric.find_endpoint(read_guid(item))) ports.push_back(*port);
        }
        return as_member_list(std::move(ports));
    };
    RoutedGroup routed{{.name = stored.member("name").text(),
                        .receivers = present_ports(stored.member("members")),
                        .sl = static_cast<unsigned>(stored.member("sl").whole_number(largest_sl)),
                        .mode = read_mode(stored.member("mode")),
                        .weight = read_weight(stored.member("weight"))}};
    for (const JsonValue& channel : stored.member("lids").items()) {
        routed.channels.push_back(
            {read_multicast_lid(channel.member("mlid")), present_ports(channel.member("senders")),
             static_cast<std::uint32_t>(channel.member("tree").whole_number(most_trees))});
        if (const auto spare = channel.optional_member("spare"))
            routed.group.wants_spare = routed.channels.back().spare = spare->truth();
        std::ranges::copy(routed.channels.back().senders, std::back_inserter(routed.group.senders));
    }
    if (routed.channels.empty()) stored.member("lids").fail("a group needs at least one LID");
    routed.group.lid = routed.channels.front().lid;
    sort_and_drop_repeats(routed.group.senders);
    return routed;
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
    std::vector<EndpointIndex> hosts(selection.host_count, no_index);
    for (EndpointIndex index = 0; index < selection.position.size(); ++index) {
        if (selection.position[index] != no_index) hosts[selection.position[index]] = index;
    }
    nlohmann::ordered_json stored{{"rule", rule_name(selection.rule)}};
    if (selection.rule == PathSelection::Rule::SubtreeRank) stored["arity"] = selection.arity;
    for (std::size_t position = 0; position < hosts.size(); ++position) {
        if (hosts[position] == no_index) stored["gaps"].push_back(position);
    }
    std::erase(hosts, no_index);
    stored["hosts"] = guids_of(fabric.endpoints(), hosts);
    return stored;
}

nlohmann::ordered_json stored_form(const Fabric& fabric, const RoutedGroup& routed,
                                   const std::vector<EndpointIndex>& all) {
    const auto ports = [&](const std::vector<EndpointIndex>& list) {
        return list == all ? nlohmann::ordered_json("all")
                           : nlohmann::ordered_json(guids_of(fabric.endpoints(), list));
    };
    const Group& group = routed.group;
    nlohmann::ordered_json stored{{"name", group.name},
                                  {"mode", to_string(group.mode)},
                                  {"weight", group.weight},
                                  {"sl", group.sl},
                                  {"members", ports(group.receivers)}};
    for (const Channel& channel : routed.channels) {
        stored["lids"].push_back({{"mlid", fmt::format("{:#06x}", number(channel.lid))},
                                  {"tree", channel.tree},
                                  {"senders", ports(channel.senders)}});
        if (channel.spare) stored["lids"].back()["spare"] = true;
    }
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
    const std::vector<EndpointIndex> all = all_hosts(record.path_selection);
    for (const JsonValue& group : root.member("groups").items())
        record.groups.push_back(read_stored_group(group, fabric, all));
    if (const auto vls = root.optional_member("lanes")) record.vls = vls_on(fabric, read_vls(*vls));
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
    const std::vector<EndpointIndex> all = all_hosts(record.path_selection);
    for (const RoutedGroup& group : record.groups)
        stored["groups"].push_back(stored_form(fabric, group, all));
    if (record.vls.count > 1) stored["lanes"] = stored_vls(record_of(fabric, record.vls));
    output << stored.dump(1) << '\n';
}

}  // namespace ibweave
