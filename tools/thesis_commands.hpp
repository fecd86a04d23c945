#pragma once

#include "collective/planner.hpp"
#include "commands.hpp"
#include "hypercube/cube_multicast.hpp"
#include "hypercube/tree_embedding.hpp"
#include "traffic/one_port.hpp"

namespace ibweave {

struct ScheduleOptions {
    FabricSource fabric;
    std::string groups;
    std::string stored;
    std::optional<PartitionType> type;
    std::optional<unsigned> dilation;
    Balancing balancing = Balancing::Even;
    std::uint64_t seed = 1;
    std::string out;
    bool simulate = false;
    OnePortModel model;
    bool json = false;
};

struct ClassifyOptions {
    FabricSource fabric;
    bool json = false;
};

struct CubecastOptions {
    FabricSource fabric;
    Settings settings;
    std::string groups;
    CubeMethod method = CubeMethod::ClosestImage;
    std::string out;
    bool compact = false;
    bool json = false;
};

struct EmbedOptions {
    FabricSource fabric;
    std::vector<std::string> faulty;
    std::vector<std::string> dead;
    SpareOrder order = SpareOrder::TableLookup;
    bool json = false;
};

inline const std::map<std::string, PartitionType> partition_names{{"none", PartitionType::None},
                                                                  {"I", PartitionType::One},
                                                                  {"II", PartitionType::Two},
                                                                  {"III", PartitionType::Three},
                                                                  {"IV", PartitionType::Four}};

ExitCode make_schedule(const ScheduleOptions& options);
ExitCode classify_fabric(const ClassifyOptions& options);
ExitCode cubecast(const CubecastOptions& options);
ExitCode embed(const EmbedOptions& options);

}  // namespace ibweave
