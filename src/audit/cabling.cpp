#include "audit/cabling.hpp"

#include "audit/commonest.hpp"
#include "audit/missing_cables.hpp"
#include "audit/plan_check.hpp"
#include "demand/nodes.hpp"
#include "fabric/link_slowness.hpp"
#include "support/sequences.hpp"
#include "topology/recognise/classification.hpp"
#include "topology/updown/hierarchy.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>

namespace ibweave {

namespace {

class CablingAuditor {
public:
    CablingAuditor(const Fabric& fabric, std::vector<unsigned> levels)
        : fabric_(fabric), audit_{std::move(levels)} {}

    CablingAudit run(const SwitchGraph& graph, bool is_tree) && {
        find_invalid_lids();
        find_slow_cables();
        find_slow_hosts();
        for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at) find_ports_without_peer(at);
        find_level_cables(is_tree);
        if (is_tree) {
            const std::vector<bool> spines = above_hosts(fabric_, graph, audit_.levels);
            find_hosts_on(spines);
            find_short_leaves(spines);
        }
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
        std::vector<LinkIndex> slow = find_slow_links(fabric_);
        for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at)
            add_cables_of_a_slow_switch(at, slow);
        sort_and_drop_repeats(slow);
        for (const LinkIndex link : slow)
            note(FlawKind::SlowLink, link, describe_slow_link(fabric_, link));
    }

    /// Half of its cables or more are slower than most at their other ends.
    void add_cables_of_a_slow_switch(SwitchIndex at, std::vector<LinkIndex>& slow) const {
        std::vector<LinkIndex> cables;
        std::size_t slow_count = 0;
        float slow_rate = 0;
        for (const Link& link : fabric_.links_of(at)) {
            if (!link.leads_to_switch() || link.peer_switch == at) continue;
            cables.push_back(fabric_.link_index(at, link.port));
            if (!most_cables_are_faster(fabric_, link.peer_switch, link.gigabits)) continue;
            ++slow_count;
            slow_rate = std::max(slow_rate, link.gigabits);
        }
        if (2 * slow_count < cables.size()) return;
        for (const LinkIndex link : cables) {
            if (fabric_.links()[link].gigabits <= slow_rate)
                slow.push_back(std::min(link, fabric_.reverse(link)));
        }
    }

    void find_ports_without_peer(SwitchIndex at) {
        for (const Port port : fabric_.switches()[at].ports_without_peer) {
            const LinkIndex link = fabric_.link_index(at, port);
            note(FlawKind::NoPeer, link,
                 link_name(fabric_, link) + " is up, but nothing was found behind it");
        }
    }

    /// A rate that is usual on only one switch of many is no second generation of hosts.
    void find_slow_hosts() {
        constexpr unsigned many_switches = 4;
        const auto is_rated = [](const Endpoint& port) {
            return port.carries_traffic() && port.rate.known();
        };
        std::map<SwitchIndex, std::map<float, unsigned>> hosts_by_rate;
        for (const Endpoint& port : fabric_.endpoints()) {
            if (is_rated(port)) ++hosts_by_rate[port.attached_switch][port.rate.gigabits()];
        }
        std::map<float, unsigned> switches_by_rate;
        for (const auto& [at, rates] : hosts_by_rate) ++switches_by_rate[commonest(rates)];
        for (const Endpoint& port : fabric_.endpoints()) {
            if (!is_rated(port)) continue;
            const float own = commonest(hosts_by_rate[port.attached_switch]);
            const bool is_alone =
                switches_by_rate[own] == 1 && hosts_by_rate.size() >= many_switches;
            const LinkIndex link = fabric_.link_index(port.attached_switch, port.attached_port);
            if (port.rate.gigabits() <
                (is_alone ? std::max(own, commonest(switches_by_rate)) : own))
                note(FlawKind::SlowLink, link,
                     fmt::format("{} runs at {}, below the hosts beside it",
                                 cable_name(fabric_, link), to_string(port.rate)));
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

    bool leads_up(const Link& link) const {
        return link.leads_to_switch() && level(link.peer_switch) < level(link.owner);
    }

    void find_hosts_on(const std::vector<bool>& spines) {
        for (const EndpointIndex index : hosts_of(fabric_)) {
            if (spines[fabric_.endpoints()[index].attached_switch])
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
    return flaw_names.at(number(kind));
}

CablingAudit audit_cabling(const Fabric& fabric, const Workers& workers, const CablingPlan& plan) {
    const Topology topology(fabric, workers);
    const bool is_meant_so = is_meant_as_a_tree(topology);
    const bool is_tree = fabric.switch_count() > 2 && is_meant_so;
    CablingAudit audit = CablingAuditor(fabric, find_levels(topology.graph(Links::WithoutLateral),
                                                            topology.hierarchy()))
                             .run(topology.graph(), is_tree);
    const auto add = [&](const std::vector<Flaw>& flaws) {
        audit.flaws.insert(audit.flaws.end(), flaws.begin(), flaws.end());
    };
    audit.is_meant_as_a_tree = is_meant_so;
    if (!is_tree) audit.grid = topology.grid();
    audit.has_a_known_shape = is_tree || audit.grid || fabric.switch_count() <= 2;
    if (is_tree)
        add(explain_deviations(fabric, deviations_from_a_tree(fabric, audit.levels)));
    else if (audit.grid)
        add(explain_deviations(fabric, deviations_from_a_grid(fabric, *audit.grid)));
    for (const auto& [port, text] : find_adapters_on_wrong_rails(fabric, Nodes(fabric)))
        audit.flaws.push_back({FlawKind::WrongRail, fabric.link_to(port), text});
    if (!plan.empty()) add(compare_with_plan(fabric, plan));
    std::ranges::stable_sort(audit.flaws, {}, &Flaw::kind);
    return audit;
}

}  // namespace ibweave
