// What happens between sweeps.
//
// Idea. A fault is repaired from the epoch alone: its fabric without the cables that the switches
// call dead. That is planned, proven and committed like any sweep, so the sweep that follows has
// nothing left to change. A cable that is found dead amid the writes stops them, and the next
// repair starts from what the switches hold.
//
// Invariant. The sweeper and the caretaker never work at the same time. Wherever either stops, the
// switches hold a proven stage, and the records say which.

#include "plugin/caretaker.hpp"

#include "plugin/scout.hpp"
#include "plugin/trap_repair.hpp"

namespace ibweave {

Caretaker::Caretaker(LiveSubnet& live)
    : live_(live),
      wire_(live.opensm),
      joins_(live),
      thread_([this] { return do_round(); }),
      trap_watch_(live.opensm, [this] { thread_.wake(); }),
      join_watch_(live.opensm, [this] { thread_.wake(); }) {}

void Caretaker::catch_up() {
    join_watch_.step_aside();
    thread_.catch_up();
}

void Caretaker::relieve(const std::function<void()>& before_waiting) {
    join_watch_.step_aside();
    if (thread_.take_over()) return;
    if (before_waiting) before_waiting();
    const ReleasedLock released(live_.opensm);
    thread_.await_end_of_round();
}

void Caretaker::resume(Sweep sweep) {
    if (sweep == Sweep::IsOver) {
        owes_tops_ = true;
        if (live_.is_in_force) join_watch_.step_in();
        thread_.wake();
    }
    thread_.hand_back();
}

std::optional<Pacer::Time> Caretaker::first_open_trap() {
    traps_.add(trap_watch_.take());
    return live_.unmended_since ? live_.unmended_since : traps_.first;
}

std::optional<Pacer::Time> Caretaker::do_round() noexcept {
    const ExclusiveLock lock(live_.opensm);
    is_working_ = true;
    try {
        if (may_act()) look_after_the_subnet();
    } catch (const std::exception& error) {
        leave_to_a_sweep(error.what());
    }
    is_working_ = false;
    if (may_act()) {
        const std::optional<Pacer::Time> again = join_watch_.rest();
        return again && (!live_.next_stage_due || again < live_.next_stage_due)
                   ? again
                   : live_.next_stage_due;
    }
    join_watch_.step_aside();
    messenger_.reset();
    try {
        pass_traps_on();
        joins_.leave_to_opensm(join_watch_.take());
    } catch (const std::bad_alloc&) {
        // The next sweep serves the joins.
    }
    return std::nullopt;
}

/// OpenSM says that it comes out of standby until it has swept, and another SM may have routed.
bool Caretaker::may_act() const {
    const osm_subn_t& subnet = live_.opensm.subn;
    return live_.is_in_force && is_master(live_.opensm) && subnet.coming_out_of_standby == 0 &&
           live_.opensm.routing_engine_used == live_.engine;
}

Messenger& Caretaker::messenger() {
    if (!messenger_ || &messenger_->sweep() != &rollout().sweep())
        messenger_.emplace(live_.opensm, wire_, live_.courier.records, rollout().shared_sweep());
    return *messenger_;
}

void Caretaker::pass_traps_on() {
    live_.unmended_since = first_open_trap();
    traps_ = {};
}

void Caretaker::look_after_the_subnet() {
    do {
        answer_traps();
        if (!has_found_a_fault()) serve_joins();
        if (has_found_a_fault() || !live_.next_stage_due) continue;
        go_on_with_stages();
        if (!has_found_a_fault() && !live_.next_stage_due) serve_joins();
    } while (!traps_.issuers.empty() || has_found_a_fault());
}

void Caretaker::answer_traps() {
    if (!live_.options.trap_repair || live_.opensm.subn.sweeping_enabled == 0) {
        pass_traps_on();
        is_repairing_ = has_found_a_fault();
        if (is_repairing_) throw Error("repairs at the trap are turned off");
        return;
    }
    traps_.add(trap_watch_.take());
    if (traps_.issuers.empty() && !has_found_a_fault()) return;
    const DirectWire::RightOfWay right_of_way(wire_);
    // What a second look finds was behind the last trap.
    if (traps_.first || has_found_a_fault())
        last_trap_ = traps_.first.value_or(std::chrono::steady_clock::now());
    live_.unmended_since = live_.unmended_since.value_or(last_trap_);
    is_repairing_ = true;
    Findings findings = scout(messenger(), traps_.issuers);
    traps_ = {std::move(findings.put_off)};
    if (has_found_a_fault()) repair();
    if (!findings.failure.empty()) throw Error("{}", findings.failure);
    is_repairing_ = has_found_a_fault();
    if (!is_repairing_) live_.unmended_since.reset();
}

void Caretaker::repair() {
    osm_subn_t& subnet = live_.opensm.subn;
    live_.observer.note_dead(messenger().sweep().fabric(), messenger().dead_links());
    // OpenSM may have ignored the trap as one too many.
    if (subnet.opt.sweep_on_trap != 0) signal_discovery(live_.opensm);
    if (!live_.observer.is_epoch_confirmed) {
        const std::size_t known = messenger().dead_links().size();
        DirectWriter reader(live_, messenger(), rollout());
        if (!reader.read_back()) {
            if (messenger().dead_links().size() == known) throw Error("{}", reader.failure());
            return;
        }
    }
    Rollout& repair = commit_repair(live_, std::set(messenger().dead_links()));
    live_.observer.name_the_sick();
    DirectWriter writer(live_, messenger(), repair);
    if (!check(repair.advance(writer, NewLinks::Waiting) || writer.due, writer)) return;
    if (live_.has_multicast)
        repair.trees().route_all_unasked(live_.trees.groups_in(repair.sweep()));
    const bool is_whole = advance(writer);
    if (!is_whole && !writer.due) return;
    live_.open_repair(live_.unmended_since.value(), true);
    is_whole ? live_.conclude(repair) : live_.put_off(repair, *writer.due);
}

/// While a stage waits that has whole trees, no other change of cables is proven beside it.
void Caretaker::serve_joins() {
    const std::vector<MemberRequest> requests = join_watch_.take();
    if (!live_.has_multicast) return;
    DirectWriter writer(live_, messenger(), rollout());
    if (std::exchange(owes_tops_, false) && !check(writer.raise_tops(), writer)) return;
    const auto write = [&](const DirectWriter::MftBlocks& blocks) {
        if (blocks.empty()) return true;
        if (!check(writer.write_mfts(blocks), writer)) return false;
        osm_dump_mcast_routes(&live_.opensm);
        if (!live_.next_stage_due && rollout().trees().has_postponed_trees())
            live_.ask_for_reroute();
        return true;
    };
    // A tree that is routed whole has to start from masks that are confirmed.
    if (!write(joins_.graft(rollout(), requests))) return;
    if (rollout().has_trees_in_stages_left() && joins_.has_newcomers()) {
        writer.is_in_a_hurry = true;
        if (!advance(writer)) return;
        live_.conclude(rollout());
    }
    if (!rollout().has_trees_in_stages_left()) write(joins_.route_groups(rollout()));
}

void Caretaker::go_on_with_stages() {
    if (std::chrono::steady_clock::now() < live_.next_stage_due &&
        !rollout().trees().has_unserved_members())
        return;
    DirectWriter writer(live_, messenger(), rollout());
    if (advance(writer))
        live_.conclude(rollout());
    else if (writer.due)
        live_.put_off(rollout(), *writer.due);
}

/// True once all stages are written.
bool Caretaker::advance(DirectWriter& writer) {
    writer.due.reset();
    rollout().bring_trees_forward();
    const bool is_whole = rollout().advance(writer, NewLinks::Active);
    if (check(is_whole || writer.due, writer)) osm_dump_mcast_routes(&live_.opensm);
    return is_whole;
}

/// A write that has failed for a dead cable is made good by the next repair.
bool Caretaker::check(bool is_confirmed, const DirectWriter& writer) {
    if (is_confirmed) return true;
    live_.has_doubts = true;
    live_.observer.is_epoch_confirmed = false;
    if (!has_found_a_fault()) throw Error("{}", writer.failure());
    return false;
}

void Caretaker::leave_to_a_sweep(const char* cause) noexcept {
    live_.is_in_force = false;
    live_.next_stage_due.reset();
    live_.observer.is_epoch_confirmed = false;
    const bool is_a_fault = std::exchange(is_repairing_, false);
    if (!is_master(live_.opensm)) return;
    is_a_fault ? signal_discovery(live_.opensm) : signal_reroute(live_.opensm);
    try {
        live_.log(Notice::LeftToTheSweep, fmt::format("{} is left to a sweep: {}",
                                                      is_a_fault ? "a fault" : "a change", cause));
        if (!rollout().stages_left().empty()) live_.supervisor.give_up(Status::State::Unfinished);
    } catch (const std::exception&) {
        // Memory has run out, and the sweep will say so.
    }
}

}  // namespace ibweave
