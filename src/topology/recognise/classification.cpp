#include "topology/recognise/classification.hpp"

#include <fmt/format.h>

#include "topology/host_distances.hpp"
#include "topology/recognise/grid_recognition.hpp"
#include "topology/recognise/lateral_links.hpp"

namespace ibweave {

namespace {

/// In a tree of two spines, hosts on one of them are enough for is_direct.
bool is_clearly_direct(const Topology& topology) {
    const Fabric& fabric = topology.fabric();
    const bool all_have_hosts = switches_with_hosts(fabric).size() == fabric.switch_count();
    return is_direct(fabric) && (all_have_hosts || !has_levels(topology.graph()));
}

std::string describe_grid(const SwitchGraph& graph, const Embedding& embedding) {
    const Grid& grid = embedding.grid;
    const std::size_t missing_switches = grid.size() - graph.switch_count();
    const std::size_t missing_links = count_missing_links(graph, embedding);
    if (missing_switches + missing_links == 0) return grid.name();
    return fmt::format("{}; switches missing: {}, other links missing: {}", grid.name(),
                       missing_switches, missing_links);
}

}  // namespace

bool is_a_tiny_tree(const Fabric& fabric) {
    constexpr SwitchIndex square = 4;
    return fabric.switch_count() <= square && switches_with_hosts(fabric).size() <= 2;
}

bool is_direct(const Fabric& fabric) {
    std::ptrdiff_t balance = 0;
    for (const Link& link : fabric.links()) {
        if (link.leads_to_switch())
            balance +=
                fabric.hosts_on(link.owner) > 0 && fabric.hosts_on(link.peer_switch) > 0 ? 1 : -1;
    }
    return balance > 0 && !is_a_tiny_tree(fabric);
}

bool is_small(const Fabric& fabric) {
    constexpr SwitchIndex most_switches_routed_twice = 64;
    return fabric.switch_count() <= most_switches_routed_twice;
}

bool is_meant_as_a_tree(const Topology& topology) {
    return !is_clearly_direct(topology) && (is_a_tiny_tree(topology.fabric()) || !topology.grid());
}

std::string describe(const Topology& topology, const std::optional<GridRecord>& known) {
    if (const auto embedding =
            is_a_tiny_tree(topology.fabric()) ? std::nullopt : topology.grid(known))
        return describe_grid(topology.graph(), *embedding);
    if (is_clearly_direct(topology))
        return "direct network, in which most cables join switches that have hosts";
    return has_levels(topology.graph()) ? "tree" : "network with cables within a level";
}

}  // namespace ibweave
