#pragma once

#include <atomic>

#include "plugin/courier.hpp"
#include "support/log.hpp"

namespace ibweave {

/// Tries again whether the sick switches take their tables. All members but the last need OpenSM's
/// lock.
class SickBay {
public:
    /// `opensm` and `courier` must outlive it.
    SickBay(osm_opensm_t& opensm, Courier& courier, Log log)
        : opensm_(opensm), courier_(courier), log_(std::move(log)) {}

    /// At the end of a sweep. True if one has recovered, for which another sweep has to follow.
    /// That one holds no trials, and a switch that has just been found sick gets none. Otherwise
    /// switches that lose many packets could cause sweeps without end.
    bool hold_trials();

    /// True once for each time that a sweep is wanted for their sake. Any thread may ask.
    bool is_a_trial_due();

private:
    using Clock = std::chrono::steady_clock;

    bool passes(const osm_switch_t& live, Attribute table);

    osm_opensm_t& opensm_;
    Courier& courier_;
    Log log_;
    std::set<std::pair<Guid, Attribute>> known_;
    bool has_one_recovered_ = false;
    Clock::duration interval_{};
    Clock::time_point last_seen_sick_;
    std::atomic<Clock::time_point> next_trial_ = Clock::time_point::max();
};

}  // namespace ibweave
