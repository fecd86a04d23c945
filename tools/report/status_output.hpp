#pragma once

#include <optional>
#include <ostream>
#include <span>

#include "formats/state/status_file.hpp"

namespace ibweave {

/// A status, and what the command has found beside it.
struct StatusReport {
    Status status;
    std::string directory;

    /// The LFT entries in which the switches differ from the state, if they were read.
    std::optional<std::uint64_t> differing_entries;

    struct JobList {
        std::uint64_t time = 0;     ///< When it was last written or confirmed.
        bool is_scheduled = false;  ///< A scheduler is to keep it up to date.
    };
    std::optional<JobList> job_list;

    bool is_good() const {
        return status.state == Status::State::InCharge && differing_entries.value_or(0) == 0;
    }
};

/// One sentence on who routes the subnet.
std::string describe_state(const StatusReport& report);

/// "106 entries in 2 stages, 0 blanked, in 0.018 s", and the trees that were cut.
std::string describe_figures(const Status::Change& change);
std::string describe_cut_trees(std::uint64_t count);

void write_status_text(std::ostream& output, const StatusReport& report);
void write_status_json(std::ostream& output, const StatusReport& report);

/// In the text format of Prometheus. Several reports are told apart by the label `sm`.
void write_status_metrics(std::ostream& output, std::span<const StatusReport> reports);

}  // namespace ibweave
