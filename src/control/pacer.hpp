#pragma once

#include "control/options.hpp"
#include "control/rollout.hpp"

namespace ibweave {

/// How long a packet may wait at one switch, by two of the SM's settings. Each is an exponent.
std::chrono::nanoseconds lifetime_per_switch(unsigned packet_life_time,
                                             unsigned head_of_queue_lifetime);

/// Says when the next stage may be written, from one rollout to the next. While traffic is being
/// lost it hurries, and otherwise it waits for the packets that could conflict. It reads no clock.
class Pacer {
public:
    using Time = PacketsInFlight::Time;

    std::optional<std::chrono::milliseconds> fixed_pause;  ///< The operator's, between any two.
    Time::duration per_switch{};
    Lid sm = no_lid;

    /// For the first of the stages that are left.
    Time due(const Rollout& rollout, Time now);

    /// For a stage that cannot be put off.
    Time due_in_a_hurry() const { return last_write_ + fixed_pause.value_or(shortest_stage_pause); }

    /// That stage has been written, or a part of it.
    void note_stage(const Rollout& rollout, Time now);
    void note_write(Time now) { last_write_ = now; }

private:
    Time last_write_;
    PacketsInFlight in_flight_;
};

}  // namespace ibweave
