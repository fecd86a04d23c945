#pragma once

#include "control/census.hpp"
#include "control/rollout.hpp"
#include "control/status_board.hpp"
#include "support/stopwatch.hpp"

namespace ibweave {

// Each of these two takes a pass over the LFTs.
Status::Tables describe_tables(const Sweep& sweep);
std::vector<Status::Job> describe_jobs(const Sweep& sweep);

/// Tells the log of each sweep, without repeating what has stayed the same.
class Reporter {
public:
    /// `board` must outlive it.
    Reporter(StatusBoard& board, Log log) : board_(board), log_(std::move(log)) {}

    /// The causes add up until a sweep is confirmed.
    void note_start(const std::vector<std::string>& causes);
    void note_takeover() { causes_ = {"taking charge"}; }
    void note_commit(const Rollout& rollout);
    void note_faults(const std::vector<std::string>& parts, double seconds, bool is_at_trap);
    void note_wait(const Rollout& rollout, double seconds);
    void note_failure();

    /// Returns the changes, the drains and the losses for the status. `foreign_trees` are another
    /// SM's, which no drain moves.
    Status note_success(const Rollout& rollout, const Mfts& foreign_trees,
                        const DrainRecord& record, const Census& census);

private:
    std::vector<Status::Drain> report_drains(const Fabric& fabric, std::span<const Drain> drains,
                                             const DrainRecord& record);
    void warn(Notices warnings);

    StatusBoard& board_;
    Log log_;
    std::vector<std::string> causes_;
    Stopwatch stopwatch_;

    // The stages of a change that a later rollout goes on with, and those of the one that waits.
    std::vector<StageFigures> earlier_stages_;
    std::vector<StageFigures> stages_before_the_wait_;

    std::uint64_t changes_ = 0;
    std::optional<Status::Change> last_change_;
    std::pair<const Engine*, unsigned> last_choice_;
    std::map<std::string, std::string> drains_logged_;  ///< The last line for each name.
    Notices warnings_logged_;
};

}  // namespace ibweave
