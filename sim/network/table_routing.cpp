#include "network/table_routing.hpp"

#include <algorithm>

#include "network/prefetch.hpp"
#include "support/errors.hpp"

namespace ibweave {

TableRouting::TableRouting(const Fabric& fabric, TableSet tables, unsigned free_vls)
    : fabric_(fabric), tables_(std::move(tables)), free_vls_(free_vls) {
    if (free_vls > 1 && tables_.vls.count > 1)
        throw InputError("these tables need their own VLs, so packets cannot choose freely");
    for (const Endpoint& port : fabric.endpoints()) switch_of_.push_back(port.attached_switch);
}

Header TableRouting::address(EndpointIndex source, EndpointIndex destination) const {
    return {.sl = static_cast<std::uint8_t>(
                tables_.vls.sl(switch_of_[source], switch_of_[destination])),
            .lid = tables_.path_selection
                       ? select_lid(*tables_.path_selection, tables_.lids, source, destination)
                       : tables_.lids.block(destination).base};
}

Header TableRouting::address_group(EndpointIndex source, std::size_t group) const {
    const RoutedGroup& routed = tables_.groups.at(group);
    const auto channel = std::ranges::find_if(routed.channels, [&](const Channel& some) {
        return std::ranges::binary_search(some.senders, source);
    });
    if (channel == routed.channels.end())
        throw InputError(endpoint_name(fabric_, source) + " is no sender of its group");
    return {.sl = static_cast<std::uint8_t>(routed.group.sl), .lid = channel->lid};
}

void TableRouting::route(const Header& header, const Position& position,
                         std::vector<Exit>& exits) const {
    const auto leave_by = [&](LinkIndex link) {
        exits.push_back({link,
                         free_vls_ > 1
                             ? first_vls()
                             : mask_of(tables_.vls.vl(position.entrance, link, header.sl)),
                         header});
    };
    if (header.lid < first_multicast_lid) {
        leave_by(fabric_.link_index(position.at, tables_.unicast.column(header.lid)[position.at]));
        return;
    }
    const MulticastTree& tree = tables_.multicast.at(header.lid);
    for (auto output = std::ranges::lower_bound(tree, SwitchPort{position.at, management_port});
         output != tree.end() && output->owner == position.at; ++output) {
        const Link& link = fabric_.link_at(position.at, output->port);
        const LinkIndex index = fabric_.link_index(position.at, output->port);
        if (index != position.entrance && link.is_cabled()) leave_by(index);
    }
}

void TableRouting::expect_message(EndpointIndex source, EndpointIndex destination) const {
    if (tables_.vls.count > 1)
        prefetch(tables_.vls.sls[pair_index(switch_of_[source], switch_of_[destination])]);
}

void TableRouting::expect_packet(const Header& header, SwitchIndex at) const {
    if (header.lid < first_multicast_lid) prefetch(tables_.unicast.column(header.lid)[at]);
}

}  // namespace ibweave
