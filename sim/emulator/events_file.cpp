#include "emulator/events_file.hpp"

#include <fmt/format.h>

#include "drain/drain.hpp"
#include "formats/config/groups_file.hpp"
#include "formats/text/words.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "tables/routed_groups.hpp"

namespace ibweave {

namespace {

constexpr unsigned events_format_version = 1;

Event read_link_event(Words& words, const PartNames& names) {
    const std::string action = words.next("down, up or rate");
    if (action != "down" && action != "up" && action != "rate")
        throw InputError("expected down, up or rate, not " + quote(action));
    const std::string owner = words.next("a switch");
    const LinkIndex link = names.find_cable(owner, words.next("a port number"));
    if (action != "rate")
        return {action == "up" ? Event::Kind::LinkUp : Event::Kind::LinkDown, link};
    const std::string rate = words.next("a rate");
    if (!parse_rate(rate).known()) throw InputError(quote(rate) + " is not a rate such as 4xEDR");
    return {Event::Kind::LinkRate, link, parse_rate(rate)};
}

EventBatch for_each_of(const std::vector<LinkIndex>& links, Event::Kind kind,
                       std::size_t group = 0) {
    EventBatch events;
    for (const LinkIndex link : links) events.push_back({kind, link, {}, group});
    return events;
}

EventBatch read_event(const std::string& verb, Words& words, const PartNames& names,
                      std::span<const Group> groups) {
    using enum Event::Kind;
    if (verb == "rebalance") return {{Rebalance}};
    if (verb == "link") return {read_link_event(words, names)};
    if (verb == "drain" || verb == "undrain")
        return {
            {verb == "drain" ? Drain : Undrain, names.find_part(words.next("a switch or cable"))}};
    if (verb == "join" || verb == "leave") {
        const std::size_t group = find_group(words.next("a group"), groups);
        return for_each_of(names.find_members(words.next("a host")), verb == "join" ? Join : Leave,
                           group);
    }
    if (verb != "switch" && verb != "host")
        throw InputError(
            "expected link, switch, host, join, leave, drain, undrain or rebalance, not " +
            quote(verb));
    const std::string action = words.next("down or up");
    if (action != "down" && action != "up")
        throw InputError("expected down or up, not " + quote(action));
    const std::string name = words.next("its name");
    if (verb == "host")
        return for_each_of(names.find_hosts(name), action == "up" ? LinkUp : LinkDown);
    return {{action == "up" ? SwitchUp : SwitchDown, names.find_switch(name)}};
}

void read_line(Words& words, const PartNames& names, std::span<const Group> groups,
               std::vector<EventBatch>& batches) {
    const std::string verb = words.next("an event");
    if (verb == "version") {
        parse_count(words.next("a number"), "the version", 1, events_format_version);
    } else if (verb == "and") {
        if (batches.empty()) throw InputError("no event comes before this \"and\"");
        std::ranges::copy(read_event(words.next("an event"), words, names, groups),
                          std::back_inserter(batches.back()));
    } else {
        if (batches.size() == most_batches)
            throw InputError("there are more than {} steps", most_batches);
        batches.push_back(read_event(verb, words, names, groups));
    }
}

}  // namespace

std::vector<EventBatch> read_events(std::istream& input, const std::string& file_name,
                                    const PartNames& names, std::span<const Group> groups) {
    std::vector<EventBatch> batches;
    read_lines_of_words(input, file_name,
                        [&](Words& words) { read_line(words, names, groups, batches); });
    if (batches.empty()) throw InputError(file_name + ": there is no event in it");
    return batches;
}

std::string spell(const Event& event, const EmulatedFabric& emulated) {
    using enum Event::Kind;
    if (event.kind == Rebalance) return "rebalance";
    const Fabric& fabric = emulated.whole();
    if (event.kind == Drain || event.kind == Undrain)
        return (event.kind == Drain ? "drain " : "undrain ") + drain_name(fabric, event.link);
    const Link& link = fabric.links()[event.link];
    const std::string owner = to_string(fabric.switches()[link.owner].guid);
    const std::string port =
        link.leads_to_endpoint() ? to_string(fabric.endpoints()[link.peer_endpoint].guid) : "";
    if (event.kind == Join || event.kind == Leave) {
        return fmt::format("{} {} {}", event.kind == Join ? "join" : "leave",
                           quote(label_of(emulated.groups()[event.group], event.group)), port);
    }
    if (event.kind == LinkRate)
        return fmt::format("link rate {} {} {}", owner, number(link.port), to_string(event.rate));
    const char* action = event.kind == LinkUp || event.kind == SwitchUp ? "up" : "down";
    if (link.leads_to_switch())
        return fmt::format("link {} {} {}", action, owner, number(link.port));
    return fmt::format("{} {} {}", link.port == management_port ? "switch" : "host", action, port);
}

}  // namespace ibweave
