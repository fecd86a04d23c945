// Joins OpenSM's sweep to the driver. In each heavy sweep OpenSM calls, in this order:
//   report_event(HEAVY_SWEEP_DONE)   discovery is over: read the state and policy, choose the LIDs
//   ucast_build_fwd_tables           the LIDs are set: route, prove, and fill the tables
//   mcast_build_stree                for each multicast LID, and again at each join or leave
//   report_event(SUBNET_UP)          the tables are written: save the state, prepare for faults
// No pointer into OpenSM's nodes or ports is kept from one call to the next.

#include "plugin/adapter.hpp"

#include <fmt/core.h>
#include <syslog.h>

#include <cstdio>
#include <memory>

#include "plugin/lft_reader.hpp"
#include "plugin/lid_step.hpp"
#include "plugin/live_fabric.hpp"
#include "plugin/multicast_step.hpp"
#include "plugin/options.hpp"
#include "plugin/path_steering.hpp"

#include "metrics/balance.hpp"
#include "plugin/site_files.hpp"
#include "plugin/state_keeper.hpp"
#include "plugin/vl_step.hpp"
#include "support/errors.hpp"
#include "support/stopwatch.hpp"

namespace ibweave {

namespace {

constexpr const char* engine_name = "ibweave";

/// The code comes last, so the text is cut short of the 4,096 bytes that OpenSM gives a line.
void write_log(osm_log_t& log, Notice notice, const char* text,
               const char* cause = nullptr) noexcept {
    if (notice == Notice::Information) {
        osm_log(&log, OSM_LOG_INFO, "ibweave: %s\n", text);
        return;
    }
    const bool error = is_error(notice);
    osm_log(&log, error ? OSM_LOG_ERROR : OSM_LOG_INFO, "ibweave: %s: %.3900s%s%.3900s [IBW%u]\n",
            error ? "ERROR" : "warning", text, cause != nullptr ? ": " : "",
            cause != nullptr ? cause : "", number(notice));
}

/// OpenSM is written in C, so every exception ends here.
template <typename Action>
bool attempt(osm_log_t& log, Notice notice, const char* consequence, Action action) noexcept {
    try {
        action();
        return true;
    } catch (const std::exception& error) {
        write_log(log, notice, consequence, error.what());
    } catch (...) {
        write_log(log, notice, consequence);
    }
    return false;
}

PluginOptions read_options(const osm_subn_opt_t& theirs, const Log& log) {
    PluginOptions options = parse_plugin_options(
        theirs.event_plugin_options != nullptr ? theirs.event_plugin_options : "", log);
    Settings& settings = options.settings;
    if (settings.lmc.kind == LmcRequest::Kind::Unchanged) {
        settings.lmc = {LmcRequest::Kind::Fixed, theirs.lmc};
        const Engine* engine = find_engine(settings.engine);
        if (engine != nullptr && engine->traits().needs_lid_offsets && theirs.lmc == 0) {
            log(Notice::LmcTooSmall, fmt::format("at LMC 0 the {} engine has one path to each "
                                                 "host; set ibweave.lmc=auto for the full scheme",
                                                 engine->name()));
        }
    }
    settings.lmc_for_switches = theirs.lmc_esp0 != 0;
    settings.replace_unsuited_engine = true;
    return options;
}

/// Found as OpenSM finds it, which keeps the answer to itself.
const char* cache_directory() {
    const char* named = std::getenv("OSM_CACHE_DIR");
    return named != nullptr && *named != 0 ? named : OSM_DEFAULT_CACHE_DIR;
}

class Adapter {
public:
    Adapter(osm_opensm_t& opensm, Algorithms algorithms)
        : opensm_(opensm),
          log_([&log = opensm.log](Notice notice, const std::string& message) {
              write_log(log, notice, message.c_str());
          }),
          options_(read_options(opensm.subn.opt, log_)),
          subnet_(options_.settings, log_, std::move(algorithms)),
          state_(cache_directory(), subnet_, log_),
          lids_(opensm, subnet_, log_),
          vls_(opensm.subn, subnet_, options_, log_),
          multicast_(opensm.subn, subnet_, options_.policy_file, log_) {}

    osm_log_t& opensm_log() { return opensm_.log; }

    /// OpenSM calls this only if routing_engine names the engine.
    void set_up(osm_routing_engine_t& engine) {
        selected_ = true;
        if (options_.steer_paths)
            attempt(opensm_.log, Notice::PathsNotSteered, "path queries are not steered",
                    [&] { steering_.emplace(opensm_, subnet_); });
        set_vl_hooks(engine);
        // Nothing that runs beside these hooks needs OpenSM's hop tables.
        engine.build_lid_matrices = [](void*) { return 0; };
        engine.ucast_build_fwd_tables = [](void* context) {
            auto& self = *static_cast<Adapter*>(context);
            return attempt(self.opensm_log(), Notice::RefusedToRoute, "refused to route",
                           [&] { self.route_unicast(); })
                       ? 0
                       : -1;
        };
        engine.mcast_build_stree = [](void* context, osm_mgrp_box_t* box) {
            auto& self = *static_cast<Adapter*>(context);
            return attempt(self.opensm_log(), Notice::RefusedGroup, "refused to route a group",
                           [&] { self.multicast_.route(*box); })
                       ? IB_SUCCESS
                       : IB_ERROR;
        };
    }

    void after_discovery() {
        if (!selected_) {
            if (!std::exchange(said_idle_, true))
                log_(Notice::PluginIdle, "loaded, but idle: routing_engine does not name ibweave");
            return;
        }
        if (std::exchange(opensm_.subn.opt.use_ucast_cache, FALSE) != 0) {
            log_(
                Notice::UcastCacheOff,
                "use_ucast_cache is turned off, as it would install tables that were not verified");
        }
        const bool is_new =
            !std::exchange(state_loaded_, true) || opensm_.subn.coming_out_of_standby != 0;
        if (is_new) lfts_are_known_ = false;
        if (!lfts_are_known_) {
            attempt(opensm_.log, Notice::LftsUnread, "the LFTs could not be read", [&] {
                fetch_lfts(opensm_, is_new ? LftBlocks::All : LftBlocks::Unconfirmed, log_);
            });
        }
        const ExclusiveLock lock(opensm_);
        attempt(opensm_.log, Notice::LidsLeftToOpenSm, "LIDs are left to OpenSM",
                [&] { lids_.run(); });
        if (is_new)
            attempt(opensm_.log, Notice::StateNotLoaded, "routing afresh", [&] { state_.load(); });
        attempt(opensm_.log, Notice::PolicyRefused, "the last good policy stays in force",
                [&] { reload_policy(); });
    }

    /// The console's `reroute` runs the unicast hook alone, but the trees have to be proven beside
    /// the new LFTs. This is what a heavy sweep would do next.
    void after_reroute() {
        if (!selected_) return;
        if (opensm_.subn.opt.disable_multicast == 0) {
            osm_mcast_mgr_process(&opensm_.sm, TRUE);
            wait_for_pending_transactions(&opensm_.stats);
        }
        after_sweep();
    }

    void after_sweep() {
        multicast_.end_sweep();
        if (subnet_.routed()) report_if_unsafe(subnet_.transition());
        save_state();
        if (!subnet_.routed()) return;
        attempt(opensm_.log, Notice::BalanceNotJudged, "the balance is not judged",
                [&] { subnet_.advise_on_balance(); });
        // OpenSM reports SUBNET_UP after a sweep with errors too.
        lfts_are_known_ = opensm_.subn.subnet_initialization_error == 0;
        if (!lfts_are_known_) {
            log_(Notice::SweepHadErrors,
                 "the sweep had errors, so the next one starts from what the switches hold");
            return;
        }
        attempt(opensm_.log, Notice::RepairNotPrepared, "the next repair will be slow",
                [&] { subnet_.prepare_for_faults(); });
    }

    /// A standby's file may be a copy of the master's, which is newer than what it remembers.
    void save_state() noexcept {
        if (opensm_.subn.sm_state == IB_SMINFO_STATE_MASTER)
            attempt(opensm_.log, Notice::StateNotSaved, "the state is not saved",
                    [&] { state_.save(); });
    }

private:
    void set_vl_hooks(osm_routing_engine_t& engine) const {
        static constexpr auto vls_of = [](void* context) -> const VlStep& {
            return static_cast<Adapter*>(context)->vls_;
        };
        if (!vls_.is_needed()) return;
        engine.path_sl = [](void* context, std::uint8_t sl, ib_net16_t source,
                            ib_net16_t destination) {
            return vls_of(context).path_sl(sl, Lid{cl_ntoh16(source)}, Lid{cl_ntoh16(destination)});
        };
        engine.update_sl2vl = [](void* context, osm_physp_t* port, std::uint8_t in,
                                 std::uint8_t out, ib_slvl_table_t* map) {
            vls_of(context).map_sls(*port, Port{in}, Port{out}, *map);
        };
        engine.update_vlarb = [](void* context, osm_physp_t* port, std::uint8_t,
                                 ib_vl_arb_table_t* table, unsigned length, unsigned block) {
            vls_of(context).arbitrate(*port, block, {table->vl_entry, length});
        };
    }

    void reload_policy() {
        const auto rebalance = multicast_.reload_policy();
        if (rebalance && state_.is_raised(*rebalance)) subnet_.ask_for_rebalance();
    }

    void report_choice() {
        const std::pair choice(&subnet_.engine(), subnet_.unicast().vls.count);
        if (std::exchange(last_choice_, choice) == choice) return;
        log_(Notice::Information,
             fmt::format("topology: {}; lanes: {}; engine {}: {}", subnet_.describe_topology(),
                         choice.second, choice.first->name(), subnet_.chosen().reason));
        report_site_files(opensm_.subn.opt, *choice.first, log_);
    }

    /// Once in a sweep: as soon as it is known, which for the new trees is only at the end.
    void report_if_unsafe(const std::optional<Transition>& transition) {
        if (transition && transition->safety == TransitionSafety::Unsafe &&
            !std::exchange(unsafe_reported_, true))
            log_(Notice::UnsafeTransition, describe_safety(*transition));
    }

    void route_unicast() {
        Stopwatch stopwatch;
        const bool lfts_were_known = std::exchange(lfts_are_known_, false);
        const Workers workers(options_.settings.threads);
        std::optional<Fabric> fabric = read_live_fabric(opensm_.subn, workers, log_);
        if (!fabric) throw RoutingError("no switch has answered");
        if (const auto warning = unknown_rates_warning(*fabric))
            log_(Notice::UnknownRates, *warning);
        LidMap lids = read_live_lids(opensm_.subn, *fabric);
        multicast_.begin_sweep();
        subnet_.limit_vls(vls_.usable_vls());
        std::optional<HeldLfts> held;
        if (!lfts_were_known) held = held_lfts(opensm_.subn, *fabric, workers);
        subnet_.route_unicast(std::move(*fabric), std::move(lids), held);
        install_lfts();
        log_(Notice::Information,
             fmt::format(
                 "engine {} routed {} switches and {} host ports at LMC {}, verified, in {:.3f} s",
                 subnet_.engine().name(), subnet_.fabric().switch_count(),
                 subnet_.fabric().host_count(), subnet_.lids().lmc(), stopwatch.lap()));
        report_choice();
        const std::optional<Transition> transition = subnet_.transition();
        if (transition) log_(Notice::Information, describe_rewrites(*transition));
        unsafe_reported_ = false;
        report_if_unsafe(transition);
    }

    /// OpenSM does not wipe the tables between engines, so nothing is written until nothing can
    /// fail.
    void install_lfts() {
        constexpr std::size_t rows_per_task = 64;
        const Lfts& lfts = subnet_.unicast().lfts;
        std::vector<std::uint8_t*> rows;
        for (const Switch& routed : subnet_.fabric().switches()) {
            const osm_switch_t& live = live_switch(opensm_.subn, routed.guid);
            if (live.max_lid_ho < number(lfts.highest_lid())) {
                throw RoutingError("OpenSM's table for switch " + to_string(routed.guid) +
                                   " is too short");
            }
            rows.push_back(live.new_lft);
        }
        const auto copy = [&](std::size_t first, std::size_t end, unsigned) {
            lfts.copy_rows(static_cast<SwitchIndex>(first),
                           std::span(rows).subspan(first, end - first));
        };
        Workers(options_.settings.threads).for_each_range(rows.size(), rows_per_task, copy);
    }

    osm_opensm_t& opensm_;
    Log log_;
    PluginOptions options_;
    SubnetDriver subnet_;
    StateKeeper state_;
    LidStep lids_;
    VlStep vls_;
    MulticastStep multicast_;
    std::optional<PathSteering> steering_;
    bool selected_ = false;
    bool said_idle_ = false;
    bool state_loaded_ = false;
    bool lfts_are_known_ = false;  ///< The switches have confirmed all of the driver's last LFTs.
    bool unsafe_reported_ = false;
    std::pair<const Engine*, unsigned> last_choice_;
};

/// OpenSM compares version strings only. A build with other options has the same string, but its
/// members lie elsewhere, and then these pointers to them do not match.
bool layout_matches(const osm_opensm_t& opensm) {
    return opensm.sm.p_log == &opensm.log && opensm.sm.p_lock == &opensm.lock &&
           opensm.sm.p_subn == &opensm.subn && opensm.sm.lid_mgr.p_subn == &opensm.subn;
}

int set_up_engine(osm_routing_engine_t* engine, osm_opensm_t* /*opensm*/) {
    static_cast<Adapter*>(engine->context)->set_up(*engine);
    return 0;
}

}  // namespace

void* create_adapter(osm_opensm_t* opensm, Algorithms (*choose_algorithms)()) noexcept {
    if (!layout_matches(*opensm)) {
        // Not even OpenSM's log can be found.
        const char* message =
            "ibweave: ERROR: built for another build of OpenSM; rebuild it with this one's headers";
        std::fprintf(stderr, "%s [IBW%u]\n", message, number(Notice::OtherOpenSmBuild));
        syslog(LOG_ERR, "%s [IBW%u]", message, number(Notice::OtherOpenSmBuild));
        return nullptr;
    }
    Adapter* created = nullptr;
    attempt(opensm->log, Notice::CannotStart, "cannot start", [&] {
        auto adapter = std::make_unique<Adapter>(
            *opensm, choose_algorithms != nullptr ? choose_algorithms() : Algorithms{});
        const external_routing_engine_module_t module{engine_name, set_up_engine, nullptr};
        if (osm_register_external_routing_engine(opensm, &module, adapter.get()) != CL_SUCCESS)
            throw std::runtime_error("OpenSM did not accept the engine");
        write_log(opensm->log, Notice::Information,
                  "version " IBWEAVE_VERSION ", built for " OSM_VERSION);
        created = adapter.release();
    });
    return created;
}

void destroy_adapter(void* adapter) noexcept {
    static_cast<Adapter*>(adapter)->save_state();
    delete static_cast<Adapter*>(adapter);
}

void report_event(void* adapter, osm_epi_event_id_t event, void* details) noexcept {
    auto& self = *static_cast<Adapter*>(adapter);
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE)
        attempt(self.opensm_log(), Notice::LidsLeftToOpenSm, "LIDs are left to OpenSM",
                [&] { self.after_discovery(); });
    if (event == OSM_EVENT_ID_SUBNET_UP)
        attempt(self.opensm_log(), Notice::StateNotSaved, "the state is not saved",
                [&] { self.after_sweep(); });
    if (event == OSM_EVENT_ID_UCAST_ROUTING_DONE &&
        reinterpret_cast<std::uintptr_t>(details) == UCAST_ROUTING_REROUTE)
        attempt(self.opensm_log(), Notice::StateNotSaved, "the state is not saved",
                [&] { self.after_reroute(); });
}

}  // namespace ibweave
