#pragma once

#include "control/rollout.hpp"
#include "formats/state/status_file.hpp"
#include "support/stopwatch.hpp"

namespace ibweave {

/// What the status is to say of a sweep that the switches have confirmed.
struct Report {
    std::shared_ptr<const Sweep> sweep;
    bool is_news = false;                  ///< Or else the figures of the tables still hold.
    std::optional<Status::Change> change;  ///< Nothing if no table has changed.
    std::vector<Status::Drain> drains;

    /// Each takes a pass over the LFTs.
    Status::Tables measure_tables() const;
    std::vector<Status::Job> measure_jobs() const;
};

/// Tells the log of each sweep, without repeating what has stayed the same.
class Reporter {
public:
    explicit Reporter(Log log) : log_(std::move(log)) {}

    /// The causes add up until a sweep is confirmed.
    void note_start(const std::vector<std::string>& causes);
    void note_commit(const Rollout& rollout);
    void note_failure() { drains_logged_.clear(); }

    /// `foreign_trees` are another SM's, which no drain moves.
    Report note_success(const Rollout& rollout, const Mfts& foreign_trees);

private:
    void log_drains(const Fabric& fabric, std::span<const Drain> drains);

    Log log_;
    std::vector<std::string> causes_;
    Stopwatch stopwatch_;
    std::pair<const Engine*, unsigned> last_choice_;
    std::map<std::string, std::string> drains_logged_;  ///< The last line for each name.
};

}  // namespace ibweave
