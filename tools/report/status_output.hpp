#pragma once

#include <optional>
#include <ostream>

#include "formats/state/status_file.hpp"

namespace ibweave {

/// A status, and what the command has found beside it.
struct StatusReport {
    Status status;
    std::string directory;

    /// The LFT entries in which the switches differ from the state, if they were read.
    std::optional<std::uint64_t> differing_entries;

    bool is_good() const {
        return status.state == Status::State::InCharge && differing_entries.value_or(0) == 0;
    }
};

/// One sentence on who routes the subnet.
std::string describe_state(const StatusReport& report);

void write_status_text(std::ostream& output, const StatusReport& report);
void write_status_json(std::ostream& output, const StatusReport& report);

/// In the text format of Prometheus.
void write_status_metrics(std::ostream& output, const StatusReport& report);

}  // namespace ibweave
