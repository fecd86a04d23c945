#include "control/pacer.hpp"

namespace ibweave {

/// Switches differ in which of the two they keep to. A greater exponent means no limit, and if
/// neither has one, the longest that can be set stands in.
std::chrono::nanoseconds lifetime_per_switch(unsigned packet_life_time,
                                             unsigned head_of_queue_lifetime) {
    constexpr unsigned last_finite = 19;
    const auto [shorter, longer] = std::minmax(packet_life_time, head_of_queue_lifetime);
    const unsigned exponent = longer <= last_finite ? longer : std::min(shorter, last_finite);
    return std::chrono::nanoseconds(std::int64_t{4096} << exponent);
}

Pacer::Time Pacer::due(const Rollout& rollout, Time now) {
    const Time soonest = last_write_ + shortest_stage_pause;
    if (fixed_pause) {
        const Time later = due_in_a_hurry();
        return later > now && !rollout.has_begun() && rollout.is_losing_traffic(sm) ? soonest
                                                                                    : later;
    }
    if (!in_flight_.are_left_at(now) || rollout.is_losing_traffic(sm)) return soonest;
    const Lfts before = rollout.lfts_now();
    return in_flight_.conflict_with(rollout.next_stage_in(before))
               ? std::max(soonest, in_flight_.end())
               : soonest;
}

void Pacer::note_stage(const Rollout& rollout, Time now) {
    if (fixed_pause) return;
    const Lfts before = rollout.lfts_now();
    in_flight_.note(rollout.next_stage_in(before), now, per_switch);
}

}  // namespace ibweave
