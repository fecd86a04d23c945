#include "formats/tables/ibdmchk_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ostream>
#include <set>

namespace ibweave {

namespace {

/// ibdmchk takes a line apart at blanks and braces, and joins hosts whose names begin alike.
std::string plain_name(std::string description, Guid guid) {
    std::ranges::replace_if(
        description,
        [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
    return fmt::format("{}_{:x}", description.substr(0, 64), number(guid));
}

std::string cable_end(const Fabric& fabric, const LidMap& lids, EndpointIndex index, Port port) {
    const Endpoint& owner = fabric.endpoints()[index];
    const bool is_switch = owner.kind == EndpointKind::Management;
    // An adapter's number of ports is not known, so it gets as many as any has.
    constexpr unsigned adapter_ports = 4;
    const unsigned ports = is_switch ? fabric.switches()[owner.attached_switch].port_count
                                     : std::max(adapter_ports, number(port));
    return fmt::format(
        "{{ {0} Ports:{1:02X} SystemGUID:{2:016x} NodeGUID:{2:016x} PortGUID:{3:016x} VenID:000000 "
        "DevID:0000 Rev:00000000 {{{4}}} LID:{5:04X} PN:{6:02X} }}",
        is_switch ? "SW" : "CA", ports, number(owner.node_guid), number(owner.guid),
        plain_name(owner.description, owner.node_guid), number(lids.block(index).base),
        number(port));
}

/// ibdmchk knows no rate above QDR, and uses none.
void write_cables(std::ostream& output, const Fabric& fabric, const LidMap& lids) {
    for (const Link& link : fabric.links()) {
        if (link.port == management_port || !link.is_cabled()) continue;
        const EndpointIndex far = link.leads_to_switch()
                                      ? fabric.management_endpoint(link.peer_switch)
                                      : link.peer_endpoint;
        output << cable_end(fabric, lids, fabric.management_endpoint(link.owner), link.port) << ' '
               << cable_end(fabric, lids, far, link.peer_port) << " PHY=4x LOG=ACT SPD=10\n";
    }
}

void write_entries(std::ostream& output, const Fabric& fabric, const Lfts& tables) {
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        output << "dump_ucast_routes: Switch " << to_string(fabric.switches()[at].guid)
               << "\nLID    : Port\n";
        for (Lid lid{1}; lid <= tables.highest_lid(); lid = lid + 1) {
            if (const Port port = tables.entry(at, lid); port != no_port)
                output << fmt::format("0x{:04X} : {:03}\n", number(lid), number(port));
        }
    }
}

/// The format has one SL for each node, so of an adapter's ports only the first is listed.
void write_sls(std::ostream& output, const Fabric& fabric, const LidMap& lids,
               const VlAssignment& vls) {
    std::set<Guid> listed;
    for (const Endpoint& source : fabric.endpoints()) {
        if (!listed.insert(source.node_guid).second) continue;
        const std::string guid = to_string(source.node_guid);
        for (Lid lid{1}; lid <= lids.highest(); lid = lid + 1) {
            if (lids.owner(lid) == no_index) continue;
            output << fmt::format("{} {} {}\n", guid, number(lid),
                                  vls.sl(source.attached_switch,
                                         fabric.endpoints()[lids.owner(lid)].attached_switch));
        }
    }
}

void write_maps(std::ostream& output, const Fabric& fabric, const VlAssignment& vls) {
    for (LinkIndex out = 0; out < fabric.link_count(); ++out) {
        const Link& exit = fabric.links()[out];
        for (const Link& entrance : fabric.links_of(exit.owner)) {
            const LinkIndex in = fabric.link_index(exit.owner, entrance.port);
            output << fmt::format("{} {} {}", to_string(fabric.switches()[exit.owner].guid),
                                  number(entrance.port), number(exit.port));
            for (unsigned sl = 0; sl < sl_count; sl += 2)
                output << fmt::format(" 0x{:x}{:x}", number(vls.vl(in, out, sl)),
                                      number(vls.vl(in, out, sl + 1)));
            output << '\n';
        }
    }
}

}  // namespace

std::vector<OutputFile> ibdmchk_files(const Fabric& fabric, const LidMap& lids, const Lfts& tables,
                                      const VlAssignment& vls) {
    return {
        {"opensm-subnet.lst", [&](std::ostream& output) { write_cables(output, fabric, lids); }},
        {"opensm.fdbs", [&](std::ostream& output) { write_entries(output, fabric, tables); }},
        {"opensm.psl", [&](std::ostream& output) { write_sls(output, fabric, lids, vls); }},
        {"opensm.slvl", [&](std::ostream& output) { write_maps(output, fabric, vls); }}};
}

}  // namespace ibweave
