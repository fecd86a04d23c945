#include "fabric/directed_routes.hpp"

#include <algorithm>

namespace ibweave {

DirectedRoutes::DirectedRoutes(const Fabric& fabric, SwitchIndex origin,
                               const std::function<Fitness(LinkIndex)>& fitness_of)
    : fabric_(fabric), origin_(origin), last_link_(fabric.switch_count(), no_index) {
    std::vector<SwitchIndex> reached{origin};
    for (const Fitness worst : {Fitness::Good, Fitness::LastResort}) {
        for (std::size_t next = 0; next < reached.size() && reached.size() < last_link_.size();
             ++next) {
            for (const Link& link : fabric.links_of(reached[next])) {
                const SwitchIndex peer = link.peer_switch;
                if (peer == no_index || peer == origin || last_link_[peer] != no_index) continue;
                const LinkIndex index = fabric.link_index(link.owner, link.port);
                if (fitness_of(index) > worst) continue;
                last_link_[peer] = index;
                reached.push_back(peer);
            }
        }
    }
}

std::optional<DirectedRoute> DirectedRoutes::to(SwitchIndex at) const {
    DirectedRoute route;
    for (; at != origin_; at = fabric_.links()[route.back()].owner) {
        if (last_link_[at] == no_index) return std::nullopt;
        route.push_back(last_link_[at]);
    }
    std::ranges::reverse(route);
    return route;
}

}  // namespace ibweave
