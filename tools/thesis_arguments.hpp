// The options of schedule, classify, cubecast and embed.

#pragma once

#include "arguments.hpp"
#include "thesis_commands.hpp"

namespace ibweave {

inline CLI::App* define(CLI::App& program, ScheduleOptions& options) {
    constexpr unsigned largest = 1'000'000;
    CLI::App& command = *program.add_subcommand(
        "schedule", "Turn multicasts on a torus or mesh into unicast sends");
    add_fabric(command, options.fabric, options.json);
    add_text(command, "--groups", options.groups, "FILE",
             "Each sender of each group makes one multicast");
    add_choice(command, "--partition", options.type,
               {partition_names.begin(), partition_names.end()},
               "Default: III on a torus and I on a mesh");
    add_optional_number(command, "--dilation", options.dilation, 2, Grid::most_places,
                        "The side of a block. Default: the least that divides all sides");
    add_choice(command, "--balance", options.balancing,
               {{"even", Balancing::Even}, {"random", Balancing::Random}, {"off", Balancing::Off}},
               "Default: even");
    add_seed(command, options.seed, "For random balance. Default: 1");
    add_text(command, "--out", options.out, "FILE", "Write the schedule here");
    add_text(command, "--check", options.stored, "FILE", "Take this schedule rather than make one")
        ->excludes("--groups", "--partition", "--dilation", "--balance", "--seed", "--out");
    auto* simulate = command.add_flag("--simulate", options.simulate,
                                      "Run it under the one-port wormhole model");
    add_number(command, "--message-flits", options.model.flits, 1U, largest, "Default: 32")
        ->needs(simulate);
    add_number(command, "--start-up", options.model.start_up, 0U, largest,
               "Cycles for each send. Default: 30")
        ->needs(simulate);
    return &command;
}

inline CLI::App* define(CLI::App& program, ClassifyOptions& options) {
    CLI::App& command = *program.add_subcommand(
        "classify", "Give the symmetry, degree, diameter and connectivity of the switches");
    add_fabric(command, options.fabric, options.json);
    return &command;
}

inline CLI::App* define(CLI::App& program, CubecastOptions& options) {
    CLI::App& command = *program.add_subcommand(
        "cubecast", "Make multicast trees on an Incrementally Extensible Hypercube");
    add_fabric(command, options.fabric, options.json);
    add_text(command, "--groups", options.groups, "FILE", "Each sender of each group gets a tree")
        ->required();
    add_choice(command, "--method", options.method, {cube_methods.begin(), cube_methods.end()},
               "Whose trees go into the tables. Default: closest-image");
    add_routing(command, options.settings);
    add_table_output(command, options.out, options.compact, "Write the tables here");
    return &command;
}

inline CLI::App* define(CLI::App& program, EmbedOptions& options) {
    CLI::App& command = *program.add_subcommand(
        "embed", "Place the ranks of a binary tree on a faulty Flexible Hypercube");
    add_fabric(command, options.fabric, options.json);
    add_list(command, "--faulty", options.faulty, "NAME",
             "A switch that takes no rank, but still forwards; may be repeated");
    add_list(command, "--dead", options.dead, "NAME",
             "A switch that does neither; may be repeated");
    add_choice(
        command, "--method", options.order,
        {{"bit-ordering", SpareOrder::BitOrdering}, {"table-lookup", SpareOrder::TableLookup}},
        "Default: table-lookup");
    return &command;
}

}  // namespace ibweave
