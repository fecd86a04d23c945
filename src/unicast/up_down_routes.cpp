#include "unicast/up_down_routes.hpp"

#include <algorithm>

namespace ibweave {

UnicastTables route_up_down(const Fabric& fabric, const LidMap& lids, const UpDownPaths& paths,
                            const Workers& workers) {
    UnicastTables tables(fabric.switch_count(), lids.highest(), workers);
    workers.for_each(fabric.switch_count(), [&](std::size_t item, unsigned) {
        const auto target = static_cast<SwitchIndex>(item);
        for (EndpointIndex endpoint = fabric.management_endpoint(target);
             endpoint < fabric.end_of_endpoints(target); ++endpoint) {
            const LidBlock block = lids.block(endpoint);
            for (unsigned offset = 0; offset < block.size; ++offset) {
                const std::span<Port> column = tables.column(block.base + offset);
                std::ranges::copy(paths.some_ports(target), column.begin());
                column[target] = fabric.endpoints()[endpoint].attached_port;
            }
        }
    });
    return tables;
}

}  // namespace ibweave
