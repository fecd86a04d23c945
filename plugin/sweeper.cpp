#include "plugin/sweeper.hpp"

#include "plugin/lft_blocks.hpp"
#include "plugin/live_groups.hpp"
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
    : opensm_(opensm),
      supervisor_(supervisor),
      options_(options),
      vls_(vls),
      log_(supervisor.log()),
      courier_(opensm),
      observer_(opensm, courier_.records, log_),
      sick_bay_(opensm, courier_, log_),
      joins_(opensm, courier_),
      kept_trees_(opensm, log_),
      queue_watch_(opensm) {}

/// OpenSM goes from a reroute with errors straight to a discovery.
void Sweeper::start() {
    const ExclusiveLock lock(opensm_);
    queue_watch_.end();
    if (under_way_ && under_way_->writer.leaves_lfts_to_opensm())
        under_way_->writer.note_opensms_writes(Attribute::Lft);
    under_way_.reset();
    if (joins_.note_unconfirmed_writes()) observer_.is_epoch_confirmed = false;
}

void Sweeper::read_switches(bool is_new_master) {
    const ExclusiveLock lock(opensm_);
    if (is_new_master) {
        sweeps_unfinished_ = 0;
        observer_.forget();
        kept_trees_.note_takeover();
    }
    courier_.is_insistent = sweeps_unfinished_ >= most_sweeps_interrupted;
    if (read_tables(opensm_, courier_, log_)) observer_.is_epoch_confirmed = false;
}

void Sweeper::forget() {
    const ExclusiveLock lock(opensm_);
    observer_.forget();
}

/// Each round that finds a switch sick is followed by one that routes round it.
bool Sweeper::route(SiteFiles& site, osm_routing_engine_t& engine) {
    under_way_.reset();

    if (observer_.is_epoch_confirmed && joins_.note_unconfirmed_writes())
        observer_.is_epoch_confirmed = false;
    auto outcome = Courier::Outcome::SomeAreSick;
    while (outcome == Courier::Outcome::SomeAreSick &&
           are_tables_known(opensm_.subn, courier_.records)) {
        Stopwatch stopwatch;
        LiveOptions options = options_;
        options.settings.vls = vls_.usable_vls();
        const Observer::Seen seen = observer_.observe(supervisor_.controller(), site.lists(log_),
                                                      Workers(options.settings.threads));
        observer_.is_epoch_confirmed = false;
        observer_.name_the_sick();
        Rollout& rollout = plan(site, seen, options, stopwatch);
        // The SA answers between stages, and asks only this engine for SLs.
        opensm_.routing_engine_used = &engine;
        outcome = begin(rollout, seen.has_inactive_links);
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
    group_policy_.reset();
    joins_.forget();
    Rollout& rollout = supervisor_.commit(std::move(proposal));
    kept_trees_.begin_sweep(rollout, seen.observation.tables, options.rejoin_time);
    return rollout;
}

Courier::Outcome Sweeper::begin(Rollout& rollout, bool has_inactive_links) {
    UnderWay sweep{
        rollout,
        {opensm_, courier_, rollout, {options_.stage_pause, last_write_}, has_inactive_links, log_},
        has_inactive_links};
    if (!rollout.advance(sweep.writer, NewLinks::Waiting)) return sweep.writer.outcome();
    if (rollout.is_staged() || (has_inactive_links && !rollout.stages().empty()))
        sweep.writer.await_packets_in_flight();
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

GroupTable Sweeper::groups_in(const Sweep& sweep) {
    if (!group_policy_)
        group_policy_.emplace(supervisor_.policy().rules, sweep.fabric(), sweep.lids(), log_);
    return kept_trees_.members().added_to(live_groups(opensm_.subn, sweep.fabric(), *group_policy_),
                                          sweep.fabric());
}

void Sweeper::route_group(Lid lid) {
    Rollout* rollout = supervisor_.controller().rollout();
    if (rollout == nullptr) throw RoutingError("the LFTs are not ibweave's");
    const Sweep& sweep = rollout->sweep();
    // In a sweep OpenSM asks for all groups under one hold of its lock, so none is deleted
    // meanwhile.
    const bool may_have_lost_groups = !under_way_ || !group_policy_;
    GroupTable groups = groups_in(sweep);
    groups.may_have_lost_groups = may_have_lost_groups;
    const MulticastTree& tree = rollout->trees().route(lid, groups);
    const std::optional<MulticastTree> in_the_way =
        under_way_ ? std::nullopt : joins_.tree_in_the_way(sweep.fabric(), lid, tree);
    install_tree(opensm_.subn, courier_.records, sweep.fabric(), lid, in_the_way.value_or(tree));
    joins_.note_installed(lid, tree);
    osm_log(&opensm_.log, OSM_LOG_VERBOSE, "ibweave: group %#06x routed, verified\n", number(lid));
    if (under_way_ || !(in_the_way || rollout->trees().has_postponed_trees())) return;
    observer_.is_epoch_confirmed = false;
    signal_reroute(opensm_);
}

void Sweeper::finish() {
    const ExclusiveLock lock(opensm_);
    const bool is_given_up = queue_watch_.end();
    observer_.is_epoch_confirmed = false;
    std::optional<UnderWay> sweep = std::move(under_way_);
    under_way_.reset();
    // OpenSM does not call the hook if it finds no switch.
    if (!sweep || is_given_up || !write_the_rest(*sweep)) {
        if (sweep) report_unfinished(sweep->writer.outcome());
        supervisor_.give_up(Status::State::Unfinished);
        return;
    }
    kept_trees_.note_as_written();
    end_in_success(sweep->rollout);
    if (!sick_bay_.hold_trials()) return;
    opensm_.subn.force_heavy_sweep = TRUE;
    osm_sm_signal(&opensm_.sm, OSM_SIGNAL_SWEEP);
}

bool Sweeper::write_the_rest(UnderWay& sweep) {
    const bool links_are_as_routed = !sweep.has_inactive_links || observer_.note_stuck_links();
    sweep.writer.note_opensms_writes(Attribute::Mft);
    if (!sweep.writer.confirm({Attribute::Mft}) || !sweep.writer.confirm_tops()) return false;
    kept_trees_.route(sweep.rollout.trees(), groups_in(sweep.rollout.sweep()));
    if (!links_are_as_routed && sweep.rollout.has_stages_left()) return false;
    return sweep.rollout.advance(sweep.writer, NewLinks::Active) && links_are_as_routed;
}

void Sweeper::end_in_success(const Rollout& rollout) {
    sweeps_unfinished_ = 0;
    courier_.is_insistent = false;
    // OpenSM reports SUBNET_UP after a sweep with errors too.
    had_errors_ = has_errors();
    observer_.is_epoch_confirmed = !had_errors_;
    const ReleasedLock released(opensm_);
    if (total_of(figures_of(rollout.stages())).after_activation) {
        // OpenSM has made its dumps already, and sets MulticastFDBTop only when it writes MFTs.
        osm_dump_all(&opensm_);
        osm_sm_signal(&opensm_.sm, OSM_SIGNAL_IDLE_TIME_PROCESS_REQUEST);
    }
    if (had_errors_)
        log_(Notice::SweepHadErrors,
             "the sweep had errors, so the next one starts from what the switches hold");
    supervisor_.confirm(rollout);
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
    if (sick_bay_.is_a_trial_due() || kept_trees_.calls_for_a_sweep()) {
        const ExclusiveLock lock(opensm_);
        signal_reroute(opensm_);
    }
    if (has_smps_outstanding(opensm_) || !courier_.has_heard_of_mfts()) return;
    const ExclusiveLock lock(opensm_);
    // Writes that have begun meanwhile will be heard of.
    if (!observer_.is_epoch_confirmed || has_smps_outstanding(opensm_) ||
        !joins_.note_unconfirmed_writes())
        return;
    observer_.is_epoch_confirmed = false;
    signal_reroute(opensm_);
}

}  // namespace ibweave
