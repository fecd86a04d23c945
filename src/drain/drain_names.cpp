#include "drain/drain_names.hpp"

#include "formats/text/scanner.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

/// no_index if nothing has that name.
SwitchIndex DrainNames::find_switch(std::string_view name) const {
    const std::vector<PortNames::Match> matches = ports_.candidates(name);
    if (matches.empty()) return no_index;
    if (matches.size() > 1)
        throw InputError("{} ports have the name {}; use a GUID", matches.size(), quote(name));
    const Endpoint& port = fabric_.endpoints()[matches.front().endpoint];
    if (port.kind != EndpointKind::Management)
        throw InputError(endpoint_name(fabric_, matches.front().endpoint) + " is not a switch");
    return port.attached_switch;
}

/// A switch's own description often has a colon, so the whole name is tried first.
LinkIndex DrainNames::find_part(std::string_view name) const {
    if (const SwitchIndex at = find_switch(name); at != no_index)
        return fabric_.link_index(at, management_port);
    const std::size_t colon = name.rfind(':');
    if (colon == std::string_view::npos) return no_index;
    const SwitchIndex at = find_switch(name.substr(0, colon));
    if (at == no_index) return no_index;
    const auto port = static_cast<Port>(parse_count(trimmed(name.substr(colon + 1)), "the port", 1,
                                                    fabric_.switches()[at].port_count));
    const Link& link = fabric_.link_at(at, port);
    return link.is_cabled() ? fabric_.link_index(at, port) : no_index;
}

Drain DrainNames::find(const std::string& name) const {
    try {
        const LinkIndex link = find_part(name);
        if (link == no_index) return {name};
        return {name, Drain::State::Drained, link, part_name(fabric_, link)};
    } catch (const InputError& error) {
        return {.name = name, .state = Drain::State::Refused, .cause = error.what()};
    }
}

std::string DrainNames::canonical(const std::string& name) const {
    const LinkIndex link = find(name).link;
    return link != no_index ? drain_name(fabric_, link) : name;
}

std::function<bool(const std::string&)> DrainNames::matcher(
    std::span<const std::string> names) const {
    std::set<std::string> parts;
    for (const std::string& name : names) parts.insert(canonical(name));
    return [this, parts](const std::string& name) { return parts.contains(canonical(name)); };
}

}  // namespace ibweave
