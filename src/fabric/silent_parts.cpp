// Puts back what only seems to be gone.
//
// Idea. A part that does not answer the SM may still forward, and a link that dies leaves Active.
// So the last fabric is followed from each port that is Active with no peer. A switch that is met
// in this way has all its former ports counted as such, since it cannot be asked.
//
// Invariant. A cable is added only if neither end is known to be down or to have another peer.
//
// Cost. A step for each port of the switches that are added, and a look at each endpoint.

#include "fabric/silent_parts.hpp"

#include <map>

namespace ibweave {

namespace {

class Completion {
public:
    Completion(Inventory& found, const Fabric& last) : found_(found), last_(last) {
        for (SwitchIndex at = 0; at < found.switches.size(); ++at)
            index_[found.switches[at].guid] = at;
        for (const Endpoint& port : found.endpoints) endpoints_.insert(port.guid);
    }

    SilentParts run() && {
        // The list of switches grows meanwhile.
        for (SwitchIndex at = 0; at < found_.switches.size(); ++at) {
            const std::optional<SwitchIndex> before = last_.find_switch(found_.switches[at].guid);
            for (const Port port : std::vector(open_ports(at))) {
                if (before) follow({at, port}, last_.link_at(*before, port));
            }
        }
        return std::move(silent_);
    }

private:
    std::vector<Port>& open_ports(SwitchIndex at) { return found_.switches[at].ports_without_peer; }
    bool is_silent(SwitchIndex at) const {
        return silent_.switches.contains(found_.switches[at].guid);
    }

    void follow(SwitchPort near, const Link& link) {
        if (std::ranges::count(open_ports(near.owner), near.port) == 0) return;
        const bool is_added = link.leads_to_switch()
                                  ? add_cable(near, link)
                                  : link.leads_to_endpoint() && add_endpoint(near, link);
        if (is_added || (is_silent(near.owner) && link.is_cabled()))
            std::erase(open_ports(near.owner), near.port);
    }

    bool add_endpoint(SwitchPort near, const Link& link) {
        Endpoint port = last_.endpoints()[link.peer_endpoint];
        if (!is_silent(near.owner) || endpoints_.contains(port.guid)) return false;
        port.attached_switch = near.owner;
        found_.endpoints.push_back(std::move(port));
        return true;
    }

    bool add_cable(SwitchPort near, const Link& link) {
        const SwitchPort far{find_or_add_switch(link.peer_switch), link.peer_port};
        if (std::erase(open_ports(far.owner), far.port) == 0) return false;
        found_.cables.push_back({near, far, link.rate});
        if (is_silent(near.owner) || is_silent(far.owner)) return true;
        for (const auto [at, port] : {near, far})
            silent_.cables.emplace(found_.switches[at].guid, port);
        return true;
    }

    SwitchIndex find_or_add_switch(SwitchIndex before) {
        const Switch& known = last_.switches()[before];
        const auto [place, is_new] = index_.try_emplace(known.guid, found_.switches.size());
        if (!is_new) return place->second;
        silent_.switches.insert(known.guid);
        found_.switches.push_back(known);
        for (const Link& link : last_.links_of(before).subspan(1)) {
            if (link.is_cabled()) open_ports(place->second).push_back(link.port);
        }
        return place->second;
    }

    Inventory& found_;
    const Fabric& last_;
    std::map<Guid, SwitchIndex> index_;
    std::set<Guid> endpoints_;
    SilentParts silent_;
};

}  // namespace

SilentParts add_silent_parts(Inventory& found, const Fabric& last) {
    const auto is_closed = [](const Switch& node) { return node.ports_without_peer.empty(); };
    if (std::ranges::all_of(found.switches, is_closed)) return {};
    return Completion(found, last).run();
}

}  // namespace ibweave
