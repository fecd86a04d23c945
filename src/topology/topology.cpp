#include "topology/topology.hpp"

#include <algorithm>

#include "topology/recognise/grid_recognition.hpp"
#include "topology/recognise/hyperx_recognition.hpp"
#include "topology/recognise/lateral_links.hpp"
#include "topology/updown/peeling.hpp"

namespace ibweave {

namespace {

bool are_cabled_alike(const Fabric& one, const Fabric& other) {
    const auto ends = [](const Link& link) {
        return std::tuple(link.port, link.peer_switch, link.peer_port, link.peer_endpoint);
    };
    const auto role = [](const Endpoint& port) { return std::pair(port.kind, port.computes); };
    return std::ranges::equal(one.links(), other.links(), {}, ends, ends) &&
           std::ranges::equal(one.endpoints(), other.endpoints(), {}, role, role) &&
           std::ranges::equal(one.switches(), other.switches(), {}, &Switch::is_named_root,
                              &Switch::is_named_root);
}

}  // namespace

Topology Topology::carried_to(const Fabric& later) const {
    Topology topology(later, workers_);
    if (are_cabled_alike(*fabric_, later)) topology.results_ = results_;
    return topology;
}

const SwitchGraph& Topology::graph(Links links) const {
    if (links == Links::WithoutLateral && has_lateral_links()) return *fewer_links();
    return results_->all_links.get([&] { return SwitchGraph(*fabric_); });
}

const std::optional<SwitchGraph>& Topology::fewer_links() const {
    return results_->fewer_links.get([&] { return without_lateral_links(*fabric_, graph()); });
}

const Hierarchy& Topology::hierarchy(Order order, Links links) const {
    if (links == Links::WithoutLateral && !has_lateral_links()) links = Links::All;
    return results_->hierarchies[number(order)][number(links)].get([&] {
        return order == Order::Tree ? find_hierarchy(*fabric_, graph(links), workers_)
                                    : peeled_hierarchy(*fabric_, graph(links));
    });
}

std::optional<Embedding> Topology::grid(const std::optional<GridRecord>& known) const {
    if (known) {
        Embedding partial{known->grid};
        for (const Switch& node : fabric_->switches()) {
            const auto place = known->places.find(node.guid);
            partial.places.push_back(place != known->places.end() ? place->second : no_index);
        }
        if (auto whole = complete_embedding(graph(), std::move(partial))) return whole;
    }
    return results_->grid.get([&] {
        std::optional<Embedding> found = recognise_grid(graph());
        return found ? found : recognise_hyperx(graph());
    });
}

}  // namespace ibweave
