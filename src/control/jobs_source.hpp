#pragma once

#include "control/followed_file.hpp"
#include "control/status_board.hpp"
#include "formats/config/jobs_file.hpp"
#include "plan/inputs.hpp"

namespace ibweave {

/// Follows the jobs file.
class JobsSource {
public:
    /// `board` must outlive it.
    JobsSource(StatusBoard& board, Log log) : board_(board), log_(std::move(log)) {}

    void follow(const std::string& path) { file_.follow(path); }

    /// Puts the last good list into the `intent`, and adds what is new to `causes`.
    void apply(Intent& intent, std::vector<std::string>& causes);

    /// The switches hold the tables for that list in this fabric. Returns the time of its file, or
    /// 0 if the file has something else.
    std::uint64_t confirm(std::shared_ptr<const Fabric> fabric);

    /// Whether the file has changed in a way that tables can tell. Any thread may ask.
    bool calls_for_a_sweep();

private:
    struct InForce {
        FollowedFile<JobList>::Reading reading;
        std::shared_ptr<const Fabric> fabric;  ///< Null until the tables are confirmed.
    };

    StatusBoard& board_;
    Log log_;
    FollowedFile<JobList> file_{read_jobs};
    std::mutex mutex_;
    InForce in_force_;
};

}  // namespace ibweave
