// Joins OpenSM's sweep to the supervisor. In each heavy sweep OpenSM calls, in this order:
//   report_event(HEAVY_SWEEP_START)  note what the switches have left unconfirmed
//   report_event(HEAVY_SWEEP_DONE)   discovery is over: read the options and state, choose the LIDs
//   ucast_build_fwd_tables           the LIDs are set: route, prove, and write the first stages
//   report_event(UCAST_ROUTING_DONE) confirm what OpenSM has written itself
//   mcast_build_stree                for each multicast LID, and again at each join or leave
//   report_event(SUBNET_UP)          the links are Active: write the other stages
// Between sweeps the caretaker works instead. A further thread watches the SM's state, the files
// and the flap holds, and asks OpenSM for the sweeps that they need. No pointer into OpenSM's nodes
// or ports is kept from one sweep to the next.

#include "plugin/adapter.hpp"

#include <fmt/format.h>
#include <syslog.h>

#include <cstdio>
#include <memory>

#include "plugin/configuration.hpp"
#include "plugin/layout_guard.hpp"
#include "plugin/lid_step.hpp"
#include "plugin/path_steering.hpp"
#include "plugin/site_files.hpp"
#include "plugin/sweeper.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

constexpr const char* engine_name = "ibweave";
constexpr const char* other_build =
    "built for another build of OpenSM; rebuild it with this one's headers";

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

template <typename Action, typename Report>
bool report_failure(Action action, Report report) noexcept {
    try {
        action();
        return true;
    } catch (const std::exception& error) {
        report(error.what());
    } catch (...) {
        report("an unknown error");
    }
    return false;
}

const char* name_of_sm_state(unsigned state) {
    return std::array{"not_active", "discovering", "standby", "master"}.at(std::min(state, 3U));
}

/// Until the LID manager has run, the ports name the master that set them up last.
LastMaster last_master(const osm_subn_t& subnet) {
    const osm_port_t* port = osm_get_port_by_guid(&subnet, subnet.sm_port_guid);
    if (port == nullptr || port->p_physp->port_info.master_sm_base_lid == 0)
        return LastMaster::Unknown;
    const ib_port_info_t& info = port->p_physp->port_info;
    return info.master_sm_base_lid == info.base_lid ? LastMaster::ThisPort
                                                    : LastMaster::AnotherPort;
}

class Adapter {
public:
    Adapter(osm_opensm_t& opensm, Algorithms algorithms)
        : opensm_(opensm),
          supervisor_(
              cache_directory(), "plugin",
              [&log = opensm.log](Notice notice, const std::string& line) {
                  write_log(log, notice, line.c_str());
              },
              std::move(algorithms)),
          configuration_(opensm.subn.opt, supervisor_.board(), log_),
          lids_(opensm, options().settings, log_),
          vls_(opensm.subn, supervisor_.controller(), options(), log_),
          sweeper_(opensm, supervisor_, options(), vls_),
          watcher_(std::in_place, [this] { watch(); }) {}

    /// OpenSM is written in C, so every exception ends here.
    template <typename Action>
    bool attempt(Notice notice, const char* consequence, Action action) noexcept {
        return report_failure(action, [&](const char* cause) {
            write_log(opensm_.log, notice, consequence, cause);
            report_failure(
                [&] {
                    supervisor_.board().note(notice, fmt::format("{}: {}", consequence, cause));
                },
                [](const char*) {});
        });
    }

    /// OpenSM calls this only if routing_engine names the engine.
    void set_up(osm_routing_engine_t& engine) {
        engine_ = &engine;
        sweeper_.courier().listen();
        attempt(Notice::NothingBetweenSweeps, "faults and joins are left to OpenSM's sweeps", [&] {
            if (const char* structure = find_mismatch_for_the_caretaker(opensm_))
                throw Error("OpenSM's {} is not as the plugin was built for", structure);
            sweeper_.employ_caretaker();
        });
        is_named_ = true;
        if (options().settings.steer_paths)
            attempt(Notice::PathsNotSteered, "path queries are not steered",
                    [&] { steering_.emplace(opensm_, supervisor_.controller()); });
        set_vl_hooks(engine);
        // Nothing that runs beside these hooks needs OpenSM's hop tables.
        engine.build_lid_matrices = [](void*) { return 0; };
        engine.ucast_build_fwd_tables = [](void* context) {
            return static_cast<Adapter*>(context)->route_unicast() ? 0 : -1;
        };
        engine.mcast_build_stree = [](void* context, osm_mgrp_box_t* box) {
            auto& self = *static_cast<Adapter*>(context);
            return self.attempt(Notice::RefusedGroup, "refused to route a group",
                                [&] { self.sweeper_.route_group(Lid{box->mlid}); })
                       ? IB_SUCCESS
                       : IB_ERROR;
        };
    }

    void before_discovery() {
        if (engine_ == nullptr || is_mismatched_) return;
        if (mad_wrapper_matches(opensm_)) return sweeper_.start();
        Interception::stand_down();
        note_mismatch("osm_madw_t");
    }

    /// Files are waited for here, where OpenSM's lock is free.
    void after_discovery() {
        if (engine_ == nullptr) {
            if (!std::exchange(said_idle_, true))
                log_(Notice::PluginIdle, "loaded, but idle: routing_engine does not name ibweave");
            return;
        }
        if (const ExclusiveLock lock(opensm_); !has_our_layout()) return;
        const Sweeper::Turn turn(sweeper_);
        attempt(Notice::OptionIgnored, "the options are not reloaded",
                [&] { configuration_.reload(); });
        if (std::exchange(opensm_.subn.opt.use_ucast_cache, FALSE) != 0) {
            log_(
                Notice::UcastCacheOff,
                "use_ucast_cache is turned off, as it would install tables that were not verified");
        }
        attempt(Notice::GuidFileIgnored, "the files are not read", [&] {
            supervisor_.follow_files(options());
            site_.follow();
        });
        const bool is_new = begins_a_term();
        attempt(Notice::LftsUnread, "the tables could not be read",
                [&] { sweeper_.read_switches(is_new); });
        attempt(Notice::LidsLeftToOpenSm, "LIDs are left to OpenSM", [&] {
            lids_.run(supervisor_.controller(), site_.lists(log_nothing),
                      Workers(options().settings.threads));
        });
        if (!is_new) return;
        std::optional<StoredState> stored;
        attempt(Notice::StateNotLoaded, "routing afresh",
                [&] { stored = supervisor_.load_state(sm_port()); });
        const ExclusiveLock lock(opensm_);
        supervisor_.take_charge(std::move(stored), last_master(opensm_.subn));
    }

    void after_unicast() { sweeper_.confirm_unicast(); }

    /// The console's `reroute` runs the unicast hook alone, but the trees have to be proven beside
    /// the new LFTs. This is what a heavy sweep would do next.
    void after_reroute() {
        if (engine_ == nullptr) return;
        if (opensm_.subn.opt.disable_multicast == 0) {
            osm_mcast_mgr_process(&opensm_.sm, TRUE);
            wait_for_pending_transactions(&opensm_.stats);
        }
        osm_dump_all(&opensm_);
        after_sweep();
    }

    void after_sweep() {
        was_taking_over_ = false;
        if (engine_ == nullptr) return;
        if (opensm_.routing_engine_used != engine_) {
            sweeper_.forget();
            give_up(Status::State::Replaced);
        } else if (!attempt(Notice::StagesUnfinished, "the stages are not all written",
                            [&] { sweeper_.finish(); })) {
            give_up(Status::State::Unfinished);
            const ExclusiveLock lock(opensm_);
            sweeper_.break_off();
        }
    }

    void stop() noexcept {
        watcher_.reset();
        sweeper_.dismiss_caretaker();
        // A standby's file may be a copy of the master's, which is newer than what it remembers.
        if (with_sm_state(opensm_, std::identity()) == IB_SMINFO_STATE_MASTER)
            attempt(Notice::StateNotSaved, "the state is not saved",
                    [&] { supervisor_.save_state(); });
        if (sm_port() != Guid{}) supervisor_.cache().publish_as(sm_port());
        give_up(Status::State::Stopped);
    }

private:
    const LiveOptions& options() const { return configuration_.options(); }
    Guid sm_port() const { return Guid{cl_ntoh64(opensm_.subn.sm_port_guid)}; }

    /// OpenSM says that it comes out of standby until one of its sweeps has run to the end.
    bool begins_a_term() {
        const bool is_first = !std::exchange(state_loaded_, true);
        const bool is_taking_over = opensm_.subn.coming_out_of_standby != 0;
        const bool has_begun = was_taking_over_.exchange(is_taking_over);
        return is_first || (is_taking_over && !has_begun);
    }

    /// OpenSM gives a plugin no timer, and calls a standby's not at all.
    void watch() noexcept {
        attempt(Notice::StatusNotSaved, "the policy is not watched", [&] {
            const bool is_master = with_sm_state(opensm_, [&](unsigned state) {
                supervisor_.board().update([&](Status& status) { show_sm_state(state, status); });
                if (state == IB_SMINFO_STATE_STANDBY) was_taking_over_ = false;
                return state == IB_SMINFO_STATE_MASTER;
            });
            if (sm_port() != Guid{}) supervisor_.cache().publish_as(sm_port());
            if (!is_master) return;
            sweeper_.watch();
            ask_for_due_sweep();
        });
    }

    void show_sm_state(unsigned state, Status& status) const {
        status.sm_state = name_of_sm_state(state);
        if (state != IB_SMINFO_STATE_MASTER)
            status.state = state == IB_SMINFO_STATE_DISCOVERING ? Status::State::Starting
                                                                : Status::State::Standby;
        else if (!is_named_)
            status.state = Status::State::Idle;
    }

    /// OpenSM ignores the traps of a port that keeps flapping, so a hold ends only with a
    /// discovery.
    void ask_for_due_sweep() {
        const bool needs_discovery = supervisor_.has_a_hold_ended();
        if (!needs_discovery && !supervisor_.has_a_new_intent()) return;
        // A rebalance is often asked for just after one of these has changed.
        site_.refresh();
        const ExclusiveLock lock(opensm_);
        if (needs_discovery) opensm_.subn.force_heavy_sweep = TRUE;
        signal_reroute(opensm_);
    }

    void give_up(Status::State state) noexcept {
        attempt(Notice::StatusNotSaved, "the status is out of date",
                [&] { supervisor_.give_up(state); });
    }

    /// The first groups are made only after discovery, so this is asked twice in a sweep.
    bool has_our_layout() {
        const char* structure = is_mismatched_ ? nullptr : find_mismatched_structure(opensm_.subn);
        if (structure != nullptr) note_mismatch(structure);
        return !is_mismatched_;
    }

    void note_mismatch(const char* structure) {
        is_mismatched_ = true;
        attempt(Notice::OtherOpenSmBuild, other_build,
                [&] { throw Error("its {} differs", structure); });
    }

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
            auto& self = *static_cast<Adapter*>(context);
            self.vls_.map_sls(*port, Port{in}, Port{out}, *map);
            self.attempt(Notice::StagesUnfinished, "an SL-to-VL table is not checked", [&] {
                self.vls_.note_map(*port, Port{in}, *map, self.sweeper_.courier().records);
            });
        };
        engine.update_vlarb = [](void* context, osm_physp_t* port, std::uint8_t,
                                 ib_vl_arb_table_t* table, unsigned length, unsigned block) {
            vls_of(context).arbitrate(*port, block, {table->vl_entry, length});
        };
    }

    /// True if OpenSM is to go on with the sweep.
    bool route_unicast() {
        if (!has_our_layout()) {
            give_up(Status::State::Refusing);
            return false;
        }
        if (hidden_fallback_ != nullptr) engine_->next = std::exchange(hidden_fallback_, nullptr);
        bool goes_on = false;
        bool is_stale = false;
        bool has_no_lfts = false;
        const bool has_no_error = attempt(Notice::RefusedToRoute, "refused to route", [&] {
            try {
                is_stale = !sweeper_.take_over(*engine_);
                goes_on = !is_stale && sweeper_.route(site_, *engine_);
            } catch (const Refusal& refusal) {
                has_no_lfts = !refusal.lacks_only_stages;
                throw;
            }
        });
        if (goes_on) return true;
        // Another engine would write its LFTs with no stages at all, so it is the last resort.
        const bool has_fallback =
            opensm_.no_fallback_routing_engine == 0 || engine_->next != nullptr;
        attempt(Notice::RefusedToRoute, "the last tables do not serve", [&] {
            if (has_no_lfts && has_fallback)
                leave_to_fallback();
            else
                stop_the_sweep(has_no_error);
        });
        if (!is_stale) give_up(has_no_error ? Status::State::Unfinished : Status::State::Refusing);
        sweeper_.break_off();
        return false;
    }

    /// The switches keep their tables. The SA has to answer from those, joins have to reach this
    /// engine, and no other engine may step in.
    void stop_the_sweep(bool is_only_put_off) {
        sweeper_.serve_last_lfts();
        if (supervisor_.controller().rollout() == nullptr && !is_only_put_off) return;
        opensm_.routing_engine_used = engine_;
        opensm_.subn.subnet_initialization_error = TRUE;
        hidden_fallback_ = std::exchange(engine_->next, nullptr);
        log_(Notice::Information, "the last good tables stay in the switches, and go on serving");
    }

    /// The tables no longer serve, but a later sweep may still repair them.
    void leave_to_fallback() {
        Controller& controller = supervisor_.controller();
        const Epoch last = controller.epoch();
        controller.resume({nullptr, last.state(), last.trees});
    }

    osm_opensm_t& opensm_;
    Supervisor supervisor_;
    const Log& log_ = supervisor_.log();
    Configuration configuration_;
    SiteFiles site_{opensm_.subn.opt};
    LidStep lids_;
    VlStep vls_;
    Sweeper sweeper_;
    std::optional<PathSteering> steering_;
    osm_routing_engine_t* engine_ = nullptr;           ///< Null unless routing_engine names it.
    osm_routing_engine_t* hidden_fallback_ = nullptr;  ///< Those after it, until the next sweep.
    bool said_idle_ = false;
    bool state_loaded_ = false;
    bool is_mismatched_ = false;
    std::atomic<bool> was_taking_over_ = false;
    std::atomic<bool> is_named_ = false;  ///< For the watcher: whether `engine_` is set.
    std::optional<Poller> watcher_;       ///< Last, as it uses the others.
};

int set_up_engine(osm_routing_engine_t* engine, osm_opensm_t* /*opensm*/) {
    static_cast<Adapter*>(engine->context)->set_up(*engine);
    return 0;
}

}  // namespace

void* create_adapter(osm_opensm_t* opensm, Algorithms (*choose_algorithms)()) noexcept {
    if (!layout_matches(*opensm)) {
        // Not even OpenSM's log can be found.
        std::fprintf(stderr, "ibweave: ERROR: %s [IBW%u]\n", other_build,
                     number(Notice::OtherOpenSmBuild));
        syslog(LOG_ERR, "ibweave: ERROR: %s [IBW%u]", other_build,
               number(Notice::OtherOpenSmBuild));
        return nullptr;
    }
    const auto report = [&](const char* cause) {
        write_log(opensm->log, Notice::CannotStart, "cannot start", cause);
    };
    Adapter* created = nullptr;
    const auto start = [&] {
        auto adapter = std::make_unique<Adapter>(
            *opensm, choose_algorithms != nullptr ? choose_algorithms() : Algorithms{});
        const external_routing_engine_module_t module{engine_name, set_up_engine, nullptr};
        if (osm_register_external_routing_engine(opensm, &module, adapter.get()) != CL_SUCCESS) {
            report("OpenSM did not accept the engine");
            return;
        }
        write_log(opensm->log, Notice::Information,
                  "version " IBWEAVE_VERSION ", built for " OSM_VERSION);
        created = adapter.release();
    };
    report_failure(start, report);
    return created;
}

void destroy_adapter(void* adapter) noexcept {
    static_cast<Adapter*>(adapter)->stop();
    delete static_cast<Adapter*>(adapter);
}

void report_event(void* adapter, osm_epi_event_id_t event, void* details) noexcept {
    auto& self = *static_cast<Adapter*>(adapter);
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_START)
        self.attempt(Notice::LftsUnread, "the last writes are not checked",
                     [&] { self.before_discovery(); });
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE)
        self.attempt(Notice::LidsLeftToOpenSm, "LIDs are left to OpenSM",
                     [&] { self.after_discovery(); });
    if (event == OSM_EVENT_ID_SUBNET_UP)
        self.attempt(Notice::StateNotSaved, "the state is not saved", [&] { self.after_sweep(); });
    if (event != OSM_EVENT_ID_UCAST_ROUTING_DONE) return;
    self.attempt(Notice::StagesUnfinished, "the LFTs are not confirmed",
                 [&] { self.after_unicast(); });
    if (reinterpret_cast<std::uintptr_t>(details) == UCAST_ROUTING_REROUTE)
        self.attempt(Notice::StateNotSaved, "the state is not saved",
                     [&] { self.after_reroute(); });
}

}  // namespace ibweave
