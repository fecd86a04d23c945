#include <random>
#include <set>

#include "harness/history.hpp"
#include "harness/live_groups.hpp"
#include "plan/addressing.hpp"
#include "support/sequences.hpp"

namespace ibweave::testing {

namespace {

/// So many parts of each kind fail and return, in any order.
struct Outages {
    unsigned cables = 0;
    unsigned switches = 0;
    unsigned hosts = 0;
};

std::vector<Event> overlapping(const Fabric& fabric, Outages outages, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<Event> events;
    const auto fail_some = [&](std::vector<LinkIndex> parts, unsigned count, Event::Kind kind) {
        shuffle_repeatably(parts, random);
        for (const LinkIndex part : std::span(parts).first(count))
            events.insert(events.end(), 2, {kind, part});
    };
    std::vector<LinkIndex> switches(fabric.switch_count());
    for (SwitchIndex at = 0; at < switches.size(); ++at)
        switches[at] = fabric.link_index(at, management_port);
    std::vector<LinkIndex> hosts = hosts_of(fabric);
    for (LinkIndex& host : hosts) host = fabric.link_to(host);
    fail_some(cables_between_switches(fabric), outages.cables, Event::Kind::LinkDown);
    fail_some(switches, outages.switches, Event::Kind::SwitchDown);
    fail_some(hosts, outages.hosts, Event::Kind::LinkDown);
    shuffle_repeatably(events, random);
    std::set<LinkIndex> down;
    for (Event& event : events) {
        if (down.insert(event.link).second) continue;
        event.kind =
            event.kind == Event::Kind::LinkDown ? Event::Kind::LinkUp : Event::Kind::SwitchUp;
    }
    return events;
}

std::vector<Group> groups_with_lids(const Fabric& fabric, unsigned count, unsigned size) {
    std::vector<Group> groups = random_groups(fabric, count, size);
    for (unsigned index = 0; index < count; ++index)
        groups[index].lid = first_multicast_lid + index;
    return groups;
}

/// Routes groups after each event, offline or one at a time as OpenSM asks for them. The trees
/// go home when their cables return.
class GroupsUnderFaults {
public:
    GroupsUnderFaults(Inventory parts, unsigned count, unsigned size, bool one_by_one = false)
        : whole(std::move(parts)),
          emulated_(whole, groups_with_lids(whole, count, size)),
          one_by_one_(one_by_one),
          subnet_(settings_, [this](Notice, const std::string& line) { log.push_back(line); }) {
        sweep();
    }

    void play(const Event& event) {
        emulated_.apply(event);
        sweep();
    }

    void rebalance() {
        subnet_.intent.rebalance = true;
        sweep();
    }

    void sweep() {
        log.clear();
        const Fabric found(split_into_subnets(emulated_.discovery().inventory).front());
        std::vector<Group> groups;
        for (const Group& group : emulated_.groups())
            groups.push_back(carry_over(group, whole, found));
        if (one_by_one_) {
            const Assignment given =
                address_fabric({found, Workers(1)}, records_, settings_, log_nothing);
            records_ = given.records;
            InstalledMfts installed;
            installed.sweep(route_unicast(subnet_, found, given.lids), groups);
            EXPECT_TRUE(installed.mfts == subnet_.mfts());
        } else {
            subnet_.sweep(found, [&](const Fabric&, const LidMap&) { return groups; });
        }
        subnet_.advise();
        EXPECT_THAT(log, Each(Not(HasSubstr("tree of group"))));
    }

    unsigned busiest() const {
        return measure_multicast(subnet_.fabric(), trees(), {}, false).most_trees;
    }
    bool advises() const {
        return ::testing::Value(log,
                                Contains(HasSubstr("a rebalance would lower the multicast load")));
    }
    Mfts trees() const { return subnet_.mfts(); }
    const std::vector<std::uint32_t>& rank() const { return subnet_.unicast().rank; }
    Transition transition() const { return subnet_.rollout().transition().value(); }

    Fabric whole;
    std::vector<std::string> log;

private:
    Settings settings_{.threads = 1, .keep_trees = false};
    EmulatedFabric emulated_;
    bool one_by_one_;
    LidRecords records_;
    OfflineSubnet subnet_;
};

LinkIndex first_uplink(const Fabric& fabric, SwitchIndex leaf, const MulticastTree& tree) {
    const MulticastTree cables = cables_of(fabric, tree);
    return fabric.link_index(leaf, std::ranges::find(cables, leaf, &SwitchPort::owner)->port);
}

}  // namespace

TEST(MulticastRecovery, BalanceComesBackWithTheCables) {
    unsigned judged = 0;
    for (std::uint64_t seed = 1; seed <= 8; ++seed) {
        GroupsUnderFaults run(mport(8, 3), 200, 12, seed % 2 == 0);
        const unsigned start = run.busiest();
        const std::vector<std::uint32_t> first_rank = run.rank();
        bool rank_held = true;
        for (const Event& event : overlapping(run.whole, {.cables = 8}, seed)) {
            run.play(event);
            rank_held = rank_held && run.rank() == first_rank;
        }
        if (!rank_held) continue;
        ++judged;
        EXPECT_LE(run.busiest(), start + 2) << seed;
        EXPECT_FALSE(run.advises()) << seed;
    }
    EXPECT_GE(judged, 5U);
}

TEST(MulticastRecovery, AfterAnyOutagesTreesAreSettledAndNearTheBestOrARebalanceIsAdvised) {
    const std::vector shapes{mport(8, 3, {.scramble = true}), mport(8, 2), grid({4, 4}, true),
                             grid({4, 5}, false)};
    std::map<bool, unsigned> advised;
    check_property(40, [&] {
        GroupsUnderFaults run(shapes[draw<std::size_t>(0, shapes.size() - 1)], 60, draw(3U, 12U),
                              draw(0, 1) == 0);
        const Outages outages{draw(1U, 6U), draw(0U, 2U), 0};
        for (const Event& event : overlapping(run.whole, outages, draw(0, 1000))) run.play(event);
        const bool advises = run.advises();
        const unsigned busiest = run.busiest();
        ++advised[advises];

        run.sweep();
        EXPECT_EQ(run.transition().masks, 0U);
        EXPECT_FALSE(run.advises());
        run.rebalance();
        EXPECT_EQ(advises, run.busiest() + 3 <= busiest && 10 * run.busiest() <= 9 * busiest);
    });
    if (!runs_all_cases()) return;
    EXPECT_GT(advised[false], 2 * advised[true]);
}

TEST(MulticastRecovery, HostsThatLeaveAndReturnAmongCableFaultsLeaveNoLastingLoad) {
    unsigned recovered = 0;
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
        GroupsUnderFaults run(mport(8, 3), 100, 12, true);
        const unsigned start = run.busiest();
        for (const Event& event : overlapping(run.whole, {.cables = 5, .hosts = 12}, seed))
            run.play(event);
        recovered += run.busiest() <= start + 2 ? 1 : 0;
    }
    EXPECT_GE(recovered, 4U);
}

TEST(MulticastRecovery, AMemberThatJoinedByADetourLeavesItWhenItsCableReturns) {
    GroupsUnderFaults run(mport(8, 2), 1, 32);
    const Mfts first = run.trees();
    const SwitchIndex leaf = switch_named(run.whole, "L1-00005");
    const LinkIndex cable = first_uplink(run.whole, leaf, first.begin()->second);
    const auto set_hosts = [&](Event::Kind kind) {
        for (const EndpointIndex host : hosts_of(run.whole)) {
            if (run.whole.endpoints()[host].attached_switch == leaf)
                run.play({kind, run.whole.link_to(host)});
        }
    };
    set_hosts(Event::Kind::LinkDown);
    run.play({Event::Kind::LinkDown, cable});
    set_hosts(Event::Kind::LinkUp);
    EXPECT_GT(run.trees().begin()->second.size(), first.begin()->second.size());
    run.play({Event::Kind::LinkUp, cable});
    EXPECT_TRUE(run.trees() == first);
}

TEST(MulticastRecovery, ARebalanceIsAdvisedWhileABridgeIsOverloaded) {
    GroupsUnderFaults run(mport(12, 2), 200, 6);
    const std::vector<LinkIndex> cables = cables_between_switches(run.whole);
    for (std::size_t leaf = 1; leaf <= 6; ++leaf)
        run.play({Event::Kind::LinkDown, cables[6 * leaf + 1]});
    EXPECT_TRUE(run.advises());
    run.rebalance();
    EXPECT_FALSE(run.advises());
}

}  // namespace ibweave::testing
