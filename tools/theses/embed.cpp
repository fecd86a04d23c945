#include "emulator/part_names.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"
#include "theses/hypercube/tree_embedding.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/output.hpp"

#include <algorithm>

namespace ibweave {

namespace {

struct EmbedOptions {
    FabricSource fabric;
    std::vector<std::string> faulty;
    std::vector<std::string> dead;
    SpareOrder order = SpareOrder::TableLookup;
    bool json = false;
};

/// By node. A switch without hosts can take no rank.
std::vector<Health> health_of(const Fabric& fabric, const LabelledCube& cube,
                              const EmbedOptions& options) {
    const LidMap lids = likely_lids(fabric);
    const PartNames names(fabric, lids);
    const std::vector<Node> nodes = inverse_permutation(cube.switches);
    std::vector<Health> health;
    for (const SwitchIndex at : cube.switches)
        health.push_back(fabric.hosts_on(at) > 0 ? Health::Sound : Health::Faulty);
    for (const std::string& name : options.faulty)
        health[nodes[fabric.links()[names.find_switch(name)].owner]] = Health::Faulty;
    for (const std::string& name : options.dead)
        health[nodes[fabric.links()[names.find_switch(name)].owner]] = Health::Dead;
    return health;
}

const Endpoint& first_host_on(const Fabric& fabric, SwitchIndex at) {
    return *std::ranges::find_if(fabric.endpoints().subspan(fabric.management_endpoint(at)),
                                 &Endpoint::carries_traffic);
}

Json ranks_json(const Fabric& fabric, const LabelledCube& cube, const Placement& placement) {
    Json ranks;
    for (std::size_t rank = 0; rank < placement.nodes.size(); ++rank) {
        const SwitchIndex at = cube.switches[placement.nodes[rank]];
        std::vector<std::string> path;
        for (const Node node : placement.paths[rank])
            path.push_back(to_string(fabric.switches()[cube.switches[node]].guid));
        ranks.push_back({{"rank", rank},
                         {"host", name_json(first_host_on(fabric, at))},
                         {"switch", name_json(fabric.switches()[at])},
                         {"path", path}});
    }
    return ranks;
}

ExitCode embed(const EmbedOptions& options) {
    const Fabric fabric = load_fabric(options.fabric);
    const std::optional<LabelledCube> cube = recognise_flexible_hypercube(adjacency_of(fabric));
    if (!cube)
        throw RoutingError(
            "the fabric is no whole Flexible Hypercube; give it as it was built, and name what has "
            "failed with --dead");
    const std::vector<Health> health = health_of(fabric, *cube, options);
    const std::optional<Placement> placement = embed_binary_tree(*cube, health, options.order);
    if (!placement)
        throw RoutingError(
            "no embedding was found: some faulty switch has no free spare within reach, of the "
            "fabric's {}{}",
            cube->graph.size() - cube->base(),
            options.order == SpareOrder::BitOrdering ? "; --method table-lookup tries more of them"
                                                     : "");
    const PlacementCost cost = check_placement(cube->graph, health, *placement);
    if (options.json) {
        print_json({{"version", 1},
                    {"dilation", cost.dilation},
                    {"congestion", cost.congestion},
                    {"expansion", cost.expansion},
                    {"load", cost.load},
                    {"ranks", ranks_json(fabric, *cube, *placement)}});
        return ExitCode::Sound;
    }
    print(
        "# Dilation {}, congestion {}, expansion {:.2f}, load {}. Rank r has the children 2r+1 and "
        "2r+2.\n",
        cost.dilation, cost.congestion, cost.expansion, cost.load);
    for (std::size_t rank = 0; rank < placement->nodes.size(); ++rank) {
        const SwitchIndex at = cube->switches[placement->nodes[rank]];
        print("{} {} {}\n", rank, quote(first_host_on(fabric, at).description),
              quote(fabric.switches()[at].description));
    }
    return ExitCode::Sound;
}

}  // namespace

void add_embed_command(Commands& commands) {
    auto [command, options] = commands.add(
        embed, "embed", "Place the ranks of a binary tree on a faulty Flexible Hypercube");
    add_fabric(command, options.fabric, options.json);
    add_list(command, "--faulty", options.faulty, "NAME",
             "A switch that takes no rank, but still forwards; may be repeated");
    add_list(command, "--dead", options.dead, "NAME",
             "A switch that does neither; may be repeated");
    add_choice(
        command, "--method", options.order,
        {{"bit-ordering", SpareOrder::BitOrdering}, {"table-lookup", SpareOrder::TableLookup}},
        "Default: table-lookup");
}

}  // namespace ibweave
