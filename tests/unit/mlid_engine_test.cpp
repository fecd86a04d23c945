#include <map>
#include <set>

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/history.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"
#include "harness/routes.hpp"
#include "harness/steering.hpp"
#include "metrics/traffic.hpp"

namespace ibweave::testing {

namespace {

const Settings published{.engine = "mlid"};

std::string as_in_the_paper(const Fabric& fabric, const std::vector<LinkIndex>& path) {
    std::string text;
    for (const LinkIndex index : path) {
        const Link& link = fabric.links()[index];
        text += paper_label(fabric, link.owner) + ":" + std::to_string(number(link.port)) + " ";
    }
    return text;
}

void expect_one_source_on_each_link_up(const OfflineSubnet& subnet) {
    std::map<LinkIndex, std::set<EndpointIndex>> sources;
    const std::vector<EndpointIndex> hosts = hosts_of(subnet.fabric());
    for (const EndpointIndex source : hosts) {
        for (const EndpointIndex destination : hosts) {
            const std::vector<LinkIndex> path = selected_path(subnet, source, destination);
            for (std::size_t hop = 0; hop < path.size() / 2; ++hop)
                sources[path[hop]].insert(source);
        }
    }
    EXPECT_EQ(std::ssize(sources),
              std::ranges::count_if(subnet.fabric().links(), &Link::leads_to_switch) / 2);
    for (const auto& [link, on_it] : sources) ASSERT_EQ(on_it.size(), 1U);
}

Inventory draw_mport_tree() {
    const unsigned levels = draw(2U, 4U);
    Inventory inventory =
        mport(2 * draw(2U, 6 - levels), levels, {.scramble = true, .seed = draw(0U, 9999U)});
    if (draw(0, 1) == 1) {
        for (Switch& node : inventory.switches) node.description = "";
    }
    return inventory;
}

Settings draw_mlid_settings() {
    return draw(0, 1) == 0 ? published : with_lmc(draw(0U, 2U), "mlid");
}

void expect_sound_by_mlid(const OfflineSubnet& subnet) {
    EXPECT_EQ(subnet.last().lfts().engine->name(), "mlid");
    PlainJudge judge(subnet.fabric());
    judge.send_unicast(subnet.lids(), subnet.unicast().lfts);
    EXPECT_TRUE(judge.finds_all_sound());
}

/// By the pair of hosts: its path by the steered LID.
std::map<std::pair<Guid, Guid>, GuidPorts> steered_paths(const OfflineSubnet& subnet) {
    const Fabric& fabric = subnet.fabric();
    const std::vector<EndpointIndex> hosts = hosts_of(fabric);
    std::map<std::pair<Guid, Guid>, GuidPorts> paths;
    for (const EndpointIndex source : hosts) {
        for (const EndpointIndex target : hosts) {
            GuidPorts& path =
                paths[{fabric.endpoints()[source].guid, fabric.endpoints()[target].guid}];
            for (const LinkIndex link : selected_path(subnet, source, target))
                path.emplace_back(fabric.switches()[fabric.links()[link].owner].guid,
                                  fabric.links()[link].port);
        }
    }
    return paths;
}

/// The pairs that have left a path of the `whole` tree although all its cables are there.
unsigned count_needless_detours(const OfflineSubnet& whole, const OfflineSubnet& subnet) {
    const auto is_there = [&](const std::pair<Guid, Port>& step) {
        const auto at = subnet.fabric().find_switch(step.first);
        return at && subnet.fabric().link_at(*at, step.second).is_cabled();
    };
    const auto before = steered_paths(whole);
    unsigned count = 0;
    for (const auto& [pair, path] : steered_paths(subnet))
        count += path != before.at(pair) && std::ranges::all_of(before.at(pair), is_there) ? 1 : 0;
    return count;
}

unsigned most_steered_routes(const OfflineSubnet& subnet) {
    std::map<std::pair<Guid, Port>, unsigned> routes;
    unsigned most = 0;
    for (const auto& [pair, path] : steered_paths(subnet)) {
        for (const auto& step : path) most = std::max(most, ++routes[step]);
    }
    return most;
}

/// A generated tree with only the first switches of each level, as many as `counts` has for it.
Inventory first_switches(Inventory tree, const std::vector<unsigned>& counts) {
    std::erase_if(tree.cables, [&](const Cable& cable) {
        return std::ranges::any_of(std::array{cable.one_end, cable.other_end}, [&](SwitchPort end) {
            const std::string& name = tree.switches[end.owner].description;
            return std::stoul(name.substr(3)) >= counts.at(name[1] - '1');
        });
    });
    return split_into_subnets(std::move(tree)).front();
}

/// Each leaf's first host is off, but for the first `exceptions` of them.
Inventory without_first_hosts(Inventory tree, int exceptions) {
    std::erase_if(tree.endpoints, [&](const Endpoint& host) {
        return host.attached_port == Port{1} && exceptions-- <= 0;
    });
    return tree;
}

/// Routes each after the one before, as separate runs of the command would.
void expect_the_same_steered_lids(const Settings& settings, const std::vector<Inventory>& fabrics) {
    SteeredLids steered;
    PreviousRun left;
    std::set<unsigned> lmcs;
    for (const Inventory& found : fabrics) {
        OfflineSubnet subnet(settings, log_nothing, left);
        subnet.sweep(Fabric(found));
        expect_sound_by_mlid(subnet);
        EXPECT_EQ(steered.count_changes(subnet), 0U);
        lmcs.insert(subnet.lids().lmc());
        left = left_on_disk(subnet);
    }
    EXPECT_EQ(lmcs.size(), 1U);
}

}  // namespace

TEST(MlidEngine, GivesThePublishedOffsetsRootsAndPath) {
    const auto subnet = routed(mport(4, 3), published);
    const Fabric& fabric = subnet->fabric();
    const std::vector<EndpointIndex> hosts = hosts_of(fabric);
    const EndpointIndex p200 = hosts[8];
    EXPECT_EQ(subnet->lids().block(p200), (LidBlock{Lid{36}, 4}));
    std::string roots;
    for (unsigned source = 0; source < 4; ++source) {
        EXPECT_EQ(select_lid(subnet->unicast().path_selection, subnet->lids(), hosts[source], p200),
                  Lid{36} + source);
        const SwitchIndex root =
            fabric.links()[selected_path(*subnet, hosts[source], p200).at(2)].owner;
        EXPECT_EQ(root, subnet->unicast().own_root[hosts[source]]);
        roots += paper_label(fabric, root);
    }
    EXPECT_EQ(roots, "<00,0><10,0><01,0><11,0>");
    EXPECT_EQ(as_in_the_paper(fabric, selected_path(*subnet, hosts[1], p200)),
              "<00,2>:4 <01,1>:3 <10,0>:3 <21,1>:1 <20,2>:1 ");
}

TEST(MlidEngine, TheOffsetIsTheRankBelowTheCommonPrefix) {
    const auto subnet = routed(mport(4, 3), published);
    const std::vector<EndpointIndex> hosts = hosts_of(subnet->fabric());
    const auto offset = [&](unsigned source, unsigned destination) {
        return number(select_lid(subnet->unicast().path_selection, subnet->lids(), hosts[source],
                                 hosts[destination])) %
               4;
    };
    EXPECT_EQ(offset(3, 4), 3U);
    EXPECT_EQ(offset(3, 0), 1U);
    EXPECT_EQ(offset(3, 2), 0U);
}

TEST(MlidEngine, EachLinkUpCarriesOneSourceForAnyPortCount) {
    for (const auto& [ports, levels] :
         {std::pair(2U, 3U), {4, 1}, {4, 4}, {6, 2}, {6, 3}, {8, 3}, {10, 3}, {12, 2}}) {
        SCOPED_TRACE(std::to_string(ports) + "-port " + std::to_string(levels) + "-tree");
        expect_one_source_on_each_link_up(
            *routed(mport(ports, levels, {.scramble = true}), published));
    }
}

TEST(MlidEngine, RecognisesTheTreeWithoutNamesOrPortOrder) {
    check_property(25, [] {
        const unsigned ports = 2 * draw(2U, 3U);
        Inventory inventory =
            mport(ports, draw(2U, 3U), {.scramble = true, .seed = draw(0U, 9999U)});
        for (Switch& node : inventory.switches) node.description = "";
        for (SwitchIndex at = 0; at < inventory.switches.size(); ++at)
            add_endpoint(inventory, at, EndpointKind::Aggregator);
        expect_one_source_on_each_link_up(*routed(inventory, published));
    });
}

TEST(MlidEngine, AtLmcZeroIsDModK) {
    const auto subnet = routed(mport(6, 3), with_lmc(0, "mlid"));
    EXPECT_EQ(
        measure_traffic(subnet->last().scene().request, subnet->unicast().lfts).shift_worst_link,
        1U);
}

TEST(MlidEngine, IsSoundAtEveryLmc) {
    check_property(30, [] {
        const unsigned ports = 2 * draw(1U, 3U);
        const Inventory inventory =
            mport(ports, draw(1U, 3U), {.scramble = true, .seed = draw(0U, 9999U)});
        const auto subnet = routed(inventory, with_lmc(draw(0U, 5U), "mlid"));
        PlainJudge judge(subnet->fabric());
        judge.send_unicast(subnet->lids(), subnet->unicast().lfts);
        EXPECT_TRUE(judge.finds_all_sound());
    });
}

TEST(MlidEngine, MissingHostsChangeNoEntryAndNoLidOfOthers) {
    check_property(25, [] {
        const Inventory inventory = draw_mport_tree();
        const Settings settings = draw_mlid_settings();
        const auto whole = routed(inventory, settings);
        Inventory fewer = degrade(
            inventory,
            {.dead_hosts = draw(1U, whole->fabric().host_count() - 1), .seed = draw(0U, 9999U)});
        const auto subnet = routed(std::move(fewer), settings);
        SteeredLids steered;
        steered.count_changes(*whole);
        EXPECT_EQ(steered.count_changes(*subnet), 0U);
        EXPECT_EQ(count_needless_detours(*whole, *subnet), 0U);
        subnet->sweep(Fabric(inventory));
        EXPECT_TRUE(subnet->unicast().lfts == whole->unicast().lfts);
    });
}

TEST(MlidEngine, AnyOneFaultMovesOnlyThePairsThatItHitsAndSpreadsThem) {
    for (const auto& [ports, levels] : {std::pair(4U, 3U), {6, 2}, {8, 2}}) {
        const auto whole = routed(mport(ports, levels, {.scramble = true}), published);
        const Fabric& fabric = whole->fabric();
        // Each link has a source's routes, and each of the k - 1 others gets a share of one more.
        const unsigned fair = fabric.host_count() + fabric.host_count() / (ports / 2 - 1);
        for (const LinkIndex cable : cables_between_switches(fabric)) {
            SCOPED_TRACE(cable_name(fabric, cable));
            OfflineSubnet subnet(published, fail_on_log, left_on_disk(*whole));
            subnet.sweep(fabric.without_cable(cable));
            EXPECT_EQ(count_needless_detours(*whole, subnet), 0U);
            EXPECT_LE(most_steered_routes(subnet), fair);
        }
    }
}

TEST(MlidEngine, ATreeThatStartsWithoutSomePartsKeepsItsLidsWhenTheyCome) {
    check_property(40, [] {
        const Inventory inventory = draw_mport_tree();
        const Fabric whole(inventory);
        EmulatedFabric emulated(whole, {});
        for (unsigned faults = draw(1U, 1 + whole.switch_count() / 8); faults > 0; --faults) {
            const LinkIndex link = draw(0U, whole.link_count() - 1);
            const bool is_a_switch = whole.links()[link].port == management_port;
            emulated.apply({is_a_switch ? Event::Kind::SwitchDown : Event::Kind::LinkDown, link});
        }
        OfflineSubnet subnet(draw_mlid_settings(), log_nothing);
        SteeredLids steered;
        for (const Inventory& found :
             {split_into_subnets(emulated.discovery().inventory).front(), inventory}) {
            subnet.sweep(Fabric(found));
            expect_sound_by_mlid(subnet);
            EXPECT_EQ(steered.count_changes(subnet), 0U);
        }
        OfflineSubnet fresh(subnet.intent.settings, fail_on_log);
        route_unicast(fresh, whole, subnet.lids());
        EXPECT_TRUE(subnet.unicast().lfts == fresh.unicast().lfts);
    });
}

TEST(MlidEngine, APartlyBuiltTreeKeepsItsLidsWhenItOutgrowsANarrowerOne) {
    for (const Inventory& part :
         {first_switches(mport(8, 2), {6, 3}), first_switches(mport(8, 2), {5, 3})}) {
        const Inventory fewer = without_first_hosts(part, 0);
        expect_the_same_steered_lids(
            published, {fewer, without_first_hosts(part, 1), fewer, part, mport(8, 2)});
    }
}

TEST(MlidEngine, TakesTheArityFromThePortsUnlessANarrowerTreeHasAllItsSwitches) {
    Inventory narrow = mport(6, 3);
    add_empty_ports(narrow, 8);
    const auto arity = [](Inventory found) {
        return routed(std::move(found), published)->unicast().path_selection.arity;
    };
    EXPECT_EQ(arity(narrow), 3U);
    EXPECT_EQ(arity(degrade(narrow, {.dead_links = 2, .dead_hosts = 5})), 3U);
    EXPECT_EQ(arity(degrade(narrow, {.dead_switches = 1})), 4U);
}

TEST(MlidEngine, ATreeOnLargerSwitchesKeepsItsArityAndItsLmc) {
    Inventory narrow = mport(8, 2);
    add_empty_ports(narrow, 10);
    const Inventory worn = degrade(narrow, {.dead_switches = 1});
    expect_the_same_steered_lids(published, {narrow, worn, narrow});
    expect_the_same_steered_lids(published, {worn, narrow, worn});
}

TEST(MlidEngine, ALargeLossKeepsTheLmc) {
    const Inventory whole = mport(8, 3);
    expect_the_same_steered_lids(published, {whole, first_switches(whole, {4, 4, 0}), whole});
}

TEST(MlidEngine, KeepsItsLidsThroughFaultsAndRestartsAndReturnsToTheScheme) {
    check_property(15, [] {
        const Settings settings = draw_mlid_settings();
        History history(draw_mport_tree(), 0, settings);
        const Lfts first = history.tables();
        SteeredLids steered;
        steered.count_changes(history.emulator.subnet());
        std::vector<EventBatch> batches = draw_history(history.emulated);
        std::optional<Emulator> restarted;
        PreviousRun left = left_on_disk(history.emulator.subnet());
        for (std::size_t step = 0; step <= batches.size(); ++step) {
            if (step == 0 || draw(0, 1) == 1) restarted.emplace(settings, std::nullopt, left);
            EventBatch batch =
                step < batches.size() ? batches[step] : history.emulated.restoration();
            std::erase_if(batch,
                          [](const Event& event) { return event.kind == Event::Kind::Rebalance; });
            ASSERT_EQ(restarted->play(history.emulated, batch).failure, "");
            expect_sound_by_mlid(restarted->subnet());
            EXPECT_EQ(steered.count_changes(restarted->subnet()), 0U);
            left = left_on_disk(restarted->subnet());
        }
        EXPECT_TRUE(restarted->subnet().unicast().lfts == first);
    });
}

}  // namespace ibweave::testing
