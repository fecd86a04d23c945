#include "benchmarks/timed_subnet.hpp"

#include <fmt/format.h>
#include <algorithm>

namespace ibweave::testing {

namespace {

/// Empty if no line has `mark`.
std::istringstream rest_of_line(const std::string& log, const std::string& mark) {
    const std::size_t found = log.find(mark);
    if (found == std::string::npos) return {};
    const std::size_t start = found + mark.size();
    return std::istringstream(log.substr(start, log.find('\n', start) - start));
}

unsigned logged_vls(const std::string& log, const std::string& mark) {
    unsigned vls = 0;
    return rest_of_line(log, mark) >> vls ? vls : 1;
}

}  // namespace

std::string Measured::verdict() const {
    if (!routed) return "refuses";
    if (is_sound()) return "sound";
    if (!connects_hosts) return fmt::format("`{}` between hosts", fault);
    const std::string kind = loops_between_hosts ? "credit_loop" : fault;
    const char* const place = loops_between_hosts ? "between hosts" : "with switches' routes";
    if (kind != "credit_loop" || vls_used == 1) return fmt::format("`{}` {}", kind, place);
    return vls_needed > 1 ? fmt::format("needs {} VLs; on one, loops {}", vls_needed, place)
                          : fmt::format("uses {} VLs; on one, loops {}", vls_used, place);
}

void start_timed(SimulatedSubnet& live, const std::string& engines) {
    live.start_sm({.extra = "nue_max_num_vls 1",
                   .engine = engines + ",no_fallback",
                   .plugins = "ibweave engine_timer",
                   .library_path = IBWEAVE_PLUGIN_DIR ":" IBWEAVE_TIMER_DIR});
}

std::istringstream line_after(SimulatedSubnet& live, const std::string& mark, int limit_seconds) {
    live.await_log(mark, 1, limit_seconds);
    return rest_of_line(live.log(), mark);
}

Measured measure_engine(SimulatedSubnet& live, const std::string& engine, int limit_seconds) {
    start_timed(live, engine);
    Measured found;
    line_after(live, "engine timer: ", limit_seconds) >> found.routed >> found.seconds >>
        found.floor >> found.megabytes >> found.fault >> found.connects_hosts >>
        found.loops_between_hosts >> found.most_routes >> found.bandwidth >> found.peak_load >>
        found.weighted_bandwidth >> found.shift_load;
    const std::string log = live.log();
    found.vls_used = logged_vls(log, "Virtual Lanes available: ");
    found.vls_needed = logged_vls(log, "Virtual Lanes needed: ");
    return found;
}

Measured measure_afresh(const std::string& dump, const std::string& engine) {
    constexpr int patience_seconds = 3600;
    constexpr double long_enough = 5;
    const auto measure_once = [&] {
        SimulatedSubnet live(dump);
        return measure_engine(live, engine, patience_seconds);
    };
    std::vector runs{measure_once()};
    while (runs.front().routed && runs.front().seconds < long_enough && runs.size() < 3)
        runs.push_back(measure_once());
    std::ranges::sort(runs, {}, &Measured::seconds);
    return runs[runs.size() / 2];
}

}  // namespace ibweave::testing
