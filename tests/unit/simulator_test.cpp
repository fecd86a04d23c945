#include <map>
#include <numeric>
#include <sstream>

#include "control/offline_subnet.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/property.hpp"
#include "network/grid_routing.hpp"
#include "network/network.hpp"
#include "network/table_routing.hpp"
#include "study/sweep.hpp"
#include "support/errors.hpp"
#include "topology/generate/graphs.hpp"
#include "traffic/patterns.hpp"
#include "traffic/run.hpp"

namespace ibweave::testing {

namespace {

TableRouting own_tables(const Fabric& fabric, const Settings& settings = {},
                        std::span<const Group> groups = {}, unsigned free_vls = 1) {
    return {fabric, fresh_tables(fabric, settings, groups, fail_on_log), free_vls};
}

Workload one_message(const Fabric& fabric, std::uint32_t flits) {
    return {.script = {{.source = hosts_of(fabric).front(),
                        .destination = hosts_of(fabric).back(),
                        .flits = flits}}};
}

Parameters draw_parameters() {
    Parameters parameters{.switching = static_cast<Switching>(draw(0, 2)),
                          .packet_flits = draw(1U, 6U),
                          .link_delay = draw(1U, 3U),
                          .switch_delay = draw(0U, 3U),
                          .route_delay = draw(0U, 2U),
                          .vl_weights = {draw(1U, 3U)}};
    parameters.buffer_flits =
        draw(parameters.switching == Switching::Wormhole ? 1U : parameters.packet_flits, 12U);
    if (draw(0, 2) == 0) parameters.priority_vl = Vl{1};
    return parameters;
}

struct FiveCubed {
    Fabric fabric{grid({5, 5, 5}, true)};

    static Embedding places() {
        Embedding whole{Grid({{5, true}, {5, true}, {5, true}}), std::vector<Grid::Place>(125)};
        std::iota(whole.places.begin(), whole.places.end(), 0);
        return whole;
    }

    EndpointIndex host(unsigned x, unsigned y, unsigned z) const {
        return fabric.management_endpoint(x + 5 * y + 25 * z) + 1;
    }

    /// Each permitted path, as the VLs of its moves.
    std::vector<std::string> paths(GridRouting::Scheme scheme, EndpointIndex from,
                                   EndpointIndex to) const {
        const GridRouting routing(fabric, places(), scheme);
        const SwitchIndex start = fabric.endpoints()[from].attached_switch;
        std::vector<std::pair<Position, std::string>> pending{
            {{start, fabric.link_index(start, management_port), Vl{}}, ""}};
        std::vector<std::string> found;
        while (!pending.empty()) {
            const auto [position, vls] = pending.back();
            pending.pop_back();
            for (const auto [link, vl] : routing.moves(position, to)) {
                if (fabric.links()[link].leads_to_endpoint()) {
                    found.push_back(vls);
                } else {
                    pending.push_back({{fabric.links()[link].peer_switch, fabric.reverse(link), vl},
                                       vls + std::to_string(number(vl))});
                }
            }
        }
        return found;
    }
};

}  // namespace

TEST(Simulator, ZeroLoadLatenciesAreThePublishedFormulas) {
    const auto latency = [](Switching switching, unsigned hops, unsigned flits, unsigned delay) {
        const Fabric line(grid({hops - 1}, false));
        const Parameters parameters{.switching = switching,
                                    .packet_flits = flits,
                                    .link_delay = 1,
                                    .switch_delay = 0,
                                    .route_delay = delay,
                                    .host_delay = delay};
        return simulate(line, own_tables(line), parameters, one_message(line, flits), {})
            .measures.latency_mean;
    };
    EXPECT_EQ(latency(Switching::StoreAndForward, 6, 16, 1), 102);
    EXPECT_EQ(latency(Switching::CutThrough, 6, 16, 1), 27);
    check_property(40, [&] {
        const unsigned hops = draw(3U, 9U);
        const unsigned flits = draw(1U, 40U);
        const unsigned delay = draw(0U, 5U);
        EXPECT_EQ(latency(Switching::StoreAndForward, hops, flits, delay), hops * (delay + flits));
        EXPECT_EQ(latency(Switching::CutThrough, hops, flits, delay),
                  hops * (delay + 1) + flits - 1);
        EXPECT_EQ(latency(Switching::Wormhole, hops, flits, delay), hops * (delay + 1) + flits - 1);
    });
}

TEST(Simulator, TheSlowestLinkOrTheCreditsSetTheRate) {
    Inventory line = grid({3}, false);
    const auto cycles = [&](const Parameters& parameters) {
        const Fabric fabric(line);
        return simulate(fabric, own_tables(fabric), parameters, one_message(fabric, 10'000), {})
            .measures.cycles;
    };
    EXPECT_NEAR(cycles({}), 10'000, 150);
    // Five flits for each round trip of a flit and its credit.
    EXPECT_NEAR(cycles({.switching = Switching::Wormhole,
                        .buffer_flits = 5,
                        .link_delay = 10,
                        .switch_delay = 0}),
                40'000, 150);
    line.cables.front().rate.width = 1;
    EXPECT_NEAR(cycles({}), 40'000, 150);
}

TEST(Simulator, OurTablesDeliverEveryFlitWithinTheBuffers) {
    check_property(100, [] {
        const int kind = draw(0, 2);
        const Fabric fabric(kind == 0 ? draw_fabric()
                            : kind == 1
                                ? grid({5, draw(2U, 5U)}, true)
                                : build_network(random_regular_graph(16, 3, draw(0, 99)), 1));
        if (fabric.host_count() < 3) return discard_case();
        const Parameters parameters = draw_parameters();
        // Worms that branch can deadlock on any tables.
        const bool multicast = parameters.switching != Switching::Wormhole && draw(0, 1) == 1;
        const Workload workload =
            make_workload(fabric, {multicast ? "multicast:2" : "uniform", draw(1U, 9U)}, {}, 1);
        const RunResult result =
            simulate(fabric, own_tables(fabric, {.vls = draw(1U, 4U)}, workload.groups), parameters,
                     workload, {.load = 1, .warm_up = 0, .window = 100});
        EXPECT_EQ(result.deadlock, "");
        EXPECT_TRUE(result.flits_delivered == result.flits_due && result.flits_due > 0);
        EXPECT_LE(result.fullest_buffer, parameters.buffer_flits);
    });
}

TEST(Simulator, AFlowsPacketsStayInOrder) {
    check_property(30, [] {
        const Fabric fabric(grid({5, 5}, true));
        const TableRouting routing = own_tables(fabric, {.vls = draw(1U, 4U)});
        const Parameters parameters = draw_parameters();
        Network network(fabric, routing, parameters);
        const std::vector<EndpointIndex> hosts = hosts_of(fabric);
        std::mt19937 random(draw(0, 99));
        std::vector<EndpointIndex> sources;
        for (std::uint32_t message = 0; message < 3000; ++message) {
            Header header = routing.address(sources.emplace_back(hosts[message % hosts.size()]),
                                            hosts[random() % 6 * 4]);
            header.message = message;
            network.send(sources.back(), header,
                         1 + static_cast<std::uint32_t>(random() % parameters.packet_flits));
        }
        std::map<std::pair<EndpointIndex, EndpointIndex>, std::vector<std::uint32_t>> flows;
        while (!network.is_still()) {
            for (const auto& delivery : network.advance())
                flows[{sources[delivery.message], delivery.receiver}].push_back(delivery.message);
        }
        EXPECT_TRUE(network.is_empty());
        EXPECT_EQ(network.fullest_buffer(), parameters.buffer_flits);
        for (const auto& flow : flows) EXPECT_TRUE(std::ranges::is_sorted(flow.second));
    });
}

TEST(Simulator, ATorusWithoutItsVlsDeadlocksAndSaysWhere) {
    check_property(20, [] {
        const Fabric fabric(ring(6));
        TableSet tables = fresh_tables(fabric, {.vls = 2}, {}, fail_on_log);
        tables.vls = {};
        Parameters parameters = draw_parameters();
        parameters.buffer_flits = parameters.packet_flits;
        const RunResult result = simulate(
            fabric, TableRouting(fabric, tables), parameters,
            make_workload(fabric, {"shift:2", parameters.packet_flits}, {}, 1), {.load = 1});
        EXPECT_GE(std::ranges::count(result.deadlock, '>'), 6) << result.deadlock;
        EXPECT_LT(result.flits_delivered, result.flits_due);
    });
}

TEST(Simulator, BranchingWormsDeadlockWhereCutThroughDoesNot) {
    const Fabric fabric(mport(4, 2));
    Workload workload = make_workload(fabric, {"allgather", 64}, {}, 1);
    workload.groups.front().mode = GroupMode::PerSource;
    const TableRouting routing = own_tables(fabric, {}, workload.groups);
    EXPECT_THAT(simulate(fabric, routing, {.switching = Switching::Wormhole, .buffer_flits = 2},
                         workload, {})
                    .deadlock,
                HasSubstr("back to the first"));
    EXPECT_EQ(simulate(fabric, routing, {}, workload, {}).flits_delivered, 8U * 7 * 64);
}

TEST(Simulator, ArbitrationSharesALinkByWeightOrPriority) {
    Inventory inventory = bare_switches(2);
    add_cable(inventory, 0, 1);
    for (const SwitchIndex at : {0, 0, 1, 1}) add_endpoint(inventory, at);
    const Fabric fabric(inventory);
    const std::vector<EndpointIndex> hosts = hosts_of(fabric);
    TableSet tables = fresh_tables(fabric, {}, {}, fail_on_log);
    tables.vls = {
        2, {0, 0, 0}, std::vector<std::uint8_t>(fabric.link_count()), {{Sl2VlTable{Vl{0}, Vl{1}}}}};
    const TableRouting routing(fabric, tables);
    const auto share_of_vl_one = [&](const Parameters& parameters) {
        Network network(fabric, routing, parameters);
        for (const std::uint8_t level : std::array<std::uint8_t, 2>{0, 1})
            network.send(
                hosts[level],
                {.message = level, .sl = level, .lid = tables.lids.block(hosts[2 + level]).base},
                100'000);
        std::array<double, 2> flits{};
        while (network.now() < 50'000) {
            for (const auto& delivery : network.advance())
                flits.at(delivery.message) += delivery.flits;
        }
        return flits[1] / (flits[0] + flits[1]);
    };
    EXPECT_NEAR(share_of_vl_one({}), 0.5, 0.01);
    EXPECT_NEAR(share_of_vl_one({.vl_weights = {1, 3}}), 0.75, 0.01);
    EXPECT_NEAR(share_of_vl_one({.priority_vl = Vl{1}}), 1, 0.01);
}

TEST(GridSchemes, TakeThePublishedPaths) {
    using enum GridRouting::Scheme;
    const FiveCubed torus;
    EXPECT_THAT(torus.paths(PacketCopy, torus.host(3, 0, 1), torus.host(0, 3, 2)),
                ElementsAre("01110"));
    EXPECT_EQ(torus.paths(Adaptive, torus.host(0, 0, 0), torus.host(1, 1, 1)).size(), 6U);
    EXPECT_EQ(torus.paths(Adaptive, torus.host(1, 0, 0), torus.host(0, 1, 1)).size(), 2U);
    EXPECT_THAT(torus.paths(Adaptive, torus.host(3, 0, 1), torus.host(0, 3, 2)),
                ElementsAre("00011"));
    for (const auto scheme : {PacketCopy, Adaptive})
        EXPECT_TRUE(GridRouting(torus.fabric, FiveCubed::places(), scheme).is_deadlock_free());

    const Workload workload{
        .groups = {{.receivers = as_member_list({torus.host(2, 0, 0), torus.host(2, 1, 0),
                                                 torus.host(2, 1, 1), torus.host(4, 0, 0)})}},
        .script = {{.source = torus.host(0, 0, 0), .group = 0, .flits = 1}}};
    const GridRouting routing(torus.fabric, FiveCubed::places(), PacketCopy, workload.groups);
    EXPECT_EQ(simulate(torus.fabric, routing, {}, workload, {}).measures.link_flits_per_delivered,
              5.0 / 4);
    EXPECT_EQ(simulate(torus.fabric, routing, {}, workload, {.by_unicast = true})
                  .measures.link_flits_per_delivered,
              10.0 / 4);
}

TEST(Traffic, EachPatternOffersItsLoadAndOneSeedGivesOneResult) {
    const Fabric fabric(mport(4, 3));
    const TableRouting routing = own_tables(fabric);
    for (const auto& [pattern, share] : {std::pair("uniform", 1.0),
                                         {"permutation", 1},
                                         {"shift:3", 1},
                                         {"transpose", 0.75},
                                         {"hotspot:5", 1},
                                         {"adjacent", 1}}) {
        const auto run = [&, name = pattern](std::uint64_t seed) {
            return simulate(fabric, routing, {}, make_workload(fabric, {name, 2}, {}, seed),
                            {.load = 0.2, .seed = seed})
                .measures;
        };
        EXPECT_NEAR(run(1).throughput, 0.2 * share, 0.01) << pattern;
        EXPECT_EQ(run(1).latency_mean, run(1).latency_mean);
        EXPECT_NE(run(1).latency_mean, run(2).latency_mean);
    }
    for (const char* bad : {"shift", "shift:16", "uniform:2", "many-to-many:3", "nothing"})
        EXPECT_THROW(make_workload(fabric, {bad}, {}, 1), InputError) << bad;
}

TEST(Statistics, GiveStudentsInterval) {
    const std::vector<RunResult> runs{
        {{.throughput = 1}}, {{.throughput = 2}}, {{.throughput = 3}}};
    EXPECT_DOUBLE_EQ(summarise(runs).mean.throughput, 2);
    EXPECT_NEAR(summarise(runs).margin.value().throughput, 2.484, 0.001);
    EXPECT_FALSE(summarise(std::span(runs).first(1)).margin);
}

TEST(SweepOutputs, KeepNamesAsText) {
    const LoadSweep sweep{.routings = {"=1+1", " @a", "\t=\",\n", "<b>&\x01\xff\xEF\xBF\xBE"},
                          .loads = {0.5},
                          .results = {{0, {}}, {1, {}}, {2, {}}, {3, {}}}};
    std::ostringstream csv;
    write_csv(csv, sweep);
    for (const std::string cell :
         {R"("'=1+1")", R"("' @a")", R"("\t=\"",\n")", R"("<b>&\x01\xff\ufffe")"})
        EXPECT_THAT(csv.str(), HasSubstr('\n' + cell + ",0.5,"));

    std::ostringstream svg;
    write_svg(svg, plots_of(sweep));
    EXPECT_THAT(svg.str(),
                AllOf(HasSubstr(R"(>&lt;b&gt;&amp;\x01\xff\ufffe</text>)"), Not(HasSubstr("nan"))));
}

}  // namespace ibweave::testing
