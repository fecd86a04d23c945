#include "fabric/differences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "support/text.hpp"

namespace ibweave {

namespace {

/// What is plugged into a switch port.
std::optional<std::pair<Guid, Port>> far_side(const Fabric& fabric, const Link& link) {
    if (link.leads_to_switch())
        return std::pair(fabric.switches()[link.peer_switch].guid, link.peer_port);
    if (link.leads_to_endpoint())
        return std::pair(fabric.endpoints()[link.peer_endpoint].guid, link.peer_port);
    return std::nullopt;
}

/// The differences that show on the parts of `one`, which is the later fabric or the earlier.
class Comparison {
public:
    Comparison(const Fabric& one, const Fabric& other, bool later, std::vector<Difference>& found)
        : one_(one), other_(other), later_(later), found_(found) {}

    void compare_switch(SwitchIndex at) {
        const auto twin = other_.find_switch(one_.switches()[at].guid);
        if (!twin) {
            found_.push_back({later_ ? "switch_up" : "switch_down", switch_name(one_, at)});
            return;
        }
        const auto twins = other_.links_of(*twin);
        for (const Link& link : one_.links_of(at)) {
            compare_link(one_.link_index(at, link.port),
                         number(link.port) < twins.size() ? twins[number(link.port)] : Link{});
        }
    }

private:
    void compare_link(LinkIndex index, const Link& twin) {
        const Link& link = one_.links()[index];
        const auto peer = far_side(one_, link);
        const bool cable = link.leads_to_switch();
        if (!peer || (cable && (one_.reverse(index) < index || !other_.find_switch(peer->first))))
            return;
        if (peer != far_side(other_, twin)) {
            found_.push_back(
                {cable ? (later_ ? "cable_up" : "cable_down") : (later_ ? "host_up" : "host_down"),
                 cable_name(one_, index)});
        } else if (later_ && link.rate != twin.rate) {
            found_.push_back({cable ? "cable_rate" : "host_rate",
                              fmt::format("{}, from {} to {}", cable_name(one_, index),
                                          to_string(twin.rate), to_string(link.rate))});
        } else if (later_ && !cable && twin.leads_to_endpoint()) {
            const std::string& was = other_.endpoints()[twin.peer_endpoint].description;
            if (was != one_.endpoints()[link.peer_endpoint].description)
                found_.push_back(
                    {"renamed", endpoint_name(one_, link.peer_endpoint) + ", from " + quote(was)});
        }
    }

    const Fabric& one_;
    const Fabric& other_;
    bool later_;
    std::vector<Difference>& found_;
};

/// A fabric that is made from another shares its switches and endpoints.
template <typename Node, typename Key>
bool agree_in(std::span<const Node> one, std::span<const Node> other, Key key) {
    return one.data() == other.data() || std::ranges::equal(one, other, {}, key, key);
}

}  // namespace

std::string describe(const Difference& difference) {
    std::string kind(difference.kind);
    std::ranges::replace(kind, '_', ' ');
    return kind + ": " + difference.part;
}

std::vector<Difference> differences(const Fabric& before, const Fabric& after) {
    std::vector<Difference> found;
    Comparison losses(before, after, false, found);
    for (SwitchIndex at = 0; at < before.switch_count(); ++at) losses.compare_switch(at);
    Comparison gains(after, before, true, found);
    for (SwitchIndex at = 0; at < after.switch_count(); ++at) gains.compare_switch(at);
    return found;
}

std::optional<std::vector<LinkIndex>> links_lost(const Fabric& before, const Fabric& after) {
    const auto switch_as_routed = [](const Switch& node) {
        return std::tie(node.guid, node.port_count, node.ports_without_peer);
    };
    const auto endpoint_as_routed = [](const Endpoint& port) {
        return std::tuple(port.kind, port.attached_switch, port.attached_port);
    };
    if (!agree_in(before.switches(), after.switches(), switch_as_routed) ||
        !agree_in(before.endpoints(), after.endpoints(), endpoint_as_routed))
        return std::nullopt;
    std::vector<LinkIndex> lost;
    for (LinkIndex index = 0; index < before.link_count(); ++index) {
        const Link& was = before.links()[index];
        const Link& is = after.links()[index];
        if (!is.leads_to_switch()) {
            if (was.leads_to_switch()) lost.push_back(index);
        } else if (is.peer_switch != was.peer_switch || is.peer_port != was.peer_port ||
                   is.rate != was.rate) {
            return std::nullopt;
        }
    }
    return lost;
}

bool are_named_alike(const Fabric& one, const Fabric& other) {
    return agree_in(one.endpoints(), other.endpoints(), [](const Endpoint& port) {
        return std::tie(port.guid, port.node_guid, port.node_port, port.description, port.rate,
                        port.computes, port.stores);
    });
}

}  // namespace ibweave
