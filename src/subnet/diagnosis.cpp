#include "subnet/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "topology/grid_recognition.hpp"
#include "topology/lateral_links.hpp"

namespace ibweave {

namespace {

/// In a tree of two spines, hosts on one of them are enough for is_direct.
bool is_clearly_direct(const Fabric& fabric) {
    bool all_have_hosts = true;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at)
        all_have_hosts = all_have_hosts && fabric.hosts_on(at) > 0;
    return is_direct(fabric) && (all_have_hosts || !has_levels(SwitchGraph(fabric)));
}

std::string describe_grid(const Fabric& fabric, const Embedding& embedding) {
    const Grid& grid = embedding.grid;
    std::vector<bool> present(grid.size());
    for (const Grid::Place place : embedding.places) present[place] = true;
    const SwitchGraph graph(fabric);
    std::size_t missing_ends = 0;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        for (std::size_t way = 0; way < 2 * grid.axes().size(); ++way) {
            const Grid::Place next = grid.next(embedding.places[at], way / 2, way % 2 == 0);
            missing_ends += next != no_index && present[next] ? 1 : 0;
        }
        missing_ends -= graph.neighbours(at).size();
    }
    const std::size_t missing_switches = grid.size() - fabric.switch_count();
    if (missing_switches + missing_ends == 0) return grid.name();
    return fmt::format("{}; switches missing: {}, other links missing: {}", grid.name(),
                       missing_switches, missing_ends / 2);
}

}  // namespace

bool is_a_tiny_tree(const Fabric& fabric) {
    constexpr SwitchIndex square = 4;
    SwitchIndex with_hosts = 0;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at)
        with_hosts += fabric.hosts_on(at) > 0 ? 1 : 0;
    return fabric.switch_count() <= square && with_hosts <= 2;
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

std::optional<Embedding> find_grid(const Fabric& fabric, const Memory* memory) {
    const SwitchGraph graph(fabric);
    if (memory != nullptr && memory->grid) {
        Embedding known{memory->grid->grid};
        for (const Switch& node : fabric.switches()) {
            const auto place = memory->grid->places.find(node.guid);
            known.places.push_back(place != memory->grid->places.end() ? place->second : no_index);
        }
        if (auto whole = complete_embedding(graph, std::move(known))) return whole;
    }
    return recognise_grid(graph);
}

bool is_meant_as_a_tree(const Fabric& fabric) {
    return !is_clearly_direct(fabric) && (is_a_tiny_tree(fabric) || !find_grid(fabric, nullptr));
}

std::string describe_topology(const Fabric& fabric, const Memory* memory) {
    if (const auto embedding = is_a_tiny_tree(fabric) ? std::nullopt : find_grid(fabric, memory))
        return describe_grid(fabric, *embedding);
    if (is_clearly_direct(fabric))
        return "direct network, in which most cables join switches that have hosts";
    return has_levels(SwitchGraph(fabric)) ? "tree" : "network with cables within a level";
}

}  // namespace ibweave
