// The options of simulate, merge and reproduce.

#pragma once

#include "arguments.hpp"
#include "contestants.hpp"
#include "traffic/message_file.hpp"

namespace ibweave {

inline void add_sweep_output(CLI::App& command, SweepOutput& output) {
    add_text(command, "--csv", output.csv, "FILE", "Write the results here too");
    add_text(command, "--svg", output.svg, "FILE", "Plot latency and throughput against the load");
}

inline void add_contestants(CLI::App& command, SimulateOptions& options) {
    add_list(command, "--tables", options.directories, "DIR",
             "Tables written by route --out; may be repeated");
    add_list(command, "--lfts", options.lfts, "FILE",
             "Any engine's opensm-lfts.dump; may be repeated");
    add_list(command, "--mcfdbs", options.mcfdbs, "FILE", "The opensm.mcfdbs of each")
        ->needs("--lfts");
    add_list(command, "--scheme", options.schemes, "NAME",
             "May be repeated. Default, without tables: ibweave")
        ->check(CLI::IsMember(scheme_names()));
    add_list(command, "--lose-switch", options.lost_switches, "NAME[@CYCLE]",
             "For the fault-tolerant schemes; may be repeated");
    add_list(command, "--lose-cable", options.lost_cables, "SWITCH:PORT[@CYCLE]", "Likewise");
    add_routing(command, options.settings);
    command.add_flag("--base-lids", options.base_lids, "Hosts use no other LIDs");
    add_number(command, "--free-lanes", options.free_lanes, 1U, most_lanes,
               "Lanes among which a packet takes any");
}

inline void add_traffic(CLI::App& command, SimulateOptions& options) {
    constexpr Time most_cycles = 100'000'000;
    add_text(command, "--traffic", options.traffic.pattern, "PATTERN",
             "Default: uniform" + list_patterns());
    add_text(command, "--messages", options.messages, "FILE", "These messages instead")
        ->excludes("--traffic");
    add_text(command, "--groups", options.groups, "FILE", "Multicast groups, in JSON");
    add_list(command, "--load", options.loads, "X,...",
             "Flits that each source offers in a cycle. Default: 0.5")
        ->delimiter(',');
    command.add_flag("--once", options.traffic.once, "Each source sends one message")
        ->excludes("--load");
    command.add_flag("--to-self", options.traffic.to_self, "Uniform traffic includes the source");
    command.add_flag("--by-unicast", options.plan.by_unicast,
                     "Send to each receiver of a group in turn");
    add_choice(command, "--mode", options.mode,
               {{"shared", GroupMode::Shared},
                {"per-source", GroupMode::PerSource},
                {"per-root", GroupMode::PerRoot}},
               "Of a pattern's groups. Default: shared");
    add_number(command, "--message-flits", options.traffic.message_flits, 1U, most_message_flits,
               "Default: one packet");
    add_number<Time>(command, "--warm-up", options.plan.warm_up, 0, most_cycles,
                     "Cycles. Default: 2000");
    add_number<Time>(command, "--cycles", options.plan.window, 1, most_cycles,
                     "That are measured. Default: 8000");
    add_seed(command, options.plan.seed, "Default: 1");
    add_number<std::size_t>(command, "--seeds", options.seeds, 1, 10'000,
                            "Runs for each point, from that seed on. Default: 1");
}

inline void add_network(CLI::App& command, SimulateOptions& options) {
    constexpr unsigned largest = 30'000;
    Parameters& network = options.parameters;
    add_choice(command, "--switching", network.switching,
               {{"cut-through", Switching::CutThrough},
                {"wormhole", Switching::Wormhole},
                {"store-and-forward", Switching::StoreAndForward},
                {"interleaved", Switching::Interleaved}},
               "Default: cut-through");
    add_number(command, "--flit-bytes", network.flit_bytes, 1U, largest, "Default: 64");
    add_number(command, "--packet-flits", network.packet_flits, 1U, largest, "Default: 32");
    add_number(command, "--buffer-packets", options.buffer_packets, 1U, largest,
               "For each lane. Default: 8");
    add_number(command, "--buffer-flits", network.buffer_flits, 1U, largest * largest,
               "The same in flits")
        ->excludes("--buffer-packets");
    add_number(command, "--link-delay", network.link_delay, 1U, largest, "Cycles. Default: 4");
    add_number(command, "--switch-delay", network.switch_delay, 0U, largest,
               "Cycles, pipelined. Default: 24");
    add_number(command, "--route-delay", network.route_delay, 0U, largest,
               "Cycles, at the front of a buffer. Default: 0");
    add_number(command, "--host-delay", network.host_delay, 0U, largest, "Cycles. Default: 0");
    add_number(command, "--start-up", network.start_up, 0U, largest,
               "Cycles for which each send occupies its host. Default: 0");
    add_optional_number(
        command, "--multicast-first", options.multicast_first, 0, 255,
        "Times that a waiting unicast may be overtaken. Default: 0, or 8 if fault-tolerant");
    add_list(command, "--lane-weights", network.lane_weights, "N,...",
             "Packets in each lane's turn. Default: 1")
        ->delimiter(',')
        ->check(CLI::Range(1U, largest));
    add_optional_number(command, "--priority-lane", network.priority_lane, 0, most_lanes - 1,
                        "Serve this one first");
}

inline CLI::App* define(CLI::App& program, SimulateOptions& options) {
    CLI::App& command =
        *program.add_subcommand("simulate", "Run traffic through the tables, flit by flit");
    add_fabric(command, options.fabric, options.output.json);
    add_contestants(command, options);
    add_traffic(command, options);
    add_network(command, options);
    add_speeds_and_threads(command, options.settings.ignore_speeds, options.settings.threads);
    add_sweep_output(command, options.output);
    auto* out = add_text(command, "--out", options.out, "FILE", "The shard's results, for merge");
    out->needs(add_text(command, "--shard", options.shard, "I/N", "Only part I, from 0, of N")
                   ->needs(out)
                   ->excludes("--csv", "--svg", "--json"));
    return &command;
}

inline CLI::App* define(CLI::App& program, MergeOptions& options) {
    CLI::App& command = *program.add_subcommand("merge", "Report a sweep from its shards");
    command.add_option("SHARDS", options.shards, "Written by simulate --shard")
        ->type_name("FILE")
        ->required();
    add_json(command, options.output.json);
    add_sweep_output(command, options.output);
    return &command;
}

inline CLI::App* define(CLI::App& program, ReproduceOptions& options) {
    CLI::App& command = *program.add_subcommand("reproduce", "Test the claims of the theses");
    command.add_option("NAME", options.names, "Default: all experiments");
    add_text(command, "--out", options.out, "DIR", "Write the plots here");
    add_threads(command, options.threads);
    add_json(command, options.json);
    return &command;
}

}  // namespace ibweave
