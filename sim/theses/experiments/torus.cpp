// The 3D-torus thesis, on a router of its day: one cycle for a link and one for routing, packets of
// 16 flits, and two VLs. Buffers hold two packets, or four flits in wormhole switching.

#include "theses/experiments/theses.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "network/grid_routing.hpp"
#include "support/sequences.hpp"
#include "topology/generate/graphs.hpp"
#include "traffic/patterns.hpp"
#include "traffic/run.hpp"

namespace ibweave {

namespace {

using Scheme = GridRouting::Scheme;

constexpr unsigned thesis_packet = 16;

struct TorusCase {
    std::string curve;
    double load = 0.1;
    std::string pattern = "uniform";
    Scheme scheme = Scheme::PacketCopy;
    Switching switching = Switching::CutThrough;
    unsigned packet_flits = thesis_packet;
    unsigned buffer_packets = 2;
    bool by_unicast = false;
};

/// Three true rings, and hosts that form a square, as a transpose needs.
constexpr std::array torus_sides{6U, 6U, 9U};

const Fabric& thesis_torus() {
    static const Fabric fabric(build_network(grid_graph(torus_sides, true), 1));
    return fabric;
}

Embedding thesis_places() {
    Embedding embedding{
        Grid({{torus_sides[0], true}, {torus_sides[1], true}, {torus_sides[2], true}})};
    embedding.places = indices(embedding.grid.size());
    return embedding;
}

RunResult run_on_torus(const TorusCase& which) {
    const Workload workload =
        make_workload(thesis_torus(), {which.pattern, which.packet_flits}, {}, 1);
    const Parameters parameters{.switching = which.switching,
                                .packet_flits = which.packet_flits,
                                .buffer_flits = which.switching == Switching::Wormhole
                                                    ? 4
                                                    : which.buffer_packets * which.packet_flits,
                                .link_delay = 1,
                                .switch_delay = 0,
                                .route_delay = 1};
    return simulate(
        thesis_torus(), GridRouting(thesis_torus(), thesis_places(), which.scheme, workload.groups),
        parameters, workload,
        {.load = which.load, .warm_up = 1000, .window = 4000, .by_unicast = which.by_unicast});
}

std::vector<Measures> measures_of(const std::vector<TorusCase>& cases, const Workers& workers) {
    return measure_each(cases, workers,
                        [](const TorusCase& which) { return run_on_torus(which).measures; });
}

Plot load_plot(const std::string& title, const std::string& unit, bool logarithmic) {
    return {title, "Load, flits for each host and cycle", unit, logarithmic};
}

/// Adds the plot, and returns the least and the most throughput.
std::pair<double, double> vary_cut_through(const Workers& workers, std::vector<Plot>& plots) {
    std::vector<TorusCase> cases;
    for (const unsigned packet : {4U, 16U, 64U}) {
        for (const unsigned buffer : {1U, 2U, 4U, 8U})
            cases.push_back({.curve = fmt::format("packets of {} flits", packet),
                             .load = 1,
                             .packet_flits = packet,
                             .buffer_packets = buffer});
    }
    const std::vector<Measures> results = measures_of(cases, workers);
    plots.push_back({"Cut-through at full load", "Packets that a buffer holds",
                     "Flits for each host and cycle"});
    for (std::size_t index = 0; index < cases.size(); ++index)
        plots.back().add(cases[index].curve, cases[index].buffer_packets,
                         results[index].throughput);
    const auto [least, most] = std::ranges::minmax(results, {}, &Measures::throughput);
    return {least.throughput, most.throughput};
}

}  // namespace

Finding torus_switching(const Workers& workers) {
    std::vector<TorusCase> cases;
    for (const double load : {0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0}) {
        cases.push_back({.curve = "cut-through", .load = load});
        cases.push_back({.curve = "wormhole", .load = load, .switching = Switching::Wormhole});
        cases.push_back(
            {.curve = "store-and-forward", .load = load, .switching = Switching::StoreAndForward});
    }
    const std::vector<Measures> results = measures_of(cases, workers);
    Finding finding{.plots = {load_plot("Mean latency, uniform traffic", "Cycles", true),
                              load_plot("Throughput", "Flits for each host and cycle", false)}};
    std::size_t fastest = 0;
    for (std::size_t index = 0; index < cases.size(); ++index) {
        finding.plots[0].add(cases[index].curve, cases[index].load, results[index].latency_mean);
        finding.plots[1].add(cases[index].curve, cases[index].load, results[index].throughput);
        if (index % 3 == 0 &&
            results[index].latency_mean <=
                std::min(results[index + 1].latency_mean, results[index + 2].latency_mean))
            ++fastest;
    }
    const auto saturated = std::span(results).last(3);
    const auto [least, most] = vary_cut_through(workers, finding.plots);
    const bool carries_most =
        saturated[0].throughput > std::max(saturated[1].throughput, saturated[2].throughput);
    finding.measured = fmt::format(
        "Cut-through has the least latency at {} of {} loads. At full load it carries {:.3f}, "
        "wormhole {:.3f} and store-and-forward {:.3f}. "
        "Packet and buffer sizes move its throughput from {:.3f} to {:.3f}",
        fastest, cases.size() / 3, saturated[0].throughput, saturated[1].throughput,
        saturated[2].throughput, least, most);
    finding.verdict = verdict_of((3 * fastest == cases.size() ? 1 : 0) + (carries_most ? 1 : 0) +
                                     (most > 1.1 * least ? 1 : 0),
                                 3);
    return finding;
}

Finding torus_adaptivity(const Workers& workers) {
    Finding finding;
    std::size_t lower = 0;
    std::size_t compared = 0;
    std::vector<std::string> ranges;
    for (const std::string pattern : {"uniform", "transpose", "hotspot:1"}) {
        std::vector<TorusCase> cases;
        for (const double load : {0.05, 0.1, 0.15, 0.2, 0.25, 0.3}) {
            cases.push_back({"dimension order", load, pattern});
            cases.push_back({"partially adaptive", load, pattern, Scheme::Adaptive});
        }
        const std::vector<Measures> results = measures_of(cases, workers);
        finding.plots.push_back(load_plot("Mean latency, " + pattern, "Cycles", true));
        std::vector<double> ratios;
        for (std::size_t index = 0; index < cases.size(); ++index) {
            finding.plots.back().add(cases[index].curve, cases[index].load,
                                     results[index].latency_mean);
            if (index % 2 == 1)
                ratios.push_back(results[index].latency_mean / results[index - 1].latency_mean);
        }
        lower += std::ranges::count_if(ratios, [](double ratio) { return ratio < 1; });
        compared += ratios.size();
        ranges.push_back(fmt::format("{} {:.2f} to {:.2f}", pattern, std::ranges::min(ratios),
                                     std::ranges::max(ratios)));
    }
    finding.measured =
        fmt::format("Adaptive latency is lower in {} of {} cases. Over that of dimension order: {}",
                    lower, compared, fmt::join(ranges, ", "));
    finding.verdict = verdict_of(lower, compared);
    return finding;
}

/// "Greatly" is taken to mean at least a third fewer flits on the links.
Finding torus_packet_copy(const Workers& workers) {
    const std::vector<unsigned> sizes{4, 8, 16, 32, 64, 128};
    std::vector<TorusCase> cases;
    for (const unsigned size : sizes) {
        for (const bool by_unicast : {false, true})
            cases.push_back({.curve = by_unicast ? "repeated unicast" : "packet copy",
                             .load = 0.1 / size,
                             .pattern = fmt::format("multicast:{}", size),
                             .by_unicast = by_unicast});
    }
    const std::vector<Measures> results = measures_of(cases, workers);
    Finding finding{
        .plots = {{"Use of the links", "Receivers", "Flits on links for each one delivered"},
                  {"Mean latency", "Receivers", "Cycles", true}}};
    std::vector<std::string> savings;
    std::size_t great = 0;
    for (std::size_t index = 0; index < cases.size(); ++index) {
        finding.plots[0].add(cases[index].curve, sizes[index / 2],
                             results[index].link_flits_per_delivered);
        finding.plots[1].add(cases[index].curve, sizes[index / 2], results[index].latency_mean);
        if (index % 2 == 0) continue;
        const double saving = 1 - results[index - 1].link_flits_per_delivered /
                                      results[index].link_flits_per_delivered;
        savings.push_back(fmt::format("{:.0f}% for {}", 100 * saving, sizes[index / 2]));
        great += 3 * saving >= 1 ? 1 : 0;
    }
    finding.measured =
        fmt::format("Flits on links saved beside unicast: {} receivers", fmt::join(savings, ", "));
    finding.verdict = verdict_of(great, sizes.size());
    return finding;
}

Finding torus_deadlock_freedom(const Workers& workers) {
    std::vector<TorusCase> cases{{.load = 1.0 / 8, .pattern = "multicast:8", .buffer_packets = 1}};
    std::size_t acyclic = 0;
    for (const Scheme scheme : {Scheme::PacketCopy, Scheme::Adaptive}) {
        acyclic += GridRouting(thesis_torus(), thesis_places(), scheme).is_deadlock_free() ? 1 : 0;
        for (const Switching switching :
             {Switching::CutThrough, Switching::Wormhole, Switching::StoreAndForward}) {
            for (const char* pattern : {"uniform", "permutation"})
                cases.push_back({.load = 1,
                                 .pattern = pattern,
                                 .scheme = scheme,
                                 .switching = switching,
                                 .buffer_packets = 1});
        }
    }
    const std::size_t drained = std::ranges::count_if(
        measure_each(cases, workers, run_on_torus),
        [](const RunResult& run) { return run.flits_delivered == run.flits_due; });
    return {fmt::format("The dependencies of {} of 2 schemes have no cycle, and {} of {} runs at "
                        "full load drain. Packet copy is run with cut-through, which it needs",
                        acyclic, drained, cases.size()),
            acyclic == 2 && drained == cases.size() ? Verdict::Confirmed : Verdict::Failed};
}

}  // namespace ibweave
