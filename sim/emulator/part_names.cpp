#include "emulator/part_names.hpp"

#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

LinkIndex PartNames::find_switch(std::string_view name) const {
    const LinkIndex link =
        fabric_.link_to(ports_.find(name, PortNames::Switches::ByAnyPart).endpoint);
    if (fabric_.links()[link].port != management_port)
        throw InputError(quote(name) + " is not a switch");
    return link;
}

std::vector<LinkIndex> PartNames::find_hosts(std::string_view list) const {
    std::vector<LinkIndex> links = find_members(list);
    for (const LinkIndex link : links) {
        if (fabric_.links()[link].port == management_port)
            throw InputError(quote(list) + " is a switch, not a host");
    }
    return links;
}

std::vector<LinkIndex> PartNames::find_members(std::string_view list) const {
    std::vector<LinkIndex> links;
    for (const EndpointIndex port : ports_.find_all(list)) links.push_back(fabric_.link_to(port));
    return links;
}

LinkIndex PartNames::find_cable(std::string_view switch_name, std::string_view port) const {
    const LinkIndex first = find_switch(switch_name);
    const unsigned ports = fabric_.switches()[fabric_.links()[first].owner].port_count;
    const auto link = static_cast<LinkIndex>(first + parse_count(port, "the port", 1, ports));
    if (!fabric_.links()[link].is_cabled())
        throw InputError(link_name(fabric_, link) + " has no cable");
    return link;
}

LinkIndex PartNames::find_cable(std::string_view switch_and_port) const {
    const std::size_t colon = switch_and_port.rfind(':');
    if (colon == std::string_view::npos)
        throw InputError("a cable is named as SWITCH:PORT, not " + quote(switch_and_port));
    return find_cable(switch_and_port.substr(0, colon), switch_and_port.substr(colon + 1));
}

LinkIndex PartNames::find_part(std::string_view name) const {
    const bool is_a_switch =
        name.find(':') == std::string_view::npos || !ports_.candidates(name).empty();
    return is_a_switch ? find_switch(name) : find_cable(name);
}

}  // namespace ibweave
