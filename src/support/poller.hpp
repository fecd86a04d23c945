#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <thread>

namespace ibweave {

/// A thread that does a round of work ten times in a second, and when it is woken. All members are
/// thread-safe.
class Poller {
public:
    using Patience = std::chrono::milliseconds;

    /// A round that throws is simply followed by the next. With `patience`, a round that takes
    /// longer than that when the poller is destroyed is left to itself, as one on a hung mount has
    /// to be. It must then own all that it touches.
    explicit Poller(std::function<void()> round, std::optional<Patience> patience = {});
    Poller(const Poller&) = delete;
    Poller& operator=(const Poller&) = delete;
    ~Poller();

    void wake();

    /// Waits for a whole round from now on. The time that the present one has taken counts against
    /// the patience, so one that hangs is waited for only once.
    void await_round(Patience patience);

    /// Whether the present round or the last has taken that long.
    bool is_slower_than(Patience patience) const;

private:
    struct Rounds;

    std::shared_ptr<Rounds> rounds_;
    std::optional<Patience> patience_;
    std::thread thread_;
};

}  // namespace ibweave
