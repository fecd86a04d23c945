#include "topology/generate/site_shapes.hpp"

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/sequences.hpp"
#include "topology/generate/inventory_builder.hpp"

namespace ibweave {

namespace {

void require_chassis_ports(const DirectorShape& shape) {
    require_room_for(0, 0, std::uint64_t{2} * shape.chassis.ports_per_board());
    if (shape.edges * shape.uplinks <= shape.chassis.ports()) return;
    throw InputError(
        "a chassis has {} ports, too few for {} cables from each of {} "
        "edge switches",
        shape.chassis.ports(), shape.uplinks, shape.edges);
}

/// For the cables to one chassis, edge switch by edge switch.
std::vector<std::size_t> choose_line_boards(const DirectorShape& shape, std::mt19937_64& random) {
    const unsigned boards = shape.chassis.line_boards;
    std::vector<std::size_t> chosen;
    if (shape.pattern.kind == UplinkPattern::Kind::Random) {
        for (unsigned port = 0; port < shape.chassis.ports(); ++port)
            chosen.push_back(port % boards);
        shuffle_repeatably(chosen, random);
        return chosen;
    }
    for (unsigned edge = 0; edge < shape.edges; ++edge) {
        for (unsigned uplink = 0; uplink < shape.uplinks; ++uplink)
            chosen.push_back(shape.pattern.parent(edge, uplink, shape.uplinks, boards));
    }
    return chosen;
}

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

Inventory generate_directors(const DirectorShape& shape, Rate rate) {
    require_chassis_ports(shape);
    InventoryBuilder builder(rate);
    const auto edges = builder.add_switches("edge", shape.edges);
    for (const SwitchIndex edge : edges) builder.add_hosts(edge, shape.hosts);

    std::mt19937_64 random(shape.pattern.seed);
    for (unsigned box = 0; box < shape.chassis_count; ++box) {
        const auto lines =
            builder.add_switches(fmt::format("D{}-L", box), shape.chassis.line_boards);
        const auto spines =
            builder.add_switches(fmt::format("D{}-S", box), shape.chassis.spine_boards);
        builder.connect_all(lines, spines, shape.chassis.parallel);
        const std::vector<std::size_t> boards = choose_line_boards(shape, random);
        for (unsigned cable = 0; cable < shape.edges * shape.uplinks; ++cable)
            builder.connect(edges[cable / shape.uplinks], lines[boards[cable]]);
    }
    return std::move(builder).finish();
}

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

Inventory generate_storage_tree(const FatTreeShape& tree, const std::vector<StorageLeaf>& storage,
                                Rate rate) {
    InventoryBuilder builder(rate);
    std::vector<SwitchRotation> levels;
    for (auto& level : builder.add_tree("", tree)) levels.emplace_back(std::move(level));

    for (std::size_t index = 0; index < storage.size(); ++index) {
        const auto [hosts, uplinks, level] = storage[index];
        if (level == 0 || level > levels.size())
            throw InputError("the tree has levels 1 to {}, and no level {}", levels.size(), level);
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

Inventory generate_switch_ring(const std::vector<unsigned>& hosts,
                               const std::vector<unsigned>& cables, Rate rate) {
    const auto size = static_cast<unsigned>(hosts.size());
    if (size < 2) throw InputError("a ring needs the numbers of hosts of at least 2 switches");
    const unsigned hops = size == 2 ? 1 : size;
    if (cables.size() != 1 && cables.size() != hops)
        throw InputError(
            "give one number of cables for all hops, or one for each: this ring has {}", hops);

    InventoryBuilder builder(rate);
    const auto switches = builder.add_switches("ring", size);
    for (unsigned at = 0; at < size; ++at) builder.add_hosts(switches[at], hosts[at]);
    for (unsigned hop = 0; hop < hops; ++hop)
        builder.connect(switches[hop], switches[(hop + 1) % size], cables[hop % cables.size()]);
    return std::move(builder).finish();
}

}  // namespace ibweave
