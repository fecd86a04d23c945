#include "plugin/sweeper.hpp"

#include "plugin/configuration.hpp"
#include "plugin/lft_blocks.hpp"
#include "plugin/mft_blocks.hpp"
#include "plugin/table_reader.hpp"

namespace ibweave {

namespace {

/// After so many in a row, OpenSM's own timer decides when to try again.
constexpr unsigned most_sweeps_at_once = 4;

/// So many in a row may give way to a new discovery.
constexpr unsigned most_sweeps_interrupted = 2;

}  // namespace

Sweeper::Sweeper(osm_opensm_t& opensm, Supervisor& supervisor, const LiveOptions& options,
                 VlStep& vls)
    : live_(opensm, supervisor, options),
      vls_(vls),
      sick_bay_(opensm, courier_, log_),
      queue_watch_(opensm),
      exits_after_one_sweep_(is_told_to_run_once()) {}

Sweeper::Turn::Turn(Sweeper& sweeper) : sweeper_(sweeper) {
    const ExclusiveLock lock(sweeper.opensm_);
    if (sweeper.caretaker_) sweeper.caretaker_->relieve();
    if (!is_master(sweeper.opensm_)) sweeper.live_.is_in_force = false;
}

Sweeper::Turn::~Turn() {
    if (sweeper_.caretaker_) sweeper_.caretaker_->resume(Caretaker::Sweep::GoesOn);
}

/// OpenSM goes from a reroute with errors straight to a discovery.
void Sweeper::start() {
    if (const ExclusiveLock lock(opensm_); under_way_) {
        if (under_way_->writer.leaves_lfts_to_opensm())
            under_way_->writer.note_opensms_writes(Attribute::Lft);
        under_way_.reset();
    }
    queue_watch_.end();
    if (caretaker_) caretaker_->catch_up();
    const ExclusiveLock lock(opensm_);
    observer_.note_discovery();
    note_opensms_joins();
}

/// False if OpenSM has written nothing for a join that is unconfirmed.
bool Sweeper::note_opensms_joins() {
    if ((caretaker_ && caretaker_->is_working()) || !live_.trees.guard.note_unconfirmed_writes())
        return false;
    live_.has_doubts = true;
    observer_.is_epoch_confirmed = false;
    return true;
}

void Sweeper::read_switches(bool is_new_master) {
    const ExclusiveLock lock(opensm_);
    if (is_new_master) {
        sweeps_unfinished_ = 0;
        live_.is_in_force = false;
        observer_.forget();
        live_.trees.kept.note_takeover();
    }
    courier_.is_insistent = sweeps_unfinished_ >= most_sweeps_interrupted;
    if (!read_tables(opensm_, courier_, log_)) return;
    live_.has_doubts = true;
    observer_.is_epoch_confirmed = false;
    live_.is_in_force &= are_tables_known(opensm_.subn, courier_.records);
}

void Sweeper::forget() {
    const ExclusiveLock lock(opensm_);
    if (caretaker_) caretaker_->relieve();
    live_.is_in_force = false;
    live_.next_stage_due.reset();
    observer_.forget();
    break_off();
}

bool Sweeper::take_over(osm_routing_engine_t& engine) {
    // OpenSM has wiped what the SA answers from, and asks only the engine in use for SLs.
    const auto serve_the_sa = [&] {
        if (supervisor_.controller().rollout() == nullptr) return;
        serve_last_lfts();
        opensm_.routing_engine_used = &engine;
    };
    if (caretaker_) caretaker_->relieve(serve_the_sa);
    live_.engine = &engine;
    opensm_.routing_engine_used = nullptr;
    if (!observer_.is_discovery_stale()) {
        observer_.note_discovery();
        return true;
    }
    log_(Notice::Information, "the discovery is older than a fault, and is done again");
    signal_discovery(opensm_);
    return false;
}

void Sweeper::break_off() {
    if (caretaker_) caretaker_->resume(Caretaker::Sweep::IsOver);
}

/// Each round that finds a switch sick is followed by one that routes round it.
bool Sweeper::route(SiteFiles& site, osm_routing_engine_t& engine) {
    under_way_.reset();
    live_.is_in_force = false;
    live_.next_stage_due.reset();
    live_.pacer.sm = Lid{cl_ntoh16(opensm_.subn.sm_base_lid)};
    live_.pacer.fixed_pause = live_.options.stage_pause;
    live_.pacer.per_switch = lifetime_per_switch(opensm_.subn.opt.packet_life_time,
                                                 opensm_.subn.opt.head_of_queue_lifetime);
    if (observer_.is_epoch_confirmed) note_opensms_joins();
    auto outcome = Courier::Outcome::SomeAreSick;
    while (outcome == Courier::Outcome::SomeAreSick &&
           are_tables_known(opensm_.subn, courier_.records)) {
        Stopwatch stopwatch;
        LiveOptions options = live_.options;
        options.settings.vls = vls_.usable_vls();
        const Observer::Seen seen = observer_.observe(supervisor_.controller(), site.lists(log_),
                                                      Workers(options.settings.threads));
        observer_.is_epoch_confirmed = false;
        observer_.name_the_sick();
        Rollout& rollout = plan(site, seen, options, stopwatch);
        // The SA answers between stages, and asks only this engine for SLs.
        opensm_.routing_engine_used = &engine;
        outcome = begin(rollout, seen);
    }
    if (outcome != Courier::Outcome::Confirmed) report_unfinished(Courier::Outcome::Interrupted);
    return outcome == Courier::Outcome::Confirmed;
}

Rollout& Sweeper::plan(SiteFiles& site, const Observer::Seen& seen, const LiveOptions& options,
                       Stopwatch& stopwatch) {
    Proposal proposal = supervisor_.propose(seen.observation, seen.bounced, options);
    const Sweep& sweep = *proposal.sweep;
    install_lfts(opensm_.subn, sweep.fabric(), sweep.unicast().lfts, sweep.lids().highest(),
                 sweep.scene().request.workers);

    const Engine& chosen = *sweep.lfts().engine;
    log_(Notice::Information,
         fmt::format(
             "engine {} routed {} switches and {} host ports at LMC {}, verified, in {:.3f} s",
             chosen.name(), sweep.fabric().switch_count(), sweep.fabric().host_count(),
             sweep.lids().lmc(), stopwatch.lap()));
    if (std::exchange(last_engine_, &chosen) != &chosen) site.report(chosen, log_);
    live_.trees.forget_rollout();
    const std::shared_ptr<const Sweep> last = supervisor_.controller().epoch().sweep;
    Rollout& rollout = supervisor_.commit(std::move(proposal));
    // Entries that were blank, or become so, leave no packet in flight on another way.
    const std::optional<ReadTables>& read = seen.observation.tables;
    if (rollout.update() && rollout.update()->transition.rewrites.rerouted > 0 &&
        !rollout.is_staged() && (read || last))
        rollout.spell_out(read ? read->lfts.overlay()
                               : observer_.installed_lfts(*last, sweep.scene().request.workers));
    live_.trees.kept.begin_sweep(rollout, read, options.rejoin_time);
    return rollout;
}

Courier::Outcome Sweeper::begin(Rollout& rollout, const Observer::Seen& seen) {
    const bool has_inactive_links = seen.has_inactive_links;
    UnderWay sweep{rollout, {live_, rollout, has_inactive_links}, has_inactive_links};
    const bool has_an_activation =
        seen.has_new_links || total_of(figures_of(rollout.stages())).after_activation;
    sweep.writer.patience = has_an_activation ? StageWriter::Patience::Hurries : patience();
    if (!rollout.advance(sweep.writer, NewLinks::Waiting) && !sweep.writer.due)
        return sweep.writer.outcome();
    if (!has_an_activation) note_repair(rollout);
    if (!sweep.writer.due &&
        (rollout.is_staged() || (has_inactive_links && !rollout.stages().empty())))
        live_.sleep_until(live_.pacer.due_in_a_hurry());
    vls_.report_replaced_settings();
    sweep.running_vls = vls_.show_due_vls();
    const Courier::Outcome outcome = sweep.writer.leaves_lfts_to_opensm()
                                         ? Courier::Outcome::Confirmed
                                         : write_in_opensms_place(sweep);
    if (outcome != Courier::Outcome::Confirmed) {
        VlStep::show_running_vls(sweep.running_vls);
        return outcome;
    }
    under_way_.emplace(std::move(sweep));
    watch_the_queue(rollout);
    return outcome;
}

/// Stages that are put off need a caretaker, and an SM that stays.
StageWriter::Patience Sweeper::patience() const {
    return caretaker_ && !exits_after_one_sweep_ ? StageWriter::Patience::PutsOff
                                                 : StageWriter::Patience::Waits;
}

void Sweeper::note_repair(const Rollout& rollout) {
    const std::optional<Pacer::Time> trap =
        caretaker_ ? caretaker_->first_open_trap() : std::nullopt;
    if (trap) live_.open_repair(*trap, false);
    live_.close_repair(rollout);
}

/// Only in this hook can the sweep still be stopped before links become Active. And OpenSM would
/// write the final LFTs, which the SA has to see, whatever stage is due.
Courier::Outcome Sweeper::write_in_opensms_place(UnderWay& sweep) {
    if (!sweep.writer.confirm({Attribute::Lft})) return sweep.writer.outcome();
    if (opensm_.subn.opt.qos != 0) {
        watch_the_queue(sweep.rollout);
        const BorrowedErrorFlag flag(opensm_.subn);
        const ReleasedLock released(opensm_);
        osm_qos_setup(&opensm_);
        wait_for_pending_transactions(&opensm_.stats);
        if (queue_watch_.end()) return Courier::Outcome::Interrupted;
    }
    if (!sweep.writer.confirm({Attribute::Sl2Vl})) return sweep.writer.outcome();
    take_lfts_for_written(opensm_.subn);
    sweep.forced_writes.hide(opensm_.subn);
    return Courier::Outcome::Confirmed;
}

/// A port that always fails must not keep the others from becoming Active.
void Sweeper::watch_the_queue(const Rollout& rollout) {
    queue_watch_.begin({.has_settings = sweeps_unfinished_ == 0 && !had_errors_ && !has_errors(),
                        .vls_of = vls_.is_needed() ? rollout.sweep().scene().fabric : nullptr});
}

void Sweeper::serve_last_lfts() {
    if (const Rollout* last = supervisor_.controller().rollout()) {
        const Sweep& sweep = last->sweep();
        install_lfts(opensm_.subn, sweep.fabric(), sweep.unicast().lfts, no_lid, Workers(1));
        return;
    }
    for_each_in<osm_switch_t>(opensm_.subn.sw_guid_tbl, [&](const osm_switch_t& live) {
        copy_recorded_lft(live, courier_.record_of(live), live.new_lft, OSM_NO_PATH);
    });
}

void Sweeper::confirm_unicast() {
    const ExclusiveLock lock(opensm_);
    if (!under_way_) return;
    VlStep::show_running_vls(std::exchange(under_way_->running_vls, {}));
    under_way_->forced_writes.show();
    StageWriter& writer = under_way_->writer;
    if (!writer.leaves_lfts_to_opensm()) return;
    writer.note_opensms_writes(Attribute::Lft);
    // After a loss OpenSM's copy lacks the blocks that it was kept from writing again.
    if (writer.confirm({Attribute::Lft, Attribute::Sl2Vl}) && has_errors())
        take_lfts_for_written(opensm_.subn);
}

void Sweeper::route_group(Lid lid) {
    Rollout* rollout = supervisor_.controller().rollout();
    if (rollout == nullptr) throw RoutingError("the LFTs are not ibweave's");
    if (under_way_) {
        live_.trees.route(*rollout, lid, LiveTrees::Occasion::Sweep);
    } else if (live_.next_stage_due || (caretaker_ && caretaker_->is_working())) {
        // OpenSM's step has run although the caretaker has a change under way.
        const Fabric& fabric = rollout->sweep().fabric();
        install_tree(opensm_.subn, courier_.records, fabric, lid,
                     recorded_tree(courier_.records, fabric, lid));
        live_.is_in_force = false;
        live_.ask_for_reroute();
    } else {
        live_.trees.guard.has_unchecked_writes = true;
        if (!live_.trees.route(*rollout, lid, LiveTrees::Occasion::Join) ||
            rollout->trees().has_postponed_trees())
            live_.ask_for_reroute();
    }
}

void Sweeper::finish() {
    const ExclusiveLock lock(opensm_);
    // OpenSM does not call the hook if it finds no switch.
    if (caretaker_) caretaker_->relieve();
    const bool is_given_up = queue_watch_.end();
    observer_.is_epoch_confirmed = live_.is_in_force = false;
    std::optional<UnderWay> sweep = std::move(under_way_);
    under_way_.reset();
    if (!sweep || is_given_up || !write_the_rest(*sweep)) {
        if (sweep) report_unfinished(sweep->writer.outcome());
        supervisor_.give_up(Status::State::Unfinished);
    } else {
        end_in_success(*sweep);
        if (sick_bay_.hold_trials()) signal_discovery(opensm_);
    }
    break_off();
}

/// True also if the rest is put off.
bool Sweeper::write_the_rest(UnderWay& sweep) {
    Rollout& rollout = sweep.rollout;
    StageWriter& writer = sweep.writer;
    const bool links_are_as_routed = !sweep.has_inactive_links || observer_.note_stuck_links();
    writer.note_opensms_writes(Attribute::Mft);
    if (!writer.confirm({Attribute::Mft}) || !writer.confirm_tops()) return false;
    live_.trees.kept.route(rollout.trees(), live_.trees.groups_in(rollout.sweep()));
    if (!links_are_as_routed && rollout.has_stages_left()) return false;
    if (writer.due) rollout.bring_trees_forward();
    writer.due.reset();
    writer.patience = patience();
    return (rollout.advance(writer, NewLinks::Active) || writer.due) && links_are_as_routed;
}

void Sweeper::end_in_success(const UnderWay& sweep) {
    const Rollout& rollout = sweep.rollout;
    note_repair(rollout);
    sweeps_unfinished_ = 0;
    courier_.is_insistent = false;
    // OpenSM reports SUBNET_UP after a sweep with errors too.
    live_.has_doubts = had_errors_ = has_errors();
    live_.has_multicast = opensm_.subn.opt.disable_multicast == 0;
    live_.is_in_force = true;
    if (total_of(figures_of(rollout.stages())).after_activation) {
        // OpenSM has made its dumps already, and sets MulticastFDBTop only when it writes MFTs.
        const ReleasedLock released(opensm_);
        osm_dump_all(&opensm_);
        if (!caretaker_) osm_sm_signal(&opensm_.sm, OSM_SIGNAL_IDLE_TIME_PROCESS_REQUEST);
    }
    if (had_errors_)
        log_(Notice::SweepHadErrors,
             "the sweep had errors, so the next one starts from what the switches hold");
    sweep.writer.due ? live_.put_off(rollout, *sweep.writer.due) : live_.conclude(rollout);
}

/// A sweep that has found a sick switch has made headway, and is always followed at once.
void Sweeper::report_unfinished(Courier::Outcome outcome) {
    log_(Notice::StagesUnfinished,
         "the change stops at a proven stage, and the next sweep goes on from what the switches "
         "hold");
    opensm_.subn.subnet_initialization_error = TRUE;
    if (outcome == Courier::Outcome::SomeAreSick || ++sweeps_unfinished_ <= most_sweeps_at_once)
        osm_sm_signal(&opensm_.sm, OSM_SIGNAL_SWEEP);
}

void Sweeper::watch() {
    if (queue_watch_.poll()) {
        const ExclusiveLock lock(opensm_);
        courier_.hold_back();
    }
    if (sick_bay_.is_a_trial_due() || live_.trees.kept.calls_for_a_sweep()) {
        const ExclusiveLock lock(opensm_);
        signal_reroute(opensm_);
    }
    live_.group_watch.poll();
    if (has_smps_outstanding(opensm_) || !courier_.has_heard_of_mfts()) return;
    const ExclusiveLock lock(opensm_);
    // Writes that have begun meanwhile will be heard of.
    if (observer_.is_epoch_confirmed && !has_smps_outstanding(opensm_) && note_opensms_joins())
        signal_reroute(opensm_);
}

}  // namespace ibweave
