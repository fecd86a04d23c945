#include "tools/report/page_data.hpp"

#include "fabric/link_slowness.hpp"
#include "support/text.hpp"
#include "tools/report/assessment_output.hpp"

#include <resolv.h>
#include <zlib.h>
#include <algorithm>
#include <cmath>

namespace ibweave {

namespace {

std::string deflated_in_base64(const std::vector<Port>& entries) {
    uLongf size = compressBound(entries.size());
    std::vector<Bytef> deflated(size);
    if (compress(deflated.data(), &size, reinterpret_cast<const Bytef*>(entries.data()),
                 entries.size()) != Z_OK)
        throw std::bad_alloc();
    std::string text((size + 2) / 3 * 4 + 1, '\0');
    text.resize(b64_ntop(deflated.data(), size, text.data(), text.size()));
    return text;
}

/// Each host's column of entries, in the order of the list of hosts.
void add_routes(const Fabric& fabric, const TableSet& tables, Json& view) {
    std::vector<Port> entries;
    view["lids"] = Json::array();
    for (EndpointIndex index = 0; index < fabric.endpoint_count(); ++index) {
        if (!fabric.endpoints()[index].carries_traffic()) continue;
        const Lid lid = tables.lids.block(index).base;
        view["lids"].push_back(number(lid));
        std::ranges::copy(tables.unicast.column(lid), std::back_inserter(entries));
    }
    view["entries"] = deflated_in_base64(entries);
}

Json trees_json(const TableSet& tables) {
    std::map<Lid, std::string> names;
    for (const RoutedGroup& routed : tables.groups) {
        for (const Channel& channel : routed.channels)
            names.emplace(channel.lid, escape(routed.group.name));
    }
    Json trees = Json::array();
    for (const auto& [lid, tree] : tables.multicast) {
        std::vector<unsigned> ports;
        for (const SwitchPort bit : tree) ports.insert(ports.end(), {bit.owner, number(bit.port)});
        trees.push_back({{"lid", number(lid)}, {"name", names[lid]}, {"ports", ports}});
    }
    return trees;
}

Json view_json(const AssessedTables& assessed, const char* name) {
    const Assessment& assessment = assessed.assessment;
    const Json summary = assessment_json(assessment);
    Json view{{"name", name},
              {"faults", summary["faults"]},
              {"warnings", summary["warnings"]},
              {"loads", nullptr},
              {"trees", trees_json(assessed.tables)}};
    add_routes(assessment.fabric, assessed.tables, view);
    if (!assessment.balance) return view;
    const std::vector<float> slowness = link_slowness(assessment.fabric, !assessment.weighs_rates);
    std::vector<std::uint64_t> routes;
    std::vector<std::int64_t> loads;
    for (const LinkIndex cable : cables_between_switches(assessment.fabric)) {
        for (const LinkIndex link : {cable, assessment.fabric.reverse(cable)}) {
            routes.push_back(assessment.balance->routes_on_link[link]);
            loads.push_back(std::llround(static_cast<double>(routes.back()) * slowness[link]));
        }
    }
    view["routes"] = routes;
    view["loads"] = loads;
    return view;
}

void add_parts(const Fabric& fabric, const CablingAudit& cabling, Json& data) {
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        const Switch& node = fabric.switches()[at];
        data["switches"].push_back(
            Json::array({escape(node.description), to_string(node.guid), cabling.levels[at]}));
    }
    for (const Endpoint& host : fabric.endpoints()) {
        if (host.carries_traffic())
            data["hosts"].push_back(
                Json::array({escape(host.description), to_string(host.guid), host.attached_switch,
                             number(host.attached_port)}));
    }
    for (const LinkIndex index : cables_between_switches(fabric)) {
        const Link& link = fabric.links()[index];
        data["cables"].push_back(Json::array({link.owner, number(link.port), link.peer_switch,
                                              number(link.peer_port), to_string(link.rate)}));
    }
}

}  // namespace

Json page_data(const Audit& audit, const std::string& title) {
    Json data{{"title", escape(title)}};
    for (const char* list : {"switches", "hosts", "cables", "views", "figures", "findings"})
        data[list] = Json::array();
    add_parts(audit.fabric, audit.cabling, data);
    if (audit.theirs) data["views"].push_back(view_json(*audit.theirs, "These tables"));
    if (audit.ours) data["views"].push_back(view_json(*audit.ours, "ibweave"));
    for (const auto& [label, theirs, ours] : contrast(audit)) {
        Json row = Json::array({label});
        if (audit.theirs) row.push_back(theirs);
        if (audit.ours) row.push_back(ours);
        data["figures"].push_back(std::move(row));
    }
    for (const Flaw& flaw : audit.cabling.flaws) {
        const Link& link = audit.fabric.links()[flaw.link];
        data["findings"].push_back(
            Json::array({to_string(flaw.kind), flaw.text, link.owner, number(link.port)}));
    }
    return data;
}

}  // namespace ibweave
