// Joins OpenSM's sweep to the subnet object. In each heavy sweep OpenSM calls, in this order:
//   report_event(HEAVY_SWEEP_DONE)   discovery is over: choose the LIDs, read the state and policy
//   ucast_build_fwd_tables           the LIDs are set: route, prove, and fill the tables
//   mcast_build_stree                for each multicast LID, and again at each join or leave
//   report_event(SUBNET_UP)          the tables are written: save the state, prepare for faults
// No pointer into OpenSM's nodes or ports is kept from one call to the next.

#include "plugin/adapter.hpp"

#include <fmt/core.h>
#include <syslog.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "plugin/lid_step.hpp"
#include "plugin/live_fabric.hpp"
#include "plugin/multicast_step.hpp"
#include "plugin/options.hpp"
#include "plugin/path_steering.hpp"

#include "metrics/balance.hpp"
#include "plugin/lane_step.hpp"
#include "plugin/site_files.hpp"
#include "plugin/state_keeper.hpp"
#include "subnet/subnet.hpp"
#include "support/errors.hpp"
#include "support/stopwatch.hpp"

namespace ibweave {

namespace {

constexpr const char* engine_name = "ibweave";

void write_log(osm_log_t& log, Severity severity, const char* message) noexcept {
    const char* mark = severity == Severity::Error     ? "ERROR: "
                       : severity == Severity::Warning ? "warning: "
                                                       : "";
    osm_log(&log, severity == Severity::Error ? OSM_LOG_ERROR : OSM_LOG_INFO, "ibweave: %s%s\n",
            mark, message);
}

/// OpenSM is written in C, so every exception ends here.
template <typename Action>
bool attempt(osm_log_t& log, const char* consequence, Action action) noexcept {
    try {
        action();
        return true;
    } catch (const std::exception& error) {
        osm_log(&log, OSM_LOG_ERROR, "ibweave: ERROR: %s: %s\n", consequence, error.what());
    } catch (...) {
        write_log(log, Severity::Error, consequence);
    }
    return false;
}

PluginOptions read_options(const osm_subn_opt_t& theirs, const Log& log) {
    PluginOptions options = parse_plugin_options(
        theirs.event_plugin_options != nullptr ? theirs.event_plugin_options : "", log);
    Settings& settings = options.settings;
    if (settings.lmc.kind == LmcRequest::Kind::Unchanged) {
        settings.lmc = {LmcRequest::Kind::Fixed, theirs.lmc};
        if (settings.engine == Engine::Mlid && theirs.lmc == 0) {
            log(Severity::Warning,
                "at LMC 0 the mlid engine has one path to each host; set ibweave.lmc=auto for the "
                "full scheme");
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
    Adapter(osm_opensm_t& opensm, Methods (*choose_methods)(const Settings&))
        : opensm_(opensm),
          log_([&log = opensm.log](Severity severity, const std::string& message) {
              write_log(log, severity, message.c_str());
          }),
          options_(read_options(opensm.subn.opt, log_)),
          subnet_(options_.settings, log_, choose_methods(options_.settings)),
          state_(cache_directory(), subnet_, log_),
          lids_(opensm, options_.settings, log_),
          lanes_(opensm.subn, subnet_, options_, log_),
          multicast_(opensm.subn, subnet_, options_.policy_file, log_) {}

    osm_log_t& opensm_log() { return opensm_.log; }

    /// OpenSM calls this only if routing_engine names the engine.
    void set_up(osm_routing_engine_t& engine) {
        selected_ = true;
        if (options_.steer_paths)
            attempt(opensm_.log, "path queries are not steered",
                    [&] { steering_.emplace(opensm_, subnet_); });
        set_lane_hooks(engine);
        // Nothing that runs beside these hooks needs OpenSM's hop tables.
        engine.build_lid_matrices = [](void*) { return 0; };
        engine.ucast_build_fwd_tables = [](void* context) {
            auto& self = *static_cast<Adapter*>(context);
            return attempt(self.opensm_log(), "refused to route", [&] { self.route_unicast(); })
                       ? 0
                       : -1;
        };
        engine.mcast_build_stree = [](void* context, osm_mgrp_box_t* box) {
            auto& self = *static_cast<Adapter*>(context);
            return attempt(self.opensm_log(), "refused to route a group",
                           [&] { self.multicast_.route(*box); })
                       ? IB_SUCCESS
                       : IB_ERROR;
        };
    }

    void after_discovery() {
        if (!selected_) {
            if (!std::exchange(said_idle_, true))
                log_(Severity::Warning, "loaded, but idle: routing_engine does not name ibweave");
            return;
        }
        if (std::exchange(opensm_.subn.opt.use_ucast_cache, FALSE) != 0) {
            log_(
                Severity::Warning,
                "use_ucast_cache is turned off, as it would install tables that were not verified");
        }
        cl_plock_excl_acquire(&opensm_.lock);
        attempt(opensm_.log, "LIDs are left to OpenSM", [&] { lids_.run(); });
        if (!std::exchange(state_loaded_, true) || opensm_.subn.coming_out_of_standby != 0)
            attempt(opensm_.log, "routing afresh", [&] { state_.load(); });
        attempt(opensm_.log, "the last good policy stays in force", [&] { reload_policy(); });
        cl_plock_release(&opensm_.lock);
    }

    void after_sweep() {
        if (subnet_.routed()) report_unsafe_mix(subnet_.transition());
        save_state();
        if (!subnet_.routed()) return;
        attempt(opensm_.log, "the balance is not judged", [&] { subnet_.advise_on_balance(); });
        cl_plock_acquire(&opensm_.lock);
        attempt(opensm_.log, "the multicast balance is not judged",
                [&] { multicast_.advise_on_balance(); });
        cl_plock_release(&opensm_.lock);
        attempt(opensm_.log, "the next repair will be slow", [&] { subnet_.prepare_for_faults(); });
    }

    /// A standby's file may be a copy of the master's, which is newer than what it remembers.
    void save_state() noexcept {
        if (opensm_.subn.sm_state == IB_SMINFO_STATE_MASTER)
            attempt(opensm_.log, "the state is not saved", [&] { state_.save(); });
    }

private:
    void set_lane_hooks(osm_routing_engine_t& engine) const {
        static constexpr auto lanes_of = [](void* context) -> const LaneStep& {
            return static_cast<Adapter*>(context)->lanes_;
        };
        if (!lanes_.is_needed()) return;
        engine.path_sl = [](void* context, std::uint8_t level, ib_net16_t source,
                            ib_net16_t destination) {
            return lanes_of(context).path_level(level, Lid{cl_ntoh16(source)},
                                                Lid{cl_ntoh16(destination)});
        };
        engine.update_sl2vl = [](void* context, osm_physp_t* port, std::uint8_t in,
                                 std::uint8_t out, ib_slvl_table_t* map) {
            lanes_of(context).map_levels(*port, Port{in}, Port{out}, *map);
        };
        engine.update_vlarb = [](void* context, osm_physp_t* port, std::uint8_t,
                                 ib_vl_arb_table_t* table, unsigned length, unsigned block) {
            lanes_of(context).arbitrate(*port, block, {table->vl_entry, length});
        };
    }

    void reload_policy() {
        const auto rebalance = multicast_.reload_policy();
        if (!rebalance || !state_.is_raised(*rebalance)) return;
        renewal_ = Renewal::Afresh;
        multicast_.ask_for_rebalance();
    }

    void report_choice() {
        const std::pair choice(subnet_.engine(), subnet_.unicast().lanes.count);
        if (std::exchange(last_choice_, choice) == choice) return;
        log_(Severity::Information,
             fmt::format("topology: {}; lanes: {}; engine {}: {}", subnet_.topology(),
                         choice.second, to_string(choice.first), subnet_.reason()));
        report_site_files(opensm_.subn.opt, choice.first, log_);
    }

    /// Once in a sweep: as soon as it is known, which for the new trees is only at the end.
    void report_unsafe_mix(const std::optional<Transition>& transition) {
        if (transition && transition->safety == MixSafety::Unsafe &&
            !std::exchange(mix_reported_, true))
            log_(Severity::Warning, describe_mix(*transition));
    }

    void route_unicast() {
        Stopwatch stopwatch;
        std::optional<Fabric> fabric =
            read_live_fabric(opensm_.subn, Workers(options_.settings.threads), log_);
        if (!fabric) throw RoutingError("no switch has answered");
        if (const auto warning = unknown_rates_warning(*fabric)) log_(Severity::Warning, *warning);
        LidMap lids = read_live_lids(opensm_.subn, *fabric);
        multicast_.forget_fabric();
        subnet_.limit_lanes(lanes_.usable_lanes());
        subnet_.sweep(std::move(*fabric), std::move(lids), renewal_);
        install_unicast_tables();
        renewal_ = Renewal::Repair;
        log_(Severity::Information,
             fmt::format(
                 "engine {} routed {} switches and {} host ports at LMC {}, verified, in {:.3f} s",
                 to_string(subnet_.engine()), subnet_.fabric().switch_count(),
                 subnet_.fabric().host_count(), subnet_.lids().lmc(), stopwatch.lap()));
        report_choice();
        const std::optional<Transition> transition = subnet_.transition();
        if (transition) log_(Severity::Information, describe_rewrites(*transition));
        mix_reported_ = false;
        report_unsafe_mix(transition);
    }

    /// OpenSM does not wipe the tables between engines, so nothing is written until nothing can
    /// fail.
    void install_unicast_tables() {
        constexpr std::size_t rows_per_task = 64;
        const UnicastTables& tables = subnet_.unicast().tables;
        std::vector<std::uint8_t*> rows;
        for (const Switch& routed : subnet_.fabric().switches()) {
            const osm_switch_t& live = live_switch(opensm_.subn, routed.guid);
            if (live.max_lid_ho < number(tables.highest_lid())) {
                throw RoutingError("OpenSM's table for switch " + to_string(routed.guid) +
                                   " is too short");
            }
            rows.push_back(live.new_lft);
        }
        const auto copy = [&](std::size_t first, std::size_t end, unsigned) {
            tables.copy_rows(static_cast<SwitchIndex>(first),
                             std::span(rows).subspan(first, end - first));
        };
        Workers(options_.settings.threads).for_each_range(rows.size(), rows_per_task, copy);
    }

    osm_opensm_t& opensm_;
    Log log_;
    PluginOptions options_;
    Subnet subnet_;
    StateKeeper state_;
    LidStep lids_;
    LaneStep lanes_;
    MulticastStep multicast_;
    std::optional<PathSteering> steering_;
    bool selected_ = false;
    bool said_idle_ = false;
    bool state_loaded_ = false;
    bool mix_reported_ = false;
    std::pair<Engine, unsigned> last_choice_;
    Renewal renewal_ = Renewal::Repair;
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

void* create_adapter(osm_opensm_t* opensm, Methods (*choose_methods)(const Settings&)) noexcept {
    if (!layout_matches(*opensm)) {
        // Not even OpenSM's log can be found.
        const char* message =
            "ibweave: ERROR: built for another build of OpenSM; rebuild it with this one's headers";
        std::fprintf(stderr, "%s\n", message);
        syslog(LOG_ERR, "%s", message);
        return nullptr;
    }
    Adapter* created = nullptr;
    attempt(opensm->log, "cannot start", [&] {
        auto adapter = std::make_unique<Adapter>(*opensm, choose_methods);
        const external_routing_engine_module_t module{engine_name, set_up_engine, nullptr};
        if (osm_register_external_routing_engine(opensm, &module, adapter.get()) != CL_SUCCESS) {
            throw std::runtime_error("OpenSM did not accept the engine");
        }
        write_log(opensm->log, Severity::Information,
                  "version " IBWEAVE_VERSION ", built for " OSM_VERSION);
        created = adapter.release();
    });
    return created;
}

void destroy_adapter(void* adapter) noexcept {
    static_cast<Adapter*>(adapter)->save_state();
    delete static_cast<Adapter*>(adapter);
}

void report_event(void* adapter, osm_epi_event_id_t event, void* /*details*/) noexcept {
    auto& self = *static_cast<Adapter*>(adapter);
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE)
        attempt(self.opensm_log(), "LIDs are left to OpenSM", [&] { self.after_discovery(); });
    if (event == OSM_EVENT_ID_SUBNET_UP)
        attempt(self.opensm_log(), "the state is not saved", [&] { self.after_sweep(); });
}

}  // namespace ibweave
