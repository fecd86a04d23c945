#pragma once

#include "plugin/join_service.hpp"
#include "plugin/trap_watch.hpp"
#include "support/shift_thread.hpp"

namespace ibweave {

/// Looks after the subnet between two sweeps and during a discovery, on a thread of its own. It
/// repairs at a trap, serves the joins, and writes the stages that have had to wait. What it cannot
/// do it leaves to a sweep. OpenSM's sweeping thread calls the members.
class Caretaker {
public:
    /// After the courier has begun to listen. `live` must outlive it, and it must outlive OpenSM's
    /// dispatchers.
    explicit Caretaker(LiveSubnet& live);
    Caretaker(const Caretaker&) = delete;
    Caretaker& operator=(const Caretaker&) = delete;
    ~Caretaker() { thread_.stop(); }

    /// Before a discovery, and without OpenSM's lock: a fault that is known goes first.
    void catch_up();

    /// The caller takes the subnet over. With OpenSM's lock, which it gives up if it has to wait.
    void relieve(const std::function<void()>& before_waiting = {});

    /// A sweep has ended, or has given up, or goes on without a hook of ours for a while.
    enum class Sweep : std::uint8_t { IsOver, GoesOn };
    void resume(Sweep sweep);

    /// Whether it is amid some work, and has given up OpenSM's lock only to wait. It needs the
    /// lock.
    bool is_working() const { return is_working_; }

    /// When the first link trap came that no repair has answered. It needs the lock.
    std::optional<Pacer::Time> first_open_trap();

private:
    std::optional<Pacer::Time> do_round() noexcept;
    bool may_act() const;
    void pass_traps_on();
    Messenger& messenger();
    bool has_found_a_fault() { return !messenger().dead_links().empty(); }
    Rollout& rollout() { return *live_.supervisor.controller().rollout(); }

    void look_after_the_subnet();
    void answer_traps();
    void repair();
    void serve_joins();
    void go_on_with_stages();
    bool advance(DirectWriter& writer);
    bool check(bool is_confirmed, const DirectWriter& writer);
    void leave_to_a_sweep(const char* cause) noexcept;

    LiveSubnet& live_;
    DirectWire wire_;
    JoinService joins_;
    std::optional<Messenger> messenger_;
    TrapWatch::Traps traps_;
    Pacer::Time last_trap_;
    bool owes_tops_ = false;
    bool is_working_ = false;
    bool is_repairing_ = false;
    ShiftThread thread_;

    // Last, as they wake the thread.
    TrapWatch trap_watch_;
    JoinWatch join_watch_;
};

}  // namespace ibweave
