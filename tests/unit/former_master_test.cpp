// What a new master reads off the switches, and what it counts as too few uplinks.

#include <sstream>

#include "control/drain_ledger.hpp"
#include "control/former_master.hpp"
#include "drain/uplinks.hpp"
#include "formats/state/state_file.hpp"
#include "formats/state/status_file.hpp"
#include "formats/topology/topology_file.hpp"
#include "harness/judged_history.hpp"
#include "harness/processes.hpp"
#include "harness/sites.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {

namespace {

Observation read_off(const OfflineSubnet& subnet) {
    return {Survey(subnet.fabric(), Workers(1)), subnet.lids(),
            read_from(subnet.fabric(), subnet.unicast().lfts)};
}

/// What an SM asks for that takes over with a copy of another's state.
DrainRecord taken_over(const OfflineSubnet& subnet, const RoutingState& state, DrainRecord record,
                       const Words& policy) {
    const Observation seen = read_off(subnet);
    DrainLedger ledger;
    ledger.resume(StoredState{.state = state, .sm = SmRecord{"another", std::move(record)}},
                  DrainLedger::Author::Another, LastMaster::AnotherPort);
    ledger.take_over(seen, &state, &policy);
    Words causes;
    ledger.decide(seen, &policy, causes);
    return ledger.record();
}

std::vector<std::string> drains_read_off(const OfflineSubnet& subnet,
                                         const UnicastState* state = nullptr) {
    const Observation seen = read_off(subnet);
    return FormerMaster(seen, state).find_drains_beside({}, true);
}

}  // namespace

TEST(FormerMaster, HasDrainedNothingInAFreshOrARepairedRouting) {
    check_property(80, [] {
        Fabric fabric(draw(0, 3) == 0 ? draw_small_shape() : draw_tree());
        OfflineSubnet subnet({.lmc = {LmcRequest::Kind::Fixed, draw(0U, 1U)}}, log_nothing);
        subnet.sweep(fabric);
        EXPECT_THAT(drains_read_off(subnet), IsEmpty());
        const std::vector<LinkIndex> cables = cables_between_switches(fabric);
        if (cables.empty()) return;
        Fabric rest = fabric.without_cable(cables[draw<std::size_t>(0, cables.size() - 1)]);
        if (split_into_subnets(inventory_of(rest)).size() > 1) return;
        for (Fabric* next : {&rest, &fabric}) {
            subnet.sweep(std::move(*next));
            EXPECT_THAT(drains_read_off(subnet), IsEmpty());
        }
    });
}

TEST(FormerMaster, HasDrainedWhatItsTablesKeepOff) {
    for (const Words& shape : {Words{"mport", "8", "2"}, {"mport", "4", "3"}, {"torus", "4,4"}}) {
        std::istringstream dump(generated(shape));
        const Fabric fabric(read_topology(dump, "dump"));
        std::vector<LinkIndex> parts = cables_between_switches(fabric);
        parts.resize(12);
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            if (fabric.hosts_on(at) == 0) parts.push_back(fabric.link_index(at, management_port));
        }
        for (const LinkIndex part : parts) {
            OfflineSubnet subnet({}, log_nothing);
            subnet.intent.drains = {drain_name(fabric, part)};
            subnet.sweep(fabric);
            EXPECT_EQ(drains_read_off(subnet), subnet.intent.drains) << shape[0];
        }
    }
}

TEST(FormerMaster, HasNotDrainedACableThatTheStateShowsAsDamped) {
    const Fabric fabric(mport(8, 2));
    OfflineSubnet subnet({}, log_nothing);
    subnet.intent.damped = {end_at(fabric, cables_between_switches(fabric).front())};
    subnet.sweep(fabric);
    const RoutingState older = subnet.state();
    subnet.intent.drains = {"0x0200000001000090"};
    subnet.sweep(fabric);
    EXPECT_EQ(drains_read_off(subnet, &older), subnet.intent.drains);
}

TEST(FormerMaster, HasDrainedOneOfTwoParallelCablesWhereTheOthersAreUsed) {
    std::istringstream dump(generated({"fattree", "4,4", "1,2", "1,2"}));
    const Fabric fabric(read_topology(dump, "dump"));
    OfflineSubnet subnet({}, log_nothing);
    subnet.intent.drains = {drain_name(fabric, cables_between_switches(fabric).front())};
    subnet.sweep(fabric);
    EXPECT_EQ(drains_read_off(subnet), subnet.intent.drains);
}

TEST(FormerMaster, AGapAtASickSwitchHidesNoDrain) {
    const Fabric fabric(mport(8, 2));
    OfflineSubnet subnet({}, log_nothing);
    subnet.intent.drains = {drain_name(fabric, cables_between_switches(fabric).front())};
    subnet.sweep(fabric);
    Observation seen = read_off(subnet);
    const SwitchIndex sick = 5;
    Lfts& lfts = seen.tables->lfts;
    for (Lid lid{1}; lid <= lfts.highest_lid(); lid = lid + 1) {
        if (lfts.entry(6, lid) == management_port) lfts.column(lid)[sick] = no_port;
    }
    EXPECT_THAT(FormerMaster(seen, nullptr).find_drains_beside({}, false), IsEmpty());
    seen.tables->sick.push_back({sick});
    EXPECT_EQ(FormerMaster(seen, nullptr).find_drains_beside({}, false), subnet.intent.drains);
}

TEST(DrainLedger, AnOlderStateHidesNoDrain) {
    const Fabric fabric(mport(8, 2));
    const LinkIndex cable = cables_between_switches(fabric).front();
    OfflineSubnet subnet({}, log_nothing);
    subnet.intent.damped = {end_at(fabric, cable)};
    subnet.sweep(fabric);
    const RoutingState older = subnet.state();
    subnet.intent.damped = {};
    subnet.intent.drains = {"L2-00001", drain_name(fabric, cable)};
    subnet.sweep(fabric);
    EXPECT_THAT(
        taken_over(subnet, older, {.asked = {{"L2-00001"}, {"L2-00002"}}}, {}).asked,
        ElementsAre(StoredDrain{"L2-00001", DrainSource::FormerMaster, false},
                    StoredDrain{drain_name(fabric, cable), DrainSource::FormerMaster, true}));
}

TEST(DrainLedger, ADrainThatHasEndedIsNotRevivedWhileItsRoutesWait) {
    OfflineSubnet subnet({}, log_nothing);
    subnet.intent.drains = {"L2-00001"};
    subnet.sweep(Fabric(mport(8, 2)));
    const DrainRecord record =
        taken_over(subnet, subnet.state(), {.ended = {"L2-00001"}}, {"L2-00001"});
    EXPECT_THAT(record.asked, IsEmpty());
    EXPECT_THAT(record.lapsed, ElementsAre("L2-00001"));
}

TEST(Uplinks, ALeafThatWasNeverWholeIsJudgedByItsPeers) {
    Fabric fabric(mport(8, 2));
    for (const unsigned port : {5, 6, 7})
        fabric = fabric.without_cable(fabric.link_index(0, static_cast<Port>(port)));
    const auto counts =
        count_uplinks(Topology(fabric, Workers(1)), {}, [](LinkIndex) { return true; });
    EXPECT_EQ(std::ranges::count_if(counts, &UplinkCount::are_too_few), 1);
    EXPECT_THAT(describe_too_few(fabric, std::span(counts).first(1)),
                HasSubstr("with 1 of its 4 uplinks"));
}

TEST(StatusFile, TheSampleWithLossesOpensWhole) {
    const std::string text = sample("status-1-losses/ibweave.status");
    std::istringstream input(text);
    const Status status = read_status(input, "sample");
    EXPECT_EQ(status.drains.at(0).source, "former_master");
    EXPECT_THAT(status.lapsed_drains, ElementsAre("L2-00001"));
    EXPECT_EQ(status.gone_leaves.count, 1U);
    EXPECT_EQ(status.gone_hosts.names.size(), 2U);
    std::ostringstream output;
    write_status(output, status);
    EXPECT_EQ(output.str(), text);
}

TEST(StatusFile, TheSampleWithAllPacesOpensWhole) {
    const std::string text = sample("status-1-paces/ibweave.status");
    std::istringstream input(text);
    const Status status = read_status(input, "sample");
    EXPECT_EQ(status.jobs.at(0).paces[JobPattern::Xor], 0.75);
    EXPECT_EQ(status.jobs.at(0).is_slow, true);
    std::ostringstream output;
    write_status(output, status);
    EXPECT_EQ(output.str(), text);
}

TEST(StatusFile, TheSampleWithFaultsOpensWhole) {
    const std::string text = sample("status-1-faults/ibweave.status");
    std::istringstream input(text);
    const Status status = read_status(input, "sample");
    EXPECT_FALSE(status.faults.at(0).is_at_trap);
    EXPECT_TRUE(status.faults.at(1).is_at_trap);
    EXPECT_EQ(status.repaired_at_trap.seconds, status.faults[1].seconds);
    EXPECT_EQ(status.stages_left, 2U);
    std::ostringstream output;
    write_status(output, status);
    EXPECT_EQ(output.str(), text);
}

TEST(SmRecord, TheSampleOpensWhole) {
    const std::string bytes = sample("version-3-sm/ibweave.state");
    std::istringstream file(bytes);
    const StoredState stored = read_state(file, "sample");
    EXPECT_THAT(stored.sm->drains.asked,
                ElementsAre(StoredDrain{"L2-00001", DrainSource::Policy, true}));
    EXPECT_THAT(stored.sm->drains.ended, ElementsAre("L2-00000"));
    EXPECT_EQ(stored.sm->roster.gone.size(), 1U);
    std::ostringstream rewritten;
    write_state(rewritten, stored.state, stored.state.trees, stored.rebalance, stored.sm);
    EXPECT_TRUE(without_version_and_checksum(rewritten.str()) ==
                without_version_and_checksum(bytes));
}

}  // namespace ibweave::testing
