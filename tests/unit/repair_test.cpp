#include <numeric>
#include <random>
#include <sstream>

#include "formats/state_file.hpp"
#include "harness/expectations.hpp"
#include "harness/history.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"
#include "harness/text.hpp"
#include "metrics/traffic.hpp"
#include "support/errors.hpp"
#include "support/shuffle.hpp"
#include "topology/fat_tree.hpp"

namespace ibweave::testing {

namespace {

using Kind = Event::Kind;

std::string stored(const Memory& memory) {
    std::ostringstream bytes;
    write_state(bytes, memory, 7);
    return bytes.str();
}

StoredState restored(const std::string& bytes) {
    std::istringstream input(bytes);
    return read_state(input, "file");
}

MixSafety plain_safety(const Fabric& fabric, const UnicastTables& before,
                       const UnicastTables& after, const std::vector<bool>& active) {
    std::vector<SwitchIndex> sources(fabric.switch_count());
    std::iota(sources.begin(), sources.end(), 0);
    for (const MixSafety verdict : {MixSafety::Safe, MixSafety::SafeForHosts}) {
        PlainJudge judge(fabric);
        judge.send_through_mix(before, after, sources, active);
        if (!judge.has_credit_loop()) return verdict;
        std::erase_if(sources, [&](SwitchIndex at) { return fabric.hosts_on(at) == 0; });
    }
    return MixSafety::Unsafe;
}

}  // namespace

TEST(Repair, EveryStepOfAnyHistoryIsSoundAndASecondSweepChangesNothing) {
    check_property(120, [] {
        History history(draw_fabric(), draw(0U, 3U), with_lmc(draw(0U, 2U)));
        const std::vector<Moment> moments = draw_history(history.world);
        if (!leaves_a_switch(history.world, moments)) return;
        for (const Moment& moment : moments) {
            history.play(moment);
            ASSERT_TRUE(history.is_sound());
            const Transition again = history.change({});
            ASSERT_EQ(again.rewrites.entries + again.masks, 0U);
        }
    });
}

TEST(Repair, ATreeThatIsWholeAgainHasItsFirstTables) {
    History history(mport(8, 3, {.scramble = true}), 8);
    const UnicastTables first = history.tables();
    for (const Moment& moment : random_history(history.world, 400, 1)) history.play(moment);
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
        EXPECT_NE(loss.safety, MixSafety::Unsafe) << loss.loop;
        EXPECT_EQ(history.change({{Kind::LinkUp, cables[index]}}).rewrites.entries,
                  loss.rewrites.entries);
    }
    std::ranges::sort(ratios);
    EXPECT_LE(ratios[ratios.size() / 2], 3);
}

TEST(Repair, NoSingleSwitchSpoilsTheBalance) {
    History history(mport(12, 3));
    for (SwitchIndex at = 0; at < history.fabric.switch_count(); ++at) {
        history.play(history.world.restoration());
        const Step step =
            history.play({{Kind::SwitchDown, history.fabric.link_index(at, management_port)}});
        EXPECT_LE(step.most_routes, step.lower_bound * 5 / 4) << switch_name(history.fabric, at);
    }
}

TEST(Repair, AHostChangesOnlyItsOwnEntriesAndANewNameNone) {
    check_property(60, [] {
        History history(draw_tree());
        const std::vector<EndpointIndex> hosts = hosts_of(history.fabric);
        if (hosts.empty()) return;
        const LinkIndex host =
            history.fabric.link_to(hosts[draw<std::size_t>(0, hosts.size() - 1)]);
        for (const Kind kind : {Kind::LinkDown, Kind::LinkUp}) {
            const Rewrites rewrites = history.change({{kind, host}}).rewrites;
            EXPECT_EQ(rewrites.entries, history.fabric.switch_count());
            EXPECT_EQ(rewrites.rerouted, 0U);
        }
        Scene renamed = history.world.scene();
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
        Moment moment = history.world.restoration();
        for (unsigned fault = 1; fault < arity; ++fault)
            moment.push_back(faults[draw<std::size_t>(0, faults.size() - 1)]);
        EXPECT_THAT(history.play(moment).cut_off, IsEmpty());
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
        Scene scene{{.switches = whole.switches, .cables = whole.cables}};
        Emulator emulator({}, std::nullopt);
        Step step;
        for (const Endpoint& port : whole.endpoints) {
            scene.inventory.endpoints.push_back(port);
            step = emulator.sweep(scene, {}, fresh.fabric);
            ASSERT_EQ(step.transition.value_or(Transition{}).rewrites.rerouted, 0U);
        }
        const auto worst_shift = [](const Subnet& subnet) {
            return measure_traffic(subnet.fabric(), subnet.lids(), subnet.unicast().tables)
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
        const Subnet& subnet = emulator.subnet();
        EXPECT_EQ(step.most_routes, step.lower_bound) << first_wave;
        EXPECT_EQ(measure_traffic(subnet.fabric(), subnet.lids(), subnet.unicast().tables)
                      .shift_worst_link,
                  1U);
    }
}

TEST(Repair, ARebalanceIsAdvisedOnceForAChangeThatLeavesRoutesLopsided) {
    History history(grid({5, 5}, true), 0, {.engine = Engine::General, .lanes = 2});
    const auto advises = ::testing::Matches(Contains(HasSubstr("a rebalance would lower")));
    unsigned advised = 0;
    for (const Moment& moment : random_history(history.world, 40, 1)) {
        advised += advises(history.play(moment).warnings) ? 1 : 0;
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
    EXPECT_TRUE(history.tables() == routed(history.world.scene().inventory)->unicast().tables);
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
    Methods methods = standard_methods({.engine = Engine::Tree});
    methods.unicast.front().repairs = [sound = methods.unicast.front().repairs](
                                          const Task& task, const Memory& memory) {
        return Repairs{.cautious = [repair = sound(task, memory).value().cautious] {
            UnicastRouting routing = repair();
            routing.tables.column(Lid{1}).back() = no_port;
            return routing;
        }};
    };
    std::vector<std::string> log;
    Subnet subnet(
        {}, [&](Severity, const std::string& line) { log.push_back(line); }, methods);
    const Fabric fabric(mport(4, 3));
    for (int sweep = 0; sweep < 2; ++sweep) subnet.sweep(fabric, fresh_lids(fabric));
    EXPECT_THAT(log, ElementsAre(HasSubstr("a repair is passed over")));
    EXPECT_FALSE(subnet.repaired());
    EXPECT_TRUE(subnet.unicast().tables == routed(mport(4, 3))->unicast().tables);
}

TEST(Repair, OnlyTheTreesOnALostCableChangeAndTheyReturn) {
    History history(mport(8, 3), 12);
    const MulticastTables first = history.emulator.subnet().multicast();
    const std::vector<LinkIndex> cables = cables_between_switches(history.fabric);
    unsigned trees_hit = 0;
    for (std::size_t index = 0; index < cables.size(); index += 5) {
        const Link& cable = history.fabric.links()[cables[index]];
        history.play({{Kind::LinkDown, cables[index]}});
        for (const auto& [lid, tree] : history.emulator.subnet().multicast()) {
            const bool hit =
                std::ranges::binary_search(first.at(lid), SwitchPort{cable.owner, cable.port});
            EXPECT_EQ(tree != first.at(lid), hit);
            trees_hit += hit ? 1 : 0;
        }
        history.play({{Kind::LinkUp, cables[index]}});
        ASSERT_TRUE(history.emulator.subnet().multicast() == first) << index;
    }
    EXPECT_GT(trees_hit, 10U);
}

TEST(Mix, AgreesWithItsPlainTwin) {
    std::map<MixSafety, unsigned> verdicts;
    check_property(300, [&] {
        const std::unique_ptr<Subnet> subnet = routed(draw_fabric());
        const Fabric& fabric = subnet->fabric();
        const UnicastTables& after = subnet->unicast().tables;
        UnicastTables before = after;
        for (int changes = draw(0, 30); changes > 0; --changes) {
            const auto lid = static_cast<Lid>(draw(1U, unsigned{number(after.highest_lid())}));
            before.column(lid)[draw(0U, fabric.switch_count() - 1)] = static_cast<Port>(draw(0, 8));
        }
        std::vector<bool> active(fabric.link_count(), true);
        for (const LinkIndex cable : cables_between_switches(fabric))
            active[cable] = active[fabric.reverse(cable)] = draw(0, 15) > 0;
        Mix mix(fabric, active);
        mix.add_unicast(subnet->lids(), before, after, Workers(2));
        EXPECT_EQ(mix.safety(), plain_safety(fabric, before, after, active));
        ++verdicts[mix.safety()];
    });
    EXPECT_EQ(verdicts.size(), 3U);
}

TEST(Mix, TakesNoHostsPortForASwitchs) {
    for (const unsigned port : {1, 67, 130, 254}) {
        Inventory parts = ring(4);
        for (Endpoint& host : parts.endpoints) host.node_port = static_cast<Port>(port);
        const std::unique_ptr<Subnet> subnet = routed(parts);
        const Fabric& fabric = subnet->fabric();
        UnicastTables one_way = subnet->unicast().tables;
        for (Lid lid{1}; lid <= one_way.highest_lid(); lid = lid + 1) {
            for (const Link& link : fabric.links()) {
                if (link.peer_switch == (link.owner + 1) % 4 &&
                    fabric.endpoints()[subnet->lids().owner(lid)].attached_switch != link.owner)
                    one_way.column(lid)[link.owner] = link.port;
            }
        }
        Mix mix(fabric, std::vector(fabric.link_count(), true));
        mix.add_unicast(subnet->lids(), one_way, one_way, Workers(1));
        EXPECT_EQ(mix.safety(), MixSafety::Unsafe) << port;
    }
}

TEST(Mix, TwoSoundTreesCanFormARing) {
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
    Mix mix(fabric, std::vector<bool>(fabric.link_count(), true));
    mix.add_tree(without(cables[0]), without(cables[0]));
    EXPECT_EQ(mix.safety(), MixSafety::Safe);
    mix.add_tree(without(cables[0]), without(cables[1]));
    EXPECT_EQ(mix.safety(), MixSafety::Unsafe);
    EXPECT_THAT(mix.describe_loop(), HasSubstr("back to the first"));
}

TEST(State, ARestartAtAnyStepMakesNoDifference) {
    check_property(40, [] {
        const Settings settings{.lanes = draw(1U, 4U)};
        History steady(draw(0, 1) == 0 ? draw_tree() : grid({5, draw(3U, 5U)}, true), 3, settings);
        steady.may_pass_over = true;
        const std::vector<Moment> moments = draw_history(steady.world);
        if (!leaves_a_switch(steady.world, moments)) return;
        for (const Moment& moment : moments) {
            const Memory memory = restored(stored(steady.emulator.subnet().memory())).memory;
            ASSERT_TRUE(memory == steady.emulator.subnet().memory());
            Emulator restarted(settings, std::nullopt,
                               {steady.emulator.records(), memory, steady.emulator.groups()});
            steady.play(moment);
            restarted.play(steady.world, {});
            ASSERT_TRUE(restarted.subnet().memory() == steady.emulator.subnet().memory());
        }
    });
}

TEST(State, OfVersionOneOpensWhole) {
    const std::string bytes = sample("version-1/ibweave.state");
    const Memory memory = restored(bytes).memory;
    EXPECT_EQ(memory.engine, "mlid");
    EXPECT_EQ(memory.installed.switches.size(), 6U);
    EXPECT_EQ(memory.installed.columns.size(), 6U + 2 * 8);
    EXPECT_EQ(memory.trees.size(), 3U);
    EXPECT_EQ(memory.trees.at(Lid{0xC002}).weight, 0.25);
}

TEST(State, AnyDamageIsNoticed) {
    History history(mport(4, 2), 1);
    history.play({{Kind::LinkDown, cables_between_switches(history.fabric).front()}});
    const std::string bytes = stored(history.emulator.subnet().memory());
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
    Emulator emulator({}, std::nullopt, {.memory = other.emulator.subnet().memory()});
    const Step step = emulator.sweep({inventory_of(fabric)}, {}, fabric);
    EXPECT_THAT(step.warnings, ElementsAre(HasSubstr("routing afresh")));
    EXPECT_TRUE(emulator.subnet().unicast().tables == routed(mport(4, 3))->unicast().tables);
}

}  // namespace ibweave::testing
