// An OpenSM plugin that logs how long the configured engine takes over its unicast tables, the
// parts that it leaves to OpenSM's defaults included. After each sweep it also logs how long the
// tree of group 0xC001 takes, which OpenSM asks for anew at every join.

#include <algorithm>

#include "plugin/opensm.hpp"
#include "support/stopwatch.hpp"

/// OpenSM exports this, but declares it in no header.
extern "C" int osm_mcast_mgr_process(osm_sm_t* manager, boolean_t all_groups);

namespace {

osm_opensm_t* manager = nullptr;
osm_routing_engine_t measured{};

using Step = int (*osm_routing_engine_t::*)(void*);

int run_step(Step step) {
    const int status = measured.*step != nullptr ? (measured.*step)(measured.context) : 1;
    const osm_routing_engine_t& standard = *manager->default_routing_engine;
    return status > 0 ? (standard.*step)(standard.context) : status;
}

int run_both_steps(void* /*context*/) {
    ibweave::Stopwatch stopwatch;
    const bool routed = run_step(&osm_routing_engine_t::build_lid_matrices) == 0 &&
                        run_step(&osm_routing_engine_t::ucast_build_fwd_tables) == 0;
    osm_log(&manager->log, OSM_LOG_INFO, "engine timer: %s %f\n", routed ? "routed" : "refused",
            stopwatch.lap());
    return routed ? 0 : -1;
}

/// The engine is replaced by a copy, since minhop's is also the default that the steps fall back
/// on.
void wrap_engine() {
    if (measured.name != nullptr || manager->routing_engine_list == nullptr) return;
    static osm_routing_engine_t wrapper;
    wrapper = measured = *manager->routing_engine_list;
    wrapper.build_lid_matrices = [](void*) { return 0; };
    wrapper.ucast_build_fwd_tables = run_both_steps;
    manager->routing_engine_list = &wrapper;
}

/// The least of a few runs of the step that OpenSM takes after a join.
double time_multicast_step(bool group_has_changed) {
    double least = 1e9;
    for (int run = 0; run < 7; ++run) {
        while (manager->stats.qp0_mads_outstanding > 0) cl_thread_suspend(10);
        manager->sm.mlids_req[1] = group_has_changed ? 1 : 0;
        manager->sm.mlids_req_max = 1;
        ibweave::Stopwatch stopwatch;
        osm_mcast_mgr_process(&manager->sm, FALSE);
        least = std::min(least, stopwatch.lap());
    }
    return least;
}

/// OpenSM's own builder cannot be wrapped, so for any engine the tree's time is the step's time
/// less that of a step with nothing to build, which still sends all the masks.
void report_event(void* /*plugin*/, osm_epi_event_id_t event, void* /*details*/) {
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE) wrap_engine();
    if (event != OSM_EVENT_ID_SUBNET_UP || manager->subn.mboxes[1] == nullptr) return;
    const double sending = time_multicast_step(false);
    osm_log(&manager->log, OSM_LOG_INFO, "tree timer: %f\n", time_multicast_step(true) - sending);
}

}  // namespace

extern "C" {
[[gnu::visibility("default")]] osm_event_plugin_t osm_event_plugin{
    OSM_VERSION, [](osm_opensm_t* opensm) -> void* { return manager = opensm; }, [](void*) {},
    report_event};
}
