#include "verify/verifier.hpp"

#include <map>

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"
#include "metrics/balance.hpp"
#include "metrics/traffic.hpp"

namespace ibweave::testing {

namespace {

std::uint64_t count_of(const Faults& faults, FaultKind kind) {
    const auto found = std::ranges::find(faults, kind, &Fault::kind);
    return found == faults.end() ? 0 : found->count;
}

std::vector<std::string> findings(const Faults& faults) {
    std::vector<std::string> lines;
    for (const Fault& fault : faults) {
        lines.push_back(std::string(to_string(fault.kind)) + " " + std::to_string(fault.count) +
                        ": " + fault.example);
    }
    return lines;
}

/// The 4-port 2-tree: leaves 0 to 3 with hosts on ports 1 and 2, and roots 4 and 5.
class PlantedFault : public ::testing::Test {
protected:
    void plant(SwitchIndex at, unsigned host, unsigned port) {
        tables.column(subnet->lids().block(hosts[host]).base)[at] = static_cast<Port>(port);
    }

    Proof proof_for(const LidMap& lids) const {
        return verify_lfts(subnet->fabric(), lids, tables, {}, Workers());
    }

    std::vector<std::string> unicast_findings() const {
        return findings(proof_for(subnet->lids()).faults);
    }

    std::vector<std::string> group_findings(
        std::vector<EndpointIndex> senders, std::vector<EndpointIndex> receivers,
        const std::map<SwitchIndex, std::vector<unsigned>>& masks) {
        for (EndpointIndex& sender : senders) sender = hosts[sender];
        for (EndpointIndex& receiver : receivers) receiver = hosts[receiver];
        MulticastTree tree;
        for (const auto& [at, ports] : masks) {
            for (const unsigned port : ports) tree.push_back({at, static_cast<Port>(port)});
        }
        return findings(
            verify_group(proof, {.receivers = receivers, .senders = senders}, tree).faults);
    }

    void SetUp() override { ASSERT_THAT(unicast_findings(), IsEmpty()); }

    std::unique_ptr<OfflineSubnet> subnet = routed(mport(4, 2));
    std::vector<EndpointIndex> hosts = hosts_of(subnet->fabric());
    Lfts tables = subnet->unicast().lfts;
    Proof proof = proof_for(subnet->lids());
};

}  // namespace

TEST_F(PlantedFault, MissingEntry) {
    plant(3, 0, 255);
    EXPECT_THAT(unicast_findings(),
                ElementsAre(AllOf(HasSubstr("dead_end 1: "), HasSubstr("L1-00003"),
                                  HasSubstr("no entry"))));
}

TEST_F(PlantedFault, PortThatDoesNotExist) {
    plant(3, 0, 5);
    EXPECT_THAT(unicast_findings(), ElementsAre(HasSubstr("a port with no cable")));
}

TEST_F(PlantedFault, WrongHost) {
    plant(0, 0, 2);
    EXPECT_THAT(unicast_findings(),
                ElementsAre(AllOf(HasSubstr("dead_end 6: "), HasSubstr("to \"node00001 HCA-1\""))));
}

TEST_F(PlantedFault, ForwardingLoop) {
    plant(3, 0, 4);
    plant(5, 0, 4);
    EXPECT_THAT(unicast_findings(),
                ElementsAre(AllOf(HasSubstr("forwarding_loop"), HasSubstr("circles for ever"))));
}

TEST_F(PlantedFault, PortWithoutLid) {
    std::vector<LidBlock> blocks;
    for (EndpointIndex port = 0; port < subnet->fabric().endpoint_count(); ++port)
        blocks.push_back(subnet->lids().block(port));
    blocks[hosts[2]] = {};
    EXPECT_THAT(findings(proof_for({blocks, 0}).faults),
                ElementsAre(HasSubstr("missing_lid 1: \"node00002")));
}

TEST_F(PlantedFault, BlockThatNoLmcCanGive) {
    std::vector<LidBlock> blocks(subnet->fabric().endpoint_count());
    for (EndpointIndex port = 0; port < blocks.size(); ++port)
        blocks[port] = {static_cast<Lid>(4 * port + 4), 2};
    blocks[0].size = 3;
    blocks[1].base = Lid{9};
    EXPECT_THAT(findings(proof_for({blocks, 1}).faults),
                Contains(AllOf(HasSubstr("missing_lid 2"), HasSubstr("has LIDs 4 to 6"))));
}

TEST_F(PlantedFault, DuplicateInAOneWayTreeOfUnknownMembers) {
    const MulticastTree sound{{0, Port{3}}, {1, Port{1}}, {4, Port{2}}};
    EXPECT_THAT(verify_tree(proof, first_multicast_lid, sound).faults, IsEmpty());
    const MulticastTree doubled{
        {0, Port{3}}, {0, Port{4}}, {1, Port{1}}, {4, Port{2}}, {5, Port{2}}};
    EXPECT_THAT(findings(verify_tree(proof, first_multicast_lid, doubled).faults),
                ElementsAre(HasSubstr("multicast_duplicate")));
}

TEST_F(PlantedFault, TwoWayTreeThatClosesACreditLoop) {
    const auto closing = group_findings(
        {4, 6}, {4, 6}, {{2, {1, 3}}, {4, {2, 3}}, {1, {3, 4}}, {5, {2, 4}}, {3, {1, 4}}});
    EXPECT_THAT(closing, ElementsAre(HasSubstr("credit_loop 1")));
}

TEST_F(PlantedFault, TablesShorterThanTheLids) {
    tables = Lfts(6, Lid{3});
    EXPECT_THAT(unicast_findings(), ElementsAre(HasSubstr("dead_end 84")));
}

TEST_F(PlantedFault, UnionOfPathsThatPartAndMeetAgain) {
    EXPECT_THAT(
        group_findings({0}, {2, 3}, {{0, {3, 4}}, {4, {2}}, {5, {2}}, {1, {1, 2}}}),
        ElementsAre(AllOf(HasSubstr("multicast_duplicate 1"), HasSubstr("enters \"L1-00001\""))));
}

TEST_F(PlantedFault, UnionOfTwoSendersOnOneLeaf) {
    EXPECT_THAT(group_findings({0, 1}, {2}, {{0, {3, 4}}, {4, {2}}, {5, {2}}, {1, {1}}}),
                ElementsAre(HasSubstr("multicast_duplicate 2")));
}

TEST_F(PlantedFault, UnionOfTwoSendersThatCirculates) {
    EXPECT_THAT(group_findings({0, 3}, {0, 3}, {{0, {1, 3}}, {4, {2}}, {1, {2, 4}}, {5, {1}}}),
                ElementsAre(HasSubstr("multicast_duplicate 2")));
}

TEST_F(PlantedFault, LostAndStrayCopies) {
    const std::map<SwitchIndex, std::vector<unsigned>> one_way{{0, {3}}, {4, {2}}, {1, {1}}};
    EXPECT_THAT(group_findings({0}, {0, 2}, one_way), IsEmpty());
    EXPECT_THAT(group_findings({0, 2}, {0, 2}, one_way),
                ElementsAre(AllOf(HasSubstr("multicast_loss 1"), HasSubstr("reach \"node00000"))));
    EXPECT_THAT(group_findings({0}, {}, one_way),
                ElementsAre(AllOf(HasSubstr("multicast_stray 1"), HasSubstr("by port 1"))));
}

TEST_F(PlantedFault, TreeThatClosesACreditLoopWithUnicast) {
    // Unicast passes between the roots through leaf 0. This tree passes back through leaf 1.
    const auto closing =
        group_findings({4}, {6}, {{2, {4}}, {5, {2}}, {1, {3}}, {4, {4}}, {3, {1}}});
    EXPECT_THAT(closing, ElementsAre(AllOf(HasSubstr("credit_loop 1: group 0xc000 closes"),
                                           HasSubstr("L1-00001"))));
    EXPECT_THAT(group_findings({4}, {6}, {{2, {4}}, {5, {4}}, {3, {1}}}), IsEmpty());
}

TEST(Verifier, PrintsACreditLoopBySwitchAndPort) {
    const Fabric fabric(ring(5));
    const LidMap lids = fresh_lids(fabric);
    Lfts clockwise(5, lids.highest());
    for (Lid lid{1}; lid <= lids.highest(); lid = lid + 1) {
        const Endpoint& owner = fabric.endpoints()[lids.owner(lid)];
        for (SwitchIndex at = 0; at < 5; ++at)
            clockwise.column(lid)[at] = at == 0 ? Port{2} : Port{3};
        clockwise.column(lid)[owner.attached_switch] = owner.attached_port;
    }
    EXPECT_THAT(findings(verify_lfts(fabric, lids, clockwise, {}, Workers()).faults),
                ElementsAre(AllOf(HasSubstr("credit_loop"),
                                  HasSubstr("\"S0\" (0x0000000050000000) port 2 -> "),
                                  HasSubstr("\"S3\" (0x0000000050000030) port 3 -> "))));
}

TEST(Verifier, RefusesLidsPastASwitchsTable) {
    Inventory inventory = mport(4, 2);
    const auto subnet = routed(inventory);
    inventory.switches[1].last_routable_lid = Lid{13};
    const Fabric smaller(inventory);
    EXPECT_THAT(
        findings(
            verify_lfts(smaller, subnet->lids(), subnet->unicast().lfts, {}, Workers()).faults),
        ElementsAre(HasSubstr("ends at 13")));
}

TEST(Verifier, AgreesWithItsTwinOnDamagedUnicastTables) {
    std::map<FaultKind, int> seen;
    check_property(400, [&] {
        // The widest switches need several words for their turns.
        const auto subnet =
            routed(draw(0, 39) == 0 ? generate_fat_tree({{{1}, {100, 2}}}) : draw_fabric());
        const Fabric& fabric = subnet->fabric();
        Lfts tables = subnet->unicast().lfts;
        for (int count = draw(0, 4); count > 0; --count) {
            const SwitchIndex at = draw(0U, fabric.switch_count() - 1);
            const unsigned port =
                draw(0U, draw(0, 9) == 0 ? 255U : fabric.switches()[at].port_count);
            tables.column(static_cast<Lid>(draw(1U, number(tables.highest_lid()))))[at] =
                static_cast<Port>(port);
        }
        PlainJudge judge(fabric);
        judge.send_unicast(subnet->lids(), tables);
        const Faults faults = verify_lfts(fabric, subnet->lids(), tables, {}, Workers()).faults;
        EXPECT_EQ(count_of(faults, FaultKind::DeadEnd), judge.dropped);
        EXPECT_EQ(count_of(faults, FaultKind::ForwardingLoop), judge.circling);
        EXPECT_EQ(count_of(faults, FaultKind::CreditLoop) > 0, judge.has_credit_loop());
        for (const Fault& fault : faults) ++seen[fault.kind];
    });
    if (!runs_all_cases()) return;
    EXPECT_EQ(seen.size(), 3U);
}

TEST(Verifier, AgreesWithItsTwinOnDamagedTrees) {
    std::map<FaultKind, int> seen;
    check_property(400, [&] {
        const auto subnet = routed(draw_fabric());
        const Fabric& fabric = subnet->fabric();
        const Group group = draw_group(fabric, first_multicast_lid);
        MulticastTree tree = route_group(*subnet, group);
        for (int count = draw(0, 5); count > 0 && !tree.empty(); --count) {
            const auto place = tree.begin() + draw<std::ptrdiff_t>(0, std::ssize(tree) - 1);
            const SwitchPort other{
                place->owner,
                static_cast<Port>(draw(0U, fabric.switches()[place->owner].port_count + 1))};
            if (std::erase(tree, other) == 0) tree.push_back(other);
        }
        sort_and_drop_repeats(tree);
        PlainJudge judge(fabric);
        judge.send_unicast(subnet->lids(), subnet->unicast().lfts);
        judge.send_multicast(group, tree);
        const Faults faults = verify_group(subnet->last().lfts().proof, group, tree).faults;
        EXPECT_EQ(faults.empty(), judge.finds_all_sound());
        EXPECT_EQ(count_of(faults, FaultKind::MulticastDuplicate) > 0, judge.duplicated > 0);
        EXPECT_EQ(count_of(faults, FaultKind::MulticastLoss), judge.lost);
        EXPECT_EQ(count_of(faults, FaultKind::MulticastStray), judge.stray);
        for (const Fault& fault : faults) ++seen[fault.kind];
    });
    if (!runs_all_cases()) return;
    EXPECT_GE(seen.size(), 3U);
}

TEST(Balance, CountsTheRoutesThatItsTwinCounts) {
    check_property(50, [] {
        const auto subnet = routed(draw_fabric(), with_lmc(1));
        PlainJudge judge(subnet->fabric());
        judge.send_unicast(subnet->lids(), subnet->unicast().lfts);
        const Balance balance =
            measure_balance(subnet->last().scene().request, subnet->unicast().lfts);
        for (LinkIndex link = 0; link < subnet->fabric().link_count(); ++link)
            EXPECT_EQ(balance.routes_on_link[link], judge.host_routes[link]);
        EXPECT_LE(balance.lower_bound, balance.most_routes);
    });
}

TEST(Balance, TwoLeavesOnOneCableHaveTheFiguresWorkedOutByHand) {
    Inventory inventory = bare_switches(2);
    add_cable(inventory, 0, 1);
    for (const SwitchIndex at : {0, 0, 1, 1}) add_endpoint(inventory, at);
    const auto subnet = routed(inventory);
    const TrafficFigures traffic =
        measure_traffic(subnet->last().scene().request, subnet->unicast().lfts);
    // In 4 of the 24 permutations all flows cross and get half; in the others none shares a link.
    EXPECT_NEAR(traffic.random_bandwidth, 1 - 4.0 / 24 / 2, 0.02);
    EXPECT_EQ(traffic.shift_worst_link, 2U);
}

}  // namespace ibweave::testing
