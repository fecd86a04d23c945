#include "theses/experiments/kary_runs.hpp"

#include <fmt/format.h>

#include "control/offline_subnet.hpp"
#include "network/range_multicast.hpp"
#include "network/spare_hardware.hpp"
#include "network/table_routing.hpp"
#include "topology/generate/fat_tree.hpp"
#include "traffic/patterns.hpp"

namespace ibweave {

namespace {

constexpr unsigned worm_flits = 16;

std::unique_ptr<Routing> routing_of(const KaryCase& which, const Fabric& fabric,
                                    const std::vector<Group>& groups) {
    if (which.scheme == KaryScheme::RepeatedUnicast || which.scheme == KaryScheme::SingleUnicast)
        return std::make_unique<TableRouting>(
            fabric, fresh_tables(fabric, {.threads = 1}, {}, log_nothing));
    if (which.scheme >= KaryScheme::Ranges)
        return range_routing(fabric, *which.tree, groups, which.scheme != KaryScheme::Ranges);
    return std::make_unique<TreeRouting>(fabric, *which.tree, groups, which.failures);
}

/// All sources offer one load, so the unicasts get as many more of them as they need.
void add_unicasts(const Fabric& fabric, double sources_for_each_host, Workload& workload) {
    const Workload uniform = make_workload(fabric, {"uniform", worm_flits}, {}, 0);
    for (long round = std::lround(sources_for_each_host); round > 0; --round)
        std::ranges::copy(uniform.sources, std::back_inserter(workload.sources));
    workload.aim = [aim = uniform.aim](Message& message, std::mt19937_64& random) {
        if (message.group == no_index) aim(message, random);
    };
}

}  // namespace

KaryCase::KaryCase(Size size)
    : fabric(std::make_shared<Fabric>(generate_fat_tree(kary_shape(4, 3)))),
      tree(std::make_shared<MportTree>(recognise_kary_tree(*fabric))),
      window(size == Size::Full ? 4000 : 200) {
    fabric_with_spares = std::make_shared<Fabric>(with_spare_hardware(*fabric, *tree));
}

RunResult run_on_kary_tree(const KaryCase& which, std::uint64_t seed) {
    const bool is_single = which.scheme == KaryScheme::SingleUnicast;
    const bool is_tolerant = which.scheme == KaryScheme::Tolerant;
    // A single unicast saturates the tree if the multicasts do, and else is sent as often as they.
    const double load = is_single && which.received >= 1 ? 1 : which.received / which.receivers;
    Workload workload = make_workload(
        *which.fabric,
        {fmt::format("{}:{}", which.pattern, is_single ? 1 : which.receivers), worm_flits}, {},
        seed);
    if (which.unicast_load > 0) add_unicasts(*which.fabric, which.unicast_load / load, workload);
    const Fabric& fabric = which.has_spares ? *which.fabric_with_spares : *which.fabric;
    return simulate(fabric, *routing_of(which, fabric, workload.groups),
                    {.switching = is_tolerant                       ? Switching::Interleaved
                                  : which.buffer_flits < worm_flits ? Switching::Wormhole
                                                                    : Switching::CutThrough,
                     .packet_flits = worm_flits,
                     .buffer_flits = which.buffer_flits,
                     .link_delay = 1,
                     .switch_delay = 1,
                     .multicast_first = is_tolerant ? which.multicast_first : std::uint8_t{0}},
                    workload,
                    {.load = load,
                     .warm_up = which.window / 4,
                     .window = which.window,
                     .by_unicast = is_single || which.scheme == KaryScheme::RepeatedUnicast ||
                                   which.scheme == KaryScheme::MlidUnicast,
                     .seed = seed,
                     .drains = which.drains});
}

}  // namespace ibweave
