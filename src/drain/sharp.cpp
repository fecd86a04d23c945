#include "drain/sharp.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ibweave {

namespace {

bool has_aggregator(const Fabric& fabric, SwitchIndex at) {
    return std::ranges::any_of(fabric.links_of(at), [&](const Link& link) {
        return link.leads_to_endpoint() &&
               fabric.endpoints()[link.peer_endpoint].kind == EndpointKind::Aggregator;
    });
}

}  // namespace

std::string sharp_warning(const Fabric& fabric, LinkIndex part) {
    const Link& link = fabric.links()[part];
    const bool is_switch = link.port == management_port;
    const bool is_concerned =
        has_aggregator(fabric, link.owner) &&
        (is_switch || (link.leads_to_switch() && has_aggregator(fabric, link.peer_switch)));
    if (!is_concerned) return {};
    return fmt::format(
        "{} has a SHARP aggregation node{}; ibweave does not move SHARP's trees, so jobs whose "
        "trees use it can fail when it is pulled",
        part_name(fabric, part), is_switch ? "" : " at each end");
}

std::string sharp_warning(const Fabric& fabric, const Drain& drain) {
    const bool stands = drain.state != Drain::State::Absent && drain.state != Drain::State::Refused;
    return stands ? sharp_warning(fabric, drain.link) : "";
}

}  // namespace ibweave
