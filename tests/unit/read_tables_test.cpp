// A first sweep of a running subnet, which goes by the LFTs that were read from the switches.

#include <random>

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"
#include "harness/routes.hpp"
#include "support/sequences.hpp"
#include "update/ranks_behind.hpp"

namespace ibweave::testing {

namespace {

bool keeps_to(const Ranks& ranks, const Fabric& fabric, const Lfts& lfts) {
    for (Lid lid{1}; lid <= lfts.highest_lid(); lid = lid + 1) {
        const auto next = [&](SwitchIndex at) {
            const Port port = at == no_index ? no_port : lfts.entry(at, lid);
            return port == no_port ? no_index : fabric.link_at(at, port).peer_switch;
        };
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            if (next(next(at)) != no_index &&
                ranks[next(at)] > std::max(ranks[at], ranks[next(next(at))]))
                return false;
        }
    }
    return true;
}

/// A master that has repaired its LFTs round a lost cable, and a standby that is about to follow.
class Standby : public ::testing::Test {
protected:
    Standby() { route_unicast(*master, degraded, master->lids()); }

    std::uint64_t entries_changed_by_takeover() {
        route_unicast(standby, degraded, master->lids(),
                      read_from(degraded, master->unicast().lfts));
        return standby.rollout().transition().value().rewrites.entries;
    }

    Inventory whole = mport(8, 3, {.scramble = true});
    Fabric degraded{degrade(whole, {.dead_links = 1})};
    std::unique_ptr<OfflineSubnet> master = routed(whole);
    Lfts first_lfts = master->unicast().lfts;
    OfflineSubnet standby{{}, log_nothing};
};

}  // namespace

TEST(RanksBehind, AreFoundForAllUpDownLftsWhateverOrderIsPreferred) {
    check_property(200, [] {
        const auto subnet = routed(draw_fabric(), {.engine = draw(0, 1) == 0 ? "tree" : "general"});
        const Fabric& fabric = subnet->fabric();
        const UnicastRouting& routing = subnet->unicast();
        EXPECT_EQ(ranks_behind(fabric, routing.lfts, routing.rank), routing.rank);

        Ranks preferred = indices(fabric.switch_count());
        std::ranges::shuffle(preferred, std::mt19937(draw(0U, 1000U)));
        const Ranks found = ranks_behind(fabric, routing.lfts, preferred).value();
        EXPECT_TRUE(std::ranges::is_permutation(found, preferred));
        EXPECT_TRUE(keeps_to(found, fabric, routing.lfts));
    });
}

TEST(RanksBehind, ShortestPathsRoundARingKeepToNone) {
    const auto subnet = routed(grid({7}, true), {.engine = "dor", .vls = 2});
    EXPECT_EQ(ranks_behind(subnet->fabric(), subnet->unicast().lfts, indices(7U)), std::nullopt);
}

TEST(ReadTables, AnyContentIsCountedAndReplacedAsOnAColdStart) {
    check_property(100, [] {
        const Settings settings{.vls = draw(1U, 3U)};
        const auto cold = routed(draw_fabric(), settings);
        const Fabric& fabric = cold->fabric();
        std::mt19937 random(draw(0U, 1000U));
        Lfts noise(fabric.switch_count(), static_cast<Lid>(draw(1U, 300U)));
        for (Lid lid{1}; lid <= noise.highest_lid(); lid = lid + 1) {
            for (SwitchIndex at = 0; at < fabric.switch_count(); ++at)
                noise.column(lid)[at] = static_cast<Port>(random() % fabric.links_of(at).size());
        }
        OfflineSubnet warm(settings, log_nothing);
        route_unicast(warm, fabric, cold->lids(), read_from(fabric, noise));
        // On a few switches, noise can happen to be good LFTs.
        EXPECT_TRUE(warm.unicast().lfts == cold->unicast().lfts || fabric.switch_count() < 5);
        EXPECT_EQ(warm.rollout().transition().value().rewrites.entries,
                  count_differences(noise, warm.unicast().lfts));
    });
}

TEST_F(Standby, WithNoStateChangesNoEntry) {
    EXPECT_EQ(entries_changed_by_takeover(), 0U);
}

TEST_F(Standby, WithAnOldStateChangesNoneAndStillReturnsToThePlan) {
    standby.controller.resume(epoch_of(routed(whole)->state()));
    route_unicast(*master, Fabric(degrade(whole, {.dead_links = 3})), master->lids());
    degraded = master->fabric();
    EXPECT_EQ(entries_changed_by_takeover(), 0U);
    route_unicast(standby, Fabric(whole), master->lids());
    EXPECT_TRUE(standby.unicast().lfts == first_lfts);
}

TEST_F(Standby, DoesNotReturnToAPlanThatARebalanceHasReplaced) {
    standby.controller.resume(epoch_of(master->state()));
    route_unicast(*master, Fabric(whole), master->lids());
    Lfts rebalanced = first_lfts;
    // Two hosts of one leaf trade their routes, which is as good a plan.
    const std::vector<EndpointIndex> hosts = hosts_of(master->fabric());
    const Lid one = master->lids().block(hosts[0]).base;
    const Lid other = master->lids().block(hosts[1]).base;
    const SwitchIndex leaf = master->fabric().endpoints()[hosts[0]].attached_switch;
    std::ranges::swap_ranges(rebalanced.column(one), rebalanced.column(other));
    std::swap(rebalanced.column(one)[leaf], rebalanced.column(other)[leaf]);

    route_unicast(standby, Fabric(whole), master->lids(), read_from(master->fabric(), rebalanced));
    route_unicast(standby, degraded, master->lids());
    route_unicast(standby, Fabric(whole), master->lids());
    EXPECT_TRUE(standby.unicast().lfts == rebalanced);
}

TEST_F(Standby, RepairsEntriesThatLeadNowhereOrToAnotherPort) {
    Lfts held = master->unicast().lfts;
    std::ranges::swap_ranges(held.column(Lid{3}), held.column(Lid{90}));
    const Fabric later(degrade(whole, {.dead_links = 2}));
    route_unicast(standby, later, master->lids(), read_from(later, held));
    EXPECT_TRUE(standby.last().lfts().repaired);
    PlainJudge judge(later);
    judge.send_unicast(standby.lids(), standby.unicast().lfts);
    EXPECT_TRUE(judge.finds_all_sound());
}

TEST_F(Standby, ThatIsAskedToRebalanceDoesSo) {
    standby.intent.rebalance = true;
    EXPECT_GT(entries_changed_by_takeover(), 0U);
    EXPECT_FALSE(standby.last().lfts().repaired);
}

TEST(ReadTables, SoundOnesThatAreBadlyBalancedAreNotKept) {
    const auto plain = routed(mport(8, 3), {.engine = "plain"});
    OfflineSubnet next({}, log_nothing);
    route_unicast(next, plain->fabric(), plain->lids(),
                  read_from(plain->fabric(), plain->unicast().lfts));
    EXPECT_TRUE(next.unicast().lfts == routed(mport(8, 3))->unicast().lfts);
}

}  // namespace ibweave::testing
