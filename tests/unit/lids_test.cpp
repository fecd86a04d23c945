#include "formats/tables/tables_json.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/history.hpp"
#include "harness/property.hpp"
#include "harness/steering.hpp"
#include "harness/text.hpp"
#include "plan/addressing.hpp"
#include "support/errors.hpp"

namespace ibweave::testing {

namespace {

Assignment address(const Inventory& inventory, const Settings& settings,
                   const LidRecords& records = {}) {
    return address_fabric({Fabric(inventory), Workers()}, records, settings, log_nothing);
}

unsigned base_of(const Assignment& assignment, const Endpoint& port) {
    return number(assignment.records.at(port.guid).base);
}

std::string lid_refusal(const Inventory& inventory, const Settings& settings) {
    return thrown<RoutingError>([&] { return address(inventory, settings); });
}

const Settings automatic_lmc{.lmc = {LmcRequest::Kind::Automatic}};

}  // namespace

TEST(Lids, AreAlignedBlocksByPositionWithSwitchesLast) {
    const Inventory inventory = mport(4, 3);
    for (const char* engine : {"auto", "mlid"}) {
        const Assignment assignment = address(inventory, with_lmc(2, engine));
        for (unsigned host = 0; host < 16; ++host)
            EXPECT_EQ(base_of(assignment, inventory.endpoints[host]), 4 * (host + 1));
        EXPECT_EQ(assignment.records.at(inventory.switches[0].guid), (LidBlock{Lid{68}, 1}));
        EXPECT_EQ(assignment.lids.highest(), Lid{87});
    }
}

TEST(Lids, AnUnpluggedHostLeavesAGap) {
    const LidRecords whole = address(mport(8, 3), with_lmc(1)).records;
    for (const auto& [guid, block] : address(mport(8, 3, {.dead_hosts = 9}), with_lmc(1)).records)
        EXPECT_EQ(block, whole.at(guid));
}

TEST(Lids, TheRecordBeatsAReservationWhichBeatsThePortsOwnLid) {
    Inventory inventory = mport(4, 2);
    auto& hosts = inventory.endpoints;
    const Guid absent{0xDEAD};
    const std::vector<unsigned> found{100, 200, 300, 301, 0xFFFF, 400, 400, 500};
    for (std::size_t host = 0; host < found.size(); ++host)
        hosts[host].lid = static_cast<Lid>(found[host]);
    for (Endpoint& host : hosts) host.lmc = 1;
    const LidRecords records{{hosts[0].guid, {Lid{200}, 2}}, {absent, {Lid{500}, 2}}};

    const Assignment assignment = address(inventory, {}, records);
    std::vector<unsigned> bases;
    bases.reserve(hosts.size());
    for (const Endpoint& host : hosts) bases.push_back(base_of(assignment, host));
    EXPECT_THAT(bases, ElementsAre(200, 4, 300, 8, 10, 400, 14, 16));
    EXPECT_EQ(assignment.records.at(absent), records.at(absent));
    EXPECT_EQ(assignment.kept, 2U);
    EXPECT_EQ(assignment.moved, 5U);

    const Assignment renumbered = address(inventory, {.renumber = true}, records);
    EXPECT_EQ(base_of(renumbered, hosts[0]), 2U);
    EXPECT_FALSE(renumbered.records.contains(absent));
}

TEST(Lids, AGrowingBlockDoesNotTakeASwitchsLid) {
    Inventory inventory = mport(4, 2);
    inventory.endpoints[0].lid = Lid{100};
    inventory.endpoints[1].lid = Lid{104};
    inventory.switches.back().lid = Lid{101};
    const Assignment assignment = address(inventory, with_lmc(2));
    EXPECT_EQ(assignment.records.at(inventory.switches.back().guid).base, Lid{101});
    EXPECT_EQ(base_of(assignment, inventory.endpoints[0]), 4U);
    EXPECT_EQ(base_of(assignment, inventory.endpoints[1]), 104U);
}

TEST(Lids, ARefusalNamesTheLmcThatFits) {
    const Settings scheme{.engine = "mlid"};
    for (const auto& [ports, levels, lmc] :
         {std::tuple(4U, 7U, 6U), {8, 4, 6}, {32, 2, 4}, {36, 2, 5}, {40, 2, 5}}) {
        EXPECT_EQ(address(mport(ports, levels), scheme).lids.lmc(), lmc);
    }
    EXPECT_THAT(lid_refusal(mport(4, 8), scheme),
                AllOf(HasSubstr("LMC 7 needs"), HasSubstr("LMC 6 would fit")));
    EXPECT_THAT(lid_refusal(mport(8, 5), scheme),
                AllOf(HasSubstr("LMC 8 is needed"), HasSubstr("LMC 4 would fit")));
    EXPECT_THAT(lid_refusal(mport(16, 3), scheme),
                AllOf(HasSubstr("LMC 6 needs"), HasSubstr("LMC 5 would fit")));
    EXPECT_THAT(lid_refusal(mport(36, 3), scheme),
                AllOf(HasSubstr("LMC 9 is needed"), HasSubstr("LMC 2 would fit")));
    EXPECT_THAT(lid_refusal(mport(64, 2), scheme),
                AllOf(HasSubstr("LMC 5 needs"), HasSubstr("LMC 4 would fit")));
}

TEST(Lids, FitTheSmallestSwitchTableToTheLastEntry) {
    Inventory inventory = mport(4, 2);
    inventory.switches[2].last_routable_lid = Lid{38};
    EXPECT_EQ(address(inventory, with_lmc(2)).lids.highest(), Lid{38});
    inventory.switches[2].last_routable_lid = Lid{37};
    EXPECT_THAT(lid_refusal(inventory, with_lmc(2)),
                HasSubstr("smallest switch table holds 37; LMC 1 would fit"));
    inventory.switches[2].last_routable_lid = Lid{13};
    EXPECT_THAT(lid_refusal(inventory, with_lmc(0)), HasSubstr("no LMC would fit"));
}

TEST(Lids, OnlyTheReservationsInTheWayAreDropped) {
    Inventory inventory = mport(4, 2);
    inventory.switches[0].last_routable_lid = Lid{15};
    const LidRecords records{{Guid{1}, {Lid{3}, 1}}, {Guid{2}, {Lid{15}, 1}}};
    const Assignment assignment = address(inventory, with_lmc(0), records);
    EXPECT_EQ(assignment.reservations_dropped, 1U);
    EXPECT_TRUE(assignment.records.contains(Guid{2}));
}

TEST(Lids, AutomaticLmcCoversTheWaysUpAndThenStays) {
    EXPECT_EQ(address(mport(8, 3), automatic_lmc).lids.lmc(), 4U);
    EXPECT_EQ(address(mport(6, 2), automatic_lmc).lids.lmc(), 2U);
    EXPECT_EQ(address(mport(24, 3), automatic_lmc).lids.lmc(), 3U);
    const LidRecords records = address(mport(4, 2), automatic_lmc).records;
    EXPECT_EQ(address(mport(4, 2, {.dead_switches = 1}), automatic_lmc).lids.lmc(), 0U);
    EXPECT_EQ(address(mport(4, 2, {.dead_switches = 1}), automatic_lmc, records).records, records);
    const LidRecords at_zero = address(mport(4, 2), with_lmc(0)).records;
    EXPECT_EQ(address(mport(4, 2), automatic_lmc, at_zero).records, at_zero);
}

TEST(Lids, AreAlwaysAlignedAndStayOnTheNextRun) {
    check_property(150, [] {
        Inventory inventory = draw_fabric();
        for (Endpoint& port : inventory.endpoints) port.lid = static_cast<Lid>(draw(0, 300));
        for (Switch& node : inventory.switches) node.enhanced_port_zero = draw(0, 1) == 1;
        Settings settings = with_lmc(draw(0U, 7U));
        settings.lmc_for_switches = draw(0, 1) == 1;
        const Assignment first = address(inventory, settings);
        for (const auto& [guid, block] : first.records)
            EXPECT_EQ(number(block.base) % block.size, 0U);
        for (const Endpoint& port : inventory.endpoints)
            EXPECT_EQ(first.records.at(port.guid).size, 1U << settings.lmc.value);
        for (const Switch& node : inventory.switches) {
            const bool has_block = settings.lmc_for_switches && node.enhanced_port_zero;
            EXPECT_EQ(first.records.at(node.port_guid).size,
                      has_block ? 1U << settings.lmc.value : 1U);
        }
        inventory.endpoints.pop_back();
        EXPECT_EQ(address(inventory, settings, first.records).records, first.records);
    });
}

TEST(PathSelection, NoPairChangesItsLidAsPartsGoAndReturn) {
    check_property(15, [] {
        const Settings settings = with_lmc(draw(1U, 3U));
        History history(draw(0, 2) > 0 ? draw_tree() : grid({3, 4}, false), 0, settings);
        SteeredLids steered;
        steered.count_changes(history.emulator.subnet());
        for (EventBatch batch : draw_history(history.emulated)) {
            std::erase_if(batch,
                          [](const Event& event) { return event.kind == Event::Kind::Rebalance; });
            if (!leaves_a_switch(history.emulated, {batch})) return;
            Emulator restarted(settings, std::nullopt, left_on_disk(history.emulator.subnet()));
            history.emulator.subnet().prepare();
            history.play(batch);
            EXPECT_EQ(steered.count_changes(history.emulator.subnet()), 0U);
            restarted.play(history.emulated, {});
            EXPECT_EQ(steered.count_changes(restarted.subnet()), 0U);
        }
    });
}

TEST(PathSelection, NoPairChangesItsLidAsNewHostsCome) {
    check_property(25, [] {
        const Inventory all = draw_tree();
        std::vector<Endpoint> waiting = all.endpoints;
        std::mt19937_64 random(draw(0U, 9999U));
        shuffle_repeatably(waiting, random);
        OfflineSubnet subnet(with_lmc(draw(1U, 3U)), log_nothing);
        SteeredLids steered;
        for (Inventory some{all.switches, {}, all.cables}; !waiting.empty();) {
            for (auto count = draw<std::size_t>(1, waiting.size()); count > 0; --count) {
                some.endpoints.push_back(waiting.back());
                waiting.pop_back();
            }
            subnet.sweep(Fabric(some));
            EXPECT_EQ(steered.count_changes(subnet), 0U);
            for (const EndpointIndex host : hosts_of(subnet.fabric()))
                EXPECT_NE(subnet.unicast().path_selection.position[host], no_index);
        }
    });
}

TEST(PathSelection, ATreeThatBootsEndsInTheOrderOfAWholeOne) {
    const Inventory all = mport(6, 3);
    for (const unsigned dead_hosts : {1U, 15U, 53U}) {
        const auto subnet = routed(degrade(all, {.dead_hosts = dead_hosts}), with_lmc(2));
        subnet->sweep(Fabric(all));
        EXPECT_TRUE(subnet->unicast().path_selection ==
                    routed(all, with_lmc(2))->unicast().path_selection)
            << dead_hosts;
    }
}

TEST(PathSelection, TheHostsOfAReplacedLeafKeepTheirLids) {
    for (const char* engine : {"tree", "mlid"}) {
        Inventory inventory = mport(6, 2);
        const auto subnet = routed(inventory, with_lmc(2, engine));
        SteeredLids steered;
        steered.count_changes(*subnet);
        Switch& leaf = inventory.switches[inventory.endpoints[4].attached_switch];
        leaf.guid = leaf.port_guid = Guid{0xABC};
        OfflineSubnet later(with_lmc(2, engine), log_nothing, left_on_disk(*subnet));
        later.sweep(Fabric(inventory));
        EXPECT_EQ(steered.count_changes(later), 0U) << engine;
    }
}

TEST(PathSelection, TheHostsOfASickLeafKeepTheirLids) {
    for (const char* engine : {"tree", "mlid"}) {
        const auto subnet = routed(mport(6, 2), with_lmc(2, engine));
        SteeredLids steered;
        steered.count_changes(*subnet);
        ReadTables read = read_from(subnet->fabric(), subnet->unicast().lfts);
        read.sick.push_back({.at = 1});
        OfflineSubnet later(with_lmc(2, engine), log_nothing, left_on_disk(*subnet));
        route_unicast(later, subnet->fabric(), subnet->lids(), read);
        ASSERT_FALSE(later.last().scene().usable.has_switch(1));
        EXPECT_EQ(steered.count_changes(later), 0U) << engine;
    }
}

TEST(PathSelection, IsReadFromTheSamplesWithItsGaps) {
    const Fabric fabric(mport(4, 2, {.dead_hosts = 1, .seed = 2}));
    const auto order_in = [](const std::string& bytes) {
        std::istringstream file(bytes);
        return read_state(file, "state").state.host_order.value();
    };
    const std::string state = sample("version-4-steering/ibweave.state");
    const PathSelection selection = select_in_order(fabric, order_in(state));
    std::vector<std::uint32_t> positions = selection.position;
    std::erase(positions, no_index);
    EXPECT_THAT(positions, ElementsAre(0, 1, 2, 4, 5, 6, 7));
    std::istringstream tables(sample("version-4-steering/tables.json"));
    EXPECT_TRUE(read_tables_json(tables, "tables", fabric).path_selection == selection);
    EXPECT_THAT(
        thrown<InputError>([&] { order_in(replaced(state, R"("arity":2)", R"("arity":3)")); }),
        HasSubstr("no tree of this arity"));
}

}  // namespace ibweave::testing
