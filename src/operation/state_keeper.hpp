#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "formats/text/pending_file.hpp"
#include "subnet/driver.hpp"

namespace ibweave {

/// Carries the routing state across a restart or a takeover, in a file beside guid2lid.
class StateKeeper {
public:
    /// `subnet` must outlive the keeper.
    StateKeeper(std::filesystem::path directory, SubnetDriver& subnet, Log log);

    /// A file that is missing or damaged is logged, and leaves the subnet with no state.
    /// With no `sm_port` to tell it from others, it throws InputError if the directory is in use.
    void load(std::optional<Guid> sm_port);

    /// The names of the parts that the loaded state keeps out of service.
    const std::vector<std::string>& drains() const { return drains_; }

    /// Throws InputError, and leaves the last file as it was, if the new one cannot be written.
    void save();

    /// Notes the policy's `rebalance` number, and says whether it has gone up.
    bool is_raised(std::uint64_t rebalance);

private:
    /// Of the SMs that share the directory, the first to start gets `ibweave.state`. Each other one
    /// has a file named after its port, and keeps to that in later runs.
    void choose_file(std::optional<Guid> sm_port);

    std::filesystem::path directory_;
    std::string name_;
    OpenFile claim_;
    SubnetDriver& subnet_;
    Log log_;
    std::optional<std::uint64_t> rebalance_;
    std::vector<std::string> drains_;
};

}  // namespace ibweave
