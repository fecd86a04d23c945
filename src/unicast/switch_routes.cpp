#include "unicast/switch_routes.hpp"

namespace ibweave {

void fill_columns(const Fabric& fabric, const LidMap& lids,
                  std::span<const std::span<const LinkIndex>> steps, SwitchIndex target,
                  UnicastTables& tables) {
    for (const Link& last : fabric.links_of(target)) {
        const LidBlock block =
            last.leads_to_endpoint() ? lids.block(last.peer_endpoint) : LidBlock{};
        for (unsigned offset = 0; offset < block.size; ++offset) {
            const std::span<Port> column = tables.column(block.base + offset);
            const unsigned turn = number(last.port) + offset;
            for (SwitchIndex at = 0; at < column.size(); ++at)
                column[at] =
                    at == target
                        ? last.port
                        : fabric
                              .links()[steps[at]
                                            [steps[at].size() > 1 ? turn % steps[at].size() : 0]]
                              .port;
        }
    }
}

}  // namespace ibweave
