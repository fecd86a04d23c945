#include "network/spare_tree.hpp"

#include <fmt/format.h>

namespace ibweave {

Fabric with_spare_hardware(const Fabric& fabric, const MportTree& tree) {
    Inventory inventory = inventory_of(fabric);
    const auto next_port = [&](SwitchIndex at) {
        return SwitchPort{at, static_cast<Port>(++inventory.switches[at].port_count)};
    };
    const auto rate_of = [&](EndpointIndex host) { return fabric.endpoints()[host].rate; };
    std::uint64_t last_guid = 0;
    const auto add_switch = [&] {
        // Switches are ordered by name, and this one sorts after all that there were.
        const Guid guid{++last_guid};
        inventory.switches.push_back(
            {guid, guid,
             fmt::format("{} spare {}", fabric.switches().back().description, last_guid)});
        return static_cast<SwitchIndex>(inventory.switches.size() - 1);
    };

    std::vector<SwitchIndex> level;
    for (std::size_t place = 0; place < tree.hosts.size(); ++place) {
        const EndpointIndex host = tree.hosts[place];
        if (place % tree.arity == 0) {
            level.push_back(add_switch());
            inventory.cables.push_back({next_port(level.back()),
                                        next_port(fabric.endpoints()[host].attached_switch),
                                        rate_of(host)});
        }
        // Of this kind, it does not count as one more host.
        inventory.endpoints.push_back({.kind = EndpointKind::Aggregator,
                                       .guid = Guid{++last_guid},
                                       .node_guid = Guid{last_guid},
                                       .attached_switch = level.back(),
                                       .attached_port = next_port(level.back()).port,
                                       .rate = rate_of(host)});
    }
    while (level.size() > 1) {
        const std::vector<SwitchIndex> children = std::exchange(level, {});
        for (std::size_t place = 0; place < children.size(); ++place) {
            if (place % tree.arity == 0) level.push_back(add_switch());
            inventory.cables.push_back(
                {next_port(level.back()), next_port(children[place]), rate_of(tree.hosts.front())});
        }
    }
    return Fabric(std::move(inventory));
}

SpanningForest::SpanningForest(const Fabric& fabric, std::span<const SwitchIndex> roots,
                               const std::function<bool(LinkIndex)>& is_alive)
    : fabric_(fabric), root_(fabric.switch_count(), no_index), from_parent_(root_) {
    for (const SwitchIndex root : roots) {
        if (root_[root] != no_index) continue;
        root_[root] = root;
        std::vector<SwitchIndex> found{root};
        for (std::size_t next = 0; next < found.size(); ++next) {
            for (const Link& link : fabric.links_of(found[next])) {
                const LinkIndex index = fabric.link_index(link.owner, link.port);
                if (!link.leads_to_switch() || root_[link.peer_switch] != no_index ||
                    !is_alive(index))
                    continue;
                root_[link.peer_switch] = root;
                from_parent_[link.peer_switch] = index;
                found.push_back(link.peer_switch);
            }
        }
    }
}

LinkIndex SpanningForest::towards(SwitchIndex at, SwitchIndex target) const {
    for (LinkIndex link = from_parent_[target]; link != no_index;
         link = from_parent_[fabric_.links()[link].owner]) {
        if (fabric_.links()[link].owner == at) return link;
    }
    return fabric_.reverse(from_parent_[at]);
}

}  // namespace ibweave
