// Decides which parts leave the service.
//
// Idea. The switches fall into pieces, joined by the cables that may still be used. The piece with
// the most hosts stays usable. A drain is taken only if that piece keeps all hosts, if need be
// with the help of poor cables.
//
// Invariant. The usable switches are connected, and have all the hosts.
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
    explicit Excluder(const Fabric& fabric)
        : fabric_(fabric), cables_(cables_between_switches(fabric)), marks_(fabric.link_count()) {}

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
            if (is_unplugged || (port.carries_traffic() && !piece[port.attached_switch]))
                hosts.push_back(host);
        }
        return hosts;
    }

    const Fabric& fabric_;
    std::vector<LinkIndex> cables_;
    std::vector<EndpointIndex> lost_;
    std::vector<int> marks_;  ///< By link. Port 0 stands for its switch.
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

}  // namespace

bool Exclusion::is_empty() const {
    return std::ranges::count(switches, true) + std::ranges::count(links, true) == 0;
}

Exclusion exclude(const Fabric& fabric, std::span<Drain* const> drains, const PoorCables& poor) {
    if (drains.empty() && poor.unreliable.empty() && poor.stuck.empty()) return {};
    Excluder excluder(fabric);
    std::vector<LinkIndex> links = links_at(fabric, poor.stuck);
    for (const LinkIndex link : links) excluder.mark(link, 1);
    excluder.accept_losses();
    for (const Drain* drain : drains) excluder.mark(drain->link, 1);
    if (!excluder.objection().empty()) refuse_those_that_cut_off(excluder, drains);
    for (const LinkIndex link : links) excluder.mark(link, -1);
    // Hosts that have only stuck cables still get routes, which those cables may yet serve.
    for (Drain* drain : excluder.parts_hosts() ? drains : std::span<Drain* const>()) {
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
