#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/property.hpp"
#include "metrics/balance.hpp"
#include "topology/host_distances.hpp"
#include "topology/recognise/lateral_links.hpp"
#include "unicast/balance/balancing.hpp"
#include "unicast/balance/main_paths.hpp"
#include "unicast/switch_routes.hpp"
#include "unicast/tree/tree_engine.hpp"
#include "verify/dependencies.hpp"
#include "verify/trace.hpp"
#include "verify/unicast_check.hpp"

#include <map>
#include <random>

namespace ibweave::testing {

namespace {

/// Walks every route by itself.
Loads plain_loads(const Fabric& fabric, const LidMap& lids, const Lfts& tables) {
    Loads loads(fabric.link_count());
    for (const EndpointIndex host : hosts_of(fabric)) {
        for (SwitchIndex from = 0; from < fabric.switch_count(); ++from) {
            if (fabric.hosts_on(from) == 0) continue;
            for (const LinkIndex link :
                 trace_route(fabric, lids, tables, from, lids.block(host).base).links) {
                if (fabric.links()[link].leads_to_switch())
                    loads[link] += static_cast<std::int32_t>(fabric.hosts_on(from));
            }
        }
    }
    return loads;
}

void expect_true_loads(const Fabric& fabric) {
    const Workers workers(2);
    const LidMap lids = fresh_lids(fabric);
    const Request request = request_for(fabric, lids, workers);
    const UpDownContext updown(request, request.topology.graph(Links::WithoutLateral),
                               request.topology.hierarchy());
    Lfts tables = route_up_down(fabric, lids, updown.paths, workers);
    Loads loads = lay_main_paths(updown, tables, workers);
    ASSERT_EQ(loads, plain_loads(fabric, lids, tables));
    route_open_entries(updown, tables, loads, workers);
    ASSERT_EQ(loads, plain_loads(fabric, lids, tables));
    balance_routes(updown, tables, loads, least_possible_peak(updown), workers);
    ASSERT_EQ(loads, plain_loads(fabric, lids, tables));
    ASSERT_EQ(loads, count_loads(updown, tables, workers));
    ASSERT_EQ(count_routes_on_links(request, tables),
              std::vector<std::uint64_t>(loads.begin(), loads.end()));
}

TEST(FastPaths, LoadsAreThoseOfTheRoutes) {
    check_property(60, [] { expect_true_loads(Fabric(draw_tree())); });
    check_property(60, [] { expect_true_loads(Fabric(draw_fabric())); });
}

TEST(FastPaths, LoadsAreTrueWhereThousandsOfSwitchesLeaveNoRoomForAllUpstreamLists) {
    Inventory torus = grid({17, 16, 16}, true);
    std::erase_if(torus.endpoints,
                  [](const Endpoint& host) { return host.attached_switch % 97 != 0; });
    expect_true_loads(Fabric(std::move(torus)));
}

TEST(FastPaths, KeptHopsAreTheAllowedSteps) {
    check_property(100, [] {
        const Fabric fabric(draw_fabric());
        const LidMap lids = fresh_lids(fabric);
        const Workers workers(1);
        const Request request = request_for(fabric, lids, workers);
        const UpDownContext updown(request, request.topology.graph(Links::WithoutLateral),
                                   request.topology.hierarchy(),
                                   draw(0, 1) == 0 ? Descents::All : Descents::Needed);
        const AllowedSteps steps = updown.paths.allowed(draw(0U, fabric.switch_count() - 1));
        for (const Hop& hop : updown.hops) {
            Hop kept{};
            ASSERT_EQ(steps.keep_allowed(hop.from, {&hop, 1}, &kept) != &kept,
                      steps.allows(hop.from, hop.to));
        }
    });
}

TEST(FastPaths, TheTotalDistanceIsThatOfOneSearchFromEachSwitch) {
    const auto expect_the_sum = [](const Fabric& fabric) {
        const SwitchGraph graph(fabric);
        std::vector<unsigned> weights(fabric.switch_count());
        for (SwitchIndex at = 0; at < weights.size(); ++at) weights[at] = fabric.hosts_on(at);
        std::uint64_t sum = 0;
        for (SwitchIndex from = 0; from < weights.size(); ++from) {
            const Layers layers(graph, {from});
            for (SwitchIndex to = 0; to < weights.size(); ++to)
                sum += std::uint64_t{weights[from]} * weights[to] * layers.distance[to];
        }
        ASSERT_EQ(total_distance(graph, weights, Workers(2)), sum);
    };
    check_property(100, [&] { expect_the_sum(Fabric(draw_fabric())); });
    expect_the_sum(Fabric(grid({23, 29}, true, {.dead_links = 40, .dead_hosts = 50})));
}

TEST(FastPaths, SeveralMoversKeepTheLoadsAndIgnoreTheThreads) {
    const Fabric fabric(mport(16, 3, {.dead_links = 60, .dead_hosts = 9, .scramble = true}));
    expect_true_loads(fabric);
    const LidMap lids = fresh_lids(fabric);
    EXPECT_TRUE(route_tree(request_for(fabric, lids, Workers(1))).lfts ==
                route_tree(request_for(fabric, lids, Workers(3))).lfts);
}

/// Leaves form broods only where their indices are consecutive, which names can prevent.
TEST(FastPaths, BroodsAreRoutedLikeSingleLeaves) {
    Inventory renamed = mport(8, 3);
    for (Switch& node : renamed.switches) {
        if (node.description.starts_with("L1-"))
            std::reverse(node.description.begin() + 3, node.description.end());
    }
    for (const Inventory& tree : {mport(8, 3), renamed}) {
        const Fabric fabric(tree);
        const LidMap lids = fresh_lids(fabric);
        std::map<std::int32_t, unsigned> links_by_load;
        for (const std::int32_t load :
             plain_loads(fabric, lids, route_tree(request_for(fabric, lids, Workers(1))).lfts))
            ++links_by_load[load];
        links_by_load.erase(0);
        EXPECT_EQ(links_by_load,
                  (std::map<std::int32_t, unsigned>{{128 - 16, 256}, {128 - 4, 256}}));
    }
}

TEST(FastPaths, CollectedTurnsAreThoseOfTheRoutes) {
    check_property(150, [] {
        const Fabric fabric(draw_fabric());
        const LidMap lids = fresh_lids(fabric, with_lmc(draw(0U, 2U)));
        Lfts tables = route_tree(request_for(fabric, lids, Workers(1))).lfts;
        for (int left = draw(0, 2); left > 0; --left)
            tables.column(static_cast<Lid>(
                draw(1U, number(lids.highest()))))[draw(0U, fabric.switch_count() - 1)] =
                static_cast<Port>(draw(0, 9));
        Faults faults;
        const TurnSet followed = follow_all_routes(fabric, lids, tables, faults);
        const std::optional<TurnSet> collected = collect_turns(fabric, lids, tables, Workers(2));
        if (faults.empty()) {
            ASSERT_TRUE(collected == followed);
        } else {
            ASSERT_TRUE(!collected || !Dependencies(fabric, *collected).cycle().empty());
        }
    });
}

TEST(FastPaths, RowsAreTheTransposedColumns) {
    std::mt19937_64 random(1);
    for (int round = 0; round < 50; ++round) {
        const auto switches = static_cast<SwitchIndex>(1 + random() % 70);
        const auto first = static_cast<SwitchIndex>(random() % switches);
        const std::size_t lid_count = 1 + random() % 200;
        Lfts tables(switches, static_cast<Lid>(lid_count - 1));
        std::vector<std::vector<std::uint8_t>> expected(switches - first);
        for (std::size_t lid = 0; lid < lid_count; ++lid) {
            for (SwitchIndex at = first; at < switches; ++at)
                tables.column(static_cast<Lid>(lid))[at] =
                    Port{expected[at - first].emplace_back(random() % 256)};
        }
        std::vector copied(expected.size(), std::vector<std::uint8_t>(lid_count));
        std::vector<std::uint8_t*> rows(copied.size());
        std::ranges::transform(copied, rows.begin(), [](auto& row) { return row.data(); });
        tables.copy_rows(first, rows);
        ASSERT_EQ(copied, expected);
    }
}

}  // namespace

}  // namespace ibweave::testing
