#include "theses/collective/schedule_file.hpp"

#include "formats/text/json_fields.hpp"
#include "formats/text/json_input.hpp"
#include "nlohmann/json.hpp"
#include "support/sequences.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ostream>

namespace ibweave {
namespace {

constexpr unsigned schedule_format_version = 2;

using ThreeNames = std::array<std::string_view, 3>;
constexpr ThreeNames phase_names{"balance", "distribute", "collect"};
constexpr ThreeNames direction_names{"shortest", "positive", "negative"};

template <typename Choice>
Choice read_choice(const JsonValue& value, const ThreeNames& names) {
    const auto* found = std::ranges::find(names, value.text());
    if (found == names.end()) value.fail(fmt::format("expected one of {}", fmt::join(names, ", ")));
    return static_cast<Choice>(found - names.begin());
}

nlohmann::ordered_json host_json(const Fabric& fabric, const std::optional<Embedding>& grid,
                                 const Endpoint& host) {
    nlohmann::ordered_json entry{
        {"guid", to_string(host.guid)},
        {"description", host.description},
        {"switch", to_string(fabric.switches()[host.attached_switch].guid)}};
    for (std::size_t axis = 0; grid && axis < grid->grid.axes().size(); ++axis)
        entry["place"].push_back(grid->grid.coordinate(grid->places[host.attached_switch], axis));
    return entry;
}

class ScheduleReader {
public:
    ScheduleReader(const JsonValue& hosts, const Fabric& fabric) {
        for (const JsonValue& host : hosts.items()) {
            const std::optional<EndpointIndex> port =
                fabric.find_endpoint(read_guid(host.member("guid")));
            if (!port) host.fail("the fabric has no port with this GUID");
            ports_.push_back(*port);
        }
    }

    Multicast read(const JsonValue& entry) const {
        entry.allow_only({"source", "destinations", "sends"});
        Multicast multicast{port(entry.member("source"))};
        for (const JsonValue& host : entry.member("destinations").items())
            multicast.destinations.push_back(port(host));
        sort_and_drop_repeats(multicast.destinations);
        std::erase(multicast.destinations, multicast.source);
        for (const JsonValue& send : entry.member("sends").items())
            multicast.sends.push_back(read_send(send));
        return multicast;
    }

private:
    EndpointIndex port(const JsonValue& value) const {
        if (ports_.empty()) value.fail("no host is listed");
        return ports_[value.whole_number(ports_.size() - 1)];
    }

    Send read_send(const JsonValue& entry) const {
        entry.allow_only({"from", "to", "phase", "direction"});
        Send send{port(entry.member("from")), port(entry.member("to"))};
        if (const auto phase = entry.optional_member("phase"))
            send.phase = read_choice<Phase>(*phase, phase_names);
        if (const auto direction = entry.optional_member("direction"))
            send.direction = read_choice<Direction>(*direction, direction_names);
        return send;
    }

    std::vector<EndpointIndex> ports_;
};

}  // namespace

void write_schedule(std::ostream& output, const Fabric& fabric,
                    const std::optional<Embedding>& grid, const SendSchedule& schedule) {
    std::vector<EndpointIndex> hosts;
    for (const Multicast& multicast : schedule) {
        hosts.push_back(multicast.source);
        for (const Send& send : multicast.sends) hosts.push_back(send.to);
    }
    sort_and_drop_repeats(hosts);
    const auto listed = [&](EndpointIndex host) {
        return std::ranges::lower_bound(hosts, host) - hosts.begin();
    };

    std::vector<std::string> lines;
    lines.reserve(hosts.size());
    for (const EndpointIndex host : hosts)
        lines.push_back(host_json(fabric, grid, fabric.endpoints()[host])
                            .dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace));
    output << fmt::format(R"({{"version":{},)", schedule_format_version);
    if (grid) output << fmt::format(R"("grid":"{}",)", grid->grid.name());
    output << fmt::format("\n\"hosts\":[\n{}],\n\"multicasts\":[", fmt::join(lines, ",\n"));
    for (const Multicast& multicast : schedule) {
        std::vector<std::ptrdiff_t> destinations(multicast.destinations.size());
        std::ranges::transform(multicast.destinations, destinations.begin(), listed);
        lines.clear();
        for (const Send& send : multicast.sends)
            lines.push_back(fmt::format(R"({{"from":{},"to":{},"phase":"{}","direction":"{}"}})",
                                        listed(send.from), listed(send.to),
                                        phase_names[number(send.phase)],
                                        direction_names[number(send.direction)]));
        output << fmt::format("{}\n{{\"source\":{},\"destinations\":[{}],\"sends\":[\n{}]}}",
                              &multicast == schedule.data() ? "" : ",", listed(multicast.source),
                              fmt::join(destinations, ","), fmt::join(lines, ",\n"));
    }
    output << "]}\n";
}

SendSchedule read_schedule(std::istream& input, const std::string& file_name, const Fabric& fabric,
                           const std::optional<Embedding>& grid) {
    const JsonDocument document(input, file_name);
    const JsonValue root = document.root();
    require_known_version(root.member("version"), schedule_format_version);
    if (const auto named = root.optional_member("grid");
        named && (!grid || named->text() != grid->grid.name()))
        named->fail("the schedule is for another grid than this " +
                    (grid ? grid->grid.name() : "fabric"));
    const ScheduleReader reader(root.member("hosts"), fabric);
    SendSchedule schedule;
    for (const JsonValue& entry : root.member("multicasts").items())
        schedule.push_back(reader.read(entry));
    return schedule;
}

}  // namespace ibweave
