#include "jobs/legal_steps.hpp"

#include <algorithm>

namespace ibweave {

namespace {

bool is_up_down_on_one_vl(const UnicastRouting& routing) {
    return !routing.embedding && routing.vls.count == 1 && routing.further_ranks.empty();
}

}  // namespace

LegalSteps::LegalSteps(const Request& request, const UnicastRouting& routing,
                       std::shared_ptr<const UpDownPaths> paths)
    : request_(request),
      lfts_(routing.lfts),
      graph_(request.topology.graph(is_up_down_on_one_vl(routing) && !routing.uses_lateral_links
                                        ? Links::WithoutLateral
                                        : Links::All)),
      paths_(std::move(paths)),
      peers_(peers_by_link(request.fabric, graph_)),
      steps_(request.fabric.link_count()),
      step_counts_(request.fabric.switch_count()) {
    if (!paths_ && is_up_down_on_one_vl(routing))
        paths_ = std::make_shared<const UpDownPaths>(request.fabric, graph_, routing.rank,
                                                     request.workers, routing.descents);
}

void LegalSteps::aim_at(Lid lid) {
    lid_ = lid;
    const SwitchIndex target =
        request_.fabric.endpoints()[request_.lids.owner(lid)].attached_switch;
    if (std::exchange(target_, target) != target || !paths_) std::ranges::fill(step_counts_, 0);
}

inline bool LegalSteps::leads_on(SwitchIndex at, SwitchIndex next) const {
    return paths_ ? paths_->allowed(target_).allows(at, next)
                  : request_.fabric.link_at(at, lfts_.entry(at, lid_)).peer_switch == next;
}

std::span<const LinkIndex> LegalSteps::from(SwitchIndex at) {
    LinkIndex* first = &steps_[request_.fabric.link_index(at, management_port)];
    std::uint8_t& count = step_counts_[at];
    if (count > 0) return {first, count};
    for (const Bundle& bundle : graph_.neighbours(at)) {
        if (!leads_on(at, bundle.peer)) continue;
        for (const LinkIndex link : graph_.links(bundle)) first[count++] = link;
    }
    return {first, count};
}

bool LegalSteps::follow(SwitchIndex at, const Lfts& lfts, std::vector<Step>& route) const {
    route.clear();
    for (; at != target_; at = peers_[route.back().link]) {
        const Port port = lfts.entry(at, lid_);
        const LinkIndex link = request_.fabric.link_index(at, port);
        if (number(port) >= request_.fabric.links_of(at).size() || peers_[link] == no_index ||
            !leads_on(at, peers_[link])) {
            route.clear();
            return false;
        }
        route.push_back({at, port, link});
    }
    return true;
}

}  // namespace ibweave
