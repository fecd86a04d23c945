#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/property.hpp"
#include "network/range_multicast.hpp"
#include "network/spare_hardware.hpp"
#include "network/tree_routing.hpp"
#include "topology/generate/fat_tree.hpp"
#include "traffic/patterns.hpp"
#include "traffic/run.hpp"

#include <fmt/format.h>
#include <map>
#include <set>

namespace ibweave::testing {
namespace {

using Failures = std::vector<Failure>;

struct KaryTree {
    KaryTree(unsigned arity, unsigned levels, bool spare_hardware = false)
        : bare(generate_fat_tree(kary_shape(arity, levels))),
          tree(recognise_kary_tree(bare)),
          fabric(spare_hardware ? with_spare_hardware(bare, tree) : bare) {}

    /// As published, for k = 2: the digits of subtree and plane, and the level from the top.
    std::string label(SwitchIndex at) const {
        const MportTree::Place& place = tree.places[at];
        unsigned digits = place.subtree << place.height;
        for (unsigned bit = 0; bit < place.height; ++bit)
            digits |= (place.plane >> bit & 1) << (place.height - 1 - bit);
        return fmt::format("<{:0{}b},{}>", digits, tree.levels - 1, tree.levels - 1 - place.height);
    }

    Failure part(const std::string& one, const std::string& other = "") const {
        for (const Link& link : bare.links()) {
            if (label(link.owner) == one &&
                (other.empty() || (link.leads_to_switch() && label(link.peer_switch) == other)))
                return {{link.owner, link.port}};
        }
        throw std::logic_error("no such part");
    }

    /// All cables between switches, and all switches, or all but the leaves.
    Failures parts(bool with_leaves) const {
        Failures all;
        for (const Link& link : bare.links()) {
            if (link.port == management_port
                    ? with_leaves || bare.hosts_on(link.owner) == 0
                    : link.leads_to_switch() && link.owner < link.peer_switch)
                all.push_back({{link.owner, link.port}});
        }
        return all;
    }

    Failures draw_parts(unsigned count, bool with_leaves) const {
        const Failures all = parts(with_leaves);
        Failures drawn;
        while (drawn.size() < count) drawn.push_back(all[draw<std::size_t>(0, all.size() - 1)]);
        return drawn;
    }

    bool is_dead(const Link& link, const Failures& failures) const {
        return std::ranges::any_of(failures, [&](const Failure& failure) {
            const bool whole = failure.part.port == management_port;
            return (failure.part.owner == link.owner &&
                    (whole || failure.part.port == link.port)) ||
                   (failure.part.owner == link.peer_switch &&
                    (whole || failure.part.port == link.peer_port));
        });
    }

    /// By a plain search, without the spare hardware.
    std::vector<EndpointIndex> hosts_connected_to(EndpointIndex source,
                                                  const Failures& failures) const {
        std::vector<EndpointIndex> hosts;
        std::vector<SwitchIndex> reached{bare.endpoints()[source].attached_switch};
        for (std::size_t next = 0; next < reached.size(); ++next) {
            for (const Link& link : bare.links_of(reached[next]).subspan(1)) {
                if (is_dead(link, failures)) continue;
                if (link.leads_to_endpoint()) hosts.push_back(link.peer_endpoint);
                if (link.leads_to_switch() && std::ranges::count(reached, link.peer_switch) == 0)
                    reached.push_back(link.peer_switch);
            }
        }
        std::ranges::sort(hosts);
        return hosts;
    }

    Fabric bare;
    MportTree tree;
    Fabric fabric;
};

/// Follows every copy of packets, one decision at a time.
class CopyWalk {
public:
    CopyWalk(const KaryTree& tree, Failures failures)
        : tree_(tree),
          failures_(std::move(failures)),
          routing_(tree.fabric, tree.tree, {}, failures_) {}

    std::vector<EndpointIndex> receivers(EndpointIndex source,
                                         const std::vector<EndpointIndex>& hosts) {
        const Endpoint& port = tree_.fabric.endpoints()[routing_.sending_port(source, 0)];
        arrived_.clear();
        hops.clear();
        follow(routing_.address_hosts(source, hosts),
               {port.attached_switch,
                tree_.fabric.link_index(port.attached_switch, port.attached_port), Vl{0}});
        std::ranges::sort(arrived_);
        return arrived_;
    }

    void expect_broadcasts_to_reach_all_connected_hosts() {
        const bool has_spare = tree_.fabric.switch_count() > tree_.bare.switch_count();
        for (const EndpointIndex source : tree_.tree.hosts)
            ASSERT_EQ(receivers(source, tree_.tree.hosts),
                      has_spare ? tree_.tree.hosts : tree_.hosts_connected_to(source, failures_));
    }

    /// Whether the channels that wait for each other close no cycle.
    bool is_deadlock_free() const {
        auto waits = waits_;
        for (std::size_t dropped = 1; dropped > 0;) {
            dropped = std::erase_if(waits, [&](const auto& entry) {
                return std::ranges::none_of(
                    entry.second, [&](const Channel& next) { return waits.contains(next); });
            });
        }
        return waits.empty();
    }

    std::vector<std::pair<SwitchIndex, Vl>> hops;
    VlMask vls_used = 0;

private:
    using Channel = std::pair<LinkIndex, Vl>;

    void follow(const Header& header, const Position& position) {
        std::vector<Exit> exits;
        routing_.route(header, position, exits);
        for (const Exit& exit : exits) {
            const Link& link = tree_.fabric.links()[exit.link];
            const Vl vl{static_cast<std::uint8_t>(std::countr_zero(exit.vls))};
            ASSERT_FALSE(tree_.is_dead(link, failures_));
            ASSERT_LT(hops.size(), 10'000);
            if (link.leads_to_endpoint()) {
                arrived_.push_back(routing_.host_behind(link.peer_endpoint));
                continue;
            }
            vls_used |= exit.vls;
            hops.emplace_back(link.peer_switch, vl);
            waits_[{position.entrance, position.vl}].insert({tree_.fabric.reverse(exit.link), vl});
            follow(exit.header, {link.peer_switch, tree_.fabric.reverse(exit.link), vl});
        }
    }

    const KaryTree& tree_;
    Failures failures_;
    TreeRouting routing_;
    std::vector<EndpointIndex> arrived_;
    std::map<Channel, std::set<Channel>> waits_;
};

std::size_t for_each_set(std::span<const Failure> parts, unsigned size, Failures chosen,
                         const std::function<void(const Failures&)>& visit) {
    if (chosen.size() == size) {
        visit(chosen);
        return 1;
    }
    std::size_t sets = 0;
    for (chosen.emplace_back(); !parts.empty(); parts = parts.subspan(1)) {
        chosen.back() = parts.front();
        sets += for_each_set(parts.subspan(1), size, chosen, visit);
    }
    return sets;
}

constexpr VlMask spare_tree_vl = 1 << 5;

void expect_local_detours_to_suffice(const KaryTree& tree, const Failures& failures) {
    CopyWalk walk(tree, failures);
    walk.expect_broadcasts_to_reach_all_connected_hosts();
    EXPECT_TRUE(walk.is_deadlock_free());
    if (std::ranges::none_of(failures, [](const Failure& failure) {
            return failure.part.port == management_port;
        })) {
        EXPECT_LE(walk.vls_used, 0b11);
    }
    EXPECT_EQ(walk.vls_used & spare_tree_vl, 0);
}

RunResult saturate(const KaryTree& tree, const Failures& failures, std::uint32_t buffer_flits = 2) {
    const Workload workload = make_workload(tree.bare, {"multicast:3", 6}, {}, 1);
    return simulate(tree.fabric, TreeRouting(tree.fabric, tree.tree, workload.groups, failures),
                    {.switching = Switching::Interleaved,
                     .packet_flits = 6,
                     .buffer_flits = buffer_flits,
                     .link_delay = 1,
                     .switch_delay = 0},
                    workload, {.load = 1, .warm_up = 0, .window = 60});
}

void expect_to_drain_whole(const RunResult& run) {
    EXPECT_EQ(run.deadlock, "");
    EXPECT_GT(run.flits_due, 0);
    EXPECT_EQ(run.flits_delivered, run.flits_due);
}

TEST(TolerantTree, DetoursTakeTheStatedWays) {
    const KaryTree tree(2, 3);
    const auto way = [&](const Failures& failures) {
        CopyWalk walk(tree, failures);
        walk.receivers(tree.tree.hosts.front(), {tree.tree.hosts.back()});
        std::string text;
        for (const auto& [at, vl] : walk.hops)
            text += tree.label(at) + (vl == Vl{0} ? " " : fmt::format("/{} ", number(vl)));
        return text;
    };
    EXPECT_EQ(way({}), "<00,1> <00,0> <10,1> <11,2> ");
    EXPECT_EQ(way({tree.part("<00,0>", "<10,1>")}),
              "<00,1> <00,0> <00,1> <10,0>/1 <10,1>/1 <11,2> ");
    EXPECT_EQ(way({tree.part("<10,1>")}),
              "<00,1> <00,0> <00,1> <10,0>/1 <00,1>/1 <00,2>/2 <01,1>/3 <01,0>/4 <11,1>/4 <11,2> ");
}

TEST(TolerantTree, EverySetOfFewerThanKFaultsIsDetouredLocally) {
    std::size_t sets = 0;
    for (const auto& [arity, levels] : {std::pair{2, 3}, {2, 4}, {3, 2}, {3, 3}, {4, 2}}) {
        const KaryTree tree(arity, levels);
        sets += for_each_set(tree.parts(false), arity - 1, {}, [&](const Failures& failures) {
            expect_local_detours_to_suffice(tree, failures);
        });
    }
    EXPECT_EQ(sets, 24 + 72 + 66 + 2556 + 1140);
}

TEST(TolerantTree, EverySetOfFewerThanKFaultsSparesTheLivingLeaves) {
    std::size_t sets = 0;
    for (const auto& [arity, levels] : {std::pair{2, 3}, {2, 4}, {3, 2}, {3, 3}, {4, 2}}) {
        const KaryTree tree(arity, levels);
        for_each_set(tree.parts(true), arity - 1, {}, [&](const Failures& failures) {
            if (std::ranges::none_of(failures, [&](const Failure& failure) {
                    return failure.part.port == management_port &&
                           tree.bare.hosts_on(failure.part.owner) > 0;
                }))
                return;
            ++sets;
            CopyWalk walk(tree, failures);
            walk.expect_broadcasts_to_reach_all_connected_hosts();
            EXPECT_TRUE(walk.is_deadlock_free());
        });
    }
    EXPECT_EQ(sets, 1619);
}

TEST(TolerantTree, SoIsASampleInLargerTrees) {
    for (const KaryTree& tree : {KaryTree(4, 3), KaryTree(3, 4)})
        check_property(15, [&] {
            expect_local_detours_to_suffice(tree, tree.draw_parts(tree.tree.arity - 1, false));
        });
}

TEST(TolerantTree, AnyNumberOfFaultsLeavesConnectedHostsServed) {
    const KaryTree tree(3, 3);
    check_property(60, [&] {
        CopyWalk walk(tree, tree.draw_parts(draw(3U, 25U), true));
        walk.expect_broadcasts_to_reach_all_connected_hosts();
        EXPECT_TRUE(walk.is_deadlock_free());
    });
}

TEST(TolerantTree, SixteenPairsOfFaultsSeparateLivingLeaves) {
    const KaryTree tree(2, 3);
    unsigned separating = 0;
    const std::size_t pairs = for_each_set(tree.parts(true), 2, {}, [&](const Failures& failures) {
        const auto dead_leaves = std::ranges::count_if(failures, [&](const Failure& failure) {
            return failure.part.port == management_port &&
                   tree.bare.hosts_on(failure.part.owner) > 0;
        });
        separating +=
            std::ssize(TreeRouting(tree.fabric, tree.tree, {}, failures).hosts_cut_off()) >
                    2 * dead_leaves
                ? 1
                : 0;
    });
    EXPECT_EQ(pairs, 378);
    EXPECT_EQ(separating, 16);
}

TEST(TolerantTree, SpareHardwareServesAllHostsAfterEverySetOfKFaults) {
    for (const KaryTree& tree : {KaryTree(2, 3, true), KaryTree(3, 2, true)}) {
        for_each_set(tree.parts(true), tree.tree.arity, {}, [&](const Failures& failures) {
            CopyWalk walk(tree, failures);
            walk.expect_broadcasts_to_reach_all_connected_hosts();
            EXPECT_TRUE(walk.is_deadlock_free());
            expect_to_drain_whole(saturate(tree, failures));
        });
    }
    const KaryTree larger(4, 3, true);
    check_property(10,
                   [&] { expect_to_drain_whole(saturate(larger, larger.draw_parts(4, true))); });
}

TEST(TolerantTree, SaturatedRunsDrainAfterFewerThanKFaults) {
    for (const KaryTree& tree : {KaryTree(2, 3), KaryTree(2, 4), KaryTree(3, 2)})
        for_each_set(tree.parts(false), tree.tree.arity - 1, {}, [&](const Failures& failures) {
            expect_to_drain_whole(saturate(tree, failures));
        });
    for (const KaryTree& tree : {KaryTree(3, 3), KaryTree(4, 3)})
        check_property(15, [&] {
            expect_to_drain_whole(
                saturate(tree, tree.draw_parts(tree.tree.arity - 1, false), draw(1U, 8U)));
        });
}

TEST(TolerantTree, FaultsDuringASaturatedRunLeaveNoDeadlock) {
    const KaryTree tree(3, 3);
    check_property(40, [&] {
        Failures failures = tree.draw_parts(draw(1U, 2U), false);
        for (Failure& failure : failures) failure.time = draw(1, 80);
        const RunResult run = saturate(tree, failures);
        EXPECT_EQ(run.deadlock, "");
        EXPECT_LE(run.flits_delivered, run.flits_due);
        EXPECT_GT(run.flits_delivered, 0.8 * static_cast<double>(run.flits_due));
    });
}

TEST(TolerantTree, AFaultLosesOnlyThePacketThatIsCrossingIt) {
    const KaryTree tree(2, 3);
    Failure failure = tree.part("<00,0>", "<10,1>");
    failure.time = 50;
    const Message message{
        .source = tree.tree.hosts.front(), .destination = tree.tree.hosts.back(), .flits = 200};
    const RunResult run =
        simulate(tree.fabric, TreeRouting(tree.fabric, tree.tree, {}, {&failure, 1}),
                 {.switching = Switching::Interleaved,
                  .packet_flits = 20,
                  .link_delay = 1,
                  .switch_delay = 0},
                 {.script = {message}}, {});
    EXPECT_GT(run.measures.flits_lost, 0);
    EXPECT_LE(run.measures.flits_lost, 20);
}

/// Two worms cross different roots to the same two hosts, and each comes first at one of them.
TEST(TolerantTree, BranchingWormsDeadlockUnlessInterleavedOrBuffered) {
    const KaryTree tree(2, 2);
    const std::vector<EndpointIndex>& hosts = tree.tree.hosts;
    const Workload workload{.groups = {{.receivers = {hosts[1], hosts[2]}}},
                            .script = {{.source = hosts[0], .group = 0, .flits = 8},
                                       {.source = hosts[3], .group = 0, .flits = 8}}};
    const auto run = [&](Switching switching, unsigned buffer_flits) {
        return simulate(tree.fabric, TreeRouting(tree.fabric, tree.tree, workload.groups),
                        {.switching = switching,
                         .packet_flits = 8,
                         .buffer_flits = buffer_flits,
                         .link_delay = 1,
                         .switch_delay = 0},
                        workload, {});
    };
    EXPECT_NE(run(Switching::Wormhole, 2).deadlock, "");
    expect_to_drain_whole(run(Switching::Interleaved, 2));
    expect_to_drain_whole(run(Switching::Wormhole, 8));
}

TEST(TolerantTree, MulticastFirstOvertakesUnicastButDoesNotStarveIt) {
    const KaryTree tree(4, 2);
    const std::vector<EndpointIndex>& hosts = tree.tree.hosts;
    const auto times = [&](std::uint8_t overtakings, std::uint32_t multicast_flits,
                           std::uint32_t unicast_flits) {
        const Workload workload{
            .groups = {{.receivers = {hosts[0], hosts[3]}}},
            .script = {{.source = hosts[1], .group = 0, .flits = multicast_flits},
                       {.source = hosts[2], .destination = hosts[0], .flits = unicast_flits}}};
        const Measures measures =
            simulate(tree.fabric, TreeRouting(tree.fabric, tree.tree, workload.groups),
                     {.switching = Switching::Interleaved,
                      .link_delay = 1,
                      .switch_delay = 0,
                      .multicast_first = overtakings},
                     workload, {})
                .measures;
        return 2 * measures.latency_mean - measures.latency_max;
    };
    EXPECT_NEAR(times(0, 100, 1000), 200, 8);
    EXPECT_NEAR(times(4, 100, 1000), 120, 8);
    EXPECT_NEAR(times(4, 1000, 100), 600, 8);
}

TEST(TolerantTree, HwmSendsToTheLongestRunsFirst) {
    using ::testing::FieldsAre;
    EXPECT_THAT(split_into_ranges(0, {2, 3, 4, 7, 9, 10, 14}),
                ElementsAre(FieldsAre(0, 2, 3), FieldsAre(0, 9, 2), FieldsAre(2, 7, 1),
                            FieldsAre(3, 14, 1)));
    const KaryTree tree(3, 3);
    const Workload workload = make_workload(tree.fabric, {"multicast:11", 4}, {}, 1);
    for (const bool one_root : {false, true})
        expect_to_drain_whole(
            simulate(tree.fabric, *range_routing(tree.fabric, tree.tree, workload.groups, one_root),
                     {.packet_flits = 4, .buffer_flits = 4}, workload,
                     {.load = 0.3, .warm_up = 0, .window = 100}));
}

}  // namespace
}  // namespace ibweave::testing
