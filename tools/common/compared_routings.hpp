#pragma once

#include <functional>
#include <memory>

#include "network/tree_routing.hpp"
#include "tables/lid_map.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/sweep_output.hpp"
#include "traffic/patterns.hpp"
#include "traffic/run.hpp"

namespace ibweave {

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
    unsigned free_vls = 1;
    std::vector<std::string> lost_switches;
    std::vector<std::string> lost_cables;
    std::optional<std::uint8_t> multicast_first;

    TrafficRequest traffic{.pattern = "", .message_flits = 0};  ///< Both stand for the default.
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

/// What all of simulate's routings are made for.
struct SimulationInputs {
    /// Reads the fabric, and fills in the options that depend on others.
    explicit SimulationInputs(SimulateOptions given);

    SimulateOptions options;
    Log log;  ///< Prints a warning once, however many runs meet it.
    Fabric fabric;
    LidMap lids;
    std::vector<Failure> failures;
};

/// One of the routings that a sweep compares.
struct ComparedRouting {
    using Maker = std::function<std::shared_ptr<const Routing>(const std::vector<Group>&)>;

    std::string name;
    Parameters parameters;
    std::vector<Group> groups;  ///< The user's, or those that the tables were made for.
    std::shared_ptr<const Fabric> fabric_with_spares;  ///< Null unless it adds hardware.
    std::shared_ptr<const Routing> routing;
    Maker make_routing;  ///< For other groups. Stored tables have none.
};

std::vector<std::string> scheme_names();

/// The stored tables, and then the schemes. `inputs` must outlive them. Throws InputError, and
/// RoutingError for one that does not suit the fabric.
std::vector<ComparedRouting> load_routings(const SimulationInputs& inputs);

/// A credit loop is what the simulator is there to show, but a lost or circling packet is not.
/// Throws RoutingError.
void require_delivery(const Fabric& fabric, const TableSet& tables, const std::string& name,
                      const Workers& workers);

}  // namespace ibweave
