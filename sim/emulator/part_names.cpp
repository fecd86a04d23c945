#include "emulator/part_names.hpp"

#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

LinkIndex PartNames::find_member(std::string_view name) const {
    return fabric_.link_to(ports_.find(name).endpoint);
}

LinkIndex PartNames::find_switch(std::string_view name) const {
    const LinkIndex link = find_member(name);
    if (fabric_.links()[link].port != management_port)
        throw InputError(quote(name) + " is not a switch");
    return link;
}

LinkIndex PartNames::find_host(std::string_view name) const {
    const LinkIndex link = find_member(name);
    if (fabric_.links()[link].port == management_port)
        throw InputError(quote(name) + " is a switch, not a host");
    return link;
}

LinkIndex PartNames::find_cable(std::string_view switch_name, std::string_view port) const {
    const LinkIndex first = find_switch(switch_name);
    const unsigned ports = fabric_.switches()[fabric_.links()[first].owner].port_count;
    const auto link = static_cast<LinkIndex>(first + parse_count(port, "the port", 1, ports));
    if (!fabric_.links()[link].leads_to_switch() && !fabric_.links()[link].leads_to_endpoint())
        throw InputError(link_name(fabric_, link) + " has no cable");
    return link;
}

LinkIndex PartNames::find_cable(std::string_view switch_and_port) const {
    const std::size_t colon = switch_and_port.rfind(':');
    if (colon == std::string_view::npos)
        throw InputError("a cable is named as SWITCH:PORT, not " + quote(switch_and_port));
    return find_cable(switch_and_port.substr(0, colon), switch_and_port.substr(colon + 1));
}

}  // namespace ibweave
