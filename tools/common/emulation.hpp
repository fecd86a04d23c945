#pragma once

#include <optional>
#include <string>

#include "emulator/emulator.hpp"
#include "fabric/site_lists.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/output.hpp"

namespace ibweave {

/// What replay and whatif both start from.
struct EmulationOptions {
    FabricSource fabric;
    Settings settings{.vls = 0};  ///< 0 for as many as the earlier tables asked for.
    std::string groups;
    std::string previous;
    std::string sm;
    bool json = false;
};

/// The inputs that replay and whatif share, read and checked.
struct EmulationInputs {
    explicit EmulationInputs(const EmulationOptions& options);

    /// The LIDs by which files may name the ports of a fabric.
    LidMap lids_for(const Fabric& some) const;

    Settings settings;
    SiteLists site_lists;
    Fabric fabric;
    PreviousRun previous;
    std::optional<Guid> sm;
};

Json step_json(const Step& step);

/// Indented lines, to stand under a heading.
void print_step(const Step& step);

}  // namespace ibweave
