#pragma once

#include <atomic>

#include "control/flap_damper.hpp"
#include "formats/state/status_file.hpp"
#include "plan/epoch.hpp"

namespace ibweave {

/// Logs how the fabric changes from sweep to sweep, and damps the cables that flap.
class CableWatch {
public:
    explicit CableWatch(Log log) : log_(std::move(log)) {}

    /// The next fabric is compared with none.
    void forget_fabric() { last_.reset(); }

    /// Returns the cables to damp, and adds what is new to `causes`. Those that have `bounced` were
    /// down since the last fabric. Each flap costs a cable `step`.
    CableEnds observe(std::shared_ptr<const Fabric> fabric, const CableEnds& bounced,
                      std::chrono::seconds step, std::vector<std::string>& causes);

    /// The cables and switches that have gone since the last call, each as in the log.
    std::vector<std::string> take_losses() { return std::exchange(losses_, {}); }

    /// True once for each such cause of a sweep. Any thread may ask.
    bool has_a_hold_ended();

    /// Those that the sweep keeps off. It uses one that hosts need.
    std::vector<Status::Damped> describe_damped(const Sweep& sweep) const;

private:
    using Clock = std::chrono::steady_clock;

    Log log_;
    std::shared_ptr<const Fabric> last_;
    std::vector<std::string> losses_;
    FlapDamper damper_;
    std::map<CableEnd, FlapDamper::Record> damped_;
    std::atomic<Clock::time_point> next_release_ = Clock::time_point::max();
};

}  // namespace ibweave
