#include <map>
#include <set>

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"
#include "harness/routes.hpp"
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

}  // namespace ibweave::testing
