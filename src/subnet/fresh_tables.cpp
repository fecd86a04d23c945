#include "subnet/fresh_tables.hpp"

#include "subnet/addressing.hpp"
#include "subnet/subnet.hpp"

namespace ibweave {

TableSet fresh_tables(const Fabric& fabric, const Settings& settings, std::span<const Group> groups,
                      const Log& log) {
    Subnet subnet(settings, log);
    subnet.sweep(fabric, address_fabric(fabric, {}, settings, log).lids);
    std::vector<RoutedGroup> routed;
    if (!groups.empty()) routed = subnet.route_groups(groups);
    const UnicastRouting& unicast = subnet.unicast();
    return {subnet.lids(),     unicast.tables, subnet.multicast(),
            std::move(routed), unicast.lanes,  unicast.path_selection};
}

}  // namespace ibweave
