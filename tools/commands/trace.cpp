#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "formats/text/port_names.hpp"
#include "formats/text/scanner.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/lid_choices.hpp"
#include "tools/common/output.hpp"
#include "verify/multicast_check.hpp"
#include "verify/trace.hpp"
#include "verify/verifier.hpp"

namespace ibweave {

namespace {

struct TraceOptions {
    FabricSource fabric;
    TableSource tables;
    std::string source;
    std::string destination;
    std::string group;
    bool select_path = false;
    bool json = false;
};

/// What is printed, for a route and a tree alike.
struct Trace {
    EndpointIndex source = no_index;
    Lid lid = no_lid;
    std::vector<Copy> hops;
    bool sound = false;
    std::string outcome;
    unsigned sl = 0;
    std::vector<Vl> vls;  ///< By hop; empty if there is only one.
};

Trace follow_route(const TraceOptions& options, const Fabric& fabric, const TableSet& tables) {
    if (options.destination.empty())
        throw InputError("name a SOURCE and a DESTINATION, or a --group");
    const PortNames names(fabric, tables.lids);
    const EndpointIndex source =
        names.find(options.source, PortNames::Switches::ByAnyPart).endpoint;
    auto [destination, lid] = names.find(options.destination, PortNames::Switches::ByAnyPart);
    if (lid == no_lid)
        throw RoutingError(endpoint_name(fabric, destination) + " has no LID in these tables");
    if (options.select_path) {
        if (!tables.path_selection && !is_a_cache(options.tables.directory))
            throw InputError("--select-path needs --tables, from route --out or the SM's cache");
        if (!tables.path_selection) warn_of_base_lids(tables.lids);
        lid = tables.path_selection
                  ? select_lid(*tables.path_selection, tables.lids, source, destination)
                  : tables.lids.block(destination).base;
    }
    const Route route = trace_route(fabric, tables.lids, tables.unicast,
                                    fabric.endpoints()[source].attached_switch, lid);
    Trace trace{.source = source,
                .lid = lid,
                .sound = route.ending == Route::Ending::Arrived,
                .outcome = "the packet " + describe_ending(fabric, route),
                .sl = tables.vls.sl(fabric.endpoints()[source].attached_switch,
                                    fabric.endpoints()[destination].attached_switch)};
    for (const LinkIndex link : route.links) trace.hops.push_back({link});
    return trace;
}

/// What the tree that a source uses has to deliver.
struct TracedGroup {
    Group group;
    bool members_known = true;
    std::size_t outsiders = 0;  ///< Receivers that belong only to groups merged with this one.
};

/// Without a source, that of the group's first sender.
TracedGroup find_traced_group(const std::string& name, std::optional<EndpointIndex> source,
                              const Fabric& fabric, const TableSet& tables) {
    const auto lid = as_multicast_lid(name);
    const Channel* found = nullptr;
    std::size_t members = 0;
    for (std::size_t index = 0; index < tables.groups.size(); ++index) {
        const auto& [group, channels] = tables.groups[index];
        for (const Channel& channel : channels) {
            if (channel.lid != lid && (channel.spare || label_of(group, index) != name)) continue;
            if (found != nullptr &&
                !(source && std::ranges::binary_search(channel.senders, *source)))
                continue;
            found = &channel;
            members = group.receivers.size();
        }
    }
    if (found != nullptr) {
        Group served = groups_by_tree(tables.groups).at(found->tree);
        served.senders = found->senders;
        return {served, true, served.receivers.size() - members};
    }
    if (lid && tables.multicast.contains(*lid))
        return {group_in_masks(fabric, *lid, tables.multicast.at(*lid)), false};
    throw InputError("the tables have no group {}", quote(name));
}

std::string describe_delivery(const TracedGroup& served) {
    if (!served.members_known) return "no port gets two copies; lost ones need --groups";
    if (served.outsiders == 0) return "each receiver gets one copy";
    return fmt::format(
        "each receiver gets one copy, and so do {} ports of groups merged with this one",
        served.outsiders);
}

Trace follow_tree(const TraceOptions& options, const std::string& name, const Fabric& fabric,
                  const TableSet& tables) {
    std::optional<EndpointIndex> source;
    if (!options.source.empty())
        source = PortNames(fabric, tables.lids)
                     .find(options.source, PortNames::Switches::ByAnyPart)
                     .endpoint;
    TracedGroup served = find_traced_group(name, source, fabric, tables);
    Group& group = served.group;
    if (!source && group.senders.empty())
        throw InputError("the group has no sender; name a SOURCE");
    group.senders = {source ? *source : group.senders.front()};
    const MulticastTree& tree = masks_on(tables, group.lid);
    Faults faults;
    flood_group(fabric, group, tree, faults);
    // One LID may serve several trees, and a tree may run one way only.
    if (!served.members_known)
        std::erase_if(faults,
                      [](const Fault& fault) { return fault.kind == FaultKind::MulticastLoss; });
    return {.source = group.senders.front(),
            .lid = group.lid,
            .hops = trace_tree(fabric, tree, group.senders.front()),
            .sound = faults.empty(),
            .outcome = faults.empty() ? describe_delivery(served) : faults.front().example,
            .sl = group.sl};
}

/// A switch's copies follow the one that reached it.
void add_vls(const Fabric& fabric, const VlAssignment& vls, Trace& trace) {
    const Endpoint& source = fabric.endpoints()[trace.source];
    std::map<SwitchIndex, Port> entrances{{source.attached_switch, source.attached_port}};
    for (const Copy& hop : trace.hops) {
        const Link& link = fabric.links()[hop.link];
        trace.vls.push_back(
            vls.vl(fabric.link_index(link.owner, entrances[link.owner]), hop.link, trace.sl));
        entrances[link.peer_switch] = link.peer_port;
    }
}

std::string far_end(const Fabric& fabric, LinkIndex index) {
    const Link& link = fabric.links()[index];
    if (link.leads_to_switch()) return link_name(fabric, fabric.reverse(index));
    return link.leads_to_endpoint() ? endpoint_name(fabric, link.peer_endpoint) : "nothing";
}

void print_trace(const Fabric& fabric, const Trace& trace) {
    print("from {0} to LID {1} ({1:#06x}){2}\n", endpoint_name(fabric, trace.source),
          number(trace.lid), trace.vls.empty() ? "" : fmt::format(" on SL {}", trace.sl));
    for (std::size_t index = 0; index < trace.hops.size(); ++index) {
        const Copy& hop = trace.hops[index];
        std::cout << std::string(2 * std::size_t{hop.depth + 1}, ' ') << link_name(fabric, hop.link)
                  << " -> " << far_end(fabric, hop.link)
                  << (trace.vls.empty() ? "" : fmt::format(", VL {}", number(trace.vls[index])))
                  << (hop.repeat ? ", again\n" : "\n");
    }
    std::cout << trace.outcome << '\n';
}

Json trace_json(const Fabric& fabric, const Trace& trace) {
    Json hops = Json::array();
    for (std::size_t index = 0; index < trace.hops.size(); ++index) {
        hops.push_back(link_json(fabric, trace.hops[index].link));
        hops.back()["lane"] = trace.vls.empty() ? 0 : number(trace.vls[index]);
    }
    return {{"source", to_string(fabric.endpoints()[trace.source].guid)},
            {"lid", number(trace.lid)},
            {"sl", trace.sl},
            {"sound", trace.sound},
            {"outcome", trace.outcome},
            {"hops", hops}};
}

ExitCode trace(const TraceOptions& options) {
    const Fabric fabric = load_fabric(options.fabric);
    const TableSet tables = load_tables(options.tables, fabric);
    const std::string& group =
        as_multicast_lid(options.destination) ? options.destination : options.group;
    Trace result = group.empty() ? follow_route(options, fabric, tables)
                                 : follow_tree(options, group, fabric, tables);
    if (tables.vls.count > 1) add_vls(fabric, tables.vls, result);
    if (options.json)
        print_json(trace_json(fabric, result));
    else
        print_trace(fabric, result);
    return result.sound ? ExitCode::Sound : ExitCode::Faulty;
}

}  // namespace

void add_trace_command(Commands& commands) {
    auto [command, options] =
        commands.add(trace, "trace", "Show one route, or one group's tree, hop by hop");
    add_fabric(command, options.fabric, options.json);
    add_text(command, "SOURCE", options.source, "PORT", "A GUID, LID or description");
    auto* destination = add_text(command, "DESTINATION", options.destination, "PORT",
                                 "Likewise, or a multicast LID");
    add_tables(command, options.tables);
    auto* group = add_text(command, "--group", options.group, "NAME|LID", "Show this group's tree")
                      ->excludes(destination);
    command
        .add_flag("--select-path", options.select_path, "Use the LID offset meant for this source")
        ->excludes(group);
}

}  // namespace ibweave
