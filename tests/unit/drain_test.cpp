// Parts that are taken out of service while they are still there, and switches that are replaced.

#include <sstream>

#include "formats/state/state_file.hpp"
#include "harness/judged_history.hpp"
#include "harness/routes.hpp"
#include "harness/sites.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {

namespace {

using Kind = Event::Kind;

/// The links that the routes between hosts take, and the multicast trees.
std::set<LinkIndex> links_with_traffic(const OfflineSubnet& subnet) {
    const Fabric& fabric = subnet.fabric();
    std::set<LinkIndex> used;
    for (const EndpointIndex to : hosts_of(fabric)) {
        const LidBlock block = subnet.lids().block(to);
        for (Lid lid = block.base; lid <= block.last(); lid = lid + 1) {
            for (const EndpointIndex from : hosts_of(fabric)) {
                for (const LinkIndex link : path_of(subnet, from, lid)) used.insert(link);
            }
        }
    }
    for (const auto& [lid, tree] : subnet.mfts()) {
        for (const auto [at, port] : tree) used.insert(fabric.link_index(at, port));
    }
    return used;
}

void expect_drained_parts_idle(const OfflineSubnet& subnet) {
    const Fabric& fabric = subnet.fabric();
    const std::set<LinkIndex> used = links_with_traffic(subnet);
    for (const Drain& drain : subnet.last().drains()) {
        if (drain.state != Drain::State::Drained) continue;
        const Link& part = fabric.links()[drain.link];
        const auto passes = [&](LinkIndex link) {
            return part.leads_to_switch() ? link == drain.link || link == fabric.reverse(drain.link)
                                          : fabric.links()[link].owner == part.owner;
        };
        EXPECT_EQ(std::ranges::count_if(used, passes), 0) << drain.part;
    }
}

LinkIndex port_zero_of(const Fabric& fabric, SwitchIndex at) {
    return fabric.link_index(at, management_port);
}

bool is_a_switch(const Fabric& fabric, LinkIndex part) {
    return fabric.links()[part].port == management_port;
}

std::vector<LinkIndex> parts_without_hosts(const Fabric& fabric) {
    std::vector<LinkIndex> parts = cables_between_switches(fabric);
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        if (fabric.hosts_on(at) == 0) parts.push_back(port_zero_of(fabric, at));
    }
    return parts;
}

Event loss_of(const Fabric& fabric, LinkIndex part) {
    return {is_a_switch(fabric, part) ? Kind::SwitchDown : Kind::LinkDown, part};
}

Event return_of(const Fabric& fabric, LinkIndex part) {
    return {is_a_switch(fabric, part) ? Kind::SwitchUp : Kind::LinkUp, part};
}

std::vector<Drain> drains_for(Inventory inventory, std::vector<std::string> names) {
    OfflineSubnet subnet({}, fail_on_log);
    subnet.intent.drains = std::move(names);
    subnet.sweep(Fabric(std::move(inventory)));
    return subnet.last().drains();
}

}  // namespace

TEST(Drain, DropsNoPacketAndLeavesThePartIdleAmongAnyOtherEvents) {
    std::map<Drain::State, unsigned> seen;
    check_property(60, [&] {
        History history(draw_small_shape(), 3, {.lmc = {LmcRequest::Kind::Fixed, draw(0U, 1U)}});
        const std::vector<LinkIndex> parts = parts_without_hosts(history.fabric);
        std::vector<LinkIndex> drained;
        for (int step = draw(1, 14); step > 0; --step) {
            const LinkIndex part = draw(0, 2) == 0 && !drained.empty()
                                       ? drained[draw<std::size_t>(0, drained.size() - 1)]
                                       : parts[draw<std::size_t>(0, parts.size() - 1)];
            const Event event = std::array{
                Event{Kind::Drain, part}, Event{Kind::Drain, part}, Event{Kind::Undrain, part},
                loss_of(history.fabric, part), return_of(history.fabric, part)}[draw(0U, 4U)];
            if (event.kind == Kind::Drain) drained.push_back(part);
            const Findings findings = play_and_judge(history, {event});
            if (event.kind == Kind::Drain || event.kind == Kind::Undrain) {
                EXPECT_EQ(findings.blanked, 0U);
                EXPECT_FALSE(findings.drops);
            }
            EXPECT_TRUE(history.is_sound());
            expect_drained_parts_idle(history.emulator.subnet());
            for (const Drain& drain : history.emulator.subnet().last().drains())
                ++seen[drain.state];
        }
    });
    if (runs_all_cases()) {
        EXPECT_GT(seen[Drain::State::Drained], 100U);
        EXPECT_GT(seen[Drain::State::Absent], 0U);
    }
}

TEST(Drain, EachPartOfATreeCanBePulledWithNoChangeForHostsAndGetsItsRoutesBack) {
    for (const Recipe& shape : {Recipe{"mport", {"8", "2"}}, Recipe{"mport", {"4", "3"}}}) {
        const Fabric fabric(generate_fabric(shape));
        for (const LinkIndex part : parts_without_hosts(fabric)) {
            History history(inventory_of(fabric), 2, {.keep_trees = false});
            const OfflineSubnet& subnet = history.emulator.subnet();
            const Lfts first = history.tables();
            EXPECT_FALSE(play_and_judge(history, {{Kind::Drain, part}}).drops);
            ASSERT_EQ(subnet.last().drains().at(0).state, Drain::State::Drained)
                << subnet.last().drains()[0].part;
            expect_drained_parts_idle(subnet);

            const RoutingState drained = history.emulator.subnet().state();
            const Transition pulled = history.change({loss_of(fabric, part)});
            EXPECT_EQ(pulled.rewrites.rerouted + pulled.masks, 0U);
            EXPECT_TRUE(history.emulator.subnet().state().installed == drained.installed);

            history.play({return_of(fabric, part)});
            EXPECT_TRUE(history.emulator.subnet().state().in_switches() == drained.in_switches());
            EXPECT_FALSE(play_and_judge(history, {{Kind::Undrain, part}}).drops);
            EXPECT_TRUE(history.tables() == first) << drain_name(fabric, part);
        }
    }
}

TEST(Drain, OnSeveralVlsIsSoundAndBlanksNothing) {
    for (const Recipe& shape :
         {Recipe{"torus", {"5,5"}}, Recipe{"dragonfly+", {"3", "3", "2", "2"}},
          Recipe{"random", {"24", "4", "2"}}}) {
        const Fabric fabric(generate_fabric(shape));
        const std::vector<LinkIndex> parts = parts_without_hosts(fabric);
        unsigned drained = 0;
        for (std::size_t index = parts.size() - 1; index < parts.size(); index -= 5) {
            History history(inventory_of(fabric), 2, {.vls = 4});
            EXPECT_EQ(play_and_judge(history, {{Kind::Drain, parts[index]}}).blanked, 0U);
            EXPECT_TRUE(history.is_sound());
            expect_drained_parts_idle(history.emulator.subnet());
            drained += is_done(history.emulator.subnet().last().drains().at(0)) ? 1 : 0;
        }
        EXPECT_GT(drained, 0U) << command_for(shape);
    }
}

TEST(Drain, ThatNeedsBlankEntriesChangesNothingUntilARebalance) {
    const Fabric ring_of_six(ring(6));
    unsigned waited = 0;
    for (const Fabric& fabric : {ring_of_six, Fabric(grid({4, 4}, false))}) {
        for (const LinkIndex cable : cables_between_switches(fabric)) {
            History history(inventory_of(fabric));
            const Step step = history.play({{Kind::Drain, cable}});
            if (step.drains.at(0).state != Drain::State::Waiting) continue;
            ++waited;
            EXPECT_EQ(step.transition->rewrites.entries, 0U);
            EXPECT_EQ(history.play({{Kind::Rebalance}}).drains.at(0).state, Drain::State::Drained);
            expect_drained_parts_idle(history.emulator.subnet());
        }
    }
    EXPECT_GT(waited, 0U);
}

TEST(Drain, ThatWouldCutHostsOffIsRefusedWithTheirNamesAndTheOthersHold) {
    const std::vector<Drain> drains =
        drains_for(mport(4, 2), {"L2-00000", "L2-00001", "L1-00003", "L1-00002:1", "L1-00000:4"});
    EXPECT_EQ(drains[0].state, Drain::State::Drained);
    EXPECT_THAT(describe(drains[1]), HasSubstr("is refused: it would cut off 6 hosts: "));
    EXPECT_THAT(drains[2].cause,
                AllOf(HasSubstr("2 hosts"), HasSubstr("00006"), HasSubstr("00007")));
    EXPECT_THAT(drains[3].cause, AllOf(HasSubstr("1 host:"), HasSubstr("00004")));
    EXPECT_THAT(drains[4].cause, HasSubstr("2 hosts"));
}

TEST(Drain, GivesWayWhenAFaultMakesHostsNeedThePart) {
    History history(mport(4, 2));
    const auto top = [&](const char* name) {
        return port_zero_of(history.fabric, switch_named(history.fabric, name));
    };
    history.play({{Kind::Drain, top("L2-00001")}});
    const Step step = history.play({{Kind::SwitchDown, top("L2-00000")}});
    EXPECT_EQ(step.drains.at(0).state, Drain::State::Refused);
    EXPECT_THAT(step.cut_off, IsEmpty());
    EXPECT_TRUE(history.is_sound());
}

TEST(Drain, SwitchesBehindDrainedOnesKeepTheirLids) {
    History history(mport(4, 3));
    EventBatch plane;
    for (const char* name : {"L2-00000", "L2-00002", "L2-00004", "L2-00006"})
        plane.push_back(
            {Kind::Drain, port_zero_of(history.fabric, switch_named(history.fabric, name))});
    EXPECT_FALSE(play_and_judge(history, plane).drops);
    EXPECT_EQ(history.emulator.subnet().last().scene().request.fabric.switch_count(), 14U);
    EXPECT_TRUE(history.is_sound());
}

TEST(Drain, NamesMayHaveColonsAndMustBeUnique) {
    Inventory tree = mport(8, 2);
    const auto rename = [&](const char* from, const char* to) {
        std::ranges::find(tree.switches, from, &Switch::description)->description = to;
    };
    rename("L2-00000", "MF0;top:MQM8700/U1");
    rename("L2-00001", "twin");
    rename("L2-00002", "twin");
    std::vector<std::string> states;
    for (const Drain& drain :
         drains_for(tree, {"MF0;top:MQM8700/U1", "MF0;top:MQM8700/U1:3", "twin", "nobody",
                           "nobody:1", "L1-00000:9", "L1-00000:x"}))
        states.emplace_back(to_string(drain.state));
    EXPECT_THAT(states, ElementsAre("drained", "drained", "refused", "absent", "absent", "refused",
                                    "refused"));
}

TEST(Drain, OutlivesARestartWithOrWithoutTheState) {
    History history(mport(8, 3), 0);
    const LinkIndex cable = cables_between_switches(history.fabric).front();
    history.play({{Kind::Drain, port_zero_of(history.fabric, 70)}, {Kind::Drain, cable}});
    OfflineSubnet& first = history.emulator.subnet();
    std::stringstream file;
    write_state(file, first.state(), first.state().trees);
    const RoutingState stored = read_state(file, "state").state;
    EXPECT_TRUE(stored == first.state());
    ASSERT_EQ(drains_behind(stored).size(), 2U);

    const ReadTables held = read_from(history.fabric, history.tables());
    for (const bool has_state : {true, false}) {
        OfflineSubnet second({}, log_nothing);
        if (has_state) second.controller.resume(epoch_of(stored));
        second.intent.drains = drains_behind(stored);
        route_unicast(second, history.fabric, first.lids(), held);
        EXPECT_EQ(second.rollout().transition()->rewrites.entries, 0U) << has_state;
    }
}

TEST(Drain, TheSampleOfVersion3HasItsDrains) {
    std::istringstream file(sample("version-3/ibweave.state"));
    const RoutingState state = read_state(file, "sample").state;
    EXPECT_THAT(drains_behind(state), ElementsAre("0x0200000001000000:5", "0x0200000001000090"));
    EXPECT_EQ(state.installed.switches.size(), 11U);
}

TEST(Replacement, ASwitchWithANewGuidInheritsTheOldOnesRoutes) {
    check_property(40, [] {
        const Fabric old(draw_small_shape());
        const SwitchIndex at = draw(0U, old.switch_count() - 1);
        Inventory replaced = inventory_of(old);
        replaced.switches[at].guid = replaced.switches[at].port_guid = Guid{0xfeed'0000};
        if (draw(0, 1) == 1) replaced.switches[at].description = "Quantum Mellanox Technologies";

        History history(inventory_of(old));
        const Lfts first = history.tables();
        const LidMap lids = history.emulator.subnet().lids();
        if (draw(0, 1) == 1) history.play({{Kind::SwitchDown, port_zero_of(old, at)}});
        if (waits(history.emulator.sweep({replaced}, {}, old))) return discard_case();
        const OfflineSubnet& subnet = history.emulator.subnet();
        EXPECT_TRUE(history.is_sound());
        std::size_t changed = 0;
        for (SwitchIndex each = 0; each < old.switch_count(); ++each) {
            const SwitchIndex now =
                subnet.fabric().find_switch(replaced.switches[each].guid).value();
            for (const EndpointIndex host : hosts_of(old)) {
                const Lid lid = lids.block(host).base;
                changed += history.tables().entry(now, lid) != first.entry(each, lid) ? 1 : 0;
            }
        }
        EXPECT_EQ(changed, 0U);
    });
}

TEST(Drain, CannotCountOnACableThatIsNotActive) {
    const Fabric fabric(mport(4, 2));
    OfflineSubnet subnet({}, fail_on_log);
    subnet.intent.drains = {"L1-00000:4"};
    subnet.route_lfts({{fabric, Workers()},
                       fresh_lids(fabric),
                       {},
                       {.stuck = {{fabric.switches().front().guid, Port{3}}}}});
    EXPECT_THAT(subnet.last().drains().at(0).cause, HasSubstr("cut off 2 hosts"));
}

TEST(Drain, ThatWaitsHoldsUpNoOtherAndIsNotReleasedByAFault) {
    History history(grid({5, 5}, true), 0, {.vls = 4});
    history.may_pass_over = true;
    const auto cable = [&](SwitchIndex at, std::uint8_t port) {
        return history.fabric.link_index(at, Port{port});
    };
    history.play({{Kind::Drain, cable(0, 3)}});
    ASSERT_EQ(history.play({{Kind::Drain, cable(0, 2)}}).drains.at(1).state, Drain::State::Waiting);
    EXPECT_EQ(history.play({{Kind::Drain, cable(2, 4)}}).drains.at(2).state, Drain::State::Drained);
    const Step fault = history.play({{Kind::LinkDown, cable(23, 3)}});
    EXPECT_EQ(fault.drains.at(1).state, Drain::State::Waiting);
    EXPECT_EQ(total_of(fault.transition->stages).blanked, 0U);
}

}  // namespace ibweave::testing
