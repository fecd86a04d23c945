// The order of a stage's writes, the time between stages, and joins that come meanwhile.

#include "control/pacer.hpp"
#include "fabric/directed_routes.hpp"
#include "harness/judged_history.hpp"
#include "harness/live_groups.hpp"
#include "update/write_order.hpp"
#include "verify/trace.hpp"

namespace ibweave::testing {

namespace {

using namespace std::chrono_literals;
using Pairs = std::set<std::pair<SwitchIndex, Lid>>;

Pairs served_pairs(const Sweep& sweep, const Lfts& lfts, std::span<const Lid> lids) {
    Pairs served;
    for (const Lid lid : lids) {
        for (const SwitchIndex leaf : switches_with_hosts(sweep.fabric())) {
            if (trace_route(sweep.fabric(), sweep.lids(), lfts, leaf, lid).ending ==
                Route::Ending::Arrived)
                served.emplace(leaf, lid);
        }
    }
    return served;
}

/// A routed fabric whose cables go and return, with each rollout left unwritten.
struct Unwritten {
    explicit Unwritten(Inventory parts)
        : subnet({.threads = 1}, log_nothing), whole(std::move(parts)) {
        subnet.sweep(whole);
    }

    Rollout& go_without(const std::vector<LinkIndex>& cables) {
        const std::shared_ptr<const Sweep> last = subnet.rollout().shared_sweep();
        Rollout& rollout =
            subnet.route_lfts({{whole.without_cables(cables), Workers(1)}, last->lids()});
        rollout.spell_out(last->unicast().lfts);
        return rollout;
    }

    /// Nothing if its loss would cut the fabric in two.
    std::optional<LinkIndex> draw_cable() const {
        const std::vector<LinkIndex> cables = cables_between_switches(whole);
        const LinkIndex cable = cables[draw<std::size_t>(0, cables.size() - 1)];
        return split_into_subnets(inventory_of(whole.without_cable(cable))).size() == 1
                   ? std::optional(cable)
                   : std::nullopt;
    }

    OfflineSubnet subnet;
    Fabric whole;
};

/// Hands each stage to a function, which says whether it is confirmed.
struct WriterOf : SwitchWriter {
    explicit WriterOf(std::function<bool(const Stage&)> some) : take(std::move(some)) {}
    bool write(const Stage& stage) override { return take(stage); }
    std::function<bool(const Stage&)> take;
};

void write_all(Rollout& rollout, std::function<bool(const Stage&)> take = {}) {
    WriterOf writer(take ? std::move(take) : [](const Stage&) { return true; });
    rollout.advance(writer, NewLinks::Active);
}

Lfts after(Lfts lfts, std::span<const EntryChange> entries) {
    for (const EntryChange& entry : entries) lfts.column(entry.lid)[entry.at] = entry.is;
    return lfts;
}

/// Writes each wave in a random order. Returns the number of waves.
std::size_t expect_no_relapse(const Rollout& rollout, const Stage& stage) {
    const Sweep& sweep = rollout.sweep();
    Lfts lfts = rollout.lfts_now();
    const Lfts end = after(lfts, stage.entries);
    std::vector<Wave> waves = order_writes(sweep.fabric(), sweep.lids(), lfts, stage.entries);
    std::mt19937_64 random(draw(0, 999));
    for (Wave& wave : waves) {
        shuffle_repeatably(wave, random);
        for (const BlockWrite& write : wave) {
            std::vector<Lid> lids;
            for (const EntryChange& entry : write.entries) lids.push_back(entry.lid);
            const Pairs before = served_pairs(sweep, lfts, lids);
            lfts = after(std::move(lfts), write.entries);
            EXPECT_TRUE(std::ranges::includes(served_pairs(sweep, lfts, lids), before));
        }
    }
    EXPECT_TRUE(lfts == end);
    return waves.size();
}

}  // namespace

TEST(WriteOrder, NoRouteThatArrivesBreaksAgain) {
    std::size_t most_waves = 0;
    check_property(150, [&] {
        Unwritten site(draw_small_shape());
        const std::optional<LinkIndex> cable = site.draw_cable();
        if (!cable) return discard_case();
        Rollout& rollout = site.go_without({*cable});
        if (total_of(figures_of(rollout.stages())).blanked > 0) return discard_case();
        write_all(rollout, [&](const Stage& stage) {
            most_waves = std::max(most_waves, expect_no_relapse(rollout, stage));
            return true;
        });
    });
    EXPECT_GE(most_waves, runs_all_cases() ? 4U : 1U);
}

TEST(WriteOrder, TheFirstWaveBringsATreesTrafficBackAndTheBusiestBlockLeadsIt) {
    Unwritten site(mport(12, 3));
    const LinkIndex uplink = cables_between_switches(site.whole).front();
    const Rollout& rollout = site.go_without({uplink});
    const Sweep& sweep = rollout.sweep();
    const std::vector<Wave> waves = order_writes(sweep.fabric(), sweep.lids(), rollout.lfts_now(),
                                                 rollout.stages().front().entries);
    Lfts lfts = rollout.lfts_now();
    for (const BlockWrite& write : waves.front()) {
        EXPECT_FALSE(all_hosts_reach_each_other(sweep.fabric(), sweep.lids(), lfts));
        lfts = after(std::move(lfts), write.entries);
    }
    EXPECT_TRUE(all_hosts_reach_each_other(sweep.fabric(), sweep.lids(), lfts));
    EXPECT_EQ(waves.front().front().at, site.whole.links()[uplink].owner);
}

TEST(Pacer, ALifetimeIsTheLongerOfTheTwoThatHaveALimit) {
    EXPECT_EQ(lifetime_per_switch(0x12, 0x12), 1'073'741'824ns);
    EXPECT_EQ(lifetime_per_switch(0, 1), 8192ns);
    EXPECT_EQ(lifetime_per_switch(1, 0x14), 8192ns);
    EXPECT_EQ(lifetime_per_switch(0x1f, 0x14), lifetime_per_switch(0x13, 0x13));
}

TEST(Pacer, AStageWaitsIfItCouldLoopWithTheOneBeforeUnlessTrafficIsLost) {
    std::map<std::string, unsigned> seen;
    check_property(150, [&] {
        Unwritten site(draw_small_shape());
        const std::optional<LinkIndex> cable = site.draw_cable();
        if (!cable) return discard_case();
        Pacer pacer;
        pacer.per_switch = 1s;
        Pacer::Time now = Pacer::Time{} + 1h;
        std::optional<Lfts> before_last;
        const auto judge = [&](Rollout& rollout, const Stage& stage) {
            const Sweep& sweep = rollout.sweep();
            const Lfts lfts = rollout.lfts_now();
            const bool is_losing = !all_hosts_reach_each_other(sweep.fabric(), sweep.lids(), lfts);
            const bool can_loop = before_last && StageJudge{sweep.fabric(), sweep.lids()}.can_loop(
                                                     {*before_last}, {after(lfts, stage.entries)});
            const Pacer::Time due = pacer.due(rollout, now);
            const bool waits = due > now + shortest_stage_pause;
            ++seen[is_losing ? "hurries" : waits ? "waits" : before_last ? "goes" : "is first"];
            EXPECT_FALSE(waits && (is_losing || !before_last));
            EXPECT_TRUE(waits || !can_loop || rollout.is_losing_traffic());
            EXPECT_TRUE(!waits || due >= now + 2s);
            now = std::max(now, due);
            EXPECT_LE(pacer.due(rollout, now), now);
            pacer.note_write(now);
            pacer.note_stage(rollout, now);
            before_last = lfts;
            return true;
        };
        for (const auto& dead : {std::vector{*cable}, std::vector<LinkIndex>{}}) {
            Rollout& rollout = site.go_without(dead);
            write_all(rollout, std::bind_front(judge, std::ref(rollout)));
        }
    });
    if (!runs_all_cases()) return;
    for (const char* kind : {"hurries", "waits", "goes"}) EXPECT_GT(seen[kind], 10U) << kind;
}

TEST(Pacer, TrapsThatAreLostAreTrafficToo) {
    const Fabric fabric(mport(4, 2));
    const auto subnet = routed(mport(4, 2));
    const Lfts& whole = subnet->unicast().lfts;
    const Lid sm = subnet->lids().block(hosts_of(fabric).front()).base;
    const SwitchIndex used = fabric.link_at(3, whole.entry(3, sm)).peer_switch;
    Lfts broken = whole;
    broken.column(sm)[used == 4 ? 5 : 4] = no_port;
    EXPECT_FALSE(loses_traffic(fabric, subnet->lids(), broken, whole, no_lid));
    EXPECT_TRUE(loses_traffic(fabric, subnet->lids(), broken, whole, sm));
}

TEST(Joins, ATreeThatIsBroughtForwardLoopsWithNoStageThatIsLeft) {
    unsigned brought = 0;
    unsigned refused = 0;
    check_property(200, [&] {
        Unwritten site(draw_small_shape());
        const std::optional<LinkIndex> cable = site.draw_cable();
        if (!cable) return discard_case();
        write_all(site.go_without({*cable}));
        Rollout& rollout = site.go_without({});
        SwitchWriter nowhere;
        rollout.advance(nowhere, NewLinks::Waiting);
        if (rollout.stages_left().empty()) return discard_case();
        Group group = random_groups(site.whole, draw(1U, 5U), 6).back();
        group.lid = first_multicast_lid;
        rollout.trees().route_unasked(
            group.lid, {[&](Lid lid) { return lid == group.lid; }, [&](Lid) { return group; }});
        EXPECT_TRUE(rollout.is_losing_traffic());
        rollout.bring_trees_forward();
        ++(rollout.trees().has_unserved_members() ? refused : brought);
        Installed now{rollout.lfts_now()};
        write_all(rollout, [&](const Stage& stage) {
            const Installed next = after_stage(now, stage);
            EXPECT_FALSE((StageJudge{site.whole, rollout.sweep().lids()}.can_loop(now, next)));
            now = next;
            return true;
        });
        EXPECT_TRUE(now.mfts == rollout.trees().mfts());
    });
    if (!runs_all_cases()) return;
    EXPECT_GT(brought, 0U);
    EXPECT_GT(refused, 0U);
}

TEST(Joins, NoTreeIsBroughtForwardBesideMasksThatAreFrozen) {
    for (const bool is_sick : {false, true}) {
        Unwritten site(mport(8, 2));
        const LidMap lids = site.subnet.lids();
        ReadTables read = read_from(site.whole, site.subnet.unicast().lfts);
        if (is_sick) read.sick.push_back({.at = 9, .takes_lfts = true});
        site.subnet.intent.drains = {"L2-00000"};
        Rollout& rollout = site.subnet.route_lfts({{site.whole, Workers(1)}, lids, read});
        ASSERT_TRUE(rollout.is_staged());
        Group group = random_groups(site.whole, 1, 6).back();
        group.lid = first_multicast_lid;
        rollout.trees().route_unasked(
            group.lid, {[&](Lid lid) { return lid == group.lid; }, [&](Lid) { return group; }});
        rollout.bring_trees_forward();
        EXPECT_EQ(rollout.trees().has_unserved_members(), is_sick);
    }
}

TEST(DirectedRoutes, TakeGoodLinksWhereTheyCanAndDeadOnesNever) {
    const Fabric fabric(ring(5));
    const auto hops = [&](SwitchIndex to, DirectedRoutes::Fitness of_one,
                          DirectedRoutes::Fitness of_four) {
        const auto fitness = [&](LinkIndex index) {
            const Link& link = fabric.links()[index];
            if (link.owner != 0) return DirectedRoutes::Fitness::Good;
            return link.peer_switch == 1 ? of_one : of_four;
        };
        const auto route = DirectedRoutes(fabric, 0, fitness).to(to);
        return route ? static_cast<int>(route->size()) : -1;
    };
    using enum DirectedRoutes::Fitness;
    EXPECT_EQ(hops(0, Dead, Dead), 0);
    EXPECT_EQ(hops(1, Good, Good), 1);
    EXPECT_EQ(hops(1, LastResort, Good), 4);
    EXPECT_EQ(hops(4, LastResort, Dead), 4);
    EXPECT_EQ(hops(2, Dead, Dead), -1);
}

}  // namespace ibweave::testing
