// The partitioning thesis: the time until many simultaneous multicasts on an 8x8x8 torus or mesh
// have all arrived, under the one-port wormhole model.

#include "theses/experiments/theses.hpp"

#include "support/sequences.hpp"
#include "theses/collective/planner.hpp"
#include "topology/generate/graphs.hpp"
#include "traffic/one_port.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ibweave {

namespace {

constexpr unsigned cube_side = 8;
/// "Significantly better" is taken to mean a tenth less time.
constexpr double significant_speed_up = 1 / 0.9;

struct GridCase {
    bool wraps = true;
    unsigned sources = 0;
    unsigned destinations = 0;
    OnePortModel model;
    unsigned common_percent = 0;  ///< Of the destinations, which all multicasts then share.
    std::uint64_t seed = 1;
};

SendSchedule draw_multicasts(const Fabric& fabric, const GridCase& which) {
    std::mt19937_64 random(which.seed);
    std::vector<EndpointIndex> sources = hosts_by_name(fabric);
    shuffle_repeatably(sources, random);
    std::vector<EndpointIndex> others = sources;
    shuffle_repeatably(others, random);
    const std::vector<EndpointIndex> common(
        others.end() - which.destinations * which.common_percent / 100, others.end());
    others.resize(others.size() - common.size());
    std::vector<Group> groups;
    for (const EndpointIndex source : std::span(sources).first(which.sources)) {
        shuffle_repeatably(others, random);
        std::vector<EndpointIndex> receivers = common;
        std::copy_n(others.begin(), which.destinations - common.size(),
                    std::back_inserter(receivers));
        groups.push_back({.receivers = as_member_list(std::move(receivers)), .senders = {source}});
    }
    return multicasts_of(groups);
}

double time_of(const GridCase& which, const ScheduleRequest& request) {
    const Fabric fabric(build_network(grid_graph(std::vector(3, cube_side), which.wraps), 1));
    Embedding embedding{Grid(std::vector(3, Grid::Axis{cube_side, which.wraps})),
                        indices(fabric.switch_count())};
    return simulate_schedule(fabric, embedding,
                             plan_sends(fabric, embedding, draw_multicasts(fabric, which), request),
                             which.model)
        .measures.cycles;
}

std::string name_of(const ScheduleRequest& request) {
    return fmt::format("type {}, dilation {}",
                       std::array{"none", "I", "II", "III", "IV"}[number(request.type)],
                       request.dilation);
}

/// The baseline first.
std::vector<ScheduleRequest> contenders(bool wraps) {
    using enum PartitionType;
    std::vector<ScheduleRequest> requests{{None}};
    for (const PartitionType type :
         wraps ? std::vector{One, Two, Three, Four} : std::vector{One, Two}) {
        for (const unsigned dilation : {2U, 4U}) requests.push_back({type, dilation});
    }
    return requests;
}

std::vector<GridCase> grid_cases(bool wraps) {
    std::vector<GridCase> cases;
    for (const OnePortModel model : {OnePortModel{32, 300}, {32, 30}, {256, 30}}) {
        for (const unsigned destinations : {80U, 240U}) {
            for (const unsigned sources : {16U, 80U, 240U})
                cases.push_back({wraps, sources, destinations, model});
        }
    }
    return cases;
}

/// By contender: the baseline's time over its own.
std::vector<double> speed_ups(const GridCase& which) {
    std::vector<double> ratios;
    const double baseline = time_of(which, {});
    for (const ScheduleRequest& request : contenders(which.wraps))
        ratios.push_back(request.type == PartitionType::None ? 1
                                                             : baseline / time_of(which, request));
    return ratios;
}

void plot_speed_ups(const GridCase& which, const std::vector<double>& ratios,
                    std::vector<Plot>& plots) {
    const std::string title =
        fmt::format("{}, {} flits, start-up {}", which.wraps ? "Torus" : "Mesh", which.model.flits,
                    which.model.start_up);
    if (plots.empty() || plots.back().title != title)
        plots.push_back({title, "Sources, each with 240 destinations",
                         fmt::format("Time of U-{} over that of the partition",
                                     which.wraps ? "torus" : "mesh")});
    for (std::size_t index = 1; index < ratios.size(); ++index)
        plots.back().add(name_of(contenders(which.wraps)[index]), which.sources, ratios[index]);
}

}  // namespace

/// The claim is of many settings, not of all: it holds on a grid if some partition wins a third.
Finding partitions_against_baselines(const Workers& workers) {
    Finding finding;
    std::vector<std::string> parts;
    std::size_t grids_won = 0;
    for (const bool wraps : {true, false}) {
        const std::vector<GridCase> cases = grid_cases(wraps);
        const std::vector<std::vector<double>> results = measure_each(cases, workers, speed_ups);
        std::vector<double> best;
        std::vector<double> sums(results.front().size());
        for (std::size_t index = 0; index < cases.size(); ++index) {
            best.push_back(std::ranges::max(std::span(results[index]).subspan(1)));
            std::ranges::transform(sums, results[index], sums.begin(), std::plus{});
            if (cases[index].destinations == 240)
                plot_speed_ups(cases[index], results[index], finding.plots);
        }
        const std::size_t wins =
            std::ranges::count_if(best, [](double ratio) { return ratio >= significant_speed_up; });
        const auto champion = std::max_element(sums.begin() + 1, sums.end());
        grids_won += 3 * wins >= cases.size() ? 1 : 0;
        parts.push_back(
            fmt::format("On the {} the best partition saves a tenth in {} of {} settings, with "
                        "speed-ups of {:.2f} to {:.2f}; {}, is best on average, at {:.2f}",
                        wraps ? "torus" : "mesh", wins, cases.size(), std::ranges::min(best),
                        std::ranges::max(best), name_of(contenders(wraps)[champion - sums.begin()]),
                        *champion / static_cast<double>(cases.size())));
    }
    finding.measured = fmt::format("{}", fmt::join(parts, ". "));
    finding.verdict = std::array{Verdict::Failed, Verdict::Partly, Verdict::Confirmed}[grids_won];
    return finding;
}

Finding partition_balancing(const Workers& workers) {
    constexpr std::array percents{0U, 25U, 50U, 75U, 100U};
    constexpr std::uint64_t seeds = 3;
    Finding finding{
        .plots = {{"Torus, 80 sources of 80 destinations", "Destinations in common, in percent",
                   "Time unbalanced over balanced"}}};
    std::vector<std::string> parts;
    std::size_t growing = 0;
    for (const PartitionType type : {PartitionType::Two, PartitionType::Four}) {
        for (const unsigned dilation : {2U, 4U}) {
            const std::vector<double> gains = measure_each(
                std::vector(percents.begin(), percents.end()), workers, [&](unsigned percent) {
                    double gain = 0;
                    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
                        const GridCase which{true, 80, 80, {}, percent, seed};
                        gain += time_of(which, {type, dilation, Balancing::Off}) /
                                time_of(which, {type, dilation}) / seeds;
                    }
                    return gain;
                });
            for (std::size_t index = 0; index < gains.size(); ++index)
                finding.plots[0].add(name_of({type, dilation}), percents[index], gains[index]);
            growing += gains.back() > std::max(1.0, gains.front()) ? 1 : 0;
            parts.push_back(fmt::format("{:.2f} and {:.2f} for {}", gains.front(), gains.back(),
                                        name_of({type, dilation})));
        }
    }
    finding.measured = fmt::format(
        "Time without balancing over that with it, for no and for all destinations in common: {}",
        fmt::join(parts, "; "));
    finding.verdict = verdict_of(growing, parts.size());
    return finding;
}

}  // namespace ibweave
