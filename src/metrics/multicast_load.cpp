#include "metrics/multicast_load.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "fabric/link_slowness.hpp"

namespace ibweave {

namespace {

struct Burden {
    unsigned trees = 0;
    double weight = 0;
    double heaviest = 0;

    void add(double more) {
        ++trees;
        heaviest = std::max(heaviest, more);
        weight += more;
    }
};

/// The links between switches that packets from the switches in `reached` can take.
std::vector<LinkIndex> links_reached(const Fabric& fabric, const MulticastTree& tree,
                                     std::set<SwitchIndex> reached) {
    std::vector<LinkIndex> links;
    for (std::vector<SwitchIndex> pending(reached.begin(), reached.end()); !pending.empty();) {
        const SwitchIndex at = pending.back();
        pending.pop_back();
        for (auto output = std::ranges::lower_bound(tree, SwitchPort{at, management_port});
             output != tree.end() && output->owner == at; ++output) {
            const Link& link = fabric.link_at(at, output->port);
            if (!link.leads_to_switch()) continue;
            links.push_back(fabric.link_index(at, link.port));
            if (reached.insert(link.peer_switch).second) pending.push_back(link.peer_switch);
        }
    }
    return links;
}

std::set<SwitchIndex> switches_of(const Fabric& fabric, std::span<const EndpointIndex> ports) {
    std::set<SwitchIndex> switches;
    for (const EndpointIndex port : ports)
        switches.insert(switches.end(), fabric.endpoints()[port].attached_switch);
    return switches;
}

std::vector<Burden> burdens_on_links(const Fabric& fabric, const Mfts& tables,
                                     const std::map<std::uint32_t, Group>& served_groups) {
    std::vector<Burden> burdens(fabric.link_count());
    std::set<Lid> claimed;
    for (const auto& [tree, served] : served_groups) {
        claimed.insert(served.lid);
        if (!tables.contains(served.lid)) continue;
        for (const LinkIndex link :
             links_reached(fabric, tables.at(served.lid), switches_of(fabric, served.senders)))
            burdens[link].add(served.weight);
    }
    for (const auto& [lid, tree] : tables) {
        if (claimed.contains(lid)) continue;
        std::set<SwitchIndex> everywhere;
        for (const SwitchPort output : tree) everywhere.insert(output.owner);
        for (const LinkIndex link : links_reached(fabric, tree, everywhere)) burdens[link].add(1);
    }
    return burdens;
}

/// By switch: the trees that must leave it, and those that must enter it.
std::vector<std::array<Burden, 2>> burdens_on_switches(
    const Fabric& fabric, const std::map<std::uint32_t, Group>& served_groups) {
    std::vector<std::array<Burden, 2>> burdens(fabric.switch_count());
    for (const auto& [tree, served] : served_groups) {
        const std::array ends{switches_of(fabric, served.senders),
                              switches_of(fabric, served.receivers)};
        for (const std::size_t side : {0, 1}) {
            const std::set<SwitchIndex>& other_side = ends[1 - side];
            for (const SwitchIndex at : ends[side]) {
                if (other_side.size() > other_side.count(at)) burdens[at][side].add(served.weight);
            }
        }
    }
    return burdens;
}

}  // namespace

MulticastLoad measure_multicast(const Fabric& fabric, const Mfts& tables,
                                const std::map<std::uint32_t, Group>& served_groups,
                                bool ignore_speeds) {
    const std::vector<float> slowness = link_slowness(fabric, ignore_speeds);
    const std::vector<Burden> on_links = burdens_on_links(fabric, tables, served_groups);
    const auto on_switches = burdens_on_switches(fabric, served_groups);
    MulticastLoad load;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        unsigned cables = 0;
        double capacity = 0;
        double fastest = 0;
        for (const Link& link : fabric.links_of(at)) {
            if (!link.leads_to_switch()) continue;
            const LinkIndex index = fabric.link_index(at, link.port);
            load.most_trees = std::max(load.most_trees, on_links[index].trees);
            load.highest_load =
                std::max(load.highest_load, on_links[index].weight * slowness[index]);
            ++cables;
            capacity += 1 / slowness[index];
            fastest = std::max<double>(fastest, 1 / slowness[index]);
        }
        for (const Burden& burden : on_switches[at]) {
            if (burden.trees == 0) continue;
            load.trees_bound = std::max(load.trees_bound, (burden.trees + cables - 1) / cables);
            load.load_bound =
                std::max({load.load_bound, burden.weight / capacity, burden.heaviest / fastest});
        }
    }
    return load;
}

}  // namespace ibweave
