#include "plugin/unicast_step.hpp"

#include <fmt/format.h>

#include "fabric/link_slowness.hpp"
#include "plugin/lft_blocks.hpp"
#include "plugin/mft_blocks.hpp"
#include "plugin/site_files.hpp"
#include "support/errors.hpp"
#include "support/stopwatch.hpp"

namespace ibweave {

namespace {

/// After so many in a row, OpenSM's own timer decides when to try again.
constexpr unsigned most_sweeps_at_once = 3;

}  // namespace

UnicastStep::UnicastStep(osm_opensm_t& opensm, SubnetDriver& subnet, Supervisor& supervisor,
                         const LiveOptions& options, Log log)
    : opensm_(opensm),
      subnet_(subnet),
      supervisor_(supervisor),
      log_(std::move(log)),
      writer_(opensm, subnet, options.stage_pause, log_) {}

void UnicastStep::read_switches(bool is_new_master) {
    is_among_stages_ = false;
    is_all_read_ = true;
    if (is_new_master) sweeps_unfinished_ = 0;
    if (is_new_master || has_unread_switches(opensm_)) tables_are_known_ = false;
    if (tables_are_known_) return;
    is_all_read_ =
        fetch_lfts(opensm_, is_new_master ? LftBlocks::All : LftBlocks::Unconfirmed, log_);
    if (opensm_.subn.opt.disable_multicast == 0) fetch_mfts(opensm_);
}

bool UnicastStep::may_route() {
    if (is_all_read_ || sweeps_unfinished_ == 0) return true;
    report_unfinished();
    return false;
}

void UnicastStep::route() {
    Stopwatch stopwatch;
    const bool tables_were_known = std::exchange(tables_are_known_, false);
    std::optional<LiveFabric> live = read_live_fabric(opensm_.subn, workers(), log_);
    if (!live) throw RoutingError("no switch has answered");
    if (const auto warning = unknown_rates_warning(live->fabric))
        log_(Notice::UnknownRates, *warning);
    LidMap lids = read_live_lids(opensm_.subn, live->fabric);

    // Without this, the cables that carry data are taken to be those that the state knows.
    has_inactive_links_ = !live->inactive.empty();
    std::optional<HeldTables> held;
    if (!tables_were_known || has_inactive_links_) held = held_tables(live->fabric);
    PoorCables poor{std::move(live->unhealthy)};
    CableEnds bounced;
    for (const CableEnd& end : live->inactive) {
        if (stuck_.contains(end))
            poor.stuck.insert(end);
        else if (tables_were_known)
            bounced.insert(end);
    }
    supervisor_.route(std::move(live->fabric), std::move(lids), held, std::move(poor), bounced);
    install_lfts(opensm_.subn, subnet_.fabric(), subnet_.unicast().lfts, workers());
    if (held) release_unowned_mlids(opensm_.sm, held->mfts.value());
    log_(Notice::Information,
         fmt::format(
             "engine {} routed {} switches and {} host ports at LMC {}, verified, in {:.3f} s",
             subnet_.engine().name(), subnet_.fabric().switch_count(),
             subnet_.fabric().host_count(), subnet_.lids().lmc(), stopwatch.lap()));
    report_choice();
    if (const std::optional<Transition> transition = subnet_.transition())
        log_(Notice::Information, describe_rewrites(*transition));
}

HeldTables UnicastStep::held_tables(const Fabric& fabric) {
    return {.lfts = held_lfts(opensm_.subn, fabric, workers()),
            .active_links = read_active_links(opensm_.subn, fabric),
            .mfts = held_mfts(opensm_.subn, fabric)};
}

void UnicastStep::report_choice() {
    const std::pair choice(&subnet_.engine(), subnet_.unicast().vls.count);
    if (std::exchange(last_choice_, choice) == choice) return;
    log_(Notice::Information,
         fmt::format("topology: {}; lanes: {}; engine {}: {}", subnet_.describe_topology(),
                     choice.second, choice.first->name(), subnet_.chosen().reason));
    report_site_files(opensm_.subn.opt, *choice.first, log_);
}

bool UnicastStep::begin_stages() {
    is_among_stages_ = writer_.begin();
    if (!is_among_stages_) report_unfinished();
    return is_among_stages_;
}

bool UnicastStep::finish_stages() {
    if (!std::exchange(is_among_stages_, false)) {
        tables_are_known_ = false;
        return false;
    }
    const bool links_are_as_routed = note_stuck_links();
    if (!writer_.finish(links_are_as_routed) || !links_are_as_routed) {
        report_unfinished();
        return false;
    }
    sweeps_unfinished_ = 0;
    const std::vector<StageFigures> stages = figures_of(subnet_.stages());
    const StageFigures total = total_of(stages);
    if (total.after_activation) {
        // OpenSM has made its dumps already, and sets MulticastFDBTop only when it writes MFTs.
        osm_dump_all(&opensm_);
        osm_sm_signal(&opensm_.sm, OSM_SIGNAL_IDLE_TIME_PROCESS_REQUEST);
    }
    if (!stages.empty())
        log_(total.safety == TransitionSafety::Unsafe ? Notice::UnsafeTransition
                                                      : Notice::Information,
             "written in " + describe_stages(stages));
    // OpenSM reports SUBNET_UP after a sweep with errors too.
    tables_are_known_ = opensm_.subn.subnet_initialization_error == 0;
    if (!tables_are_known_)
        log_(Notice::SweepHadErrors,
             "the sweep had errors, so the next one starts from what the switches hold");
    return true;
}

/// False if other links are stuck than the routing has avoided.
bool UnicastStep::note_stuck_links() {
    if (!has_inactive_links_) {
        stuck_.clear();
        return true;
    }
    const ExclusiveLock lock(opensm_);
    const CableEnds avoided = std::exchange(stuck_, read_inactive_ends(opensm_.subn));
    if (!stuck_.empty())
        log_(Notice::LinksStuck,
             fmt::format("{} cables between switches did not become Active, and get no routes "
                         "until they do",
                         stuck_.size() / 2));
    return avoided == stuck_;
}

void UnicastStep::report_unfinished() {
    log_(Notice::StagesUnfinished,
         "the change stops at a proven stage, and the next sweep goes on from what the switches "
         "hold");
    opensm_.subn.subnet_initialization_error = TRUE;
    if (++sweeps_unfinished_ <= most_sweeps_at_once) osm_sm_signal(&opensm_.sm, OSM_SIGNAL_SWEEP);
}

void UnicastStep::ask_for_reroute() {
    tables_are_known_ = false;
    signal_reroute(opensm_);
}

}  // namespace ibweave
