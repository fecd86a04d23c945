#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"
#include "emulator/emulator.hpp"
#include "fabric/site_lists.hpp"
#include "output.hpp"

namespace ibweave {

/// The inputs that replay and whatif share, read and checked.
struct Stage {
    explicit Stage(const EmulationOptions& options);

    /// The LIDs by which files may name the ports of a fabric.
    LidMap lids_for(const Fabric& some) const;

    Settings settings;
    SiteLists site_lists;
    Fabric fabric;
    Legacy legacy;
    std::optional<Guid> manager;
};

Json step_json(const Step& step);

/// Indented lines, to stand under a heading.
void print_step(const Step& step);

}  // namespace ibweave
