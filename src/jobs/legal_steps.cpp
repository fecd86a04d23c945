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
      last_list_(request.fabric.switch_count(), no_index),
      by_target_(request.fabric.switch_count()) {
    if (!paths_ && is_up_down_on_one_vl(routing))
        paths_ = std::make_shared<const UpDownPaths>(request.fabric, graph_, routing.rank,
                                                     request.workers, routing.descents);
}

void LegalSteps::aim_at(Lid lid) {
    lid_ = lid;
    target_ = request_.fabric.endpoints()[request_.lids.owner(lid)].attached_switch;
    known_ = by_target_[target_].data();
}

inline bool LegalSteps::leads_on(SwitchIndex at, SwitchIndex next) const {
    return paths_ ? paths_->allowed(target_).allows(at, next)
                  : request_.fabric.link_at(at, lfts_.entry(at, lid_)).peer_switch == next;
}

std::span<const LinkIndex> LegalSteps::list_steps(SwitchIndex at) {
    if (!paths_)
        return graph_.links_between(at,
                                    request_.fabric.link_at(at, lfts_.entry(at, lid_)).peer_switch);
    found_.clear();
    for (const Bundle& bundle : graph_.neighbours(at)) {
        if (leads_on(at, bundle.peer))
            std::ranges::copy(graph_.links(bundle), std::back_inserter(found_));
    }
    std::uint32_t& list = last_list_[at];
    if (list == no_index || lists_[list] != found_) {
        list = static_cast<std::uint32_t>(lists_.size());
        lists_.push_back(found_);
    }
    by_target_[target_].resize(last_list_.size(), no_index);
    known_ = by_target_[target_].data();
    known_[at] = list;
    return lists_[list];
}

bool LegalSteps::allows(SwitchIndex at, Port port) const {
    if (number(port) >= request_.fabric.links_of(at).size()) return false;
    const SwitchIndex next = peers_[request_.fabric.link_index(at, port)];
    return next != no_index && leads_on(at, next);
}

bool LegalSteps::follow(SwitchIndex at, const Lfts& lfts, std::vector<Step>& route) const {
    route.clear();
    for (; at != target_; at = peers_[route.back().link]) {
        const Port port = lfts.entry(at, lid_);
        if (!allows(at, port)) {
            route.clear();
            return false;
        }
        route.push_back({at, port, request_.fabric.link_index(at, port)});
    }
    return true;
}

}  // namespace ibweave
