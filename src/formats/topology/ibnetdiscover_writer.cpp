#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>

#include "formats/text/node_description.hpp"
#include "formats/topology/ibnetdiscover.hpp"

namespace ibweave {

namespace {

std::string node_name(const Endpoint& port) {
    const bool is_router = port.kind == EndpointKind::Router;
    const char letter = port.kind == EndpointKind::Management ? 'S' : is_router ? 'R' : 'H';
    return fmt::format("\"{}-{:016x}\"", letter, number(port.node_guid));
}

std::string peer_remark(const Endpoint& peer, Rate rate) {
    return fmt::format("\"{}\" lid {} {}", dumped_description(peer.description), number(peer.lid),
                       to_string(rate));
}

std::string identifiers(Guid node_guid) {
    return fmt::format("\nvendid=0x0\ndevid=0x0\nsysimgguid={:#x}\n", number(node_guid));
}

const Endpoint& port_zero_of(const Fabric& fabric, SwitchIndex at) {
    return fabric.endpoints()[fabric.management_endpoint(at)];
}

void write_switch(std::ostream& output, const Fabric& fabric, SwitchIndex at) {
    const Switch& node = fabric.switches()[at];
    output << identifiers(node.guid)
           << fmt::format(
                  "switchguid={:#x}({:x})\nSwitch\t{} {}\t\t# \"{}\" {} port 0 lid {} lmc {}\n",
                  number(node.guid), number(node.port_guid), node.port_count,
                  node_name(port_zero_of(fabric, at)), dumped_description(node.description),
                  node.enhanced_port_zero ? "enhanced" : "base", number(node.lid), node.lmc);
    for (const Link& link : fabric.links_of(at).subspan(1)) {
        if (!link.leads_to_switch() && !link.leads_to_endpoint()) continue;
        const Endpoint& peer = link.leads_to_switch() ? port_zero_of(fabric, link.peer_switch)
                                                      : fabric.endpoints()[link.peer_endpoint];
        output << fmt::format(
            "[{}]\t{}[{}]{}\t\t# {}\n", number(link.port), node_name(peer), number(link.peer_port),
            link.leads_to_switch() ? "" : fmt::format("({:x}) ", number(peer.guid)),
            peer_remark(peer, link.rate));
    }
}

void write_adapter(std::ostream& output, const Fabric& fabric,
                   std::span<const Endpoint* const> ports) {
    const Endpoint& node = *std::ranges::max(ports, {}, &Endpoint::node_port);
    const bool is_router = node.kind == EndpointKind::Router;
    output << identifiers(node.node_guid)
           << fmt::format("{}guid={:#x}\n{}\t{} {}\t\t# \"{}\"\n", is_router ? "rt" : "ca",
                          number(node.node_guid), is_router ? "Rt" : "Ca", number(node.node_port),
                          node_name(node), dumped_description(node.description));
    for (const Endpoint* port : ports) {
        const Endpoint& peer = port_zero_of(fabric, port->attached_switch);
        output << fmt::format("[{}]({:x}) \t{}[{}]\t\t# lid {} lmc {} {}\n",
                              number(port->node_port), number(port->guid), node_name(peer),
                              number(port->attached_port), number(port->lid), port->lmc,
                              peer_remark(peer, port->rate));
    }
}

}  // namespace

void write_ibnetdiscover(std::ostream& output, const Fabric& fabric) {
    output << "#\n# Topology file: written by ibweave\n#\n";
    // Adapters come first, because ibsim attaches its clients to the first node of the file.
    std::map<Guid, std::vector<const Endpoint*>> ports_of_node;
    for (const Endpoint& port : fabric.endpoints()) {
        if (port.kind != EndpointKind::Management) ports_of_node[port.node_guid].push_back(&port);
    }
    for (const Endpoint& port : fabric.endpoints()) {
        if (const auto node = ports_of_node.extract(port.node_guid))
            write_adapter(output, fabric, node.mapped());
    }
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) write_switch(output, fabric, at);
}

}  // namespace ibweave
