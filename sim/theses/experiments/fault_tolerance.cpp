// The fault-tolerant thesis, on a 4-ary 3-tree with one cycle for a link and one for a switch.
// Packets have 16 flits. Buffers hold one, the least with which the baselines cannot deadlock.

#include "theses/experiments/theses.hpp"

#include "network/range_multicast.hpp"
#include "network/spare_hardware.hpp"
#include "network/tree_routing.hpp"
#include "support/sequences.hpp"
#include "topology/generate/fat_tree.hpp"
#include "traffic/patterns.hpp"
#include "traffic/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace ibweave {

namespace {

constexpr unsigned tree_arity = 4;
constexpr unsigned tree_levels = 3;
constexpr unsigned worm_flits = 16;

enum class Contender : std::uint8_t { Tolerant, Unicast, Mlid, Ranges };
constexpr std::array contender_names{"fault-tolerant", "unicast", "MLID", "HWm"};

struct KaryCase {
    Contender contender = Contender::Tolerant;
    std::string pattern;
    double load = 1;
    std::vector<Failure> failures;
    bool spare_hardware = false;
    Time window = 4000;
};

const Fabric& kary_tree() {
    static const Fabric fabric(generate_fat_tree(kary_shape(tree_arity, tree_levels)));
    return fabric;
}

RunResult run_on_kary_tree(const KaryCase& which) {
    const MportTree tree = recognise_kary_tree(kary_tree());
    const Fabric fabric =
        which.spare_hardware ? with_spare_hardware(kary_tree(), tree) : kary_tree();
    const Workload workload = make_workload(kary_tree(), {which.pattern, worm_flits}, {}, 1);
    std::unique_ptr<Routing> routing =
        std::make_unique<TreeRouting>(fabric, tree, workload.groups, which.failures);
    if (which.contender == Contender::Ranges)
        routing = range_routing(fabric, tree, workload.groups, false);
    const Parameters parameters{.switching = which.contender == Contender::Tolerant
                                                 ? Switching::Interleaved
                                                 : Switching::CutThrough,
                                .packet_flits = worm_flits,
                                .buffer_flits = worm_flits,
                                .link_delay = 1,
                                .switch_delay = 1};
    return simulate(fabric, *routing, parameters, workload,
                    {.load = which.load,
                     .warm_up = which.window / 4,
                     .window = which.window,
                     .by_unicast = which.contender == Contender::Unicast});
}

enum class Parts : std::uint8_t { Cables, UpperSwitches, AnySwitches };

std::vector<Failure> draw_failures(Parts parts, std::size_t count, std::uint64_t seed) {
    std::vector<Failure> all;
    for (const Link& link : kary_tree().links()) {
        const bool is_cable = link.leads_to_switch() && link.owner < link.peer_switch;
        const bool is_switch =
            link.port == management_port &&
            (parts == Parts::AnySwitches || kary_tree().hosts_on(link.owner) == 0);
        if (parts == Parts::Cables ? is_cable : is_switch) all.push_back({{link.owner, link.port}});
    }
    std::mt19937_64 random(seed);
    shuffle_repeatably(all, random);
    all.resize(count);
    return all;
}

/// Of 20 seeded sets of faults and `more`: how many lose nothing at more load than can be carried.
std::string count_whole_runs(std::size_t faults, bool spare_hardware,
                             std::vector<std::vector<Failure>> sets, const Workers& workers,
                             std::size_t& holding) {
    for (std::uint64_t seed = 1; seed <= 20; ++seed)
        sets.push_back(draw_failures(seed % 2 == 0    ? Parts::Cables
                                     : spare_hardware ? Parts::AnySwitches
                                                      : Parts::UpperSwitches,
                                     faults, seed));
    const std::vector<RunResult> runs =
        measure_each(sets, workers, [&](const std::vector<Failure>& failures) {
            return run_on_kary_tree({.pattern = "multicast:8",
                                     .load = 0.25,
                                     .failures = failures,
                                     .spare_hardware = spare_hardware,
                                     .window = 800});
        });
    const std::size_t whole = std::ranges::count_if(
        runs, [](const RunResult& run) { return run.flits_delivered == run.flits_due; });
    holding += whole == runs.size() ? 1 : 0;
    return fmt::format("{} of {}", whole, runs.size());
}

/// By contender, and then by group size.
std::vector<std::vector<Measures>> compare_contenders(const std::string& pattern,
                                                      const std::vector<unsigned>& sizes,
                                                      double received, const Workers& workers) {
    std::vector<std::vector<Measures>> results;
    for (std::size_t contender = 0; contender < contender_names.size(); ++contender) {
        results.push_back(measure_each(sizes, workers, [&](unsigned size) {
            return run_on_kary_tree({static_cast<Contender>(contender),
                                     fmt::format("{}:{}", pattern, size), received / size})
                .measures;
        }));
    }
    return results;
}

/// By rival: the fault-tolerant scheme's figure over the rival's, for each size.
std::vector<std::vector<double>> plot_and_divide(const std::vector<std::vector<Measures>>& results,
                                                 const std::vector<unsigned>& sizes,
                                                 double Measures::*figure, Plot& plot) {
    std::vector<std::vector<double>> ratios(results.size() - 1);
    for (std::size_t contender = 0; contender < results.size(); ++contender) {
        for (std::size_t size = 0; size < sizes.size(); ++size) {
            plot.add(contender_names[contender], sizes[size], results[contender][size].*figure);
            if (contender > 0)
                ratios[contender - 1].push_back(results[0][size].*figure /
                                                results[contender][size].*figure);
        }
    }
    return ratios;
}

double percent_above(double ratio) {
    return 100 * (ratio - 1);
}

double mean_of(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Of one switch with flits of 32 bits. A VL has a buffer, and a tag for each host, which holds a
/// set of exits. Detours add a vector for each neighbour; the spare tree, an exit for each leaf.
double state_bits(unsigned vls) {
    constexpr unsigned ports = 2 * tree_arity;
    const unsigned hosts = kary_tree().host_count();
    return ports * vls * (worm_flits * 32 + hosts * ports) +
           (vls > 1 ? ports * (tree_arity + 1) : 0) +
           (vls > 5 ? hosts / tree_arity * std::bit_width(ports - 1) : 0);
}

}  // namespace

Finding tolerant_delivery(const Workers& workers) {
    const MportTree tree = recognise_kary_tree(kary_tree());
    const SwitchIndex leaf = kary_tree().endpoints()[tree.hosts.front()].attached_switch;
    std::vector<Failure> uplinks;
    for (const Port port : tree.places[leaf].up) uplinks.push_back({{leaf, port}});
    std::size_t holding = 0;
    const std::string fewer = count_whole_runs(
        tree_arity - 1, false, {{uplinks.begin() + 1, uplinks.end()}}, workers, holding);
    const std::string bare = count_whole_runs(tree_arity, false, {uplinks}, workers, holding);
    const std::string spared = count_whole_runs(tree_arity, true, {uplinks}, workers, holding);
    return {fmt::format("Saturated runs that drain and lose nothing: {} with k - 1 faults, {} with "
                        "k, and {} with k and the spare hardware. One set is of a leaf's own "
                        "uplinks, and the others are random",
                        fewer, bare, spared),
            verdict_of(holding, 3)};
}

Finding tolerant_throughput(const Workers& workers) {
    const std::vector<unsigned> sizes{2, 4, 8, 16, 32};
    Finding finding{
        .plots = {{"Adjacent traffic, saturated", "Receivers", "Flits for each host and cycle"}}};
    std::vector<double> best;
    for (const auto& ratios : plot_and_divide(compare_contenders("adjacent", sizes, 1.5, workers),
                                              sizes, &Measures::throughput, finding.plots[0]))
        best.push_back(percent_above(std::ranges::max(ratios)));
    finding.measured = fmt::format(
        "Throughput is up to {:+.0f}% beside unicast (thesis: +220%), {:+.0f}% beside MLID (+85%) "
        "and {:+.0f}% beside HWm (+16%)",
        best[0], best[1], best[2]);
    finding.verdict = verdict_of(
        std::ranges::count_if(best, [](double percent) { return percent > 2; }), best.size());
    return finding;
}

Finding tolerant_latency(const Workers& workers) {
    const std::vector<unsigned> sizes{2, 4, 8, 16, 32};
    const auto results = compare_contenders("multicast", sizes, 0.25, workers);
    Finding finding{
        .plots = {{"Random traffic, whole multicasts", "Receivers", "Mean latency in cycles", true},
                  {"Random traffic, single copies", "Receivers", "Mean latency in cycles", true}}};
    std::vector<double> whole;
    std::vector<double> copies;
    for (const auto& ratios :
         plot_and_divide(results, sizes, &Measures::latency_mean, finding.plots[0]))
        whole.push_back(percent_above(mean_of(ratios)));
    for (const auto& ratios :
         plot_and_divide(results, sizes, &Measures::latency_of_a_copy, finding.plots[1]))
        copies.push_back(percent_above(mean_of(ratios)));
    finding.measured = fmt::format(
        "Latency beside unicast, MLID and HWm (thesis: +21%, -62%, -25%) is {:+.0f}% for whole "
        "multicasts, and {:+.0f}% for single copies",
        fmt::join(whole, "%, "), fmt::join(copies, "%, "));
    finding.verdict =
        verdict_of((whole[0] > 0 ? 1 : 0) + (whole[1] < 0 ? 1 : 0) + (whole[2] < 0 ? 1 : 0), 3);
    return finding;
}

/// "Graceful" is taken to mean half the throughput at k - 1 faults, and "moderate" twice the state.
Finding tolerant_degradation(const Workers& workers) {
    constexpr std::uint64_t seeds = 4;
    const std::vector<unsigned> counts{0, 1, 2, 3, 4, 6, 8};
    Finding finding{.plots = {{"Random traffic to 8 receivers, saturated", "Faults",
                               "Flits for each host and cycle"}}};
    std::vector<double> kept;
    for (const Parts parts : {Parts::Cables, Parts::UpperSwitches}) {
        const std::vector<double> carried = measure_each(counts, workers, [&](unsigned count) {
            double sum = 0;
            for (std::uint64_t seed = 1; seed <= seeds; ++seed)
                sum += run_on_kary_tree({.pattern = "multicast:8",
                                         .load = 0.15,
                                         .failures = draw_failures(parts, count, seed)})
                           .measures.throughput;
            return sum / seeds;
        });
        for (std::size_t index = 0; index < counts.size(); ++index)
            finding.plots[0].add(parts == Parts::Cables ? "cables" : "switches", counts[index],
                                 carried[index]);
        kept.push_back(carried[tree_arity - 1] / carried[0]);
    }
    const auto growth = [](unsigned vls) { return state_bits(vls) / state_bits(1); };
    finding.measured = fmt::format(
        "With k - 1 faults, {:.0f}% of the throughput is left for cables and {:.0f}% for switches. "
        "A switch has {} bits of state; link detours make that {:.1f} times as much, switch "
        "detours {:.1f} and the spare tree {:.1f}, however many faults there are",
        100 * kept[0], 100 * kept[1], state_bits(1), growth(2), growth(5), growth(6));
    finding.verdict = verdict_of(
        (kept[0] >= 0.5 ? 1 : 0) + (kept[1] >= 0.5 ? 1 : 0) + (growth(5) <= 2 ? 1 : 0), 3);
    return finding;
}

}  // namespace ibweave
