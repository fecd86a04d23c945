#include <numeric>
#include <random>
#include <sstream>

#include "formats/state/state_file.hpp"
#include "harness/expectations.hpp"
#include "harness/history.hpp"
#include "harness/plain_judge.hpp"
#include "harness/planted_faults.hpp"
#include "harness/property.hpp"
#include "harness/text.hpp"
#include "metrics/traffic.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"
#include "topology/generate/fat_tree.hpp"

namespace ibweave::testing {

namespace {

using Kind = Event::Kind;

std::string stored(const RoutingState& state) {
    std::ostringstream bytes;
    write_state(bytes, state, state.trees, 7);
    return bytes.str();
}

StoredState restored(const std::string& bytes) {
    std::istringstream input(bytes);
    return read_state(input, "file");
}

TransitionSafety plain_safety(const Fabric& fabric, const Lfts& before, const Lfts& after,
                              const std::vector<bool>& active) {
    std::vector<SwitchIndex> sources(fabric.switch_count());
    std::iota(sources.begin(), sources.end(), 0);
    for (const TransitionSafety verdict :
         {TransitionSafety::Safe, TransitionSafety::SafeForHosts}) {
        PlainJudge judge(fabric);
        judge.send_during_transition(before, after, sources, active);
        if (!judge.has_credit_loop()) return verdict;
        std::erase_if(sources, [&](SwitchIndex at) { return fabric.hosts_on(at) == 0; });
    }
    return TransitionSafety::Unsafe;
}

}  // namespace

TEST(Repair, EveryStepOfAnyHistoryIsSoundAndASecondSweepChangesNothing) {
    check_property(120, [] {
        History history(draw_fabric(), draw(0U, 3U), with_lmc(draw(0U, 2U)));
        const std::vector<EventBatch> batches = draw_history(history.emulated);
        if (!leaves_a_switch(history.emulated, batches)) return discard_case();
        for (const EventBatch& batch : batches) {
            history.play(batch);
            ASSERT_TRUE(history.is_sound());
            const Transition again = history.change({});
            ASSERT_EQ(again.rewrites.entries + again.masks, 0U);
        }
    });
}

TEST(Repair, ATreeThatIsWholeAgainHasItsFirstTables) {
    History history(mport(8, 3, {.scramble = true}), 8, {.keep_trees = false});
    const Lfts first = history.tables();
    for (const EventBatch& batch : random_history(history.emulated, 400, 1)) history.play(batch);
    EXPECT_TRUE(history.is_sound());
    EXPECT_TRUE(history.tables() == first);
}

TEST(Repair, OneCableCostsLittleMoreThanItMustAndIsSafeToWrite) {
    History history(mport(12, 3, {.scramble = true}));
    std::vector<double> ratios;
    const std::vector<LinkIndex> cables = cables_between_switches(history.fabric);
    for (std::size_t index = 0; index < cables.size(); index += 7) {
        const Transition loss = history.change({{Kind::LinkDown, cables[index]}});
        ratios.push_back(static_cast<double>(loss.rewrites.entries) /
                         static_cast<double>(loss.rewrites.forced));
        EXPECT_TRUE(loss.repaired);
        EXPECT_NE(loss.at_once, TransitionSafety::Unsafe) << loss.loop;
        EXPECT_EQ(history.change({{Kind::LinkUp, cables[index]}}).rewrites.entries,
                  loss.rewrites.entries);
    }
    std::ranges::sort(ratios);
    EXPECT_LE(ratios[ratios.size() / 2], 3);
}

TEST(Repair, NoSingleSwitchSpoilsTheBalance) {
    History history(mport(12, 3));
    for (SwitchIndex at = 0; at < history.fabric.switch_count(); ++at) {
        history.play(history.emulated.restoration());
        const Step step =
            history.play({{Kind::SwitchDown, history.fabric.link_index(at, management_port)}});
        EXPECT_LE(step.most_routes, step.lower_bound * 5 / 4) << switch_name(history.fabric, at);
    }
}

TEST(Repair, AHostChangesOnlyItsOwnEntriesAndANewNameNone) {
    check_property(60, [] {
        History history(draw_tree());
        const std::vector<EndpointIndex> hosts = hosts_of(history.fabric);
        if (hosts.empty()) return discard_case();
        const LinkIndex host =
            history.fabric.link_to(hosts[draw<std::size_t>(0, hosts.size() - 1)]);
        for (const Kind kind : {Kind::LinkDown, Kind::LinkUp}) {
            const Rewrites rewrites = history.change({{kind, host}}).rewrites;
            EXPECT_EQ(rewrites.entries, history.fabric.switch_count());
            EXPECT_EQ(rewrites.rerouted, 0U);
        }
        Discovery renamed = history.emulated.discovery();
        for (Endpoint& port : renamed.inventory.endpoints)
            port.description = std::to_string(draw(0, 99));
        for (Switch& node : renamed.inventory.switches)
            node.description = std::to_string(draw(0, 99));
        EXPECT_EQ(
            history.emulator.sweep(renamed, {}, history.fabric).transition.value().rewrites.entries,
            0U);
    });
}

TEST(Repair, FewerThanKFaultsCutOffNoHostOfAKaryTree) {
    constexpr unsigned arity = 4;
    History history(generate_fat_tree(kary_shape(arity, 3)));
    std::vector<Event> faults;
    for (const LinkIndex cable : cables_between_switches(history.fabric))
        faults.push_back({Kind::LinkDown, cable});
    for (SwitchIndex at = 0; at < history.fabric.switch_count(); ++at) {
        if (history.fabric.hosts_on(at) == 0)
            faults.insert(faults.end(), 4,
                          {Kind::SwitchDown, history.fabric.link_index(at, management_port)});
    }
    check_property(150, [&] {
        EventBatch batch = history.emulated.restoration();
        for (unsigned fault = 1; fault < arity; ++fault)
            batch.push_back(faults[draw<std::size_t>(0, faults.size() - 1)]);
        EXPECT_THAT(history.play(batch).cut_off, IsEmpty());
        EXPECT_EQ(history.emulator.subnet().fabric().host_count(), history.fabric.host_count());
    });
}

TEST(Repair, HostsThatBootOneByOneEndAsIfRoutedTogether) {
    for (const auto& [ports, levels] : {std::pair(8U, 3U), {12U, 2U}, {12U, 3U}}) {
        Inventory whole = mport(ports, levels, {.scramble = true});
        for (Endpoint& port : whole.endpoints) port.description.clear();
        History fresh(whole);
        std::mt19937_64 random(ports);
        shuffle_repeatably(whole.endpoints, random);
        Discovery discovery{{.switches = whole.switches, .cables = whole.cables}};
        Emulator emulator({}, std::nullopt);
        Step step;
        for (const Endpoint& port : whole.endpoints) {
            discovery.inventory.endpoints.push_back(port);
            step = emulator.sweep(discovery, {}, fresh.fabric);
            ASSERT_EQ(step.transition.value_or(Transition{}).rewrites.rerouted, 0U);
        }
        const auto worst_shift = [](const OfflineSubnet& subnet) {
            return measure_traffic(subnet.last().scene().request, subnet.unicast().lfts)
                .shift_worst_link;
        };
        EXPECT_EQ(step.most_routes, fresh.first.most_routes);
        EXPECT_EQ(worst_shift(emulator.subnet()), worst_shift(fresh.emulator.subnet()));
    }
}

TEST(Repair, SoDoHostsThatBootInWaves) {
    for (const unsigned first_wave : {3U, 12U, 40U, 70U}) {
        Emulator emulator({}, std::nullopt);
        Step step;
        for (const unsigned dead : {288 - first_wave, 144U, 0U}) {
            const Inventory running = mport(24, 2, {.dead_hosts = dead});
            step = emulator.sweep({running}, {}, Fabric(running));
            EXPECT_EQ(step.transition.value_or(Transition{}).rewrites.rerouted, 0U);
        }
        const OfflineSubnet& subnet = emulator.subnet();
        EXPECT_EQ(step.most_routes, step.lower_bound) << first_wave;
        EXPECT_EQ(
            measure_traffic(subnet.last().scene().request, subnet.unicast().lfts).shift_worst_link,
            1U);
    }
}

TEST(Repair, ARebalanceIsAdvisedOnceForAChangeThatLeavesRoutesLopsided) {
    History history(grid({5, 5}, true), 0, {.engine = "general", .vls = 2});
    const auto advises = ::testing::Matches(Contains(HasSubstr("a rebalance would lower")));
    unsigned advised = 0;
    for (const EventBatch& batch : random_history(history.emulated, 40, 1)) {
        advised += advises(history.play(batch).warnings) ? 1 : 0;
        EXPECT_FALSE(advises(history.play({}).warnings));
    }
    EXPECT_GT(advised, 0U);
}

TEST(Repair, ASlowCableIsRelievedAndARebalanceIsAFreshRouting) {
    History history(mport(8, 3));
    const LinkIndex cable = cables_between_switches(history.fabric).front();
    const Step slowed = history.play({{Kind::LinkRate, cable, {1, Speed::Edr}}});
    EXPECT_LT(slowed.peak_load, 1.5 * history.first.peak_load);
    EXPECT_FALSE(history.change({{Kind::Rebalance}}).repaired);
    EXPECT_TRUE(history.tables() == routed(history.emulated.discovery().inventory)->unicast().lfts);
}

TEST(Repair, ASlowCableIsRelievedInATreePlannedForMoreHosts) {
    Inventory roomy = mport(8, 2);
    for (Switch& node : roomy.switches) node.port_count = 24;
    History history(roomy);
    const Step slowed = history.play(
        {{Kind::LinkRate, cables_between_switches(history.fabric).front(), {1, Speed::Edr}}});
    EXPECT_LT(slowed.peak_load, 1.5 * history.first.peak_load);
}

TEST(Repair, ASpoiltOneGivesWayToAFreshRouting) {
    const PlantedFaults faults({{"tree", Spoilt::Repairs}});
    std::vector<std::string> log;
    OfflineSubnet subnet(
        {}, [&](Notice, const std::string& line) { log.push_back(line); }, PreviousRun{},
        faults.algorithms);
    const Fabric fabric(mport(4, 3));
    for (int sweep = 0; sweep < 2; ++sweep) route_unicast(subnet, fabric, fresh_lids(fabric));
    EXPECT_THAT(log, ElementsAre(HasSubstr("a repair is passed over")));
    EXPECT_FALSE(subnet.last().lfts().repaired);
    EXPECT_TRUE(subnet.unicast().lfts == routed(mport(4, 3))->unicast().lfts);
}

TEST(Repair, OnlyTheTreesOnALostCableChangeAndTheyReturn) {
    History history(mport(8, 3), 12, {.keep_trees = false});
    const Mfts first = history.emulator.subnet().mfts();
    const std::vector<LinkIndex> cables = cables_between_switches(history.fabric);
    unsigned trees_hit = 0;
    for (std::size_t index = 0; index < cables.size(); index += 5) {
        const Link& cable = history.fabric.links()[cables[index]];
        history.play({{Kind::LinkDown, cables[index]}});
        for (const auto& [lid, tree] : history.emulator.subnet().mfts()) {
            const bool hit =
                std::ranges::binary_search(first.at(lid), SwitchPort{cable.owner, cable.port});
            EXPECT_EQ(tree != first.at(lid), hit);
            trees_hit += hit ? 1 : 0;
        }
        history.play({{Kind::LinkUp, cables[index]}});
        ASSERT_TRUE(history.emulator.subnet().mfts() == first) << index;
    }
    EXPECT_GT(trees_hit, 10U);
}

TEST(TransitionGraph, AgreesWithItsPlainTwin) {
    std::map<TransitionSafety, unsigned> verdicts;
    check_property(300, [&] {
        const std::unique_ptr<OfflineSubnet> subnet = routed(draw_fabric());
        const Fabric& fabric = subnet->fabric();
        const Lfts& after = subnet->unicast().lfts;
        Lfts before = after;
        for (int changes = draw(0, 30); changes > 0; --changes) {
            const auto lid = static_cast<Lid>(draw(1U, unsigned{number(after.highest_lid())}));
            before.column(lid)[draw(0U, fabric.switch_count() - 1)] = static_cast<Port>(draw(0, 8));
        }
        std::vector<bool> active(fabric.link_count(), true);
        for (const LinkIndex cable : cables_between_switches(fabric))
            active[cable] = active[fabric.reverse(cable)] = draw(0, 15) > 0;
        TransitionGraph transition(fabric, active);
        transition.add_unicast(subnet->lids(), before, after, Workers(2));
        EXPECT_EQ(transition.safety(), plain_safety(fabric, before, after, active));
        ++verdicts[transition.safety()];
    });
    if (!runs_all_cases()) return;
    EXPECT_EQ(verdicts.size(), 3U);
}

TEST(TransitionGraph, TakesNoHostsPortForASwitchs) {
    for (const unsigned port : {1, 67, 130, 254}) {
        Inventory parts = ring(4);
        for (Endpoint& host : parts.endpoints) host.node_port = static_cast<Port>(port);
        const std::unique_ptr<OfflineSubnet> subnet = routed(parts);
        const Fabric& fabric = subnet->fabric();
        Lfts one_way = subnet->unicast().lfts;
        for (Lid lid{1}; lid <= one_way.highest_lid(); lid = lid + 1) {
            for (const Link& link : fabric.links()) {
                if (link.peer_switch == (link.owner + 1) % 4 &&
                    fabric.endpoints()[subnet->lids().owner(lid)].attached_switch != link.owner)
                    one_way.column(lid)[link.owner] = link.port;
            }
        }
        TransitionGraph transition(fabric, std::vector(fabric.link_count(), true));
        transition.add_unicast(subnet->lids(), one_way, one_way, Workers(1));
        EXPECT_EQ(transition.safety(), TransitionSafety::Unsafe) << port;
    }
}

TEST(TransitionGraph, TwoSoundTreesCanFormARing) {
    const Fabric fabric(ring(4));
    const auto without = [&](LinkIndex gap) {
        MulticastTree tree;
        for (LinkIndex index = 0; index < fabric.link_count(); ++index) {
            const Link& link = fabric.links()[index];
            if (link.leads_to_switch() && index != gap && fabric.reverse(index) != gap)
                tree.push_back({link.owner, link.port});
        }
        return tree;
    };
    const std::vector<LinkIndex> cables = cables_between_switches(fabric);
    TransitionGraph transition(fabric, std::vector<bool>(fabric.link_count(), true));
    transition.add_tree(without(cables[0]), without(cables[0]));
    EXPECT_EQ(transition.safety(), TransitionSafety::Safe);
    transition.add_tree(without(cables[0]), without(cables[1]));
    EXPECT_EQ(transition.safety(), TransitionSafety::Unsafe);
    EXPECT_THAT(transition.describe_loop(), HasSubstr("back to the first"));
}

TEST(State, ARestartAtAnyStepMakesNoDifference) {
    check_property(40, [] {
        const Settings settings{.vls = draw(1U, 4U)};
        History steady(draw(0, 1) == 0 ? draw_tree() : grid({5, draw(3U, 5U)}, true), 3, settings);
        steady.may_pass_over = true;
        const std::vector<EventBatch> batches = draw_history(steady.emulated);
        if (!leaves_a_switch(steady.emulated, batches)) return discard_case();
        for (const EventBatch& batch : batches) {
            const RoutingState state = restored(stored(steady.emulator.subnet().state())).state;
            ASSERT_TRUE(state == steady.emulator.subnet().state());
            Emulator restarted(
                settings, std::nullopt,
                {steady.emulator.subnet().records(), state, steady.emulator.subnet().groups()});
            steady.play(batch);
            restarted.play(steady.emulated, {});
            ASSERT_TRUE(restarted.subnet().state() == steady.emulator.subnet().state());
        }
    });
}

TEST(State, OfVersionOneOpensWhole) {
    const std::string bytes = sample("version-1/ibweave.state");
    const RoutingState state = restored(bytes).state;
    EXPECT_EQ(state.engine, "mlid");
    EXPECT_EQ(state.installed.switches.size(), 6U);
    EXPECT_EQ(state.installed.columns.size(), 6U + 2 * 8);
    EXPECT_EQ(state.trees.size(), 3U);
    EXPECT_EQ(state.trees.at(Lid{0xC002}).weight, 0.25);
}

TEST(State, EveryVersionIsWrittenAgainAsTheLatestWithNothingLost) {
    for (const std::string folder : {"version-1", "version-1-graph", "version-1-sparse",
                                     "version-1-torus", "version-2", "version-3", "version-4"}) {
        const std::string old = sample(folder + "/ibweave.state");
        std::ostringstream rewritten;
        write_state(rewritten, restored(old).state, restored(old).state.trees,
                    restored(old).rebalance);
        EXPECT_TRUE(rewritten.str().starts_with(R"({"version":4,)")) << folder;
        EXPECT_TRUE(without_version_and_checksum(rewritten.str()) ==
                    without_version_and_checksum(old))
            << folder;
    }
}

TEST(State, AnyDamageIsNoticed) {
    History history(mport(4, 2), 1);
    history.play({{Kind::LinkDown, cables_between_switches(history.fabric).front()}});
    const std::string bytes = stored(history.emulator.subnet().state());
    EXPECT_EQ(restored(bytes).rebalance, 7U);
    for (std::size_t place = 0; place < bytes.size(); place += 3) {
        std::string damaged = bytes;
        damaged[place] ^= 1;
        ASSERT_THROW(restored(damaged), InputError) << place;
        ASSERT_THROW(restored(bytes.substr(0, place)), InputError) << place;
    }
}

TEST(State, OfAnotherFabricIsIgnored) {
    History other(ring(5));
    const Fabric fabric(mport(4, 3));
    Emulator emulator({}, std::nullopt, {.state = other.emulator.subnet().state()});
    const Step step = emulator.sweep({inventory_of(fabric)}, {}, fabric);
    EXPECT_THAT(step.warnings, ElementsAre(HasSubstr("routing afresh")));
    EXPECT_TRUE(emulator.subnet().unicast().lfts == routed(mport(4, 3))->unicast().lfts);
}

}  // namespace ibweave::testing
