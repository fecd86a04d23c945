#include "plugin/sweeper.hpp"

#include "plugin/lft_blocks.hpp"
#include "plugin/live_groups.hpp"
#include "plugin/mft_blocks.hpp"

namespace ibweave {

namespace {

/// After so many in a row, OpenSM's own timer decides when to try again.
constexpr unsigned most_sweeps_at_once = 3;

}  // namespace

Sweeper::Sweeper(osm_opensm_t& opensm, Supervisor& supervisor, const LiveOptions& options,
                 VlStep& vls)
    : opensm_(opensm),
      supervisor_(supervisor),
      options_(options),
      vls_(vls),
      log_(supervisor.log()),
      observer_(opensm, log_) {}

void Sweeper::read_switches(bool is_new_master) {
    under_way_.reset();
    if (is_new_master) sweeps_unfinished_ = 0;
    observer_.read_switches(is_new_master);
}

bool Sweeper::route(SiteFiles& site, osm_routing_engine_t& engine) {
    under_way_.reset();
    // It is not known whether a switch has taken the last stage.
    if (!observer_.is_all_read && sweeps_unfinished_ > 0) {
        report_unfinished();
        return false;
    }
    Stopwatch stopwatch;
    LiveOptions options = options_;
    options.settings.vls = vls_.usable_vls();
    const Observer::Seen seen = observer_.observe(supervisor_.controller(), site.lists(log_),
                                                  Workers(options.settings.threads));
    observer_.is_epoch_confirmed = false;
    Proposal proposal = supervisor_.propose(seen.observation, seen.bounced, options);
    const Sweep& sweep = *proposal.sweep;
    install_lfts(opensm_.subn, sweep.fabric(), sweep.unicast().lfts, sweep.scene().request.workers);
    if (const auto& read = seen.observation.tables)
        release_unowned_mlids(opensm_.sm, read->mfts.value());
    const Engine& chosen = *sweep.lfts().engine;
    log_(Notice::Information,
         fmt::format(
             "engine {} routed {} switches and {} host ports at LMC {}, verified, in {:.3f} s",
             chosen.name(), sweep.fabric().switch_count(), sweep.fabric().host_count(),
             sweep.lids().lmc(), stopwatch.lap()));
    if (std::exchange(last_engine_, &chosen) != &chosen) site.report(chosen, log_);
    group_policy_.reset();
    Rollout& rollout = supervisor_.commit(std::move(proposal));
    // The SA answers between stages, and asks only this engine for SLs.
    opensm_.routing_engine_used = &engine;
    return begin(rollout, seen.has_inactive_links);
}

bool Sweeper::begin(Rollout& rollout, bool has_inactive_links) {
    StageWriter writer(opensm_, rollout, options_.stage_pause, last_write_, log_);
    if (!rollout.advance(writer, NewLinks::Waiting)) {
        report_unfinished();
        return false;
    }
    if (!rollout.stages().empty()) writer.await_packets_in_flight();
    vls_.report_replaced_settings();
    under_way_.emplace(
        UnderWay{rollout, std::move(writer), has_inactive_links, vls_.show_due_vls()});
    return true;
}

void Sweeper::show_running_vls() {
    const ExclusiveLock lock(opensm_);
    if (under_way_) VlStep::show_running_vls(std::exchange(under_way_->running_vls, {}));
}

void Sweeper::route_group(Lid lid) {
    Rollout* rollout = supervisor_.controller().rollout();
    if (rollout == nullptr) throw RoutingError("the LFTs are not ibweave's");
    const Sweep& sweep = rollout->sweep();
    // In a sweep OpenSM asks for all groups under one hold of its lock, so none is deleted
    // meanwhile.
    const bool may_have_lost_groups = !under_way_ || !group_policy_;
    if (!group_policy_)
        group_policy_.emplace(supervisor_.policy().rules, sweep.fabric(), sweep.lids(), log_);
    GroupTable groups = live_groups(opensm_.subn, sweep.fabric(), *group_policy_);
    groups.may_have_lost_groups = may_have_lost_groups;
    install_tree(opensm_.subn, sweep.fabric(), lid, rollout->trees().route(lid, groups));
    osm_log(&opensm_.log, OSM_LOG_VERBOSE, "ibweave: group %#06x routed, verified\n", number(lid));
    if (under_way_ || !rollout->trees().has_postponed_trees()) return;
    observer_.is_epoch_confirmed = false;
    signal_reroute(opensm_);
}

void Sweeper::finish() {
    observer_.is_epoch_confirmed = false;
    std::optional<UnderWay> sweep = std::move(under_way_);
    under_way_.reset();
    // OpenSM does not call the hook if it finds no switch.
    if (!sweep || !write_the_rest(*sweep)) {
        if (sweep) report_unfinished();

        supervisor_.give_up(Status::State::Unfinished);
        return;
    }
    sweeps_unfinished_ = 0;
    if (total_of(figures_of(sweep->rollout.stages())).after_activation) {
        // OpenSM has made its dumps already, and sets MulticastFDBTop only when it writes MFTs.
        osm_dump_all(&opensm_);
        osm_sm_signal(&opensm_.sm, OSM_SIGNAL_IDLE_TIME_PROCESS_REQUEST);
    }
    // OpenSM reports SUBNET_UP after a sweep with errors too.
    const bool had_errors = opensm_.subn.subnet_initialization_error != 0;
    observer_.is_epoch_confirmed = !had_errors;
    if (had_errors)
        log_(Notice::SweepHadErrors,
             "the sweep had errors, so the next one starts from what the switches hold");
    supervisor_.confirm(sweep->rollout);
}

bool Sweeper::write_the_rest(UnderWay& sweep) {
    const ExclusiveLock lock(opensm_);
    const bool links_are_as_routed = !sweep.has_inactive_links || observer_.note_stuck_links();
    if (!sweep.writer.confirm_opensms_writes()) return false;
    if (!links_are_as_routed && sweep.rollout.has_stages_left()) return false;
    return sweep.rollout.advance(sweep.writer, NewLinks::Active) && links_are_as_routed;
}

void Sweeper::report_unfinished() {
    log_(Notice::StagesUnfinished,
         "the change stops at a proven stage, and the next sweep goes on from what the switches "
         "hold");
    opensm_.subn.subnet_initialization_error = TRUE;
    if (++sweeps_unfinished_ <= most_sweeps_at_once) osm_sm_signal(&opensm_.sm, OSM_SIGNAL_SWEEP);
}

}  // namespace ibweave
