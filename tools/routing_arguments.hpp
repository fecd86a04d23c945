// The options of the commands that make, read, route, audit and emulate a fabric.

#pragma once

#include "arguments.hpp"
#include "emulator/events_file.hpp"
#include "formats/scanner.hpp"
#include "support/errors.hpp"

namespace ibweave {

inline void add_emulation(CLI::App& command, EmulationOptions& options) {
    add_fabric(command, options.fabric, options.json);
    add_routing(command, options.settings);
    add_text(command, "--groups", options.groups, "FILE", "Multicast groups, in JSON");
    add_text(command, "--previous", options.previous, "DIR",
             "Start from these tables: route's, or the plugin's cache directory");
    add_text(command, "--manager", options.manager, "PORT",
             "Where the subnet manager runs. Default: in the largest part");
    add_speeds_and_threads(command, options.settings.ignore_speeds, options.settings.threads);
}

inline CLI::App* define(CLI::App& program, GenerateOptions& options) {
    CLI::App& command =
        *program.add_subcommand("generate", "Print a fabric in ibnetdiscover's format");
    command.add_option("SHAPE", options.shape, list_shapes())->required();
    command
        .add_option("SIZES", options.sizes,
                    "For example: mport 8 3, fattree 24,12,8 1,12,4 1,1,3, or director 36 9 2 "
                    "shifted. CABLING is shifted, random or blocks-N")
        ->required();
    command.add_flag("--half-filled", options.half_filled,
                     "Leave each switch a seeded number of its hosts");
    add_number(command, "--ports", options.ports, 1U, unsigned{number(last_port)},
               "Add empty ports until each switch has this many");
    add_number(command, "--dead-links", options.wear.dead_links, 0U, ~0U,
               "Cables between switches to pull");
    add_number(command, "--dead-switches", options.wear.dead_switches, 0U, ~0U,
               "Switches to remove; in a tree, none with hosts");
    add_number(command, "--dead-hosts", options.wear.dead_hosts, 0U, ~0U, "Hosts to remove");
    command.add_flag("--scramble", options.wear.scramble,
                     "Shuffle GUIDs and the ports between switches");
    add_seed(command, options.wear.seed, "For all that is random. Default: 1");
    add_text(command, "--rate", options.rate, "RATE", "Of every link. Default: 4xEDR");
    return &command;
}

inline CLI::App* define(CLI::App& program, RouteOptions& options) {
    CLI::App& command =
        *program.add_subcommand("route", "Assign LIDs, compute tables and prove them sound");
    Settings& settings = options.settings;
    add_fabric(command, options.fabric, options.json);
    auto* out = add_table_output(command, options.out, options.compact, "Write the tables here");
    command.add_flag("--ibdmchk", options.ibdmchk, "Write the inputs of ibdmchk too")->needs(out);
    add_routing(command, settings);
    add_text(command, "--groups", options.groups, "FILE", "Multicast groups, in JSON");
    add_number(command, "--mft-size", options.mft_size, 1U, multicast_lid_count,
               "Multicast LIDs that a switch holds. Default: all");
    command.add_flag("--no-merge", options.no_merge,
                     "Refuse rather than merge groups that do not fit");
    auto* previous = add_text(command, "--previous", options.previous, "DIR",
                              "Keep the LIDs recorded here, and repair the tables");
    command
        .add_flag("--rebalance", options.rebalance,
                  "Keep those LIDs, but route afresh, unless that is worse")
        ->needs(previous);
    add_speeds_and_threads(command, settings.ignore_speeds, settings.threads);
    return &command;
}

inline CLI::App* define(CLI::App& program, CheckOptions& options) {
    CLI::App& command =
        *program.add_subcommand("check", "Prove any engine's tables sound, and measure them");
    add_fabric(command, options.fabric, options.json);
    add_tables(command, options.tables);
    command.add_flag("--no-compare", options.no_compare, "Do not route the fabric for comparison");
    add_speeds_and_threads(command, options.ignore_speeds, options.threads);
    return &command;
}

inline CLI::App* define(CLI::App& program, ReportOptions& options) {
    CLI::App& command =
        *program.add_subcommand("report", "Draw a fabric and its audit in one HTML file");
    add_fabric(command, options.audit.fabric, options.audit.json);
    add_text(command, "--out", options.out, "FILE", "The page to write")->required();
    add_tables(command, options.audit.tables);
    add_speeds_and_threads(command, options.audit.ignore_speeds, options.audit.threads);
    return &command;
}

inline CLI::App* define(CLI::App& program, DiscoverOptions& options) {
    CLI::App& command =
        *program.add_subcommand("discover", "Read a live subnet, and change nothing in it");
    add_text(command, "-C,--Ca", options.access.adapter, "NAME",
             "Default: the first with an active port");
    add_number(command, "-P,--Port", options.access.port, 0U, number(last_port),
               "Its port. Default: the first active one");
    const auto parse_key = [&](const std::string& text) {
        const auto key = as_integer(text);
        if (!key) throw InputError("--m-key takes a number, such as 0x1234");
        options.access.management_key = *key;
    };
    command.add_option_function<std::string>("-y,--m-key", parse_key, "The subnet's M_Key")
        ->type_name("KEY");
    add_text(command, "--out", options.out, "FILE", "For the topology. Default: standard output");
    add_text(command, "--lfts", options.lfts, "FILE",
             "Read the unicast tables too, into this file");
    add_text(command, "--mcfdbs", options.mcfdbs, "FILE", "Likewise the multicast tables");
    return &command;
}

inline CLI::App* define(CLI::App& program, TraceOptions& options) {
    CLI::App& command =
        *program.add_subcommand("trace", "Show one route, or one group's tree, hop by hop");
    add_fabric(command, options.fabric, options.json);
    add_text(command, "SOURCE", options.source, "PORT", "A GUID, LID or description");
    auto* destination = add_text(command, "DESTINATION", options.destination, "PORT",
                                 "Likewise, or a multicast LID");
    add_tables(command, options.tables);
    auto* group = add_text(command, "--group", options.group, "NAME|LID", "Show this group's tree")
                      ->excludes(destination);
    command
        .add_flag("--select-path", options.select_path, "Use the LID offset meant for this source")
        ->excludes(group);
    return &command;
}

inline CLI::App* define(CLI::App& program, LidsOptions& options) {
    CLI::App& command = *program.add_subcommand(
        "lids", "List the LID that each source should use for each destination");
    add_fabric(command, options.fabric, options.json);
    add_text(command, "--tables", options.tables, "DIR", "Tables written by route --out")
        ->required();
    add_text(command, "--source", options.source, "PORT", "For this source only");
    auto* multicast = command.add_flag("--multicast", options.multicast,
                                       "List each sender's LID for each group instead");
    command.add_flag("--spare", options.spare, "List the LIDs of the spare trees")
        ->needs(multicast);
    return &command;
}

inline CLI::App* define(CLI::App& program, ReplayOptions& options) {
    CLI::App& command =
        *program.add_subcommand("replay", "Play a fabric's history as the plugin would meet it");
    add_emulation(command, options.start);
    command.add_option("LATER", options.later_fabrics, "Later dumps, in order")->type_name("FILE");
    auto* events =
        add_text(command, "--events", options.events, "FILE", "What then happens to the last dump");
    add_number<std::size_t>(command, "--soak", options.soak, 1, most_moments,
                            "That many random events instead")
        ->excludes(events);
    add_seed(command, options.seed, "For those. Default: 1")->needs("--soak");
    command.add_option("--fail-on", options.fail_on, "Exit with 1 if a step has this too")
        ->check(CLI::IsMember({"cut-off", "unsafe-mix"}))
        ->delimiter(',')
        ->allow_extra_args(false);
    add_table_output(command, options.out, options.compact,
                     "Write the tables to DIR/step-1, DIR/step-2, ...");
    return &command;
}

inline CLI::App* define(CLI::App& program, WhatifOptions& options) {
    CLI::App& command = *program.add_subcommand(
        "whatif", "Show what losing some parts would do, or rank all single failures");
    add_emulation(command, options.start);
    auto* top = add_number<std::size_t>(command, "--top", options.top, 1, ~0U,
                                        "List this many failures. Default: 20, or all in JSON");
    const char* const help = "Lose this one; may be repeated";
    add_list(command, "--switch", options.switches, "NAME", help)->excludes(top);
    add_list(command, "--cable", options.cables, "SWITCH:PORT", help)->excludes(top);
    add_list(command, "--host", options.hosts, "NAME", help)->excludes(top);
    return &command;
}

}  // namespace ibweave
