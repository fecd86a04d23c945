#include "harness/plain_judge.hpp"

#include <algorithm>
#include <deque>
#include <functional>

namespace ibweave::testing {

const Link* PlainJudge::find_link(SwitchIndex at, Port port) const {
    return number(port) <= fabric_.switches()[at].port_count ? &fabric_.links_of(at)[number(port)]
                                                             : nullptr;
}

LinkIndex PlainJudge::take(LinkIndex held, LinkIndex out, unsigned sl) {
    const LinkIndex in = held == no_index
                             ? fabric_.link_index(fabric_.links()[out].owner, management_port)
                             : fabric_.reverse(held % fabric_.link_count());
    const LinkIndex channel = number(vls_.vl(in, out, sl)) * fabric_.link_count() + out;
    waits_for_[held].insert(channel);
    return channel;
}

/// The links between switches on the way, if the packet arrives.
std::vector<LinkIndex> PlainJudge::send(const Lfts& tables, SwitchIndex at, Lid lid,
                                        EndpointIndex owner) {
    std::vector<LinkIndex> path;
    while (path.size() <= fabric_.switch_count()) {
        const Link* link = find_link(at, tables.entry(at, lid));
        if (link != nullptr && link->peer_endpoint == owner) return path;
        if (link == nullptr || !link->leads_to_switch()) {
            ++dropped;
            return {};
        }
        path.push_back(fabric_.link_index(at, link->port));
        at = link->peer_switch;
    }
    ++circling;
    return {};
}

void PlainJudge::send_unicast(const LidMap& lids, const Lfts& tables) {
    for (Lid lid{1}; lid <= lids.highest(); lid = lid + 1) {
        const EndpointIndex owner = lids.owner(lid);
        if (owner == no_index) continue;
        const bool counts =
            fabric_.endpoints()[owner].carries_traffic() && lids.block(owner).base == lid;
        for (SwitchIndex from = 0; from < fabric_.switch_count(); ++from) {
            const std::vector<LinkIndex> path = send(tables, from, lid, owner);
            LinkIndex held = no_index;
            for (const LinkIndex link : path) {
                held = take(held, link, vls_.sl(from, fabric_.endpoints()[owner].attached_switch));
                if (counts) host_routes[link] += fabric_.hosts_on(from);
            }
        }
    }
}

void PlainJudge::send_multicast(const Group& group, const MulticastTree& tree) {
    for (const EndpointIndex sender : group.senders) flood(group, tree, sender);
}

void PlainJudge::flood(const Group& group, const MulticastTree& tree, EndpointIndex sender) {
    std::set<EndpointIndex> waiting(group.receivers.begin(), group.receivers.end());
    waiting.erase(sender);
    std::set<SwitchIndex> entered;
    const Endpoint& source = fabric_.endpoints()[sender];
    std::deque<std::pair<SwitchPort, LinkIndex>> arrivals{
        {{source.attached_switch, source.attached_port}, no_index}};
    for (; !arrivals.empty(); arrivals.pop_front()) {
        const auto [ingress, came_over] = arrivals.front();
        if (!entered.insert(ingress.owner).second) {
            ++duplicated;
            continue;
        }
        for (const SwitchPort output : tree) {
            if (output.owner != ingress.owner || output == ingress) continue;
            const Link* link = find_link(output.owner, output.port);
            if (link != nullptr && link->leads_to_switch()) {
                arrivals.emplace_back(
                    SwitchPort{link->peer_switch, link->peer_port},
                    take(came_over, fabric_.link_index(output.owner, output.port), group.sl));
            } else if (link != nullptr && link->leads_to_endpoint() &&
                       waiting.erase(link->peer_endpoint) == 0) {
                ++stray;
            }
        }
    }
    lost += waiting.size();
}

void PlainJudge::follow(SwitchIndex at, LinkIndex held, unsigned sl, const Exits& exits,
                        const std::vector<bool>& active,
                        std::set<std::pair<LinkIndex, unsigned>>& seen) {
    for (const Port port : exits(at)) {
        const Link* link = find_link(at, port);
        if (link == nullptr || !link->leads_to_switch()) continue;
        const LinkIndex out = fabric_.link_index(at, port);
        if (!active[out] ||
            (held != no_index && fabric_.reverse(out) == held % fabric_.link_count()))
            continue;
        const LinkIndex channel = take(held, out, sl);
        if (seen.emplace(channel, sl).second)
            follow(link->peer_switch, channel, sl, exits, active, seen);
    }
}

void PlainJudge::send_during_transition(const Lfts& before, const Lfts& after,
                                        std::span<const SwitchIndex> sources,
                                        const std::vector<bool>& active, const LidMap* lids) {
    for (Lid lid{1}; lid <= std::max(before.highest_lid(), after.highest_lid()); lid = lid + 1) {
        if (vls_.count > 1 && lids->owner(lid) == no_index) continue;
        const Exits exits = [&](SwitchIndex at) {
            return std::set{before.entry(at, lid), after.entry(at, lid)};
        };
        std::set<std::pair<LinkIndex, unsigned>> seen;
        for (const SwitchIndex source : sources) {
            const unsigned sl =
                vls_.count > 1
                    ? vls_.sl(source, fabric_.endpoints()[lids->owner(lid)].attached_switch)
                    : 0;
            follow(source, no_index, sl, exits, active, seen);
        }
    }
}

void PlainJudge::flood_during_transition(const MulticastTree& before, const MulticastTree& after,
                                         const std::vector<bool>& active) {
    std::map<SwitchIndex, std::set<Port>> masks;
    for (const MulticastTree* tree : {&before, &after}) {
        for (const SwitchPort output : *tree) masks[output.owner].insert(output.port);
    }
    std::set<std::pair<LinkIndex, unsigned>> seen;
    for (SwitchIndex source = 0; source < fabric_.switch_count(); ++source)
        follow(
            source, no_index, 0, [&](SwitchIndex at) { return masks[at]; }, active, seen);
}

bool PlainJudge::has_credit_loop() const {
    std::set<LinkIndex> started;
    std::set<LinkIndex> finished;
    const std::function<bool(LinkIndex)> leads_to_loop = [&](LinkIndex link) {
        if (finished.contains(link) || !waits_for_.contains(link)) return false;
        if (!started.insert(link).second ||
            std::ranges::any_of(waits_for_.at(link), std::cref(leads_to_loop)))
            return true;
        finished.insert(link);
        return false;
    };
    return std::ranges::any_of(waits_for_,
                               [&](const auto& entry) { return leads_to_loop(entry.first); });
}

}  // namespace ibweave::testing
