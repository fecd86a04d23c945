#include "drain/drain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/text/port_names.hpp"
#include "formats/text/scanner.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

/// no_index if nothing has that name.
SwitchIndex find_named_switch(const Fabric& fabric, const PortNames& names, std::string_view name) {
    const std::vector<PortNames::Match> matches = names.candidates(name);
    if (matches.empty()) return no_index;
    if (matches.size() > 1)
        throw InputError("{} ports have the name {}; use a GUID", matches.size(), quote(name));
    const Endpoint& port = fabric.endpoints()[matches.front().endpoint];
    if (port.kind != EndpointKind::Management)
        throw InputError(endpoint_name(fabric, matches.front().endpoint) + " is not a switch");
    return port.attached_switch;
}

/// A switch's own description often has a colon, so the whole name is tried first.
LinkIndex find_named_part(const Fabric& fabric, const PortNames& names, std::string_view name) {
    if (const SwitchIndex at = find_named_switch(fabric, names, name); at != no_index)
        return fabric.link_index(at, management_port);
    const std::size_t colon = name.rfind(':');
    if (colon == std::string_view::npos) return no_index;
    const SwitchIndex at = find_named_switch(fabric, names, name.substr(0, colon));
    if (at == no_index) return no_index;
    const auto port = static_cast<Port>(parse_count(trimmed(name.substr(colon + 1)), "the port", 1,
                                                    fabric.switches()[at].port_count));
    const Link& link = fabric.link_at(at, port);
    return link.is_cabled() ? fabric.link_index(at, port) : no_index;
}

}  // namespace

std::string_view to_string(Drain::State state) {
    return drain_state_names.at(number(state));
}

std::string describe(const Drain& drain) {
    switch (drain.state) {
        case Drain::State::Drained:
            return drain.part + " is drained, and safe to pull";
        case Drain::State::Absent:
            return fmt::format("{} is not in the fabric, and will be drained when it comes",
                               quote(drain.name));
        case Drain::State::Waiting:
            return fmt::format("the drain of {} waits for a rebalance, as {}", drain.part,
                               drain.cause);
        case Drain::State::UnicastOnly:
            return fmt::format("{} carries no unicast, but {}", drain.part, drain.cause);
        case Drain::State::Refused:
            break;
    }
    return fmt::format("the drain of {} is refused: {}", quote(drain.name), drain.cause);
}

std::vector<Drain> find_drains(const Fabric& fabric, const LidMap& lids,
                               std::span<const std::string> names) {
    std::vector<Drain> drains;
    if (names.empty()) return drains;
    const PortNames ports(fabric, lids);
    for (const std::string& name : names) {
        Drain& drain = drains.emplace_back(Drain{name});
        try {
            drain.link = find_named_part(fabric, ports, name);
        } catch (const InputError& error) {
            drain.state = Drain::State::Refused;
            drain.cause = error.what();
        }
        if (drain.link == no_index) continue;
        drain.state = Drain::State::Drained;
        drain.part = part_name(fabric, drain.link);
    }
    return drains;
}

void check_against_trees(const Fabric& fabric, const Mfts& trees, std::span<Drain> drains) {
    for (Drain& drain : drains) {
        if (drain.state != Drain::State::Drained) continue;
        const Link& part = fabric.links()[drain.link];
        const auto passes = [&](SwitchPort output) {
            const Link& link = fabric.link_at(output.owner, output.port);
            return link.leads_to_switch() && link.peer_switch == part.owner &&
                   (part.port == management_port || link.peer_port == part.port);
        };
        const auto count = std::ranges::count_if(
            trees, [&](const auto& tree) { return std::ranges::any_of(tree.second, passes); });
        if (count == 0) continue;
        drain.state = Drain::State::UnicastOnly;
        drain.cause = fmt::format("{} of the SM's multicast trees pass it", count);
    }
}

std::string drain_name(const Fabric& fabric, LinkIndex link) {
    const LinkIndex other = fabric.links()[link].leads_to_switch() ? fabric.reverse(link) : link;
    return drain_name(std::min(end_at(fabric, link), end_at(fabric, other)));
}

std::string drain_name(CableEnd lower_end) {
    const auto [guid, port] = lower_end;
    return port == management_port ? to_string(guid)
                                   : fmt::format("{}:{}", to_string(guid), number(port));
}

}  // namespace ibweave
