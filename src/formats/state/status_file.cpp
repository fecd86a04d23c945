#include "formats/state/status_file.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <ostream>

#include "formats/state/text_list.hpp"
#include "formats/text/json_fields.hpp"

namespace ibweave {

namespace {

constexpr unsigned status_format_version = 1;

constexpr std::array<std::string_view, 12> state_names{
    "in_charge",  "starting", "standby", "idle",    "replaced", "refusing",
    "unfinished", "unsound",  "stalled", "stopped", "killed",   "unknown"};

constexpr std::array gone_keys{std::pair("gone_leaves", &Status::gone_leaves),
                               std::pair("gone_hosts", &Status::gone_hosts)};

constexpr std::array total_keys{std::pair("repaired_at_trap", &Status::repaired_at_trap),
                                std::pair("repaired_by_sweep", &Status::repaired_by_sweep)};

constexpr double most_seconds = 1e9;

nlohmann::ordered_json messages_json(const std::vector<Status::Message>& messages) {
    auto list = nlohmann::ordered_json::array();
    for (const auto& [code, text] : messages) list.push_back({{"code", code}, {"text", text}});
    return list;
}

std::uint64_t count_in(const JsonValue& object, const std::string& key) {
    return object.member(key).whole_number(~std::uint64_t{0});
}

std::vector<Status::Message> read_messages(const JsonValue& list) {
    std::vector<Status::Message> messages;
    for (const JsonValue& item : list.items())
        messages.push_back({count_in(item, "code"), item.member("text").text()});
    return messages;
}

Status::State read_state_name(const JsonValue& value) {
    const auto* found = std::ranges::find(state_names, value.text());
    if (found == state_names.end()) value.fail("no state has this name");
    return static_cast<Status::State>(found - state_names.begin());
}

void add_faults(const Status& status, nlohmann::ordered_json& object) {
    for (const auto& [time, part, seconds, is_at_trap] : status.faults)
        object["faults"].push_back({{"time", time},
                                    {"part", part},
                                    {"seconds", seconds},
                                    {"repaired_by", repairer_name(is_at_trap)}});
    for (const auto& [key, member] : total_keys) {
        if (const auto& [count, seconds] = status.*member; count > 0)
            object[key] = {{"count", count}, {"seconds", seconds}};
    }
}

void read_faults(const JsonValue& root, Status& status) {
    if (const auto faults = root.optional_member("faults")) {
        for (const JsonValue& item : faults->items())
            status.faults.push_back({count_in(item, "time"), item.member("part").text(),
                                     item.member("seconds").number_between(0, most_seconds),
                                     item.member("repaired_by").text() == repairer_name(true)});
    }
    for (const auto& [key, member] : total_keys) {
        if (const auto total = root.optional_member(key))
            status.*member = {count_in(*total, "count"),
                              total->member("seconds").number_between(0, most_seconds)};
    }
}

Status::Multicast read_multicast(const JsonValue& object) {
    constexpr std::uint64_t most = 0x10000;
    Status::Multicast multicast{object.member("mlids").whole_number(most),
                                object.member("mlids_used").whole_number(most)};
    for (const JsonValue& item : object.member("groups").items())
        multicast.groups.push_back(
            {item.member("name").text(), item.member("mgid").text(),
             item.member("count").whole_number(most), item.member("in_policy").truth(),
             item.member("has_mlid").truth(), item.member("has_members").truth()});
    return multicast;
}

nlohmann::ordered_json job_json(const Status::Job& job) {
    nlohmann::ordered_json object{{"name", job.name}, {"nodes", job.nodes}};
    for (const JobPattern pattern : job_patterns) {
        if (const auto pace = job.paces[pattern]) object[pattern_keys[pattern]] = *pace;
    }
    object["limit"] = job.limit;
    if (job.is_slow) object["slow"] = *job.is_slow;
    return object;
}

Status::Job read_job_status(const JsonValue& item) {
    Status::Job job{.name = item.member("name").text(),
                    .nodes = count_in(item, "nodes"),
                    .limit = item.member("limit").text()};
    for (const JobPattern pattern : job_patterns) {
        if (const auto pace = item.optional_member(pattern_keys[pattern]))
            job.paces[pattern] = pace->number_between(0, 1);
    }
    if (const auto is_slow = item.optional_member("slow")) job.is_slow = is_slow->truth();
    return job;
}

/// These keys are left out while they have nothing to say.
void add_optional_keys(const Status& status, nlohmann::ordered_json& object) {
    add_faults(status, object);
    if (status.stages_left > 0) object["stages_left"] = status.stages_left;
    if (!status.jobs_file.empty()) object["jobs_file"] = status.jobs_file;
    if (!status.lapsed_drains.empty()) object["lapsed_drains"] = status.lapsed_drains;
    if (status.multicast && status.routes())
        object["multicast"] = multicast_json(*status.multicast);
    for (const auto& [key, member] : gone_keys) {
        if (const auto& [count, names] = status.*member; count > 0)
            object[key] = {{"count", count}, {"names", names}};
    }
}

void read_optional_keys(const JsonValue& root, Status& status) {
    read_faults(root, status);
    if (root.optional_member("stages_left")) status.stages_left = count_in(root, "stages_left");
    if (const auto file = root.optional_member("jobs_file")) status.jobs_file = file->text();
    if (const auto names = root.optional_member("lapsed_drains"))
        status.lapsed_drains = read_texts(*names);
    if (const auto object = root.optional_member("multicast"))
        status.multicast = read_multicast(*object);
    for (const auto& [key, member] : gone_keys) {
        if (const auto gone = root.optional_member(key))
            status.*member = {count_in(*gone, "count"), read_texts(gone->member("names"))};
    }
}

Status::Drain read_drain(const JsonValue& item) {
    Status::Drain drain{item.member("name").text(), item.member("state").text(),
                        item.member("text").text()};
    if (const auto warning = item.optional_member("warning")) drain.warning = warning->text();
    if (const auto source = item.optional_member("source")) drain.source = source->text();
    return drain;
}

}  // namespace

nlohmann::ordered_json drain_json(const Status::Drain& drain) {
    nlohmann::ordered_json object{
        {"name", drain.name}, {"state", drain.state}, {"text", drain.text}};
    if (!drain.warning.empty()) object["warning"] = drain.warning;
    if (!drain.source.empty()) object["source"] = drain.source;
    return object;
}

std::uint64_t Status::Multicast::mlids_promised() const {
    std::uint64_t promised = 0;
    for (const GroupRun& run : groups) promised += run.has_mlid ? 0 : run.count;
    return promised;
}

std::uint64_t Status::Multicast::mlids_left() const {
    return mlids - std::min(mlids, mlids_used + mlids_promised());
}

nlohmann::ordered_json multicast_json(const Status::Multicast& multicast) {
    auto groups = nlohmann::ordered_json::array();
    for (const Status::GroupRun& run : multicast.groups)
        groups.push_back({{"name", run.name},
                          {"mgid", run.mgid},
                          {"count", run.count},
                          {"in_policy", run.is_in_policy},
                          {"has_mlid", run.has_mlid},
                          {"has_members", run.has_members}});
    return {{"mlids", multicast.mlids},
            {"mlids_used", multicast.mlids_used},
            {"mlids_promised", multicast.mlids_promised()},
            {"mlids_left", multicast.mlids_left()},
            {"groups", std::move(groups)}};
}

std::string_view to_string(Status::State state) {
    return state_names.at(number(state));
}

nlohmann::ordered_json status_json(const Status& status) {
    const auto list = nlohmann::ordered_json::array();
    nlohmann::ordered_json object{{"version", status_format_version},
                                  {"state", to_string(status.state)},
                                  {"since", status.since},
                                  {"writer", status.writer},
                                  {"host", status.host},
                                  {"process", status.process},
                                  {"sm_port", status.sm_port},
                                  {"sm_state", status.sm_state},
                                  {"options", status.options},
                                  {"policy_file", status.policy_file},
                                  {"policy_time_ns", status.policy_time},
                                  {"jobs_time_ns", status.jobs_time},
                                  {"changes", status.changes},
                                  {"drains", list},
                                  {"damped", list},
                                  {"jobs", list},
                                  {"advice", messages_json(status.advice)},
                                  {"errors", messages_json(status.errors)}};
    if (const auto& change = status.last_change) {
        object["last_change"] = {{"time", change->time},
                                 {"cause", change->cause},
                                 {"entries", change->entries},
                                 {"stages", change->stages},
                                 {"blanked_entries", change->blanked},
                                 {"seconds", change->seconds}};
        if (change->trees_cut > 0) object["last_change"]["trees_cut"] = change->trees_cut;
    }
    if (const auto& tables = status.tables) {
        object["tables"] = {{"engine", tables->engine},
                            {"switches", tables->switches},
                            {"host_ports", tables->host_ports},
                            {"max_routes_per_link", tables->most_routes},
                            {"lower_bound", tables->lower_bound}};
    }
    for (const Status::Drain& drain : status.drains) object["drains"].push_back(drain_json(drain));
    for (const auto& [cable, flaps, until] : status.damped)
        object["damped"].push_back({{"cable", cable}, {"flaps", flaps}, {"until", until}});
    for (const Status::Job& job : status.jobs) object["jobs"].push_back(job_json(job));
    add_optional_keys(status, object);
    return object;
}

void write_status(std::ostream& output, const Status& status) {
    output << status_json(status).dump(2, ' ', false, nlohmann::json::error_handler_t::replace)
           << '\n';
}

Status read_status(std::istream& input, const std::string& file_name) {
    const JsonDocument document(input, file_name);
    const JsonValue root = document.root();
    require_known_version(root.member("version"), status_format_version);
    Status status{.state = read_state_name(root.member("state")),
                  .since = count_in(root, "since"),
                  .writer = root.member("writer").text(),
                  .host = root.member("host").text(),
                  .process = count_in(root, "process"),
                  .sm_port = root.member("sm_port").text(),
                  .sm_state = root.member("sm_state").text(),
                  .policy_file = root.member("policy_file").text(),
                  .policy_time = count_in(root, "policy_time_ns"),
                  .jobs_time = count_in(root, "jobs_time_ns"),
                  .changes = count_in(root, "changes"),
                  .advice = read_messages(root.member("advice")),
                  .errors = read_messages(root.member("errors"))};
    const JsonValue options = root.member("options");
    for (const std::string& key : options.keys()) status.options[key] = options.member(key).text();
    if (const auto change = root.optional_member("last_change")) {
        status.last_change = {count_in(*change, "time"),
                              change->member("cause").text(),
                              count_in(*change, "entries"),
                              count_in(*change, "stages"),
                              count_in(*change, "blanked_entries"),
                              change->member("seconds").number_between(0, most_seconds)};
        if (change->optional_member("trees_cut"))
            status.last_change->trees_cut = count_in(*change, "trees_cut");
    }
    if (const auto tables = root.optional_member("tables")) {
        status.tables = {tables->member("engine").text(), count_in(*tables, "switches"),
                         count_in(*tables, "host_ports"), count_in(*tables, "max_routes_per_link"),
                         count_in(*tables, "lower_bound")};
    }
    for (const JsonValue& item : root.member("drains").items())
        status.drains.push_back(read_drain(item));
    for (const JsonValue& item : root.member("damped").items())
        status.damped.push_back(
            {item.member("cable").text(), count_in(item, "flaps"), count_in(item, "until")});
    for (const JsonValue& item : root.member("jobs").items())
        status.jobs.push_back(read_job_status(item));
    read_optional_keys(root, status);
    return status;
}

}  // namespace ibweave
