// OpenSM's multicast trees, as a rival for the experiments.
//
// Idea. The root is the first switch whose farthest member is nearest. From there each member is
// reached by the first port on a shortest way, whatever its load. All members send and receive.
//
// Cost. A search of the fabric for each switch with members.

#include "theses/experiments/stock_tree.hpp"

#include <endian.h>

#include "topology/host_distances.hpp"

namespace ibweave {

MulticastTree stock_tree(const Fabric& fabric, const Group& group) {
    const SwitchGraph graph(fabric);
    MulticastTree masks;
    std::map<SwitchIndex, std::vector<unsigned>> distances;
    for (const auto* ports : {&group.senders, &group.receivers}) {
        for (const EndpointIndex port : *ports) {
            const SwitchIndex at = fabric.endpoints()[port].attached_switch;
            masks.push_back({at, fabric.endpoints()[port].attached_port});
            if (!distances.contains(at)) distances[at] = distances_from(graph, {at});
        }
    }
    // OpenSM keys its switches by GUIDs in network byte order.
    const SwitchIndex root =
        std::ranges::min(indices(fabric.switch_count()), {}, [&](SwitchIndex at) {
            unsigned farthest = 0;
            for (const auto& [member, hops] : distances) farthest = std::max(farthest, hops[at]);
            return std::pair(farthest, htobe64(number(fabric.switches()[at].guid)));
        });
    for (const auto& member : distances) {
        const std::vector<unsigned>& hops = member.second;
        for (SwitchIndex at = root; hops[at] > 0;) {
            const Link& link = *std::ranges::find_if(fabric.links_of(at), [&](const Link& some) {
                return some.leads_to_switch() && hops[some.peer_switch] < hops[at];
            });
            masks.insert(masks.end(), {{at, link.port}, {link.peer_switch, link.peer_port}});
            at = link.peer_switch;
        }
    }
    sort_and_drop_repeats(masks);
    return masks;
}

}  // namespace ibweave
