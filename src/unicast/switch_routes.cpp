// Turns routes between switches into the columns of the LIDs on them.

#include "unicast/switch_routes.hpp"

#include <algorithm>

namespace ibweave {

Lfts route_up_down(const Fabric& fabric, const LidMap& lids, const UpDownPaths& paths,
                   const Workers& workers) {
    Lfts lfts(fabric.switch_count(), lids.highest(), workers);
    workers.for_each(fabric.switch_count(), [&](std::size_t item, unsigned) {
        const auto target = static_cast<SwitchIndex>(item);
        for (EndpointIndex endpoint = fabric.management_endpoint(target);
             endpoint < fabric.end_of_endpoints(target); ++endpoint) {
            const LidBlock block = lids.block(endpoint);
            for (unsigned offset = 0; offset < block.size; ++offset) {
                const std::span<Port> column = lfts.column(block.base + offset);
                std::ranges::copy(paths.some_ports(target), column.begin());
                column[target] = fabric.endpoints()[endpoint].attached_port;
            }
        }
    });
    return lfts;
}

void fill_columns(const Fabric& fabric, const LidMap& lids,
                  std::span<const std::span<const LinkIndex>> steps, SwitchIndex target, Lfts& lfts,
                  std::span<const unsigned> turns) {
    const auto port_from = [&](SwitchIndex at, unsigned turn) {
        const std::span<const LinkIndex> parallel = steps[at];
        if (!turns.empty()) turn += turns[at];
        return fabric.links()[parallel[parallel.size() > 1 ? turn % parallel.size() : 0]].port;
    };
    for (const Link& last : fabric.links_of(target)) {
        const LidBlock block =
            last.leads_to_endpoint() ? lids.block(last.peer_endpoint) : LidBlock{};
        for (unsigned offset = 0; offset < block.size; ++offset) {
            const std::span<Port> column = lfts.column(block.base + offset);
            for (SwitchIndex at = 0; at < column.size(); ++at)
                column[at] = at == target ? last.port : port_from(at, number(last.port) + offset);
        }
    }
}

}  // namespace ibweave
