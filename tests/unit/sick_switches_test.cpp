// Plans beside switches that take no tables, judged packet by packet on what those really hold.

#include "fabric/silent_parts.hpp"
#include "harness/judged_history.hpp"
#include "support/disjoint_sets.hpp"
#include "verify/trace.hpp"

namespace ibweave::testing {

namespace {

/// Without the sick switches.
DisjointSets pieces_of(const Fabric& fabric, std::span<const SickSwitch> sick) {
    DisjointSets pieces(fabric.switch_count());
    for (const LinkIndex cable : cables_between_switches(fabric)) {
        const Link& link = fabric.links()[cable];
        if (find_sick(sick, link.owner) == nullptr && find_sick(sick, link.peer_switch) == nullptr)
            pieces.join(link.owner, link.peer_switch);
    }
    return pieces;
}

bool is_connected(const Fabric& fabric, std::span<const SickSwitch> sick = {}) {
    DisjointSets pieces = pieces_of(fabric, sick);
    std::set<SwitchIndex> leaders;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        if (find_sick(sick, at) == nullptr) leaders.insert(pieces.leader(at));
    }
    return leaders.size() == 1;
}

void fail_if_passed_over(Notice notice, const std::string& line) {
    EXPECT_FALSE(is_error(notice)) << line;
}

/// Switches under a controller. Each stage is judged as it is written.
class Ward : public SwitchWriter {
public:
    Ward(const Inventory& parts, unsigned group_count)
        : fabric(parts),
          subnet(std::make_unique<OfflineSubnet>(Settings{}, fail_if_passed_over)),
          held{Lfts(0, no_lid)} {
        subnet->sweep(fabric);
        held.lfts = subnet->unicast().lfts;
        groups = random_groups(fabric, group_count, 6);
        for (unsigned index = 0; index < group_count; ++index)
            groups[index].lid = first_multicast_lid + index;
        sweep();
    }

    /// With `victim`, that switch leaves the first stage that it has a part in unconfirmed.
    bool sweep(SwitchIndex victim = no_index) {
        victim_ = victim;
        ReadTables read = read_from(fabric, held.lfts);
        read.mfts = held.mfts;
        read.sick = sick;
        for (const SickSwitch& each : sick) {
            for (Lid lid{1}; guessed && !each.is_lft_known && lid <= guessed->highest_lid();
                 lid = lid + 1)
                read.lfts.column(lid)[each.at] = guessed->entry(each.at, lid);
        }
        read_lfts_ = read.lfts;
        for (const auto& [at, port] : inactive)
            read.active_links[fabric.link_index(at, port)] = false;
        active_ = read.active_links;
        Rollout& rollout = route_unicast(*subnet, fabric, LidMap(subnet->lids()), read);
        if (!rollout.advance(*this, NewLinks::Waiting)) return false;
        const GroupTable table{[&](Lid lid) { return mft_entry_of(lid) < groups.size(); },
                               [&](Lid lid) { return groups[mft_entry_of(lid)]; }};
        Stage offered;
        for (const Group& group : groups)
            offered.trees[group.lid] = rollout.trees().route(group.lid, table);
        write(offered);
        inactive.clear();
        active_.assign(fabric.link_count(), true);
        return rollout.advance(*this, NewLinks::Active);
    }

    bool write_at_once(bool /*has_changes*/) override {
        Stage stage;
        const Lfts& wanted = subnet->unicast().lfts;
        for (Lid lid{1}; lid <= wanted.highest_lid(); lid = lid + 1)
            for_each_difference(read_lfts_.column(lid), wanted.column(lid), [&](SwitchIndex at) {
                stage.entries.push_back({at, lid, held.lfts.entry(at, lid), wanted.entry(at, lid)});
            });
        return write(stage);
    }

    bool write(const Stage& stage) override {
        Installed next = held;
        SickSwitch fallen{victim_};
        for (const EntryChange& entry : stage.entries) {
            EXPECT_FALSE(ignores(&SickSwitch::takes_lfts, entry.at));
            if (entry.at == victim_)
                fallen.unconfirmed.emplace_back(entry.lid, entry.is);
            else
                next.lfts.column(entry.lid)[entry.at] = entry.is;
        }
        for (const auto& [lid, tree] : stage.trees) next.mfts[lid] = beside_frozen_masks(lid, tree);
        if (!fallen.unconfirmed.empty()) sick.push_back(fallen);
        const Installed either{with_unconfirmed_entries(next.lfts, sick).value_or(next.lfts),
                               next.mfts};
        EXPECT_FALSE((StageJudge{fabric, subnet->lids(), active_}.can_loop(held, either)));
        held = std::move(next);
        return fallen.unconfirmed.empty();
    }

    bool reaches(EndpointIndex source, EndpointIndex target) const {
        return trace_route(fabric, subnet->lids(), held.lfts,
                           fabric.endpoints()[source].attached_switch,
                           subnet->lids().block(target).base)
                   .ending == Route::Ending::Arrived;
    }

    /// Pairs of hosts on healthy switches, or of all.
    unsigned pairs_cut_off(bool counts_the_sick) const {
        std::vector<EndpointIndex> hosts = hosts_of(fabric);
        std::erase_if(hosts, [&](EndpointIndex host) {
            return !counts_the_sick && find_sick(sick, fabric.endpoints()[host].attached_switch);
        });
        unsigned count = 0;
        for (const EndpointIndex source : hosts) {
            for (const EndpointIndex target : hosts) count += reaches(source, target) ? 0 : 1;
        }
        return count;
    }

    /// False if the fabric would fall apart.
    bool cut(LinkIndex cable) {
        Fabric rest = fabric.without_cable(cable);
        if (!is_connected(rest)) return false;
        fabric = std::move(rest);
        return true;
    }

    Fabric fabric;
    std::unique_ptr<OfflineSubnet> subnet;
    Installed held;
    std::vector<Group> groups;
    std::vector<SickSwitch> sick;
    std::vector<SwitchPort> inactive;
    std::optional<Lfts> guessed;  ///< What stands for the LFTs that are not known.

private:
    bool ignores(bool SickSwitch::*takes, SwitchIndex at) const {
        return switches_unless(takes, sick, fabric)[at];
    }

    MulticastTree beside_frozen_masks(Lid lid, MulticastTree tree) {
        const auto is_frozen = [&](SwitchPort output) {
            return ignores(&SickSwitch::takes_mfts, output.owner);
        };
        std::erase_if(tree, is_frozen);
        std::ranges::copy_if(held.mfts[lid], std::back_inserter(tree), is_frozen);
        std::ranges::sort(tree);
        return tree;
    }

    SwitchIndex victim_ = no_index;
    std::vector<bool> active_;
    Lfts read_lfts_{0, no_lid};
};

void cut_some_cable(Ward& ward) {
    const std::vector<LinkIndex> cables = cables_between_switches(ward.fabric);
    ward.cut(cables[draw<std::size_t>(0, cables.size() - 1)]);
}

void take_a_turn(Ward& ward) {
    const auto at = draw<SwitchIndex>(0, ward.fabric.switch_count() - 1);
    const bool may_fall_sick = ward.sick.size() < 3 && find_sick(ward.sick, at) == nullptr;
    const int kind = draw(0, 4);
    if (kind == 0 && !ward.sick.empty()) ward.sick.erase(ward.sick.begin());
    if (kind == 1 && may_fall_sick) {
        const int takes = draw(0, 2);
        ward.sick.push_back({at, takes == 1, takes == 2});
    }
    if (kind >= 2) cut_some_cable(ward);
    if (!ward.sweep(kind >= 3 && may_fall_sick ? at : no_index)) {
        EXPECT_TRUE(ward.sweep());
    }
}

Inventory two_levels() {
    return mport(8, 2);
}

}  // namespace

TEST(SickSwitches, NoStageCanLoopAndHealthySwitchesServeTheirHosts) {
    check_property(60, [] {
        Ward ward(draw_small_shape(), draw(0U, 3U));
        for (int turn = 0; turn < 8; ++turn) {
            take_a_turn(ward);
            if (is_connected(ward.fabric, ward.sick)) {
                EXPECT_EQ(ward.pairs_cut_off(false), 0U);
            }
        }
    });
}

TEST(SickSwitches, OneOfThemCostsNoHostARoute) {
    check_property(40, [] {
        Ward ward(draw_small_shape(), 0);
        ward.sick = {{draw<SwitchIndex>(0, ward.fabric.switch_count() - 1)}};
        if (!is_connected(ward.fabric, ward.sick)) return discard_case();
        ward.sweep();
        EXPECT_EQ(ward.pairs_cut_off(true), 0U);
    });
}

TEST(SickSwitches, TheOnlySpineGoesOnServingWhatItKnows) {
    Ward ward(generate_fabric({"fattree", {"4,4", "1,1"}}), 0);
    ward.sick = {{switch_named(ward.fabric, "L2-00000")}};
    ward.sweep();
    EXPECT_EQ(ward.pairs_cut_off(true), 0U);
}

TEST(SickSwitches, ALeafKeepsItsMulticastWhateverItIgnores) {
    for (const bool takes_mfts : {false, true}) {
        Ward ward(two_levels(), 3);
        const EndpointIndex member = ward.groups.front().receivers.front();
        ward.sick = {{ward.fabric.endpoints()[member].attached_switch, !takes_mfts, takes_mfts}};
        ward.sweep();
        PlainJudge judge(ward.fabric);
        for (const Group& group : ward.groups)
            judge.send_multicast(group, ward.held.mfts[group.lid]);
        EXPECT_TRUE(judge.finds_all_sound()) << takes_mfts;
    }
}

TEST(SickSwitches, APartThatOneStillRoutesThroughIsNotCalledDrained) {
    Ward ward(two_levels(), 0);
    const auto state_of_drain = [&](const std::string& sick, const std::string& drained) {
        ward.sick = {{switch_named(ward.fabric, sick)}};
        ward.subnet->intent.drains = {drained};
        ward.sweep();
        return ward.subnet->last().drains().front().state;
    };
    EXPECT_EQ(state_of_drain("L1-00003", "L2-00001"), Drain::State::Refused);
    EXPECT_EQ(state_of_drain("L1-00003", "L1-00003"), Drain::State::Refused);
    EXPECT_EQ(state_of_drain("L2-00002", "L2-00002"), Drain::State::Drained);
    EXPECT_EQ(state_of_drain("L2-00002", "L2-00001"), Drain::State::Drained);
    EXPECT_EQ(state_of_drain("L1-00003", "L2-00001"), Drain::State::Drained);
}

TEST(SickSwitches, WhatLeadsIntoAnUnreadOneIsBlankedFirst) {
    Ward ward(two_levels(), 0);
    const SwitchIndex spine = switch_named(ward.fabric, "L2-00001");
    ward.sick = {{.at = spine, .is_lft_known = false}};
    ward.sweep();
    const Stage& first = ward.subnet->rollout().stages().front();
    EXPECT_THAT(first.entries,
                AllOf(Not(IsEmpty()), Each(::testing::Field(&EntryChange::is, no_port))));
    EXPECT_EQ(ward.pairs_cut_off(true), 0U);
}

TEST(SickSwitches, NoStageCanLoopWhereverAnUnreadLeafSendsItsPackets) {
    check_property(30, [] {
        Ward ward(mport(4, 3), 0);
        const auto leaf = draw<SwitchIndex>(0, 7);
        ward.sick = {{.at = leaf, .is_lft_known = false}};
        ward.guessed = ward.held.lfts;
        for (Lid lid{1}; lid <= ward.held.lfts.highest_lid(); lid = lid + 1) {
            Port& entry = ward.held.lfts.column(lid)[leaf];
            if (ward.fabric.link_at(leaf, entry).leads_to_switch())
                entry = entry == Port{3} ? Port{4} : Port{3};
        }
        for (int turn = 0; turn < 4; ++turn) {
            cut_some_cable(ward);
            ward.sweep();
        }
    });
}

TEST(Stages, ASwitchThatRebootsWhileACableReturnsIsRepairedBesideTheTrees) {
    check_property(150, [] {
        const Inventory parts = draw_small_shape();
        Ward ward(parts, 4);
        const Fabric whole = ward.fabric;
        cut_some_cable(ward);
        ward.sweep();
        const auto rebooted = draw<SwitchIndex>(0, whole.switch_count() - 1);
        for (const Link& link : whole.links()) {
            if (!ward.fabric.link_at(link.owner, link.port).is_cabled() || link.owner == rebooted ||
                link.peer_switch == rebooted)
                ward.inactive.push_back({link.owner, link.port});
        }
        ward.fabric = whole;
        EXPECT_TRUE(ward.sweep());
    });
}

TEST(SilentParts, AnActivePortLeadsWhereItDidAndADeadOneDoesNot) {
    const Fabric last(two_levels());
    const SwitchIndex leaf = switch_named(last, "L1-00002");
    Inventory found = inventory_of(last);
    std::erase_if(found.endpoints,
                  [&](const Endpoint& port) { return port.attached_switch == leaf; });
    std::vector<SwitchPort> uplinks;
    std::erase_if(found.cables, [&](const Cable& cable) {
        if (cable.one_end.owner == leaf) uplinks.push_back(cable.other_end);
        return cable.one_end.owner == leaf;
    });
    found = split_into_subnets(found).front();
    ASSERT_EQ(found.switches.size(), last.switch_count() - 1);
    for (const auto [at, port] : std::span(uplinks).subspan(1))
        std::ranges::find(found.switches, last.switches()[at].guid, &Switch::guid)
            ->ports_without_peer.push_back(port);

    const SilentParts silent = add_silent_parts(found, last);
    const Fabric completed(found);
    EXPECT_EQ(silent.switches, std::set{last.switches()[leaf].guid});
    EXPECT_EQ(completed.host_count(), last.host_count());
    EXPECT_EQ(cables_between_switches(completed).size(), cables_between_switches(last).size() - 1);
    EXPECT_FALSE(completed.link_at(uplinks.front().owner, uplinks.front().port).is_cabled());
    EXPECT_THAT(completed.switches(),
                Each(::testing::Field(&Switch::ports_without_peer, IsEmpty())));
}

}  // namespace ibweave::testing
