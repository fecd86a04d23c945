#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "subnet/driver.hpp"

namespace ibweave {

/// Carries the routing state across a restart or a takeover, in a file beside guid2lid.
class StateKeeper {
public:
    /// `subnet` must outlive the keeper.
    StateKeeper(std::filesystem::path directory, SubnetDriver& subnet, Log log);

    /// A file that is missing or damaged is logged, and leaves the subnet with no state.
    void load();

    /// Throws InputError, and leaves the last file as it was, if the new one cannot be written.
    void save();

    /// Notes the policy's `rebalance` number, and says whether it has gone up.
    bool is_raised(std::uint64_t rebalance);

private:
    std::filesystem::path directory_;
    SubnetDriver& subnet_;
    Log log_;
    std::optional<std::uint64_t> rebalance_;
};

}  // namespace ibweave
