#include "inputs.hpp"
#include "output.hpp"
#include "subnet/addressing.hpp"
#include "support/errors.hpp"
#include "table_files.hpp"
#include "thesis_commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

namespace ibweave {
namespace {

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

}  // namespace

ExitCode cubecast(const CubecastOptions& options) {
    const Fabric fabric = load_fabric(options.fabric);
    const std::optional<LabelledCube> cube = recognise_extensible_hypercube(adjacency_of(fabric));
    if (!cube)
        throw RoutingError(
            "the fabric is no whole Incrementally Extensible Hypercube; route --groups makes trees "
            "for any fabric");
    const Assignment assignment = address_fabric(fabric, {}, options.settings, log_as_warning);
    std::vector<Group> groups = load_groups(options.groups, fabric, assignment.lids);
    for (Group& group : groups) {
        group.mode = GroupMode::PerSource;
        group.wants_spare = false;
    }

    // Every sender first gets an ordinary tree, which it keeps if the verifier refuses the other.
    Subnet subnet(options.settings, log_as_warning);
    subnet.sweep(fabric, assignment.lids);
    const std::vector<RoutedGroup> routed = subnet.route_groups(groups, {.may_merge = false});
    const std::vector<Group> parts = parts_by_sender(routed);
    std::map<Lid, unsigned> trees_on;
    for (const Group& part : parts) ++trees_on[part.lid];
    std::vector<unsigned> adopted;
    for (const Group& part : parts) {
        if (trees_on[part.lid] == 1 &&
            subnet.adopt_tree(
                part, masks_of(fabric, *cube,
                               multicast_on_cube(fabric, *cube, options.method, part), part)))
            adopted.push_back(number(part.lid));
    }
    if (!options.out.empty())
        write_tables(options.out, {options.compact}, subnet, assignment.records, routed);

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
    std::cout << fmt::format(row, "Method", "Links in all", "Deepest");
    for (const auto& cost : costs.items())
        std::cout << fmt::format(row, cost.key(), cost.value()["links"].dump(),
                                 cost.value()["depth"].dump());
    std::cout << fmt::format(
        "The verifier passes {} of the {} {} trees. Any other sender gets an ordinary tree.\n",
        adopted.size(), parts.size(), method);
    return ExitCode::Sound;
}

}  // namespace ibweave
