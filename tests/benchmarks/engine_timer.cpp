// An OpenSM plugin that measures the configured engine's unicast step, the parts that it leaves to
// OpenSM's defaults included, and the tables that it gives.

#include <fmt/format.h>
#include <algorithm>
#include <cstring>
#include <fstream>

#include "metrics/balance.hpp"
#include "metrics/traffic.hpp"
#include "plugin/live_fabric.hpp"
#include "plugin/opensm.hpp"
#include "support/stopwatch.hpp"
#include "verify/dependencies.hpp"
#include "verify/trace.hpp"
#include "verify/verifier.hpp"

namespace {

using namespace ibweave;

osm_opensm_t* sm = nullptr;
osm_routing_engine_t measured{};

using Step = int (*osm_routing_engine_t::*)(void*);

int run_step(Step step) {
    const int status = measured.*step != nullptr ? (measured.*step)(measured.context) : 1;
    const osm_routing_engine_t& standard = *sm->default_routing_engine;
    return status > 0 ? (standard.*step)(standard.context) : status;
}

/// "VmRSS:" or "VmHWM:".
double own_megabytes(const std::string& key) {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != key;) {
    }
    double kibibytes = 0;
    status >> kibibytes;
    return kibibytes * 1024 / 1e6;
}

/// The floor for any engine. OpenSM has just filled the tables with the same value.
double time_a_plain_fill() {
    Stopwatch stopwatch;
    for_each_in<osm_switch_t>(sm->subn.sw_guid_tbl, [](const osm_switch_t& live) {
        std::memset(live.new_lft, OSM_NO_PATH, live.max_lid_ho + 1);
    });
    return stopwatch.lap();
}

/// On one VL, and without the routes from and to switches. All hosts must reach each other.
bool loops_between_hosts(const Fabric& fabric, const LidMap& lids, const Lfts& tables) {
    TurnSet turns(fabric);
    for (const EndpointIndex host : hosts_by_name(fabric)) {
        for (SwitchIndex from = 0; from < fabric.switch_count(); ++from) {
            if (fabric.hosts_on(from) == 0) continue;
            const Route route = trace_route(fabric, lids, tables, from, lids.block(host).base);
            for (std::size_t hop = 1; hop + 1 < route.links.size(); ++hop)
                turns.insert({route.links[hop - 1], fabric.links()[route.links[hop]].port});
        }
    }
    return has_cycle(fabric, turns);
}

/// The fields of `Measured` from `fault` to `shift_load`.
std::string judge_tables() {
    const Fabric fabric = read_live_fabric(sm->subn, {}, Workers(), log_nothing).value().fabric;
    const LidMap lids = read_live_lids(sm->subn, fabric);
    Lfts tables(fabric.switch_count(), lids.highest());
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        const std::uint8_t* row = find_live_switch(sm->subn, fabric.switches()[at].guid)->new_lft;
        for (Lid lid{1}; lid <= lids.highest(); lid = lid + 1)
            tables.column(lid)[at] = Port{row[number(lid)]};
    }
    const LoadModel model{fabric, lids, true};
    const Faults faults = verify_lfts(fabric, lids, tables, {}, Workers()).faults;
    const std::string_view fault = faults.empty() ? "none" : to_string(faults.front().kind);
    if (!all_hosts_reach_each_other(fabric, lids, tables)) return fmt::format("{} 0", fault);
    const LoadModel by_rate{fabric, lids};
    const TrafficFigures traffic = measure_traffic(by_rate, tables);
    return fmt::format("{} 1 {:d} {} {} {} {} {}", fault,
                       !faults.empty() && loops_between_hosts(fabric, lids, tables),
                       measure_balance(model, tables).most_routes, traffic.random_bandwidth,
                       measure_peak_load(by_rate, tables), traffic.weighted_bandwidth,
                       traffic.shift_worst_load);
}

int run_both_steps(void* /*context*/) {
    const double floor = time_a_plain_fill();
    std::ofstream("/proc/self/clear_refs") << 5;  // Resets the peak.
    const double megabytes = own_megabytes("VmRSS:");
    Stopwatch stopwatch;
    const bool routed = run_step(&osm_routing_engine_t::build_lid_matrices) == 0 &&
                        run_step(&osm_routing_engine_t::ucast_build_fwd_tables) == 0;
    const double seconds = stopwatch.lap();
    const double growth = own_megabytes("VmHWM:") - megabytes;
    osm_log(&sm->log, OSM_LOG_INFO, "engine timer: %d %f %f %f %s\n", routed ? 1 : 0, seconds,
            floor, growth, routed ? judge_tables().c_str() : "");
    return routed ? 0 : -1;
}

/// The engine is replaced by a copy, since minhop's is also the default that the steps fall back
/// on.
void wrap_engine() {
    if (measured.name != nullptr || sm->routing_engine_list == nullptr) return;
    static osm_routing_engine_t wrapper;
    wrapper = measured = *sm->routing_engine_list;
    wrapper.build_lid_matrices = [](void*) { return 0; };
    wrapper.ucast_build_fwd_tables = run_both_steps;
    sm->routing_engine_list = &wrapper;
}

void report_event(void* /*plugin*/, osm_epi_event_id_t event, void* /*details*/) {
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE) wrap_engine();
}

}  // namespace

extern "C" {
[[gnu::visibility("default")]] osm_event_plugin_t osm_event_plugin{
    OSM_VERSION, [](osm_opensm_t* opensm) -> void* { return sm = opensm; }, [](void*) {},
    report_event};
}
