#include "support/shuffle.hpp"
#include "topology/generate/inventory_builder.hpp"
#include "topology/generate/site_shapes.hpp"

namespace ibweave {

Inventory generate_sparse_spines(const SparseShape& shape, Rate rate) {
    InventoryBuilder builder(rate);
    auto spines = builder.add_switches("spine", shape.spines);
    const auto leaves = builder.add_switches("leaf", shape.leaves);
    std::mt19937_64 random(shape.pattern.seed);
    const bool is_random = shape.pattern.kind == UplinkPattern::Kind::Random;
    for (unsigned leaf = 0; leaf < shape.leaves; ++leaf) {
        builder.add_hosts(leaves[leaf], shape.hosts);
        if (is_random) shuffle_repeatably(spines, random);
        for (unsigned uplink = 0; uplink < shape.uplinks; ++uplink) {
            const std::size_t spine =
                is_random ? uplink % shape.spines
                          : shape.pattern.parent(leaf, uplink, shape.uplinks, shape.spines);
            builder.connect(leaves[leaf], spines[spine]);
        }
    }
    return std::move(builder).finish();
}

}  // namespace ibweave
