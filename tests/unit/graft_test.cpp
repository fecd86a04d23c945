// Joins and leaves that are served and verified without a look at the whole group.

#include "harness/fabrics.hpp"
#include "harness/property.hpp"
#include "multicast/hanging_tree.hpp"
#include "support/sequences.hpp"

namespace ibweave::testing {

namespace {

constexpr Lid first_lid = first_multicast_lid;

Group draw_group_that_all_send(const Fabric& fabric, Lid lid) {
    Group group = draw_group(fabric, lid);
    group.senders = group.receivers;
    return group;
}

void set_membership(Group& group, EndpointIndex port, bool is_member) {
    set_sorted(group.receivers, port, is_member);
    group.senders = group.receivers;
}

enum class Change : std::uint8_t { Port, Branch, WholeTree };

/// As the plugin does, once `group` has the change.
Change serve(OfflineSubnet& subnet, const Group& group, EndpointIndex port, bool joins) {
    TreeTable& trees = subnet.controller.rollout()->trees();
    MulticastTree ports = trees.set_member(group.lid, port, joins);
    if (ports.empty() && joins) ports = trees.graft_member(group.lid, port, group.partner);
    if (!ports.empty()) return ports.size() == 1 ? Change::Port : Change::Branch;
    route_group(subnet, group);
    return Change::WholeTree;
}

/// So that some trees are on detours. It may be the whole fabric.
Fabric without_a_cable_of(const Fabric& fabric, const MulticastTree& tree) {
    for (const SwitchPort output : cables_of(fabric, tree)) {
        Fabric rest = fabric.without_cable(fabric.link_index(output.owner, output.port));
        if (split_into_subnets(inventory_of(rest)).size() == 1) return rest;
    }
    return fabric;
}

/// Turns one or both ends of a cable on or off, at a switch that has a mask.
void damage(const Fabric& fabric, MulticastTree& tree) {
    if (tree.empty()) return;
    const SwitchIndex at = tree[draw<std::size_t>(0, tree.size() - 1)].owner;
    const Link& link =
        fabric.link_at(at, static_cast<Port>(draw(0U, fabric.switches()[at].port_count)));
    const bool is_set = !std::ranges::binary_search(tree, SwitchPort{at, link.port});
    set_sorted(tree, {at, link.port}, is_set);
    if (link.leads_to_switch() && draw(0, 2) > 0)
        set_sorted(tree, {link.peer_switch, link.peer_port}, is_set);
}

/// Any way from the newcomer until it meets the tree, whether the routing allows it or not.
MulticastTree draw_branch(const Fabric& fabric, const MulticastTree& tree, SwitchPort newcomer) {
    MulticastTree graft{newcomer};
    SwitchIndex at = newcomer.owner;
    for (int tries = 0; tries < 12; ++tries) {
        if (std::ranges::binary_search(tree, at, {}, &SwitchPort::owner)) break;
        const Link& link =
            fabric.link_at(at, static_cast<Port>(draw(0U, fabric.switches()[at].port_count)));
        if (!link.leads_to_switch()) continue;
        set_sorted(graft, {at, link.port}, true);
        set_sorted(graft, {link.peer_switch, link.peer_port}, true);
        at = link.peer_switch;
    }
    return graft;
}

}  // namespace

TEST(Graft, OneMemberAloneGetsTheTreeThatRoutingTheGroupGives) {
    std::map<std::pair<Change, bool>, unsigned> seen;
    check_property(300, [&] {
        const Inventory parts = draw_fabric();
        const std::array subnets{routed(parts), routed(parts)};
        const Fabric whole(parts);
        std::array groups{draw_group_that_all_send(whole, first_lid),
                          draw_group_that_all_send(whole, first_lid + 1)};
        if (draw(0, 1) == 0) groups[0].partner = groups[1].lid;
        const bool has_a_fault = draw(0, 1) == 0;
        for (const auto& subnet : subnets) {
            subnet->route_groups(groups);
            if (has_a_fault)
                subnet->sweep(without_a_cable_of(whole, subnet->mfts().at(first_lid)),
                              [&](const Fabric&, const LidMap&) {
                                  return std::vector(groups.begin(), groups.end());
                              });
        }
        const TreeTable& one = subnets[0]->rollout().trees();
        for (int step = 0; step < 12; ++step) {
            Group& group = groups[draw(0, 1)];
            const EndpointIndex port = draw(0U, whole.endpoint_count() - 1);
            const bool joins = draw(0, 2) > 0;
            set_membership(group, port, joins);
            ++seen[{serve(*subnets[0], group, port, joins), has_a_fault}];
            ASSERT_EQ(one.installed().at(group.lid).tree, route_group(*subnets[1], group));
            EXPECT_TRUE(subnets[0]->mfts() == subnets[1]->mfts());
            EXPECT_TRUE(subnets[0]->state().trees == subnets[1]->state().trees);
        }
    });
    if (!runs_all_cases()) return;
    EXPECT_EQ(seen.size(), 6U);
    for (const auto& [kind, count] : seen) EXPECT_GT(count, 20U);
}

TEST(Graft, PassesOnlyIfTheWholeTreeDoesAndNamesEveryNewTurn) {
    unsigned passed = 0;
    std::map<FaultKind, unsigned> refused;
    check_property(400, [&] {
        const auto subnet = routed(draw_fabric());
        const Fabric& fabric = subnet->fabric();
        const Proof& proof = subnet->last().lfts().proof;
        const Group group = draw_group_that_all_send(fabric, first_lid);
        const MulticastTree routed_tree = route_group(*subnet, group);
        for (int trial = 0; trial < 60; ++trial) {
            // A sound tree may have branches that lead to no member, and that run one way.
            MulticastTree tree = routed_tree;
            for (int count = draw(0, 2); count > 0; --count) damage(fabric, tree);
            const TreeProof before = verify_group(proof, group, tree);
            if (!before.faults.empty()) continue;
            const bool is_as_routed = tree == routed_tree;

            const EndpointIndex newcomer = draw(0U, fabric.endpoint_count() - 1);
            const SwitchPort port = attachment_of(fabric.endpoints()[newcomer]);
            MulticastTree graft = draw_branch(fabric, tree, port);
            if (draw(0, 2) == 0) damage(fabric, graft);
            Group grown = group;
            set_membership(grown, newcomer, true);
            Proof claimed = proof;
            claimed.dependencies.add(before.turns);
            const std::optional<std::vector<Turn>> turns = verify_graft(claimed, tree, graft, port);
            for (const SwitchPort output : graft) set_sorted(tree, output, true);
            const TreeProof after = verify_group(claimed, grown, tree);
            for (const Fault& fault : after.faults) ++refused[fault.kind];
            if (!turns) continue;
            ++passed;
            ASSERT_TRUE(after.faults.empty());
            std::set<Turn> known(before.turns.begin(), before.turns.end());
            known.insert(turns->begin(), turns->end());
            const std::set<Turn> taken(after.turns.begin(), after.turns.end());
            // No packet comes back from a branch that has no member.
            EXPECT_TRUE(is_as_routed ? known == taken : std::ranges::includes(known, taken));
        }
    });
    if (!runs_all_cases()) return;
    EXPECT_GT(passed, 1000U);
    for (const FaultKind kind : {FaultKind::MulticastLoss, FaultKind::MulticastDuplicate,
                                 FaultKind::MulticastStray, FaultKind::CreditLoop})
        EXPECT_GT(refused[kind], 5U);
}

}  // namespace ibweave::testing
