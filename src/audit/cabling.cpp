#include "audit/cabling.hpp"

#include "metrics/balance.hpp"
#include "support/sequences.hpp"
#include "topology/recognise/classification.hpp"
#include "topology/updown/hierarchy.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <map>

namespace ibweave {

namespace {

/// Of equally common values, the greatest.
template <typename Value>
Value commonest(const std::map<Value, unsigned>& counts) {
    return std::max_element(
               counts.rbegin(), counts.rend(),
               [](const auto& one, const auto& other) { return one.second < other.second; })
        ->first;
}

class CablingAuditor {
public:
    CablingAuditor(const Fabric& fabric, std::vector<unsigned> levels)
        : fabric_(fabric), audit_{std::move(levels)} {}

    CablingAudit run(bool is_tree) && {
        find_invalid_lids();
        find_slow_cables();
        for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at) find_slow_hosts(at);
        find_level_cables(is_tree);
        if (is_tree) {
            const std::vector<bool> spines = find_spines();
            find_hosts_on(spines);
            find_short_leaves(spines);
        }
        std::ranges::stable_sort(audit_.flaws, {}, &Flaw::kind);
        return std::move(audit_);
    }

private:
    void note(FlawKind kind, LinkIndex link, std::string text) {
        audit_.flaws.push_back({kind, link, std::move(text)});
    }
    unsigned level(SwitchIndex at) const { return audit_.levels[at]; }

    /// Says what is wrong with a port's LIDs, or else enters it as their owner.
    std::string claim_lids(EndpointIndex index, std::vector<EndpointIndex>& owners) const {
        const Endpoint& port = fabric_.endpoints()[index];
        const unsigned size = 1U << port.lmc;
        if (port.lid == no_lid) return "no LID";
        if (port.lid > last_unicast_lid)
            return fmt::format("LID {}, which is not a unicast LID", number(port.lid));
        if (number(port.lid) % size != 0)
            return fmt::format("LID {}, which does not suit LMC {}", number(port.lid), port.lmc);
        for (unsigned lid = number(port.lid); lid < number(port.lid) + size; ++lid) {
            if (owners[lid] != no_index)
                return fmt::format("LID {}, as has {}", lid, endpoint_name(fabric_, owners[lid]));
            owners[lid] = index;
        }
        return "";
    }

    void find_invalid_lids() {
        const auto ports = fabric_.endpoints();
        if (std::ranges::all_of(ports, [](const Endpoint& port) { return port.lid == no_lid; }))
            return;  // No SM has run yet.
        std::vector<EndpointIndex> owners(number(first_multicast_lid), no_index);
        for (EndpointIndex index = 0; index < ports.size(); ++index) {
            if (const std::string flaw = claim_lids(index, owners); !flaw.empty())
                note(FlawKind::InvalidLid, fabric_.link_to(index),
                     endpoint_name(fabric_, index) + " has " + flaw);
        }
    }

    void find_slow_cables() {
        for (const LinkIndex link : find_slow_links(fabric_))
            note(FlawKind::SlowLink, link, describe_slow_link(fabric_, link));
    }

    void find_slow_hosts(SwitchIndex at) {
        std::vector<EndpointIndex> hosts;
        std::map<float, unsigned> hosts_by_rate;
        for (EndpointIndex index = fabric_.management_endpoint(at);
             index < fabric_.end_of_endpoints(at); ++index) {
            const Endpoint& port = fabric_.endpoints()[index];
            if (!port.carries_traffic() || !port.rate.known()) continue;
            hosts.push_back(index);
            ++hosts_by_rate[port.rate.gigabits()];
        }
        for (const EndpointIndex index : hosts) {
            const Endpoint& port = fabric_.endpoints()[index];
            if (port.rate.gigabits() < commonest(hosts_by_rate))
                note(
                    FlawKind::SlowLink, fabric_.link_to(index),
                    fmt::format("{} runs at {}, below the hosts beside it",
                                cable_name(fabric_, fabric_.link_to(index)), to_string(port.rate)));
        }
    }

    void find_level_cables(bool is_tree) {
        for (const LinkIndex index : cables_between_switches(fabric_)) {
            const Link& link = fabric_.links()[index];
            if (link.owner == link.peer_switch)
                note(FlawKind::Loopback, index,
                     fmt::format("{} is cabled to port {} of the same switch",
                                 link_name(fabric_, index), number(link.peer_port)));
            else if (is_tree && level(link.owner) == level(link.peer_switch))
                note(FlawKind::LinkWithinLevel, index,
                     cable_name(fabric_, index) + " joins two switches of one level");
        }
    }

    /// By switch: whether some switch below it has hosts.
    std::vector<bool> find_spines() const {
        std::vector bottom_up = indices(fabric_.switch_count());
        std::ranges::sort(bottom_up, std::greater{}, [&](SwitchIndex at) { return level(at); });
        std::vector<bool> spines(fabric_.switch_count());
        for (const SwitchIndex at : bottom_up) {
            if (!spines[at] && fabric_.hosts_on(at) == 0) continue;
            for (const Link& link : fabric_.links_of(at)) {
                if (leads_up(link)) spines[link.peer_switch] = true;
            }
        }
        return spines;
    }

    bool leads_up(const Link& link) const {
        return link.leads_to_switch() && level(link.peer_switch) < level(link.owner);
    }

    void find_hosts_on(const std::vector<bool>& spines) {
        for (EndpointIndex index = 0; index < fabric_.endpoint_count(); ++index) {
            const Endpoint& port = fabric_.endpoints()[index];
            if (port.carries_traffic() && spines[port.attached_switch])
                note(FlawKind::HostOnSpine, fabric_.link_to(index),
                     fmt::format("{} is on {}, above the leaves", endpoint_name(fabric_, index),
                                 link_name(fabric_, fabric_.link_to(index))));
        }
    }

    void find_short_leaves(const std::vector<bool>& spines) {
        std::map<SwitchIndex, unsigned> uplinks;
        std::map<unsigned, unsigned> leaves_by_uplinks;
        for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at) {
            if (spines[at] || fabric_.hosts_on(at) == 0) continue;
            for (const Link& link : fabric_.links_of(at)) uplinks[at] += leads_up(link) ? 1 : 0;
            ++leaves_by_uplinks[uplinks[at]];
        }
        for (const auto& [at, count] : uplinks) {
            if (const unsigned usual = commonest(leaves_by_uplinks); count < usual)
                note(FlawKind::ShortOfUplinks, fabric_.link_index(at, management_port),
                     fmt::format("{} has {} of the usual {} uplinks, for {} host ports",
                                 switch_name(fabric_, at), count, usual, fabric_.hosts_on(at)));
        }
    }

    const Fabric& fabric_;
    CablingAudit audit_;
};

}  // namespace

std::string_view to_string(FlawKind kind) {
    constexpr std::array names{"invalid_lid",   "short_of_uplinks",  "slow_link",
                               "host_on_spine", "link_within_level", "loopback"};
    return names.at(number(kind));
}

std::string describe_slow_link(const Fabric& fabric, LinkIndex link) {
    return fmt::format("{} runs at {}, below the links around it", cable_name(fabric, link),
                       to_string(fabric.links()[link].rate));
}

CablingAudit audit_cabling(const Fabric& fabric, const Workers& workers) {
    const Topology topology(fabric, workers);
    return CablingAuditor(fabric,
                          find_levels(topology.graph(Links::WithoutLateral), topology.hierarchy()))
        .run(fabric.switch_count() > 2 && is_meant_as_a_tree(topology));
}

}  // namespace ibweave
