#include "verify/traffic.hpp"

#include <algorithm>
#include <cstring>

#include "support/shuffle.hpp"

namespace ibweave {

namespace {

/// Each kind of pattern is sampled until it has had this many flows.
constexpr std::size_t flows_per_figure = 500'000;
constexpr std::size_t most_permutations = 1000;

struct Congestion {
    unsigned worst_link = 0;
    double mean_share = 0;
};

Congestion congestion(const Fabric& fabric, const LidMap& lids, const UnicastTables& tables,
                      std::span<const EndpointIndex> sources,
                      std::span<const EndpointIndex> destinations) {
    std::vector<unsigned> flows(fabric.link_count());
    std::vector<LinkIndex> paths;  // One after another, each closed by no_index.
    for (std::size_t flow = 0; flow < sources.size(); ++flow) {
        const auto column = tables.column(lids.block(destinations[flow]).base);
        const SwitchIndex target = fabric.endpoints()[destinations[flow]].attached_switch;
        for (SwitchIndex at = fabric.endpoints()[sources[flow]].attached_switch; at != target;
             at = fabric.links()[paths.back()].peer_switch) {
            ++flows[paths.emplace_back(fabric.link_index(at, column[at]))];
        }
        paths.push_back(no_index);
    }
    double shares = 0;
    unsigned busiest = 1;
    for (const LinkIndex link : paths) {
        if (link == no_index) {
            shares += 1.0 / std::exchange(busiest, 1);
        } else {
            busiest = std::max(busiest, flows[link]);
        }
    }
    return {std::ranges::max(flows), shares / static_cast<double>(sources.size())};
}

std::vector<EndpointIndex> hosts_in_name_order(const Fabric& fabric) {
    std::vector<EndpointIndex> hosts;
    for (EndpointIndex index = 0; index < fabric.endpoint_count(); ++index) {
        if (fabric.endpoints()[index].carries_traffic()) hosts.push_back(index);
    }
    std::ranges::stable_sort(hosts, [&](EndpointIndex one, EndpointIndex other) {
        return strverscmp(fabric.endpoints()[one].description.c_str(),
                          fabric.endpoints()[other].description.c_str()) < 0;
    });
    return hosts;
}

}  // namespace

TrafficFigures measure_traffic(const Fabric& fabric, const LidMap& lids,
                               const UnicastTables& tables) {
    const std::vector<EndpointIndex> hosts = hosts_in_name_order(fabric);
    if (hosts.size() < 2) return {};
    const std::size_t samples = std::min(flows_per_figure / hosts.size() + 1, most_permutations);

    TrafficFigures figures{.random_bandwidth = 0};
    std::vector<EndpointIndex> destinations = hosts;
    std::mt19937_64 random(1);
    for (std::size_t sample = 0; sample < samples; ++sample) {
        shuffle_repeatably(destinations, random);
        figures.random_bandwidth +=
            congestion(fabric, lids, tables, hosts, destinations).mean_share /
            static_cast<double>(samples);
    }
    const std::size_t shifts = std::min(samples, hosts.size() - 1);
    for (std::size_t sample = 0; sample < shifts; ++sample) {
        const auto shift = static_cast<std::ptrdiff_t>(1 + sample * (hosts.size() - 1) / shifts);
        std::ranges::rotate_copy(hosts, hosts.begin() + shift, destinations.begin());
        figures.shift_worst_link =
            std::max(figures.shift_worst_link,
                     congestion(fabric, lids, tables, hosts, destinations).worst_link);
    }
    return figures;
}

}  // namespace ibweave
