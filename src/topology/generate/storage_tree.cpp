#include <fmt/core.h>

#include "support/errors.hpp"
#include "topology/generate/inventory_builder.hpp"
#include "topology/generate/site_shapes.hpp"

namespace ibweave {

Inventory generate_storage_tree(const FatTreeShape& tree, const std::vector<StorageLeaf>& storage,
                                Rate rate) {
    InventoryBuilder builder(rate);
    std::vector<SwitchRotation> levels;
    for (auto& level : builder.add_tree("", tree)) levels.emplace_back(std::move(level));

    for (std::size_t index = 0; index < storage.size(); ++index) {
        const auto [hosts, uplinks, level] = storage[index];
        if (level == 0 || level > levels.size())
            throw InputError(
                fmt::format("the tree has levels 1 to {}, and no level {}", levels.size(), level));
        SwitchRotation& above = levels[level - 1];
        const SwitchIndex leaf =
            uplinks > 0 ? builder.add_switch(fmt::format("storage{:02}", index)) : no_index;
        for (unsigned host = 0; host < hosts; ++host)
            builder.add_named_host(uplinks > 0 ? leaf : above.next(),
                                   fmt::format("store{:02}-{:03} HCA-1", index, host));
        for (unsigned uplink = 0; uplink < uplinks; ++uplink) builder.connect(leaf, above.next());
    }
    return std::move(builder).finish();
}

}  // namespace ibweave
