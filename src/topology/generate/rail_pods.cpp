#include <fmt/core.h>

#include "topology/generate/inventory_builder.hpp"
#include "topology/generate/site_shapes.hpp"

namespace ibweave {

namespace {

/// Returns the leaves, rail by rail.
std::vector<InventoryBuilder::Switches> add_pods(InventoryBuilder& builder,
                                                 const RailsShape& shape) {
    std::vector<InventoryBuilder::Switches> leaves(shape.rails);
    for (unsigned pod = 0; pod < shape.pods; ++pod) {
        const auto of_pod = builder.add_switches(fmt::format("pod{:02}-leaf", pod), shape.rails);
        for (unsigned rail = 0; rail < shape.rails; ++rail) leaves[rail].push_back(of_pod[rail]);
        for (unsigned node = pod * shape.nodes; node < (pod + 1) * shape.nodes; ++node) {
            for (unsigned rail = 0; rail < shape.rails; ++rail)
                builder.add_named_host(of_pod[rail],
                                       fmt::format("node{:05} HCA-{}", node, rail + 1));
        }
    }
    return leaves;
}

void add_rail_spines_and_cores(InventoryBuilder& builder, const RailsShape& shape,
                               const std::vector<InventoryBuilder::Switches>& leaves) {
    std::vector<InventoryBuilder::Switches> planes(shape.spines);
    for (unsigned rail = 0; rail < shape.rails; ++rail) {
        const auto spines =
            builder.add_switches(fmt::format("rail{:02}-spine", rail), shape.spines);
        builder.connect_all(leaves[rail], spines, shape.parallel);
        for (unsigned plane = 0; plane < shape.spines; ++plane)
            planes[plane].push_back(spines[plane]);
    }
    for (unsigned plane = 0; plane < shape.spines; ++plane)
        builder.connect_all(planes[plane],
                            builder.add_switches(fmt::format("core{:02}-", plane), shape.cores));
}

}  // namespace

Inventory generate_rail_pods(const RailsShape& shape, Rate rate) {
    InventoryBuilder builder(rate);
    const auto leaves = add_pods(builder, shape);
    if (shape.cores > 0) {
        add_rail_spines_and_cores(builder, shape, leaves);
    } else {
        const auto spines = builder.add_switches("spine", shape.spines);
        for (const auto& of_rail : leaves) builder.connect_all(of_rail, spines, shape.parallel);
    }
    return std::move(builder).finish();
}

}  // namespace ibweave
