#include "audit/plan_names.hpp"

#include <fmt/format.h>

#include "demand/nodes.hpp"
#include "formats/text/csv.hpp"
#include "formats/text/scanner.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

struct PortLabel {
    unsigned blade = 0;
    unsigned unit = 0;
    std::uint64_t port = 0;
};

/// From "21", "Port 21", "Blade 06_Port 2/20", or "Port 1/11/1" for a cage with two ports.
std::optional<PortLabel> parse_port_label(const std::string& spelling) {
    const std::string lower = in_lower_case(spelling);
    Scanner text(lower);
    PortLabel label;
    if (text.take("blade")) {
        label.blade = static_cast<unsigned>(text.decimal().value_or(0));
        text.take("_");
        if (!text.take("port")) return std::nullopt;
        label.unit = static_cast<unsigned>(text.decimal().value_or(0));
        if (!text.take("/")) return std::nullopt;
    }
    text.take("port");
    label.port = text.decimal().value_or(0);
    if (label.blade == 0 && label.port == 1 && text.take("/")) {
        const std::uint64_t cage = text.decimal().value_or(0);
        const std::uint64_t half = text.take("/") ? text.decimal().value_or(0) : 0;
        label.port = cage > 0 && (half == 1 || half == 2) ? 2 * (cage - 1) + half : 0;
    }
    return label.port > 0 && text.at_end() ? std::optional(label) : std::nullopt;
}

std::string as_key(std::string_view name) {
    const auto guid = Scanner(name).has_hexadecimal_prefix() ? as_hexadecimal(name) : std::nullopt;
    return guid ? to_string(Guid{*guid}) : in_lower_case(trimmed(name));
}

bool survives_a_plan_file(const std::string& name) {
    return !name.empty() && as_csv(name) == '"' + name + '"' && trimmed(name) == name;
}

}  // namespace

PlanNames::Chip PlanNames::chip_named(std::string_view description) {
    Scanner text(description);
    const auto device = text.take("MF0;") ? text.until(":") : std::nullopt;
    if (!device) return {std::string(trimmed(description))};
    Chip chip{std::string(*device)};
    text.skip_past("/");
    if (text.take("L")) {
        chip.blade = static_cast<unsigned>(text.decimal().value_or(0));
        chip.unit = text.take("/U") ? static_cast<unsigned>(text.decimal().value_or(0)) : 0;
    }
    chip.is_in_a_chassis = chip.blade > 0 || text.take("S");
    return chip;
}

PlanNames::PlanNames(const Fabric& fabric) : fabric_(fabric) {
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        const Switch& node = fabric.switches()[at];
        const Chip& chip = chips_.emplace_back(chip_named(node.description));
        if (chip.blade > 0 || !chip.is_in_a_chassis)
            switches_.emplace(std::tuple(as_key(chip.device), chip.blade, chip.unit), at);
        switches_.emplace(std::tuple(to_string(node.guid), 0, 0), at);
        if (chip.device != trimmed(node.description))
            switches_.emplace(std::tuple(as_key(node.description), 0, 0), at);
    }
    for (const EndpointIndex index : hosts_of(fabric)) {
        const Endpoint& port = fabric.endpoints()[index];
        hosts_[as_key(port.description)].push_back(fabric.link_to(index));
        hosts_[to_string(port.guid)].push_back(fabric.link_to(index));
    }
}

std::vector<LinkIndex> PlanNames::switch_ports(const PlannedEnd& end) const {
    std::vector<LinkIndex> links;
    const auto label = parse_port_label(end.port);
    if (!label) return links;
    const auto key = fabric_.find_switch(end.guid)
                         ? std::tuple(to_string(end.guid), 0U, 0U)
                         : std::tuple(as_key(end.device), label->blade, label->unit);
    for (auto [entry, last] = switches_.equal_range(key); entry != last; ++entry) {
        if (label->port < fabric_.links_of(entry->second).size())
            links.push_back(fabric_.link_index(entry->second, static_cast<Port>(label->port)));
    }
    // A switch of a dump that has gone is not any of several that have its name.
    if (end.guid != Guid{} && links.size() > 1) links.clear();
    return links;
}

/// A plan may also name an adapter as the device, and give its port's number.
std::vector<LinkIndex> PlanNames::links_to_hosts(const PlannedEnd& end) const {
    const auto label = parse_port_label(end.port);
    auto found = hosts_.find(to_string(end.guid));
    if (found == hosts_.end()) found = hosts_.find(as_key(label ? end.device : end.port));
    if (found == hosts_.end()) return {};
    std::vector<LinkIndex> links = found->second;
    if (label)
        std::erase_if(links, [&](LinkIndex link) {
            return number(fabric_.links()[link].peer_port) != label->port;
        });
    return links;
}

PlannedEnd PlanNames::near_end(LinkIndex link) const {
    const Link& near = fabric_.links()[link];
    const Chip& chip = chips_[near.owner];
    const std::string port = fmt::format("Port {}", number(near.port));
    const Guid guid = fabric_.switches()[near.owner].guid;
    const std::size_t namesakes = switches_.count({as_key(chip.device), chip.blade, chip.unit});
    if (namesakes != 1 || !survives_a_plan_file(chip.device) ||
        (chip.is_in_a_chassis && chip.blade == 0))
        return {to_string(guid), port, guid};
    return {chip.device,
            chip.blade == 0
                ? port
                : fmt::format("Blade {:02}_Port {}/{}", chip.blade, chip.unit, number(near.port)),
            guid};
}

PlannedEnd PlanNames::far_end(LinkIndex link) const {
    if (fabric_.links()[link].leads_to_switch()) return near_end(fabric_.reverse(link));
    const Endpoint& port = fabric_.endpoints()[fabric_.links()[link].peer_endpoint];
    const std::string name(trimmed(port.description));
    if (hosts_.at(as_key(name)).size() == 1 && survives_a_plan_file(name) &&
        !parse_port_label(name))
        return {std::string(node_name(port)), name, port.guid};
    return {to_string(port.node_guid), to_string(port.guid), port.guid};
}

bool PlanNames::belongs_in_a_plan(LinkIndex link) const {
    const Link& cable = fabric_.links()[link];
    if (!cable.leads_to_switch()) return fabric_.leads_to_host(cable);
    return !(chips_[cable.owner].is_in_a_chassis &&
             chips_[cable.owner].device == chips_[cable.peer_switch].device);
}

std::string PlanNames::key_of(const PlannedEnd& end) {
    const auto label = parse_port_label(end.port);
    if (!label && in_lower_case(end.port).starts_with("port "))
        throw InputError("{} is no port's label that is known", quote(end.port));
    return label ? fmt::format("{}\n{} {} {}", as_key(end.device), label->blade, label->unit,
                               label->port)
                 : as_key(end.port);
}

bool PlanNames::names_a_switch_port(const PlannedEnd& end) {
    return parse_port_label(end.port).has_value();
}

}  // namespace ibweave
