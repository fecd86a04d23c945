// An OpenSM plugin that logs how long the configured engine takes over its unicast tables, the
// parts that it leaves to OpenSM's defaults included.

#include "plugin/opensm.hpp"
#include "support/stopwatch.hpp"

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
void wrap_engine(void* /*plugin*/, osm_epi_event_id_t event, void* /*details*/) {
    if (event != OSM_EVENT_ID_HEAVY_SWEEP_DONE || measured.name != nullptr ||
        manager->routing_engine_list == nullptr)
        return;
    static osm_routing_engine_t wrapper;
    wrapper = measured = *manager->routing_engine_list;
    wrapper.build_lid_matrices = [](void*) { return 0; };
    wrapper.ucast_build_fwd_tables = run_both_steps;
    manager->routing_engine_list = &wrapper;
}

}  // namespace

extern "C" {
[[gnu::visibility("default")]] osm_event_plugin_t osm_event_plugin{
    OSM_VERSION, [](osm_opensm_t* opensm) -> void* { return manager = opensm; }, [](void*) {},
    wrap_engine};
}
