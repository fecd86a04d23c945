#pragma once

#include "fabric/fabric.hpp"

#include <fmt/format.h>
#include <set>
#include <string>

namespace ibweave::testing {

/// A line for each cabled switch port, with all that every dump format tells of it.
inline std::set<std::string> wiring_of(const Fabric& fabric) {
    std::set<std::string> lines;
    for (LinkIndex index = 0; index < fabric.link_count(); ++index) {
        const Link& link = fabric.links()[index];
        if (!link.is_cabled()) continue;
        const std::string peer =
            link.leads_to_switch()
                ? switch_name(fabric, link.peer_switch)
                : fmt::format("{} LID {}", endpoint_name(fabric, link.peer_endpoint),
                              number(fabric.endpoints()[link.peer_endpoint].lid));
        lines.insert(fmt::format("{} to {} port {} at {}", link_name(fabric, index), peer,
                                 number(link.peer_port), to_string(link.rate)));
    }
    return lines;
}

}  // namespace ibweave::testing
