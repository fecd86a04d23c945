#pragma once

#include <memory>
#include <optional>

#include "demand/jobs.hpp"
#include "operation/status_board.hpp"
#include "operation/watched_file.hpp"

namespace ibweave {

/// Follows the jobs file.
class JobsSource {
public:
    /// `board` must outlive it.
    JobsSource(StatusBoard& board, Log log) : board_(board), log_(std::move(log)) {}

    /// At the start of a sweep. A bad file is logged, and gives the last good list. Null if there
    /// is none.
    std::shared_ptr<const JobList> reload(const std::string& path);

    /// The switches hold the tables for that list in this fabric.
    void confirm(std::shared_ptr<const Fabric> fabric);

    /// Whether the file has changed in a way that tables can tell. Any thread may ask.
    bool calls_for_a_sweep();

private:
    bool needs_other_tables(const std::string& path) const;

    StatusBoard& board_;
    Log log_;
    WatchedFile file_;
    FileStamp stamp_;

    std::mutex mutex_;  ///< For the members below.
    std::string path_;
    std::shared_ptr<const JobList> list_;
    std::shared_ptr<const Fabric> confirmed_fabric_;  ///< Null during a sweep, and after an error.
    bool is_refused_ = false;
};

}  // namespace ibweave
