#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "control/cache_files.hpp"

namespace ibweave {

/// Which plugin or service a command asks.
struct StatusSource {
    std::string directory;
    std::optional<Guid> sm_port;

    /// Unless one is named: OpenSM's or the service's, whichever has the newer status.
    std::filesystem::path find_directory() const;

    /// That one, and those that services for further subnets have inside it or inside the
    /// service's.
    std::vector<std::filesystem::path> find_all_directories() const;

    Status read() const { return look_up_status(find_directory(), sm_port); }

    /// Reads until `in_force` has reached `written`, the writer has stopped, or the time is up.
    Status await(std::uint64_t Status::*in_force, std::uint64_t written,
                 std::chrono::seconds patience) const;
};

}  // namespace ibweave
