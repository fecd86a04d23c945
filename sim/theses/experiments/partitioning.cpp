// The partitioning thesis: the time until many simultaneous multicasts on a cubic torus or mesh
// have all arrived, under the one-port wormhole model.

#include "theses/experiments/theses.hpp"

#include "support/sequences.hpp"
#include "theses/collective/planner.hpp"
#include "theses/experiments/whole_grid.hpp"
#include "traffic/one_port.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace ibweave {

namespace {

/// "Significantly better" is taken to mean a tenth less time.
constexpr Expectation significant = above(1 / 0.9);

constexpr const char* hosts_ports =
    "each host sends and takes one message at a time, and the holders at most double in a step";

enum class HotSpot : std::uint8_t {
    None,
    PackedSources,
    FewSources,
    PackedDestinations,
    CommonDestinations
};

struct GridCase {
    std::shared_ptr<const WholeGrid> cube;
    unsigned sources = 0;
    unsigned destinations = 0;
    OnePortModel model;
    HotSpot hot_spot = HotSpot::None;
    unsigned shift = 0;  ///< Of all hosts, by one step along each axis whose bit is set.
};

/// In random order. If `packed`, those of the smallest cube in a corner come first.
std::vector<EndpointIndex> draw_hosts(const GridCase& which, std::size_t count, bool packed,
                                      std::mt19937_64& random) {
    const Grid& grid = which.cube->embedding.grid;
    std::vector<Grid::Place> places = indices(grid.size());
    shuffle_repeatably(places, random);
    if (packed)
        std::ranges::stable_sort(places, {}, [&](Grid::Place place) {
            return std::max(
                {grid.coordinate(place, 0), grid.coordinate(place, 1), grid.coordinate(place, 2)});
        });
    std::vector<EndpointIndex> hosts;
    for (Grid::Place place : std::span(places).first(count)) {
        for (std::size_t axis = 0; axis < 3; ++axis)
            place = (which.shift >> axis & 1) != 0 ? grid.next(place, axis, true) : place;
        hosts.push_back(which.cube->fabric.management_endpoint(place) + 1);
    }
    return hosts;
}

SendSchedule draw_multicasts(const GridCase& which, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<Group> groups;
    const bool are_few = which.hot_spot == HotSpot::FewSources;
    const std::vector<EndpointIndex> sources =
        draw_hosts(which, are_few ? which.sources / 8 : which.sources,
                   are_few || which.hot_spot == HotSpot::PackedSources, random);
    while (groups.size() < which.sources) {
        const bool repeats = which.hot_spot == HotSpot::CommonDestinations && !groups.empty();
        const bool packed = which.hot_spot == HotSpot::PackedDestinations;
        groups.push_back({.receivers = repeats ? groups.front().receivers
                                               : as_member_list(draw_hosts(
                                                     which, which.destinations, packed, random)),
                          .senders = {sources[groups.size() % sources.size()]}});
    }
    return multicasts_of(groups);
}

double time_of(const GridCase& which, const ScheduleRequest& request, std::uint64_t seed) {
    const auto& [fabric, embedding] = *which.cube;
    return simulate_schedule(fabric, embedding,
                             plan_sends(fabric, embedding, draw_multicasts(which, seed), request),
                             which.model)
        .measures.cycles;
}

double least_schedule_time(const GridCase& which, std::uint64_t seed) {
    std::vector<std::size_t> received(which.cube->fabric.endpoint_count());
    std::size_t sends = 0;
    std::size_t steps = 0;
    for (const Multicast& multicast : draw_multicasts(which, seed)) {
        for (const EndpointIndex host : multicast.destinations) ++received[host];
        sends += multicast.destinations.size();
        steps = std::max<std::size_t>(steps, std::bit_width(multicast.destinations.size()));
    }
    const std::size_t turns = std::max(steps, sends / which.cube->fabric.host_count());
    return static_cast<double>(std::max(turns * (which.model.start_up + which.model.flits),
                                        std::ranges::max(received) * which.model.flits));
}

using Contender = std::pair<GridCase, ScheduleRequest>;

std::vector<Contender> all_partitions(const GridCase& which) {
    using enum PartitionType;
    std::vector<Contender> contenders;
    for (const PartitionType type : {One, Two, Three, Four}) {
        for (const unsigned dilation : {2U, 4U}) {
            if (type < Three || is_torus(which.cube->embedding.grid))
                contenders.push_back({which, {type, dilation}});
        }
    }
    return contenders;
}

std::vector<Contender> all_shifts(GridCase which) {
    std::vector<Contender> contenders;
    for (which.shift = 0; which.shift < 8; ++which.shift) contenders.push_back({which, {}});
    return contenders;
}

/// The contender is chosen with a seed of its own, so that luck does not enter the figure.
Design::Measure baseline_over_best(const GridCase& which,
                                   const std::vector<Contender>& contenders) {
    const auto best = remembered([=](std::uint64_t seed) {
        std::vector<double> times;
        times.reserve(contenders.size());
        for (const auto& [some, request] : contenders)
            times.push_back(time_of(some, request, seed));
        return contenders[std::ranges::min_element(times) - times.begin()];
    });
    return [=](std::uint64_t seed) {
        const auto [chosen, request] = best(pilot_seed);
        const double baseline = time_of(which, {}, seed);
        return Sample{baseline / time_of(chosen, request, seed),
                      baseline / least_schedule_time(which, seed)};
    };
}

/// The time without balancing, over that with it and over the least.
Sample gain_of_balancing(const GridCase& which, ScheduleRequest request, std::uint64_t seed) {
    const double balanced = time_of(which, request, seed);
    request.balancing = Balancing::Off;
    const double unbalanced = time_of(which, request, seed);
    return {unbalanced / balanced, unbalanced / least_schedule_time(which, seed)};
}

}  // namespace

Design partitions_against_baselines(Size size) {
    Design design{"Time of U-torus or U-mesh over that of the partition", hosts_ports};
    const unsigned side = size == Size::Full ? 8 : 4;
    const auto scaled = [&](unsigned count) { return size == Size::Full ? count : count / 8; };
    for (const bool wraps : {true, false}) {
        const auto cube = std::make_shared<const WholeGrid>(std::array{side, side, side}, wraps);
        for (const OnePortModel model : {OnePortModel{32, 300}, {32, 30}, {32, 3}}) {
            for (const auto& [sources, receivers] :
                 {std::pair(16U, 80U), {240U, 80U}, {240U, 240U}}) {
                const GridCase which{cube, scaled(sources), scaled(receivers), model};
                design.add({fmt::format("{}, {} sources of {} destinations, start-up {}",
                                        wraps ? "torus" : "mesh", which.sources, which.destinations,
                                        model.start_up),
                            significant, Role::Test, model.start_up == 3},
                           baseline_over_best(which, all_partitions(which)));
            }
        }
    }
    const GridCase which{std::make_shared<const WholeGrid>(std::array{side, side, side}, true),
                         scaled(240), scaled(80)};
    design.add({"the best of 8 translations of U-torus", significant, Role::FailingControl},
               baseline_over_best(which, all_shifts(which)));
    return design;
}

Design partition_balancing(Size size) {
    Design design{"The gain of balancing under a hot spot, over its gain without one", hosts_ports};
    const unsigned side = size == Size::Full ? 8 : 4;
    const unsigned region = side * side * side / 8;
    const GridCase even{std::make_shared<const WholeGrid>(std::array{side, side, side}, true),
                        region, region};
    const std::array names{"other random hosts", "sources packed in a corner",
                           "an eighth of those, with 8 messages each",
                           "destinations packed in a corner", "all destinations in common"};
    for (const ScheduleRequest request : {ScheduleRequest{PartitionType::Two, 2},
                                          {PartitionType::Two, 4},
                                          {PartitionType::Four, 2},
                                          {PartitionType::Four, 4}}) {
        const auto usual = remembered(
            [=](std::uint64_t seed) { return gain_of_balancing(even, request, seed).figure; });
        const bool is_last = request.type == PartitionType::Four && request.dilation == 4;
        for (const unsigned kind :
             is_last ? std::vector{1U, 2U, 3U, 4U, 0U} : std::vector{1U, 2U, 3U, 4U}) {
            GridCase hot = even;
            hot.hot_spot = static_cast<HotSpot>(kind);
            design.add(
                {fmt::format("type {}, dilation {}, {}",
                             request.type == PartitionType::Two ? "II" : "IV", request.dilation,
                             names[kind]),
                 above(1), kind == 0 ? Role::FailingControl : Role::Test, kind > 0 && kind < 4},
                [=](std::uint64_t seed) {
                    const Sample gain = gain_of_balancing(hot, request, seed + seed_count);
                    return Sample{gain.figure / usual(seed), *gain.limit / usual(seed)};
                });
        }
    }
    return design;
}

}  // namespace ibweave
