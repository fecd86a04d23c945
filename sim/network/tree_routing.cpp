// The fault-tolerant thesis's routing, as we read it.
//
// Idea. A packet lists its destinations. It climbs by the digits of its source until a switch
// covers some, and those descend by their own digits. A switch that cannot reach a child sends the
// copy down to a sibling of that child, which tries its other parents. If none of them reaches the
// child, it is dead: the copy goes one level further down, and up into another plane. When no move
// is left, it follows a spanning tree of all that is alive.
//
// Invariant. The copies' destinations are disjoint. Parents are tried in ascending order, and each
// part of a detour has its own VL, so every copy passes VLs in one global order.
//
// Cost. A look at each destination and at most k links, at each switch.

#include "network/tree_routing.hpp"

#include "support/errors.hpp"

#include <algorithm>

namespace ibweave {

namespace {

constexpr unsigned widest_tree = 64;

enum DetourVl : std::uint8_t { Usual, AmongParents, ToNephew, BelowTheTop, AtTheTop, OnSpareTree };

}  // namespace

/// What one switch does with one packet.
class TreeRouting::Decision {
public:
    Decision(const TreeRouting& routing, const Header& header, const Position& position,
             std::vector<Exit>& exits)
        : routing_(routing), header_(header), position_(position), exits_(exits) {}

    void make() {
        if (position_.at >= routing_.tree_.places.size() ||
            header_.detour.stage == Stage::SpareTree) {
            stranded_ = *header_.destinations;
        } else if (header_.climbs_to_first_root && !place().up.empty()) {
            exits_.push_back({link(place().up.front()), mask_of(Vl{Usual}), header_});
        } else if (header_.detour.stage == Stage::None) {
            split_by_label();
        } else {
            leave(continue_detour(header_.detour), *header_.destinations);
        }
        if (!stranded_.empty()) split_on_spare_tree();
    }

private:
    using Stage = Detour::Stage;

    struct Move {
        LinkIndex link = no_index;
        DetourVl vl = Usual;
        Detour detour;
    };

    const MportTree::Place& place() const { return routing_.tree_.places[position_.at]; }
    unsigned arity() const { return routing_.tree_.arity; }
    LinkIndex link(Port port) const { return routing_.fabric_.link_index(position_.at, port); }
    bool is_alive(Port port) const { return routing_.is_alive(link(port), position_.now); }
    unsigned digit_of(EndpointIndex host) const {
        return routing_.label_[host] / routing_.powers_[place().height] % arity();
    }
    /// Which of its children's parents this switch is.
    std::uint8_t own_digit() const { return static_cast<std::uint8_t>(place().plane % arity()); }

    /// The one-hop vector of a neighbour: if it is all zero, that switch leads nowhere.
    bool leads_on(Port port) const {
        const SwitchIndex next = routing_.fabric_.links()[link(port)].peer_switch;
        return is_alive(port) &&
               (next == no_index ||
                std::ranges::any_of(routing_.tree_.places[next].down, [&](Port down) {
                    return routing_.is_alive(routing_.fabric_.link_index(next, down),
                                             position_.now);
                }));
    }

    /// The first usable one of `ports` from `start` on, cyclically, that is not among `tried`.
    std::optional<unsigned> first_usable(const std::vector<Port>& ports, unsigned start,
                                         std::uint64_t tried = 0) const {
        for (unsigned step = 0; step < ports.size(); ++step) {
            const unsigned digit = (start + step) % arity();
            if ((tried >> digit & 1) == 0 && leads_on(ports[digit])) return digit;
        }
        return std::nullopt;
    }

    void split_by_label() {
        std::vector<std::vector<EndpointIndex>> parts(arity() + 1);
        for (const EndpointIndex host : *header_.destinations) {
            const bool covered =
                routing_.label_[host] / routing_.powers_[place().height + 1] == place().subtree;
            parts[covered ? digit_of(host) : arity()].push_back(host);
        }
        for (unsigned child = 0; child < arity(); ++child) {
            if (!parts[child].empty()) leave(descend(child), std::move(parts[child]));
        }
        if (parts.back().empty()) return;
        const auto parent = first_usable(place().up, digit_of(header_.source));
        leave(parent ? Move{link(place().up[*parent])} : Move{}, std::move(parts.back()));
    }

    Move descend(unsigned child) const {
        if (leads_on(place().down[child])) return {link(place().down[child])};
        const auto sibling = place().height > 0 ? first_usable(place().down, child) : std::nullopt;
        if (!sibling) return {};
        return {link(place().down[*sibling]),
                Usual,
                {std::uint64_t{1} << own_digit(), Stage::Sibling, static_cast<std::uint8_t>(child),
                 own_digit()}};
    }

    Move continue_detour(Detour detour) const {
        const auto go = [&](LinkIndex by, DetourVl vl, Stage next) {
            detour.stage = next;
            return Move{by, vl, detour};
        };
        const auto try_parent = [&](DetourVl vl, Stage next) {
            const auto parent = first_usable(place().up, 0, detour.tried);
            if (parent) detour.tried |= std::uint64_t{1} << *parent;
            return parent ? go(link(place().up[*parent]), vl, next) : Move{};
        };
        const Port wanted = place().down[detour.child];
        switch (detour.stage) {
            case Stage::Sibling: {
                const Move move = try_parent(AmongParents, Stage::Parent);
                return move.link != no_index ? move : start_switch_detour(detour);
            }
            case Stage::Parent:
                return leads_on(wanted) ? Move{link(wanted), AmongParents}
                                        : go(position_.entrance, AmongParents, Stage::Sibling);
            case Stage::Nephew:
                return try_parent(BelowTheTop, Stage::Cousin);
            case Stage::Cousin:
                if (is_alive(place().up[detour.first_parent]))
                    return go(link(place().up[detour.first_parent]), AtTheTop, Stage::Top);
                break;
            case Stage::Top:
                return leads_on(wanted) ? Move{link(wanted), AtTheTop}
                                        : go(position_.entrance, AtTheTop, Stage::Retreat);
            default:
                break;
        }
        return go(link(place().down[detour.nephew]), BelowTheTop, Stage::Nephew);
    }

    Move start_switch_detour(Detour detour) const {
        const auto nephew = place().height > 0 ? first_usable(place().down, 0) : std::nullopt;
        if (!nephew) return {};
        return {link(place().down[*nephew]),
                ToNephew,
                {std::uint64_t{1} << own_digit(), Stage::Nephew, detour.child, detour.first_parent,
                 static_cast<std::uint8_t>(*nephew)}};
    }

    /// The way back may have failed since the copy came by it.
    void leave(const Move& move, std::vector<EndpointIndex> hosts) {
        if (move.link == no_index || !routing_.is_alive(move.link, position_.now)) {
            stranded_.insert(stranded_.end(), hosts.begin(), hosts.end());
            return;
        }
        exits_.push_back({move.link,
                          mask_of(Vl{move.vl}),
                          {.source = header_.source,
                           .destinations = share(std::move(hosts)),
                           .detour = move.detour}});
    }

    void split_on_spare_tree() {
        std::map<LinkIndex, std::vector<EndpointIndex>> parts;
        for (const EndpointIndex host : std::exchange(stranded_, {})) {
            const EndpointIndex port = routing_.receiving_port(host, position_.at, position_.now);
            if (port == no_index) continue;
            const SwitchIndex target = routing_.fabric_.endpoints()[port].attached_switch;
            parts[target == position_.at
                      ? routing_.fabric_.link_to(port)
                      : routing_.forest_at(position_.now).towards(position_.at, target)]
                .push_back(host);
        }
        for (auto& [by, hosts] : parts)
            leave({by, OnSpareTree, {.stage = Stage::SpareTree}}, std::move(hosts));
    }

    const TreeRouting& routing_;
    const Header& header_;
    const Position& position_;
    std::vector<Exit>& exits_;
    std::vector<EndpointIndex> stranded_;
};

TreeRouting::TreeRouting(const Fabric& fabric, MportTree tree, std::vector<Group> groups,
                         std::span<const Failure> failures)
    : fabric_(fabric),
      tree_(std::move(tree)),
      groups_(std::move(groups)),
      label_(fabric.endpoint_count(), no_index),
      powers_{1} {
    if (tree_.arity > widest_tree)
        throw RoutingError("this scheme takes trees with k up to {}", widest_tree);
    while (powers_.size() <= tree_.levels) powers_.push_back(powers_.back() * tree_.arity);
    for (unsigned label = 0; label < tree_.hosts.size(); ++label)
        label_[tree_.hosts[label]] = label;
    for (EndpointIndex port = 0; port < fabric.endpoint_count(); ++port) {
        if (fabric.endpoints()[port].attached_switch < tree_.places.size() ||
            fabric.endpoints()[port].kind == EndpointKind::Management)
            continue;
        label_[port] = static_cast<unsigned>(second_ports_.size());
        second_ports_.push_back(port);
    }
    lay_out_failures(failures);
}

void TreeRouting::lay_out_failures(std::span<const Failure> failures) {
    if (!failures.empty()) fails_at_.assign(fabric_.link_count(), never);
    std::vector<Time> changes{0};
    for (const auto& [part, time] : failures) {
        for (const Link& link : fabric_.links_of(part.owner)) {
            if (part.port != management_port && part.port != link.port) continue;
            const LinkIndex index = fabric_.link_index(link.owner, link.port);
            fails_at_[index] = std::min(fails_at_[index], time);
            if (link.leads_to_switch()) fails_at_[fabric_.reverse(index)] = fails_at_[index];
        }
        changes.push_back(time);
    }
    std::vector<SwitchIndex> roots = tree_.roots;
    if (!second_ports_.empty()) roots = {fabric_.switch_count() - 1};
    for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at) roots.push_back(at);
    for (const Time time : changes)
        forests_.try_emplace(time, fabric_, roots,
                             [&](LinkIndex link) { return is_alive(link, time); });
}

Header TreeRouting::address(EndpointIndex source, EndpointIndex destination) const {
    return address_hosts(source, {destination});
}

Header TreeRouting::address_group(EndpointIndex source, std::size_t group) const {
    std::vector<EndpointIndex> hosts = groups_.at(group).receivers;
    std::erase(hosts, source);
    return address_hosts(source, std::move(hosts));
}

Header TreeRouting::address_hosts(EndpointIndex source, std::vector<EndpointIndex> hosts) const {
    const auto require_host = [&](EndpointIndex port) {
        if (label_[port] == no_index)
            throw InputError(endpoint_name(fabric_, port) +
                             " is not a host, and this scheme serves only those");
    };
    require_host(source);
    std::ranges::for_each(hosts, require_host);
    return {.source = source, .destinations = share(std::move(hosts))};
}

void TreeRouting::route(const Header& header, const Position& position,
                        std::vector<Exit>& exits) const {
    Decision(*this, header, position, exits).make();
}

EndpointIndex TreeRouting::sending_port(EndpointIndex host, Time now) const {
    return second_ports_.empty() || is_alive(fabric_.link_to(host), now)
               ? host
               : second_ports_[label_[host]];
}

EndpointIndex TreeRouting::host_behind(EndpointIndex port) const {
    return tree_.hosts[label_[port]];
}

EndpointIndex TreeRouting::receiving_port(EndpointIndex host, SwitchIndex at, Time now) const {
    const EndpointIndex port = second_ports_.empty() ? host : second_ports_[label_[host]];
    const SpanningForest& forest = forest_at(now);
    return is_alive(fabric_.link_to(port), now) &&
                   forest.root_of(fabric_.endpoints()[port].attached_switch) == forest.root_of(at)
               ? port
               : no_index;
}

std::vector<EndpointIndex> TreeRouting::hosts_cut_off() const {
    const Time end = forests_.rbegin()->first;
    const auto piece_of = [&](EndpointIndex host) {
        const EndpointIndex port = sending_port(host, end);
        return is_alive(fabric_.link_to(port), end)
                   ? forest_at(end).root_of(fabric_.endpoints()[port].attached_switch)
                   : no_index;
    };
    std::vector<unsigned> hosts_in(fabric_.switch_count());
    for (const EndpointIndex host : tree_.hosts) {
        if (piece_of(host) != no_index) ++hosts_in[piece_of(host)];
    }
    std::vector<EndpointIndex> outside = tree_.hosts;
    const auto largest = std::ranges::max_element(hosts_in) - hosts_in.begin();
    std::erase_if(outside, [&](EndpointIndex host) { return piece_of(host) == largest; });
    return outside;
}

}  // namespace ibweave
