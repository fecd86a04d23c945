#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "fabric/cable_ends.hpp"

namespace ibweave {

/// Keeps routes off cables that keep failing. It reads no clock.
class FlapDamper {
public:
    using Time = std::chrono::steady_clock::time_point;

    /// A cable that has kept its state for this long beyond its hold starts with a clean record.
    static constexpr std::chrono::seconds calm_time{1800};
    static constexpr std::chrono::seconds longest_hold{3600};

    struct Record {
        std::string name;  ///< Of both ends, safe to print.
        unsigned flaps = 0;
        bool is_up = true;
        Time changed;
        Time release;
        Time::duration longest_run{};  ///< For which it has stayed up between two flaps.
    };

    /// `bounced` are cables of both fabrics that have been down in between. Each flap adds `step`
    /// to the time for which a cable is damped after its return, and a step of 0 turns damping off.
    /// Returns those whose hold has just begun.
    std::vector<Record> observe(const Fabric& before, const Fabric& after, const CableEnds& bounced,
                                std::chrono::seconds step, Time now);

    /// By their lower ends.
    std::map<CableEnd, Record> damped(Time now) const;

private:
    std::map<CableEnd, Record> records_;
};

}  // namespace ibweave
