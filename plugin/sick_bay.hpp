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

    /// At the end of a sweep. Those that it has found sick get no trial yet, or one that only loses
    /// many packets would cause sweeps without end. True if one has recovered.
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
    Clock::duration interval_{};
    Clock::time_point last_seen_sick_;
    std::atomic<Clock::time_point> next_trial_ = Clock::time_point::max();
};

}  // namespace ibweave
