#pragma once

#include "formats/text/port_names.hpp"

namespace ibweave {

/// Finds switches, hosts and cables by the names that users give them. Each call throws InputError.
class PartNames {
public:
    /// `fabric` and `lids` must outlive it.
    PartNames(const Fabric& fabric, const LidMap& lids) : fabric_(fabric), ports_(fabric, lids) {}

    /// A switch is given as its port 0, and a host as the link that leads to it.
    LinkIndex find_switch(std::string_view name) const;
    std::vector<LinkIndex> find_hosts(std::string_view list) const;
    LinkIndex find_cable(std::string_view switch_name, std::string_view port) const;
    LinkIndex find_cable(std::string_view switch_and_port) const;  ///< With a colon between them.
    std::vector<LinkIndex> find_members(std::string_view list) const;  ///< Hosts or switches.
    LinkIndex find_part(std::string_view name) const;  ///< A switch, or SWITCH:PORT.

private:
    const Fabric& fabric_;
    PortNames ports_;
};

}  // namespace ibweave
