#include <fmt/core.h>

#include "support/errors.hpp"
#include "support/shuffle.hpp"
#include "topology/generate/generated_parts.hpp"
#include "topology/generate/inventory_builder.hpp"
#include "topology/generate/site_shapes.hpp"

namespace ibweave {

namespace {

void require_chassis_ports(const DirectorShape& shape) {
    require_room_for(0, 0, std::uint64_t{2} * shape.chassis.ports_per_board());
    if (shape.edges * shape.uplinks <= shape.chassis.ports()) return;
    throw InputError(
        fmt::format("a chassis has {} ports, too few for {} cables from each of {} "
                    "edge switches",
                    shape.chassis.ports(), shape.uplinks, shape.edges));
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

}  // namespace ibweave
