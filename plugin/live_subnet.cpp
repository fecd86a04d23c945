#include "plugin/live_subnet.hpp"

#include <thread>

namespace ibweave {

void LiveSubnet::sleep_until(Pacer::Time due) const {
    if (std::chrono::steady_clock::now() >= due) return;
    const ReleasedLock released(opensm);
    std::this_thread::sleep_until(due);
}

void LiveSubnet::conclude(const Rollout& rollout) {
    close_repair(rollout);
    next_stage_due.reset();
    trees.kept.note_as_written();
    group_watch.show();
    observer.is_epoch_confirmed = !has_doubts;
    const ReleasedLock released(opensm);
    supervisor.confirm(rollout);
}

void LiveSubnet::put_off(const Rollout& rollout, Pacer::Time due) {
    close_repair(rollout);
    observer.is_epoch_confirmed = false;
    if (std::exchange(next_stage_due, due) == due) return;
    supervisor.note_wait(
        rollout, std::chrono::duration<double>(due - std::chrono::steady_clock::now()).count());
}

void LiveSubnet::open_repair(Pacer::Time trap, bool is_at_trap) {
    repair_ = {repair_ ? std::min(repair_->trap, trap) : trap, is_at_trap};
    unmended_since.reset();
}

void LiveSubnet::close_repair(const Rollout& rollout) {
    if (!repair_ || (!rollout.stages_left().empty() && rollout.is_losing_traffic())) return;
    const auto [trap, is_at_trap] = *std::exchange(repair_, std::nullopt);
    const double seconds = supervisor.note_repair(trap, is_at_trap);
    if (is_at_trap)
        log(Notice::Information, fmt::format("repaired at the trap, in {:.3f} s", seconds));
}

void LiveSubnet::ask_for_reroute() {
    has_doubts = true;
    observer.is_epoch_confirmed = false;
    signal_reroute(opensm);
}

}  // namespace ibweave
