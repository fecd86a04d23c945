#include "support/errors.hpp"
#include "theses/hypercube/cube_multicast.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/output.hpp"
#include "tools/common/table_files.hpp"

#include <algorithm>

namespace ibweave {

namespace {

struct CubecastOptions {
    FabricSource fabric;
    Settings settings;
    std::string groups;
    CubeMethod method = CubeMethod::ClosestImage;
    std::string out;
    bool compact = false;
    bool json = false;
};

/// One for each sender of each group, on its own LID.
std::vector<Group> parts_by_sender(std::span<const RoutedGroup> groups) {
    std::vector<Group> parts;
    for (const auto& [group, channels] : groups) {
        for (const Channel& channel : channels) {
            if (!channel.senders.empty())
                parts.push_back(part_of(group, channel.senders, channel.lid));
        }
    }
    return parts;
}

Json costs_of_methods(const Fabric& fabric, const LabelledCube& cube,
                      std::span<const Group> parts) {
    Json costs;
    for (const auto& [name, method] : cube_methods) {
        std::size_t links = 0;
        unsigned depth = 0;
        for (const Group& part : parts) {
            const CubeTree tree = multicast_on_cube(fabric, cube, method, part);
            links += tree.hops.size();
            depth = std::max(depth, tree.depth);
        }
        costs[std::string(name)] = {{"links", links}, {"depth", depth}};
    }
    return costs;
}

ExitCode cubecast(const CubecastOptions& options) {
    const Fabric fabric = load_fabric(options.fabric);
    const std::optional<LabelledCube> cube = recognise_extensible_hypercube(adjacency_of(fabric));
    if (!cube)
        throw RoutingError(
            "the fabric is no whole Incrementally Extensible Hypercube; route --groups makes trees "
            "for any fabric");
    const auto read_groups = [&](const Fabric&, const LidMap& lids) {
        std::vector<Group> groups = load_groups(options.groups, fabric, lids);
        for (Group& group : groups) {
            group.mode = GroupMode::PerSource;
            group.wants_spare = false;
        }
        return groups;
    };

    // Every sender first gets an ordinary tree, which it keeps if the verifier refuses the other.
    OfflineSubnet subnet(options.settings, log_as_warning);
    subnet.sweep(fabric, read_groups, {.may_merge = false});
    const std::vector<Group> parts = parts_by_sender(subnet.groups());
    std::map<Lid, unsigned> trees_on;
    for (const Group& part : parts) ++trees_on[part.lid];
    std::vector<unsigned> adopted;
    for (const Group& part : parts) {
        if (trees_on[part.lid] == 1 &&
            subnet.controller.rollout()->trees().router().adopt(
                part, masks_of(fabric, *cube,
                               multicast_on_cube(fabric, *cube, options.method, part), part)))
            adopted.push_back(number(part.lid));
    }
    if (!options.out.empty()) write_tables(options.out, {options.compact}, subnet);

    const Json costs = costs_of_methods(fabric, *cube, parts);
    const std::string_view method = cube_methods[number(options.method)].first;
    if (options.json) {
        print_json({{"trees", parts.size()},
                    {"methods", costs},
                    {"method", method},
                    {"passed", adopted.size()},
                    {"passed_mlids", adopted}});
        return ExitCode::Sound;
    }
    constexpr const char* row = "{:<14} {:>12} {:>8}\n";
    print(row, "Method", "Links in all", "Deepest");
    for (const auto& cost : costs.items())
        print(row, cost.key(), cost.value()["links"].dump(), cost.value()["depth"].dump());
    print("The verifier passes {} of the {} {} trees. Any other sender gets an ordinary tree.\n",
          adopted.size(), parts.size(), method);
    return ExitCode::Sound;
}

}  // namespace

void add_cubecast_command(Commands& commands) {
    auto [command, options] = commands.add(
        cubecast, "cubecast", "Make multicast trees on an Incrementally Extensible Hypercube");
    add_fabric(command, options.fabric, options.json);
    add_text(command, "--groups", options.groups, "FILE", "Each sender of each group gets a tree")
        ->required();
    add_choice(command, "--method", options.method, {cube_methods.begin(), cube_methods.end()},
               "Whose trees go into the tables. Default: closest-image");
    add_routing(command, options.settings);
    add_table_output(command, options.out, options.compact, "Write the tables here");
}

}  // namespace ibweave
