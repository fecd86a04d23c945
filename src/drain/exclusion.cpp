// Decides which parts leave the service.
//
// Idea. The switches fall into pieces, joined by the cables that may still be used. The piece with
// the most hosts stays usable. A drain is taken only if that piece keeps all hosts, if need be
// with the help of poor cables.
//
// Invariant. The usable switches are connected. They have all the hosts, except those on or behind
// a sick switch.
//
// Cost. A pass over the links, and one for each drain if some drain has to be refused.

#include "drain/exclusion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/disjoint_sets.hpp"

namespace ibweave {

namespace {

constexpr std::size_t most_hosts_named = 64;

class Excluder {
public:
    /// If all switches are sick, there is no way round them.
    Excluder(const Fabric& fabric, std::span<const SwitchIndex> sick)
        : fabric_(fabric),
          cables_(cables_between_switches(fabric)),
          marks_(fabric.link_count()),
          is_served_(fabric.switch_count(), true) {
        if (sick.empty() || sick.size() == fabric.switch_count()) return;
        for (const SwitchIndex at : sick) mark(fabric.link_index(at, management_port), 1);
        is_served_ = main_piece(pieces());
    }

    /// Whether only sick switches lead to some healthy one with hosts. Before any other mark.
    bool has_stranded_hosts() const {
        for (SwitchIndex at = 0; at < is_served_.size(); ++at) {
            if (!is_served_[at] && !is_marked(at) && fabric_.hosts_on(at) > 0) return true;
        }
        return false;
    }

    /// A part may be named twice, so the marks are counted.
    void mark(LinkIndex link, int step) {
        marks_[link] += step;
        if (fabric_.links()[link].leads_to_switch()) marks_[fabric_.reverse(link)] += step;
    }

    /// The hosts that the marks cut off by now are no objection to further ones.
    void accept_losses() { lost_ = hosts_outside(main_piece(pieces())); }

    bool parts_hosts() const { return !hosts_outside(main_piece(pieces())).empty(); }

    /// Empty if the marked parts can all go.
    std::string objection() const {
        const std::vector<bool> kept = main_piece(pieces());
        if (std::ranges::count(kept, true) == 0) return "no switch would be left";
        std::vector<EndpointIndex> hosts;
        std::ranges::set_difference(hosts_outside(kept), lost_, std::back_inserter(hosts));
        if (hosts.empty()) return {};
        std::vector<std::string> names;
        for (const EndpointIndex host :
             std::span(hosts).first(std::min(hosts.size(), most_hosts_named)))
            names.push_back(endpoint_name(fabric_, host));
        return fmt::format("it would cut off {} host{}: {}{}", hosts.size(),
                           hosts.size() > 1 ? "s" : "", fmt::join(names, ", "),
                           hosts.size() > names.size() ? ", ..." : "");
    }

    /// Marks the `links`, but for those between pieces if the hosts would otherwise be parted.
    void mark_unless_needed(std::span<const LinkIndex> links) {
        for (const LinkIndex link : links) mark(link, 1);
        DisjointSets parted = pieces();
        if (hosts_outside(main_piece(parted)).empty()) return;
        for (const LinkIndex link : links) {
            const Link& cable = fabric_.links()[link];
            if (parted.leader(cable.owner) != parted.leader(cable.peer_switch)) mark(link, -1);
        }
    }

    Exclusion result() const {
        Exclusion exclusion{main_piece(pieces()), {marks_.begin(), marks_.end()}};
        exclusion.switches.flip();
        return exclusion;
    }

private:
    bool is_marked(SwitchIndex at) const {
        return marks_[fabric_.link_index(at, management_port)] > 0;
    }

    DisjointSets pieces() const {
        DisjointSets joined(fabric_.switch_count());
        for (const LinkIndex cable : cables_) {
            const Link& link = fabric_.links()[cable];
            if (marks_[cable] == 0 && !is_marked(link.owner) && !is_marked(link.peer_switch))
                joined.join(link.owner, link.peer_switch);
        }
        return joined;
    }

    /// By switch: whether it is in the piece with the most hosts, or else the most switches.
    std::vector<bool> main_piece(DisjointSets joined) const {
        std::vector<std::pair<unsigned, unsigned>> sizes(fabric_.switch_count());
        for (SwitchIndex at = 0; at < sizes.size(); ++at) {
            if (is_marked(at)) continue;
            sizes[joined.leader(at)].first += fabric_.hosts_on(at);
            ++sizes[joined.leader(at)].second;
        }
        const auto leader = std::ranges::max_element(sizes) - sizes.begin();
        std::vector<bool> is_in(sizes.size());
        for (SwitchIndex at = 0; at < sizes.size(); ++at)
            is_in[at] = !is_marked(at) && joined.leader(at) == leader;
        return is_in;
    }

    std::vector<EndpointIndex> hosts_outside(const std::vector<bool>& piece) const {
        std::vector<EndpointIndex> hosts;
        for (EndpointIndex host = 0; host < fabric_.endpoint_count(); ++host) {
            const Endpoint& port = fabric_.endpoints()[host];
            const bool is_unplugged =
                port.kind != EndpointKind::Management && marks_[fabric_.link_to(host)] > 0;
            const bool is_left_out =
                is_served_[port.attached_switch] && !piece[port.attached_switch];
            if (is_unplugged || (port.carries_traffic() && is_left_out)) hosts.push_back(host);
        }
        return hosts;
    }

    const Fabric& fabric_;
    std::vector<LinkIndex> cables_;
    std::vector<EndpointIndex> lost_;
    std::vector<int> marks_;       ///< By link. Port 0 stands for its switch.
    std::vector<bool> is_served_;  ///< By switch: whether the sick ones leave it usable.
};

std::vector<LinkIndex> links_at(const Fabric& fabric, const CableEnds& ends) {
    std::vector<LinkIndex> links;
    for (const CableEnd& end : ends) links.push_back(find_cable_end(fabric, end));
    std::erase(links, no_index);
    return links;
}

void refuse_those_that_cut_off(Excluder& excluder, std::span<Drain* const> drains) {
    for (const Drain* drain : drains) excluder.mark(drain->link, -1);
    for (Drain* drain : drains) {
        excluder.mark(drain->link, 1);
        drain->cause = excluder.objection();
        if (drain->cause.empty()) continue;
        drain->state = Drain::State::Refused;
        excluder.mark(drain->link, -1);
    }
}

bool touches(const Fabric& fabric, LinkIndex link, LinkIndex part) {
    const Link& used = fabric.links()[link];
    const Link& named = fabric.links()[part];
    if (named.port == management_port)
        return used.owner == named.owner || used.peer_switch == named.owner;
    return link == part || (used.leads_to_switch() && fabric.reverse(link) == part);
}

std::string describe_pin(const Fabric& fabric, const Link& pin) {
    if (fabric.has_unknown_peer({pin.owner, pin.port}))
        return fmt::format("a node that does not answer is behind {}, which is Active",
                           link_name(fabric, fabric.link_index(pin.owner, pin.port)));
    return fmt::format("switch {} does not answer, and its hosts still use it",
                       switch_name(fabric, pin.owner));
}

/// Returns the drains that are left.
std::vector<Drain*> refuse_those_the_sick_need(const Fabric& fabric, std::span<Drain* const> drains,
                                               const PoorCables& poor, bool has_stranded_hosts) {
    std::vector<Drain*> left;
    for (Drain* drain : drains) {
        const auto pin = std::ranges::find_if(
            poor.pinned, [&](LinkIndex link) { return touches(fabric, link, drain->link); });
        if (pin == poor.pinned.end() && !has_stranded_hosts) {
            left.push_back(drain);
            continue;
        }
        drain->state = Drain::State::Refused;
        drain->cause = has_stranded_hosts
                           ? "some hosts are reached only through switches that do not answer"
                           : describe_pin(fabric, fabric.links()[*pin]);
    }
    return left;
}

}  // namespace

bool Exclusion::is_empty() const {
    return std::ranges::count(switches, true) + std::ranges::count(links, true) == 0;
}

Exclusion exclude(const Fabric& fabric, std::span<Drain* const> asked, const PoorCables& poor) {
    if (asked.empty() && poor.unreliable.empty() && poor.stuck.empty() && poor.sick.empty())
        return {};
    Excluder excluder(fabric, poor.sick);
    const std::vector<Drain*> drains =
        refuse_those_the_sick_need(fabric, asked, poor, excluder.has_stranded_hosts());
    std::vector<LinkIndex> links = links_at(fabric, poor.stuck);
    for (const LinkIndex link : links) excluder.mark(link, 1);
    excluder.accept_losses();
    for (const Drain* drain : drains) excluder.mark(drain->link, 1);
    if (!excluder.objection().empty()) refuse_those_that_cut_off(excluder, drains);
    for (const LinkIndex link : links) excluder.mark(link, -1);
    // Hosts that have only stuck cables still get routes, which those cables may yet serve.
    for (Drain* drain : excluder.parts_hosts() ? drains : std::vector<Drain*>()) {
        if (drain->state != Drain::State::Drained) continue;
        drain->state = Drain::State::Refused;
        drain->cause = "it would cut off hosts whose cables are not Active yet";
        excluder.mark(drain->link, -1);
    }
    std::ranges::copy(links_at(fabric, poor.unreliable), std::back_inserter(links));
    excluder.mark_unless_needed(links);
    return excluder.result();
}

}  // namespace ibweave
