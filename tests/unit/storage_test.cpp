// The routes to and from storage servers.

#include "harness/job_routes.hpp"

namespace ibweave::testing {

namespace {

/// The most of these pairs on one link.
std::size_t most_on_a_link(const OfflineSubnet& subnet, std::span<const EndpointIndex> senders,
                           std::span<const EndpointIndex> receivers) {
    std::map<LinkIndex, std::size_t> pairs;
    std::size_t most = 0;
    for (const EndpointIndex from : senders) {
        for (const EndpointIndex to : receivers) {
            for (const LinkIndex link : cables_on_the_route(subnet, from, to))
                most = std::max(most, ++pairs[link]);
        }
    }
    return most;
}

}  // namespace

TEST(Storage, ServersOnOneLeafGetADownlinkEachAndSpreadWhatTheySend) {
    for (const unsigned levels : {2U, 3U}) {
        Inventory inventory = mport(16, levels);
        for (const unsigned host : {0, 1, 2, 3, 8, 9, 16, 17, 18})
            inventory.endpoints[host].stores = true;
        const auto subnet = routed(inventory);
        const std::vector<EndpointIndex> storage = KnownTraffic(subnet->fabric(), nullptr).storage;
        std::vector<EndpointIndex> clients = hosts_of(subnet->fabric());
        std::erase_if(clients, [&](EndpointIndex host) { return host <= storage.back(); });
        EXPECT_LE(most_on_a_link(*subnet, clients, storage), clients.size());
        EXPECT_LE(most_on_a_link(*subnet, storage, clients), clients.size());
    }
}

TEST(Storage, ThePortsOfOneServerGoOverDifferentSpines) {
    Inventory inventory = mport(16, 2);
    for (std::size_t leaf = 0; leaf < 4; ++leaf)
        inventory.endpoints[8 * leaf].description = fmt::format("oss HCA-{}", leaf);
    const auto spines_to_the_server = [&](const Settings& settings) {
        const auto subnet = routed(inventory, settings);
        const Fabric& fabric = subnet->fabric();
        const Nodes nodes(fabric);
        std::set<SwitchIndex> spines;
        for (const EndpointIndex port : nodes.ports_of("oss")) {
            const LinkIndex up =
                cables_on_the_route(*subnet, nodes.ports_of("node00100")[0], port)[0];
            spines.insert(fabric.links()[up].peer_switch);
        }
        return spines.size();
    };
    EXPECT_LT(spines_to_the_server({}), 4U);
    EXPECT_EQ(spines_to_the_server(with_jobs({.storage = {"oss"}})), 4U);
}

}  // namespace ibweave::testing
