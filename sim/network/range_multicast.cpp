#include "network/range_multicast.hpp"

#include "network/tree_routing.hpp"

#include <algorithm>

namespace ibweave {

std::vector<RangeSend> split_into_ranges(unsigned source, std::vector<unsigned> destinations) {
    std::ranges::sort(destinations);
    std::vector<RangeSend> sends;
    for (const unsigned host : destinations) {
        if (sends.empty() || sends.back().first + sends.back().count != host)
            sends.push_back({source, host, 0});
        ++sends.back().count;
    }
    std::ranges::stable_sort(sends, std::greater{}, &RangeSend::count);
    std::vector<unsigned> holders{source};
    for (auto send = sends.begin(); send != sends.end();) {
        const std::size_t senders = holders.size();
        for (std::size_t turn = 0; turn < senders && send != sends.end(); ++turn, ++send) {
            send->from = holders[turn];
            for (unsigned host = send->first; host < send->first + send->count; ++host)
                holders.push_back(host);
        }
    }
    return sends;
}

std::unique_ptr<RelayRouting> range_routing(const Fabric& fabric, const MportTree& tree,
                                            const std::vector<Group>& groups,
                                            bool through_one_root) {
    const TreeRouting hardware(fabric, tree, groups);
    auto routing = std::make_unique<RelayRouting>(std::make_unique<TreeRouting>(hardware));
    for (std::size_t group = 0; group < groups.size(); ++group) {
        for (const EndpointIndex source : groups[group].senders) {
            std::vector<unsigned> labels = *hardware.address_group(source, group).destinations;
            for (unsigned& host : labels) host = hardware.label_of(host);
            for (const auto [from, first, count] :
                 split_into_ranges(hardware.label_of(source), std::move(labels))) {
                Header header = hardware.address_hosts(
                    tree.hosts[from], {&tree.hosts[first], &tree.hosts[first] + count});
                header.climbs_to_first_root = through_one_root && count > 1;
                routing->add_send(tree.hosts[from], source, group, std::move(header));
            }
        }
    }
    return routing;
}

}  // namespace ibweave
