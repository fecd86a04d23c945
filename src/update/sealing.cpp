#include "update/sealing.hpp"

#include <algorithm>

namespace ibweave {

namespace {

/// Whether the switch beyond `in` copies what comes that way to anything but its own endpoints.
bool passes_on(const Fabric& fabric, const MulticastTree& tree, const Link& in) {
    return std::ranges::any_of(tree, [&](SwitchPort output) {
        return output.owner == in.peer_switch && output.port != in.peer_port &&
               (fabric.link_at(output.owner, output.port).leads_to_switch() ||
                fabric.has_unknown_peer(output));
    });
}

}  // namespace

std::vector<EntryChange> entries_into_the_unknown(const Fabric& fabric,
                                                  std::span<const SickSwitch> sick, bool are_fixed,
                                                  const Lfts& installed, const Lfts& wanted) {
    std::vector<SwitchPort> ways_in;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        for (const Port port : fabric.switches()[at].ports_without_peer)
            ways_in.push_back({at, port});
    }
    for (const SickSwitch& each : sick) {
        for (const Link& link : fabric.links_of(each.at)) {
            if (!(each.is_lft_known && (each.is_mft_known || are_fixed)) && link.leads_to_switch())
                ways_in.push_back({link.peer_switch, link.peer_port});
        }
    }
    std::vector<EntryChange> entries;
    for (const auto [at, port] : ways_in) {
        for (Lid lid{1}; lid <= installed.highest_lid(); lid = lid + 1) {
            if (installed.entry(at, lid) == port && wanted.entry(at, lid) != port)
                entries.push_back({at, lid, port, no_port});
        }
    }
    return entries;
}

MulticastTree sealed(const Fabric& fabric, std::span<const SickSwitch> sick,
                     const MulticastTree& tree) {
    const auto frozen = [&](SwitchIndex at) {
        const SickSwitch* found = find_sick(sick, at);
        return found != nullptr && !found->takes_mfts ? found : nullptr;
    };
    MulticastTree kept;
    std::ranges::copy_if(tree, std::back_inserter(kept), [&](SwitchPort output) {
        if (frozen(output.owner) != nullptr) return true;
        const Link& link = fabric.link_at(output.owner, output.port);
        const SickSwitch* peer = frozen(link.peer_switch);
        return peer != nullptr ? peer->is_mft_known && !passes_on(fabric, tree, link)
                               : !fabric.has_unknown_peer(output);
    });
    return kept;
}

}  // namespace ibweave
