#include <fmt/core.h>

#include "support/errors.hpp"
#include "topology/generate/inventory_builder.hpp"
#include "topology/generate/site_shapes.hpp"

namespace ibweave {

Inventory generate_islands(const IslandsShape& shape, Rate rate) {
    if (shape.count < 2) throw InputError("there must be at least 2 islands");
    InventoryBuilder builder(rate);
    std::vector<SwitchRotation> gateways;
    for (unsigned island = 0; island < shape.count; ++island) {
        const auto levels = builder.add_tree(fmt::format("I{}-", island), shape.tree);
        gateways.emplace_back(shape.joined_at_leaves ? levels.front() : levels.back());
    }
    for (unsigned later = 1; later < shape.count; ++later) {
        for (unsigned earlier = 0; earlier < later; ++earlier) {
            for (unsigned cable = 0; cable < shape.cables; ++cable)
                builder.connect(gateways[earlier].next(), gateways[later].next());
        }
    }
    return std::move(builder).finish();
}

}  // namespace ibweave
