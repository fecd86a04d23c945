#include "plugin/live_subnet.hpp"

#include <thread>

namespace ibweave {

void LiveSubnet::sleep_until(Pacer::Time due) const {
    if (std::chrono::steady_clock::now() >= due) return;
    const ReleasedLock released(opensm);
    std::this_thread::sleep_until(due);
}

void LiveSubnet::conclude(const Rollout& rollout) {
    next_stage_due.reset();
    trees.kept.note_as_written();
    observer.is_epoch_confirmed = !has_doubts;
    const ReleasedLock released(opensm);
    supervisor.confirm(rollout);
}

void LiveSubnet::put_off(const Rollout& rollout, Pacer::Time due) {
    observer.is_epoch_confirmed = false;
    if (std::exchange(next_stage_due, due) == due) return;
    supervisor.note_wait(
        rollout, std::chrono::duration<double>(due - std::chrono::steady_clock::now()).count());
}

void LiveSubnet::ask_for_reroute() {
    has_doubts = true;
    observer.is_epoch_confirmed = false;
    signal_reroute(opensm);
}

}  // namespace ibweave
