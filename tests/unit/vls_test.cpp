// The engines for direct networks, and the proof of VLs.

#include <set>

#include "harness/history.hpp"
#include "harness/routes.hpp"
#include "metrics/balance.hpp"
#include "support/errors.hpp"
#include "topology/generate/graphs.hpp"
#include "topology/recognise/grid_recognition.hpp"
#include "unicast/dor/dimension_order.hpp"
#include "verify/verifier.hpp"

namespace ibweave::testing {

namespace {

Balance figures_of(const OfflineSubnet& subnet) {
    return measure_balance(request_for(subnet.fabric(), subnet.lids(), Workers(1), true),
                           subnet.unicast().lfts);
}

/// A 5x5x5 torus in the generator's own coordinates, with x routed first.
struct PublishedTorus {
    Fabric fabric{grid({5, 5, 5}, true)};
    LidMap lids = fresh_lids(fabric);
    UnicastRouting routing =
        route_dimension_order({{fabric, lids}, {fabric, Workers(1)}, 2}, embedding());

    static Embedding embedding() {
        Embedding whole{Grid({{5, true}, {5, true}, {5, true}})};
        for (Grid::Place place = 0; place < 125; ++place) whole.places.push_back(place);
        return whole;
    }

    static SwitchIndex at(unsigned x, unsigned y, unsigned z) { return x + 5 * y + 25 * z; }

    std::vector<LinkIndex> path(SwitchIndex from, SwitchIndex to) const {
        std::vector<LinkIndex> links = trace_route(fabric, lids, routing.lfts, from,
                                                   lids.block(fabric.management_endpoint(to)).base)
                                           .links;
        links.pop_back();
        return links;
    }
};

Event loss_of(const History& history, const std::string& name) {
    return {Event::Kind::SwitchDown,
            history.fabric.link_index(switch_named(history.fabric, name), management_port)};
}

Event cut_between(const History& history, const std::string& one, const std::string& other) {
    const SwitchIndex at = switch_named(history.fabric, one);
    const auto links = history.fabric.links_of(at);
    return {
        Event::Kind::LinkDown,
        history.fabric.link_index(
            at, std::ranges::find(links, switch_named(history.fabric, other), &Link::peer_switch)
                    ->port)};
}

}  // namespace

/// The publication changes VL at the dateline. A switch cannot, so the whole axis is on VL 1.
TEST(DimensionOrder, TakesThePublishedSteps) {
    const PublishedTorus torus;
    const SwitchIndex from = PublishedTorus::at(3, 0, 1);
    const unsigned sl = torus.routing.vls.sl(from, PublishedTorus::at(0, 3, 2));
    std::vector<std::string> steps;
    LinkIndex in = torus.fabric.link_index(from, management_port);
    for (const LinkIndex link : torus.path(from, PublishedTorus::at(0, 3, 2))) {
        steps.push_back(fmt::format(
            "{}/{}", torus.fabric.switches()[torus.fabric.links()[link].peer_switch].description,
            number(torus.routing.vls.vl(in, link, sl))));
        in = torus.fabric.reverse(link);
    }
    EXPECT_THAT(steps,
                ElementsAre("S-1-0-4/1", "S-1-0-0/1", "S-1-4-0/1", "S-1-3-0/1", "S-2-3-0/0"));
}

TEST(DimensionOrder, ThePublishedPacketCopyTakesFiveLinksForTen) {
    const PublishedTorus torus;
    std::vector<LinkIndex> links;
    for (const SwitchIndex to : {PublishedTorus::at(2, 0, 0), PublishedTorus::at(2, 1, 0),
                                 PublishedTorus::at(2, 1, 1), PublishedTorus::at(4, 0, 0)})
        std::ranges::copy(torus.path(0, to), std::back_inserter(links));
    EXPECT_EQ(links.size(), 10U);
    EXPECT_EQ(std::set(links.begin(), links.end()).size(), 5U);
}

TEST(DimensionOrder, NeedsItsVlsOnFiveButNotOnFour) {
    const PublishedTorus torus;
    const auto faults_on = [&](const VlAssignment& vls) {
        return verify_lfts(torus.fabric, torus.lids, torus.routing.lfts, vls, Workers(2)).faults;
    };
    EXPECT_THAT(faults_on(torus.routing.vls), IsEmpty());
    EXPECT_EQ(faults_on({}).at(0).kind, FaultKind::CreditLoop);
    const auto four = routed(grid({4, 4, 4}, true));
    EXPECT_TRUE(four->last().lfts().engine->name() == "dor" && four->unicast().vls.count == 1);
    EXPECT_EQ(figures_of(*four).most_hops, 6U);
}

TEST(DimensionOrder, LoadsAHypercubeEvenly) {
    const Balance balance =
        figures_of(*routed(grid(std::vector(6, 2U), false, {.scramble = true})));
    EXPECT_EQ(balance.most_routes, 32U);
}

TEST(DimensionOrder, GoesRoundAnyOneFaultWithNoLevelChanged) {
    for (const unsigned vls : {2U, 4U}) {
        History history(grid({5, 6, 3}, true, {.scramble = true}), 4, {.vls = vls});
        std::vector<Event> faults;
        for (SwitchIndex at = 0; vls == 4 && at < history.fabric.switch_count(); at += 3)
            faults.push_back(
                {Event::Kind::SwitchDown, history.fabric.link_index(at, management_port)});
        const std::vector<LinkIndex> cables = cables_between_switches(history.fabric);
        for (std::size_t index = vls; index < cables.size(); index += 17)
            faults.push_back({Event::Kind::LinkDown, cables[index]});
        for (const Event& fault : faults) {
            for (const EventBatch& batch : {history.emulated.restoration(), EventBatch{fault}}) {
                EXPECT_EQ(history.change(batch).sls, 0U);
                ASSERT_EQ(history.emulator.subnet().last().lfts().engine->name(), "dor")
                    << history.emulator.subnet().last().lfts().reason;
            }
            ASSERT_TRUE(history.is_sound());
        }
    }
}

TEST(DimensionOrder, GivesWayWhereItCannotHoldAndComesBackWithARebalance) {
    History history(grid({6, 6}, true), 2, {.vls = 2});
    EXPECT_THAT(history.first.warnings, Contains(HasSubstr("4 VLs would keep them")));
    EXPECT_THAT(History(grid({6, 6}, true), 0, {.vls = 4}).first.warnings, IsEmpty());
    const VlAssignment first = history.emulator.subnet().unicast().vls;
    const auto warning = [&](const EventBatch& batch) {
        const Step step = history.play(batch);
        EXPECT_TRUE(history.emulator.subnet().last().lfts().engine->name() == "general" &&
                    history.is_sound());
        EXPECT_THAT(history.play(history.emulated.restoration()).warnings,
                    Contains(HasSubstr("wait for a rebalance")));
        history.play({{Event::Kind::Rebalance}});
        EXPECT_TRUE(history.emulator.subnet().unicast().vls == first);
        return step.warnings.at(0);
    };
    EXPECT_THAT(warning({loss_of(history, "S-2-2")}),
                HasSubstr("needs 4 VLs to go round missing switches"));
    EXPECT_THAT(
        warning({cut_between(history, "S-0-0", "S-0-1"), cut_between(history, "S-0-3", "S-0-4")}),
        AllOf(HasSubstr("general takes over"), HasSubstr("in pieces")));
    const Fabric four(grid({5, 5, 5, 5}, true));
    EXPECT_THAT(obstacle_to_dimension_order(four, recognise_grid(SwitchGraph(four)).value(), 8),
                HasSubstr("only 3 dimensions"));
    EXPECT_THAT(thrown<RoutingError>([] { routed(mport(8, 2), {.engine = "dor"}); }),
                HasSubstr("no torus"));
}

TEST(DimensionOrder, OneSendersTreeOnAMeshIsTheUnionOfItsUnicastPaths) {
    const auto subnet = routed(grid({4, 5, 3}, false));
    for (Group group : random_groups(subnet->fabric(), 20, 7)) {
        group.lid = first_multicast_lid;
        group.senders = {group.receivers.back()};
        group.receivers.pop_back();
        std::set<SwitchPort> ports;
        for (const EndpointIndex receiver : group.receivers) {
            for (const LinkIndex link :
                 path_of(*subnet, group.senders[0], subnet->lids().block(receiver).base))
                ports.insert(
                    {subnet->fabric().links()[link].owner, subnet->fabric().links()[link].port});
        }
        EXPECT_TRUE(std::ranges::equal(route_group(*subnet, group), ports));
    }
}

TEST(Vls, AnyHistoryOfAnyGridIsSound) {
    check_property(80, [] {
        std::vector<unsigned> sides(draw<std::size_t>(1, 3));
        for (unsigned& side : sides) side = draw(2U, sides.size() == 3 ? 5U : 7U);
        History history(grid(sides, draw(0, 2) > 0, {.scramble = true}), 3, {.vls = draw(1U, 4U)});
        history.may_pass_over = true;
        const std::vector<EventBatch> batches = random_history(history.emulated, 5, draw(0, 999));
        if (!leaves_a_switch(history.emulated, batches)) return discard_case();
        for (const EventBatch& batch : batches) {
            history.play(batch);
            ASSERT_TRUE(history.is_sound());
            ASSERT_NE(history.emulator.subnet().last().lfts().engine->name(), "plain");
        }
    });
}

TEST(Vls, AnyGraphIsSoundOnOneToEightThroughAnyHistory) {
    unsigned with_several = 0;
    check_property(120, [&] {
        Inventory inventory =
            draw(0, 1) == 0
                ? draw_fabric()
                : build_network(random_regular_graph(2 * draw(4U, 20U), draw(3U, 5U), draw(0, 99)),
                                1);
        Settings settings = with_lmc(draw(0U, 1U), "general");
        settings.vls = draw(1U, most_vls);
        History history(std::move(inventory), 2, settings);
        EXPECT_LE(history.emulator.subnet().unicast().vls.count, settings.vls);
        with_several += history.emulator.subnet().unicast().vls.count > 1 ? 1 : 0;
        const std::vector<EventBatch> batches = random_history(history.emulated, 4, draw(0, 999));
        if (!leaves_a_switch(history.emulated, batches)) return discard_case();
        for (const EventBatch& batch : batches) {
            history.play(batch);
            ASSERT_TRUE(history.is_sound());
            const Transition again = history.change({});
            ASSERT_EQ(again.rewrites.entries + again.sls + again.masks, 0U);
        }
    });
    if (!runs_all_cases()) return;
    EXPECT_GT(with_several, 20U);
}

TEST(Vls, MoreOfThemGiveShorterPaths) {
    for (const Graph& graph :
         {random_regular_graph(80, 4, 1), dragonfly_graph(4, 2), extensible_hypercube(45)}) {
        std::vector<double> hops;
        for (const unsigned vls : {1U, 2U, 8U})
            hops.push_back(figures_of(*routed(build_network(graph, 2), {.vls = vls})).mean_hops);
        EXPECT_TRUE(hops[0] >= hops[1] && hops[1] > hops[2]) << ::testing::PrintToString(hops);
    }
}

TEST(Vls, ARepairOnSeveralIsSmallAndUndone) {
    History history(build_network(random_regular_graph(80, 6, 1), 2), 0, {.vls = 4});
    const Lfts first = history.tables();
    const std::vector<LinkIndex> cables = cables_between_switches(history.fabric);
    Rewrites all;
    for (std::size_t index = 0; index < cables.size(); index += 11) {
        const Rewrites rewrites = history.change({{Event::Kind::LinkDown, cables[index]}}).rewrites;
        all.entries += rewrites.entries;
        all.forced += rewrites.forced;
        history.restore();
        ASSERT_TRUE(history.tables() == first);
    }
    EXPECT_LT(all.entries, 5 * all.forced);
}

TEST(Vls, TheVerifierAgreesWithItsTwinOnDamagedLevelsAndMaps) {
    std::set<bool> verdicts;
    check_property(150, [&] {
        const auto subnet =
            routed(draw(0, 1) == 0 ? grid({5, draw(2U, 6U)}, true)
                                   : build_network(random_regular_graph(16, 3, draw(0, 99)), 1),
                   {.vls = draw(2U, 4U)});
        VlAssignment vls = subnet->unicast().vls;
        if (vls.count == 1) return discard_case();
        const auto any = [](auto& items) -> auto& {
            return items[draw<std::size_t>(0, items.size() - 1)];
        };
        for (int damage = draw(0, 25); damage > 0; --damage) {
            any(vls.sls) = path_sl(draw(0U, 3U));
            any(any(any(vls.maps))) = static_cast<Vl>(draw(0U, vls.count - 1));
        }
        Group group = draw_group(subnet->fabric(), first_multicast_lid);
        const MulticastTree tree = route_group(*subnet, group);
        group.sl = draw(0U, 15U);

        const Proof proof =
            verify_lfts(subnet->fabric(), subnet->lids(), subnet->unicast().lfts, vls, Workers(2));
        PlainJudge judge(subnet->fabric(), vls);
        judge.send_unicast(subnet->lids(), subnet->unicast().lfts);
        const bool sound = proof.faults.empty();
        ASSERT_EQ(sound, judge.finds_all_sound());
        verdicts.insert(sound);
        if (!sound) return;
        judge.send_multicast(group, tree);
        EXPECT_EQ(verify_group(proof, group, tree).faults.empty(), judge.finds_all_sound());
    });
    if (!runs_all_cases()) return;
    EXPECT_EQ(verdicts.size(), 2U);
}

TEST(Vls, AGroupIsJudgedOnItsOwnSl) {
    const auto subnet = routed(ring(5), {.vls = 2});
    Group everyone{.receivers = hosts_of(subnet->fabric()), .senders = hosts_of(subnet->fabric())};
    const MulticastTree tree = route_group(*subnet, everyone);

    for (unsigned sl = 0; sl <= path_sl(1); ++sl) {
        everyone.sl = sl;
        EXPECT_EQ(verify_group(subnet->last().lfts().proof, everyone, tree).faults.empty(),
                  sl <= last_plain_sl)
            << sl;
    }
}

}  // namespace ibweave::testing
