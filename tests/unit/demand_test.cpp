#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"
#include "metrics/balance.hpp"

namespace ibweave::testing {

namespace {

Request among(const OfflineSubnet& subnet, std::span<const EndpointIndex> hosts) {
    return {{subnet.fabric(), subnet.lids(), Demand::uniform_among(subnet.fabric(), hosts)}};
}

}  // namespace

TEST(Demand, DecidesTheBalanceAndTheFigures) {
    // With all hosts in use, those on one port number of each leaf share a spine.
    const auto subnet = routed(mport(8, 2));
    std::vector<EndpointIndex> hosts = hosts_of(subnet->fabric());
    std::erase_if(hosts, [&](EndpointIndex host) {
        return subnet->fabric().endpoints()[host].attached_port != Port{1};
    });
    const Request request = among(*subnet, hosts);
    const Balance before = measure_balance(request, subnet->unicast().lfts);
    EXPECT_EQ(before.most_routes, 7U);
    EXPECT_EQ(before.lower_bound, 2U);

    const UnicastRouting routing = tree_engine().route(request);
    const Balance after = measure_balance(request, routing.lfts);
    EXPECT_EQ(after.highest_load, routing.load.peak);
    const auto most_on_an_uplink = [&](const Balance& balance) {
        return std::ranges::max(
            std::span(balance.routes_on_link).first(subnet->fabric().links_of(0).size()));
    };
    EXPECT_EQ(most_on_an_uplink(before), 7U);
    EXPECT_EQ(most_on_an_uplink(after), 2U);
}

TEST(Demand, HasNoBearingOnSafety) {
    check_property(100, [] {
        const auto subnet = routed(draw_fabric(), with_lmc(draw(0U, 1U)));
        std::vector<EndpointIndex> hosts = hosts_of(subnet->fabric());
        std::erase_if(hosts, [](EndpointIndex) { return draw(0, 1) == 0; });
        const Request request = among(*subnet, hosts);
        for (const Engine* engine : {&tree_engine(), &general_engine()}) {
            const UnicastRouting routing = engine->route(request);
            PlainJudge judge(subnet->fabric());
            judge.send_unicast(subnet->lids(), routing.lfts);
            EXPECT_TRUE(judge.finds_all_sound());
            const Balance balance = measure_balance(request, routing.lfts);
            EXPECT_LE(balance.lower_bound, balance.most_routes);
        }
    });
}

}  // namespace ibweave::testing
