#pragma once

#include <string>
#include <vector>

#include "fabric/identifiers.hpp"
#include "live/access.hpp"
#include "subnet/settings.hpp"
#include "topology/recipe.hpp"
#include "traffic/patterns.hpp"
#include "traffic/run.hpp"

namespace ibweave {

enum class ExitCode : std::uint8_t { Sound = 0, Faulty = 1, BadInput = 2 };

// An empty string stands for an option that was not given.

struct FabricSource {
    std::string file;
    std::string subnet;
    std::string names;
    std::string roots;
    std::string compute_nodes;
    std::string io_nodes;
};

struct TableSource {
    std::string directory;
    std::string lfts;
    std::string mcfdbs;
    std::string groups;

    bool is_given() const { return !directory.empty() || !lfts.empty(); }
};

using GenerateOptions = Recipe;

struct RouteOptions {
    FabricSource fabric;
    Settings settings;
    std::string out;
    bool compact = false;
    std::string groups;
    unsigned mft_size = multicast_lid_count;
    bool no_merge = false;
    std::string previous;
    bool rebalance = false;
    bool ibdmchk = false;
    bool json = false;
};

struct CheckOptions {
    FabricSource fabric;
    TableSource tables;
    bool no_compare = false;
    bool ignore_speeds = false;
    unsigned threads = 0;
    bool json = false;
};

struct ReportOptions {
    CheckOptions audit;
    std::string out;
};

struct DiscoverOptions {
    Access access;
    std::string out;
    std::string lfts;
    std::string mcfdbs;
};

struct TraceOptions {
    FabricSource fabric;
    TableSource tables;
    std::string source;
    std::string destination;
    std::string group;
    bool select_path = false;
    bool json = false;
};

struct LidsOptions {
    FabricSource fabric;
    std::string tables;
    std::string source;
    bool multicast = false;
    bool spare = false;
    bool json = false;
};

/// What replay and whatif both start from.
struct EmulationOptions {
    FabricSource fabric;
    Settings settings{.lanes = 0};  ///< 0 for as many as the earlier tables asked for.
    std::string groups;
    std::string previous;
    std::string manager;
    bool json = false;
};

struct ReplayOptions {
    EmulationOptions start;
    std::vector<std::string> later_fabrics;
    std::string events;
    std::size_t soak = 0;
    std::uint64_t seed = 1;
    std::vector<std::string> fail_on;
    std::string out;
    bool compact = false;
};

struct WhatifOptions {
    EmulationOptions start;
    std::vector<std::string> switches;
    std::vector<std::string> cables;
    std::vector<std::string> hosts;
    std::size_t top = 0;  ///< 0 leaves the choice open.
};

/// Where the results of a sweep go.
struct SweepOutput {
    std::string csv;
    std::string svg;
    bool json = false;
};

struct SimulateOptions {
    FabricSource fabric;
    Settings settings;
    std::vector<std::string> directories;
    std::vector<std::string> lfts;
    std::vector<std::string> mcfdbs;
    std::vector<std::string> schemes;
    std::string groups;
    GroupMode mode = GroupMode::Shared;
    bool base_lids = false;
    unsigned free_lanes = 1;
    std::vector<std::string> lost_switches;
    std::vector<std::string> lost_cables;
    std::optional<std::uint8_t> multicast_first;

    TrafficRequest traffic{.message_flits = 0};  ///< 0 for one packet.
    std::string messages;
    std::vector<double> loads{0.5};
    RunPlan plan;
    std::size_t seeds = 1;
    Parameters parameters{.buffer_flits = 0};  ///< 0 to go by `buffer_packets`.
    unsigned buffer_packets = 8;

    std::string shard;
    std::string out;
    SweepOutput output;
};

struct MergeOptions {
    std::vector<std::string> shards;
    SweepOutput output;
};

struct ReproduceOptions {
    std::vector<std::string> names;
    std::string out;
    unsigned threads = 0;
    bool json = false;
};

/// Each prints its result. They throw InputError or RoutingError if there is none.
ExitCode generate(const GenerateOptions& options);
ExitCode route(const RouteOptions& options);
ExitCode check(const CheckOptions& options);
ExitCode write_report(const ReportOptions& options);
ExitCode discover(const DiscoverOptions& options);
ExitCode trace(const TraceOptions& options);
ExitCode list_lids(const LidsOptions& options);
ExitCode replay(const ReplayOptions& options);
ExitCode whatif(const WhatifOptions& options);
ExitCode run_simulations(const SimulateOptions& options);
ExitCode merge(const MergeOptions& options);
ExitCode reproduce(const ReproduceOptions& options);

}  // namespace ibweave
