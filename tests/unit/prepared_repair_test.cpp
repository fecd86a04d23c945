// The repair and the proofs that look only at what changed, beside those that look at everything.

#include "fabric/differences.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/judged_history.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"
#include "harness/scheduler.hpp"
#include "metrics/balance.hpp"
#include "topology/updown/hierarchy.hpp"
#include "topology/updown/up_down_paths.hpp"
#include "verify/verified_baseline.hpp"

#include <map>

namespace ibweave::testing {

namespace {

/// Nothing if that splits the fabric.
std::optional<Fabric> without_some_cables(const Fabric& fabric, unsigned count) {
    Inventory parts = inventory_of(fabric);
    for (; count > 0 && !parts.cables.empty(); --count)
        parts.cables.erase(parts.cables.begin() +
                           draw<std::ptrdiff_t>(0, std::ssize(parts.cables) - 1));
    if (split_into_subnets(parts).size() > 1) return std::nullopt;
    return Fabric(std::move(parts));
}

/// Two subnets that see the same faults, of which one prepares for them.
struct PreparedAndNot {
    PreparedAndNot(const Fabric& fabric, const Settings& settings,
                   const std::vector<std::string>& drains = {})
        : lids(fresh_lids(fabric, settings)),
          prepared(settings, [this](Notice, const std::string& line) { log += line; }),
          plain(settings, log_nothing) {
        prepared.intent.drains = plain.intent.drains = drains;
        route_unicast(prepared, fabric, lids);
    }

    /// Returns whether the prepared repair was taken.
    bool sweep(const Fabric& fabric) {
        prepared.prepare();
        plain.controller.resume(epoch_of(prepared.state()));
        log.clear();
        route_unicast(prepared, fabric, lids);
        route_unicast(plain, fabric, lids);
        EXPECT_THAT(log, Not(HasSubstr("prepared repair is passed over")));
        return log.find("repair was prepared") != std::string::npos;
    }

    /// Quick stages spare the prepared repair the comparison with one that moves less.
    void expect_the_same() const {
        const UnicastRouting& own = *prepared.last().lfts().own;
        EXPECT_TRUE(
            own.routes_on_link.empty() ||
            std::ranges::equal(own.routes_on_link,
                               count_routes_on_links(prepared.last().scene().request, own.lfts),
                               [](std::int64_t kept, std::uint64_t counted) {
                                   return std::cmp_equal(kept, counted);
                               }));
        if (prepared.rollout().update()->has_quick_stages &&
            plain.rollout().transition()->at_once != TransitionSafety::Unsafe)
            return;
        EXPECT_TRUE(prepared.unicast().lfts == plain.unicast().lfts);
        EXPECT_EQ(prepared.unicast().load, plain.unicast().load);
        EXPECT_TRUE(lids.lmc() == 0 || prepared.unicast().path_selection.position ==
                                           plain.unicast().path_selection.position);
        EXPECT_EQ(describe_rewrites(*prepared.rollout().transition()),
                  describe_rewrites(*plain.rollout().transition()));
        EXPECT_EQ(prepared.rollout().transition()->at_once, plain.rollout().transition()->at_once);
    }

    std::string log;
    LidMap lids;
    OfflineSubnet prepared;
    OfflineSubnet plain;
};

}  // namespace

TEST(PreparedRepair, EqualsTheOneFromMemoryOnADegradedTree) {
    const Inventory tree = mport(8, 3, {.scramble = true});
    unsigned taken = 0;
    for (unsigned seed = 1; seed <= 12; ++seed) {
        PreparedAndNot both{Fabric(tree), with_lmc(seed % 3)};
        for (const unsigned dead : {1, 2, 4, 5, 8}) {
            taken += both.sweep(Fabric(degrade(tree, {.dead_links = dead, .seed = seed}))) ? 1 : 0;
            both.expect_the_same();
        }
    }
    EXPECT_GT(taken, 20U);
}

TEST(PreparedRepair, EqualsTheOneFromMemoryOnAnyFabric) {
    check_property(110, [] {
        const Fabric whole(draw_fabric());
        PreparedAndNot both(whole, with_lmc(draw(0U, 1U)));
        const std::optional<Fabric> degraded = without_some_cables(whole, draw(1U, 3U));
        if (!degraded || !both.sweep(*degraded)) return discard_case();
        PlainJudge judge(*degraded);
        judge.send_unicast(both.lids, both.prepared.unicast().lfts);
        const Group group = draw_group(*degraded, first_multicast_lid);
        judge.send_multicast(group, route_group(both.prepared, group));
        EXPECT_TRUE(judge.finds_all_sound());
        EXPECT_EQ(route_group(both.prepared, group), route_group(both.plain, group));
        both.expect_the_same();
    });
}

TEST(PreparedRepair, EqualsTheOneFromMemoryUnderDrains) {
    check_property(80, [] {
        const Fabric whole(draw_fabric());
        const std::vector<LinkIndex> cables = cables_between_switches(whole);
        if (cables.empty()) return discard_case();
        std::vector<std::string> drains{
            drain_name(whole, cables[draw<std::size_t>(0, cables.size() - 1)])};
        if (const SwitchIndex at = draw(0U, whole.switch_count() - 1); whole.hosts_on(at) == 0)
            drains.push_back(drain_name(whole, whole.link_index(at, management_port)));
        PreparedAndNot both(whole, with_lmc(draw(0U, 1U)), drains);
        const std::optional<Fabric> degraded = without_some_cables(whole, draw(1U, 2U));
        if (!degraded) return discard_case();
        both.sweep(*degraded);
        both.expect_the_same();
    });
}

TEST(PreparedRepair, MendsJobsUnderDrainsSoThatTheNextSweepChangesNothing) {
    const Inventory tree = mport(8, 3, {.scramble = true});
    const Fabric whole(tree);
    unsigned taken = 0;
    unsigned quickly_staged = 0;
    std::pair<double, double> paces_lost;
    for (unsigned seed = 1; seed <= 20; ++seed) {
        Scheduler scheduler(whole, seed);
        scheduler.run(40);
        PreparedAndNot both(whole, {.jobs = scheduler.jobs()}, {"L3-00005", "L2-00009:6"});
        const Fabric degraded(degrade(tree, {.dead_links = 1 + seed % 2, .seed = seed}));
        const RoutingState earlier = both.prepared.state();
        if (!both.sweep(degraded)) continue;
        ++taken;
        quickly_staged += both.prepared.rollout().update()->has_quick_stages ? 1 : 0;
        EXPECT_EQ(judge_stages(both.prepared, earlier).blanked, 0U);
        PlainJudge judge(degraded);
        judge.send_unicast(both.lids, both.prepared.unicast().lfts);
        EXPECT_TRUE(judge.finds_all_sound());
        const Paces paces = pace_under(both.prepared, *scheduler.jobs());
        const Paces best = pace_under(both.plain, *scheduler.jobs());
        paces_lost.first += best[JobPattern::Ring] - paces[JobPattern::Ring];
        paces_lost.second += best[JobPattern::AllToAll] - paces[JobPattern::AllToAll];

        const Lfts mended = both.prepared.unicast().lfts;
        both.sweep(degraded);
        EXPECT_TRUE(both.prepared.unicast().lfts == mended);
        EXPECT_TRUE(both.plain.unicast().lfts == mended);
    }
    ASSERT_GT(taken, 10U);
    EXPECT_GT(quickly_staged, 0U);
    EXPECT_LT(std::max(paces_lost.first, paces_lost.second) / taken, 0.02);
}

TEST(PreparedRepair, IsNotForOtherDrainsOrForTheLossOfADrainedCable) {
    const Fabric whole(mport(8, 3));
    const LinkIndex drained = whole.link_index(switch_named(whole, "L2-00009"), Port{6});
    const LinkIndex other = whole.link_index(switch_named(whole, "L2-00013"), Port{2});
    for (const auto& [lost, drains, is_prepared] :
         std::vector<std::tuple<LinkIndex, std::vector<std::string>, bool>>{
             {other, {"L2-00009:6"}, true},
             {other, {"L2-00009:7"}, false},
             {other, {}, false},
             {drained, {"L2-00009:6"}, false}}) {
        PreparedAndNot both(whole, {}, {"L2-00009:6"});
        both.prepared.intent.drains = both.plain.intent.drains = drains;
        EXPECT_EQ(both.sweep(whole.without_cable(lost)), is_prepared);
        EXPECT_TRUE(both.prepared.unicast().lfts == both.plain.unicast().lfts);
    }
}

TEST(PreparedRepair, SeesAReplacedAdapterWhileACableIsHeldOut) {
    const Fabric whole(mport(8, 3));
    const std::vector<LinkIndex> cables = cables_between_switches(whole);
    PreparedAndNot both(whole, {});
    both.prepared.intent.damped = {end_at(whole, cables[100])};
    both.sweep(whole);
    Inventory later = inventory_of(whole.without_cable(cables[200]));
    later.endpoints.front().guid = Guid{7};
    both.sweep(Fabric(later));
    EXPECT_TRUE(both.prepared.last().scene().request.fabric.find_endpoint(Guid{7}));
}

TEST(Overlay, LeavesItsOriginalAloneAndOutlivesIt) {
    auto original = std::make_unique<Lfts>(3, Lid{4});
    original->column(Lid{2})[1] = Port{7};
    const Lfts before = *original;
    Lfts first = original->overlay();
    first.column(Lid{2})[0] = Port{5};
    Lfts second = first.overlay();
    second.column(Lid{2})[1] = Port{9};
    EXPECT_TRUE(*original == before);
    EXPECT_EQ(first.entry(1, Lid{2}), Port{7});

    original.reset();
    first = Lfts(1, Lid{1});
    Lfts wanted = before;
    std::ranges::copy(std::array{Port{5}, Port{9}}, wanted.column(Lid{2}).begin());
    EXPECT_TRUE(second == wanted);
}

TEST(PreparedRepair, IsNotForOtherChanges) {
    const Inventory tree = mport(8, 3, {.dead_links = 1});
    Inventory slower = degrade(tree, {.dead_links = 1});
    slower.cables.back().rate = {1, Speed::Sdr};
    Inventory with_a_router = degrade(tree, {.dead_links = 1});
    with_a_router.endpoints.back().kind = EndpointKind::Router;
    Inventory crossed = degrade(tree, {.dead_links = 1});
    std::swap(crossed.cables.front().one_end, crossed.cables[1].one_end);
    for (const Inventory& later : {tree, mport(8, 3), slower, with_a_router, crossed}) {
        PreparedAndNot both{Fabric(tree), {}};
        EXPECT_FALSE(both.sweep(Fabric(later)));
        both.expect_the_same();
    }
}

TEST(PreparedRepair, IsNotForOtherLids) {
    const Fabric degraded(mport(8, 3, {.dead_links = 1}));
    for (const bool swaps : {false, true}) {
        PreparedAndNot both{Fabric(mport(8, 3)), {}};
        std::vector<LidBlock> blocks(degraded.endpoint_count());
        for (EndpointIndex port = 0; port < blocks.size(); ++port)
            blocks[port] = both.lids.block(port);
        if (swaps) std::swap(blocks.front(), blocks.back());
        both.lids = LidMap(blocks, 0);
        EXPECT_EQ(both.sweep(degraded), !swaps);
        both.expect_the_same();
    }
}

TEST(PreparedRepair, ApproachesEqualFreshOnes) {
    unsigned changed_targets = 0;
    check_property(200, [&] {
        const Workers workers(2);
        const Fabric whole(draw_fabric());
        const std::optional<Fabric> degraded = without_some_cables(whole, draw(1U, 3U));
        if (!degraded) return discard_case();
        const SwitchGraph graph =
            SwitchGraph(whole).without(whole, links_lost(whole, *degraded).value());
        ASSERT_EQ(graph, SwitchGraph(*degraded));
        const std::vector<std::uint32_t> rank = find_hierarchy(*degraded, graph, workers).rank;
        std::vector<SwitchIndex> cable_ends;
        for (LinkIndex link = 0; link < whole.link_count(); ++link) {
            if (whole.links()[link].peer_switch != degraded->links()[link].peer_switch)
                cable_ends.push_back(whole.links()[link].owner);
        }
        UpDownPaths kept(whole, SwitchGraph(whole), rank, workers);
        changed_targets +=
            static_cast<unsigned>(kept.lose_cables(*degraded, graph, cable_ends, workers).size());
        const UpDownPaths fresh(*degraded, SwitchGraph(*degraded), rank, workers);
        for (SwitchIndex target = 0; target < rank.size(); ++target) {
            for (const Link& link : degraded->links()) {
                if (!link.leads_to_switch()) continue;
                ASSERT_EQ(kept.allowed(target).allows(link.owner, link.peer_switch),
                          fresh.allowed(target).allows(link.owner, link.peer_switch));
            }
        }
    });
    if (!runs_all_cases()) return;
    EXPECT_GT(changed_targets, 0U);
}

TEST(Revision, FindsPlantedFaultsAndMixesAsTheFullChecksDo) {
    std::map<bool, unsigned> sound;
    std::map<TransitionSafety, unsigned> verdicts;
    check_property(500, [&] {
        const Workers workers(2);
        const std::unique_ptr<OfflineSubnet> subnet = routed(draw_fabric());
        const LidMap& lids = subnet->lids();
        const std::optional<Fabric> degraded = without_some_cables(subnet->fabric(), draw(0U, 2U));
        if (!degraded) return discard_case();
        const VerifiedBaseline baseline(subnet->fabric(), lids, subnet->unicast().lfts, workers);
        const std::vector<LinkIndex> lost = links_lost(subnet->fabric(), *degraded).value();
        OfflineSubnet repairer({}, log_nothing);
        repairer.controller.resume(epoch_of(subnet->state()));
        route_unicast(repairer, *degraded, lids);
        Lfts later = draw(0, 4) > 0 ? repairer.unicast().lfts : baseline.lfts;
        for (int changes = draw(0, 4); changes > 0; --changes) {
            const SwitchIndex at = draw(0U, degraded->switch_count() - 1);
            later.column(static_cast<Lid>(draw(1U, number(lids.highest()))))[at] =
                static_cast<Port>(draw(0U, degraded->switches()[at].port_count + 1));
        }
        const Revision revision = baseline.revision(later, lost, workers);

        const bool is_sound = verify_lfts(*degraded, lids, later, {}, workers).faults.empty();
        EXPECT_EQ(verify_lfts(*degraded, lids, later, {}, workers, &revision).faults.empty(),
                  is_sound);
        EXPECT_EQ(count_rewrites(*degraded, revision, later),
                  count_rewrites(*degraded, baseline.lfts, later));
        ++sound[is_sound];

        TransitionGraph whole(*degraded, std::vector(degraded->link_count(), true));
        TransitionGraph revised = whole;
        whole.add_unicast(lids, baseline.lfts, later, workers);
        revised.add_revision(revision, baseline.lfts, later);
        EXPECT_GE(revised.safety(), whole.safety());
        EXPECT_TRUE(!lost.empty() || revised.safety() == whole.safety());
        ++verdicts[whole.safety()];
    });
    if (!runs_all_cases()) return;
    EXPECT_GT(std::min(sound[true], sound[false]), 50U);
    EXPECT_EQ(verdicts.size(), 3U);
}

}  // namespace ibweave::testing
