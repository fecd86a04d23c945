#include "tools/report/page_data.hpp"

#include "fabric/link_slowness.hpp"
#include "support/text.hpp"
#include "tools/report/assessment_output.hpp"
#include "tools/report/job_output.hpp"

#include <resolv.h>
#include <zlib.h>
#include <algorithm>
#include <cmath>
#include <filesystem>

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

/// The column of entries for each host, in the order of the list of hosts, and then for each
/// switch.
void add_routes(const Fabric& fabric, const TableSet& tables, Json& view) {
    std::vector<Port> entries;
    const auto add_column = [&](EndpointIndex index) {
        const Lid lid = tables.lids.block(index).base;
        view["lids"].push_back(number(lid));
        std::ranges::copy(tables.unicast.column(lid), std::back_inserter(entries));
    };
    for (EndpointIndex index = 0; index < fabric.endpoint_count(); ++index) {
        if (fabric.endpoints()[index].carries_traffic()) add_column(index);
    }
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at)
        add_column(fabric.management_endpoint(at));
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

Json page_jobs_json(const Assessment& assessment) {
    Json jobs = Json::array();
    for (std::size_t index = 0; index < assessment.paces.size(); ++index) {
        std::vector<unsigned> ports;
        for (const LinkIndex link : assessment.paces[index].links)
            ports.insert(ports.end(), {assessment.fabric.links()[link].owner,
                                       number(assessment.fabric.links()[link].port)});
        jobs.push_back({{"name", escape(assessment.jobs[index].name)},
                        {"lines", describe_job(assessment, index)},
                        {"ports", ports}});
    }
    return jobs;
}

Json view_json(const AssessedTables& assessed, const char* name) {
    const Assessment& assessment = assessed.assessment;
    const Json summary = assessment_json(assessment);
    Json view{{"name", name},
              {"faults", summary["faults"]},
              {"warnings", summary["warnings"]},
              {"loads", nullptr},
              {"jobs", page_jobs_json(assessment)},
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
    view["bandwidth"] = assessment.weighs_rates ? assessment.traffic.weighted_bandwidth
                                                : assessment.traffic.random_bandwidth;
    return view;
}

void add_parts(const Fabric& fabric, const CablingAudit& cabling, Json& data) {
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        const Switch& node = fabric.switches()[at];
        data["switches"].push_back(Json::array({escape(node.description), to_string(node.guid),
                                                cabling.levels[at], to_string(node.port_guid)}));
    }
    for (const Endpoint& host : fabric.endpoints()) {
        if (host.carries_traffic())
            data["hosts"].push_back(Json::array({escape(host.description), to_string(host.guid),
                                                 host.attached_switch, number(host.attached_port),
                                                 to_string(host.node_guid), to_string(host.rate)}));
    }
    for (const LinkIndex index : cables_between_switches(fabric)) {
        const Link& link = fabric.links()[index];
        data["cables"].push_back(Json::array({link.owner, number(link.port), link.peer_switch,
                                              number(link.peer_port), to_string(link.rate)}));
    }
}

Json switch_or_null(SwitchIndex at) {
    return at == no_index ? Json() : Json(at);
}

Json page_finding(const Fabric& fabric, const Flaw& flaw) {
    const Link link = flaw.link == no_index ? Link{} : fabric.links()[flaw.link];
    return Json::array({to_string(flaw.kind), flaw.text, switch_or_null(link.owner),
                        number(link.port), switch_or_null(flaw.peer)});
}

/// By switch. The axis is turned and mirrored so that it begins as the switches' names do.
std::vector<unsigned> coordinates_by_name(const Embedding& embedding, std::size_t axis) {
    const unsigned side = embedding.grid.axes()[axis].side;
    const bool wraps = embedding.grid.axes()[axis].wraps;
    std::vector<unsigned> along;
    along.reserve(embedding.places.size());
    for (const Grid::Place place : embedding.places)
        along.push_back(embedding.grid.coordinate(place, axis));
    const unsigned first = along.front();
    if (wraps) {
        for (unsigned& value : along) value = (value + side - first) % side;
    }
    const bool runs_backwards =
        wraps ? std::ranges::find(along, side - 1) < std::ranges::find(along, 1U)
              : 2 * first >= side;
    if (runs_backwards) {
        for (unsigned& value : along) value = wraps ? (side - value) % side : side - 1 - value;
    }
    return along;
}

/// A grid's switches come with their coordinates. The page finds the groups of other shapes, and of
/// a HyperX, whose cables would hide each other on its lines.
Json page_shape(const CablingAudit& cabling) {
    if (cabling.is_meant_as_a_tree) return {{"kind", "tree"}};
    if (!cabling.grid || cabling.grid->grid.is_hyperx()) return {{"kind", "direct"}};
    const Grid& grid = cabling.grid->grid;
    Json shape{{"kind", "grid"}, {"name", grid.name()}, {"sides", Json::array()}};
    for (const Grid::Axis& axis : grid.axes()) shape["sides"].push_back(axis.side);
    for (std::size_t axis = 0; axis < grid.axes().size(); ++axis) {
        const std::vector<unsigned> along = coordinates_by_name(*cabling.grid, axis);
        for (std::size_t at = 0; at < along.size(); ++at)
            shape["coordinates"][at].push_back(along[at]);
    }
    return shape;
}

std::string last_part_of(const std::string& path) {
    const auto whole = (std::filesystem::current_path() / path).lexically_normal();
    return escape((whole.has_filename() ? whole : whole.parent_path()).filename().string());
}

}  // namespace

Json page_data(const Audit& audit, const CheckOptions& options) {
    Json data{{"title", last_part_of(options.fabric.file)},
              {"tables", nullptr},
              {"shape", page_shape(audit.cabling)}};
    if (const TableSource& source = options.tables; audit.theirs)
        data["tables"] = last_part_of(source.lfts.empty() ? source.directory : source.lfts);
    for (const char* list : {"switches", "hosts", "cables", "views", "figures", "findings"})
        data[list] = Json::array();
    add_parts(audit.fabric, audit.cabling, data);
    if (audit.theirs) data["views"].push_back(view_json(*audit.theirs, "The site's"));
    if (audit.ours) data["views"].push_back(view_json(*audit.ours, "ibweave's"));
    for (const auto& [label, theirs, ours] : contrast(audit)) {
        Json row = Json::array({label});
        if (audit.theirs) row.push_back(theirs);
        if (audit.ours) row.push_back(ours);
        data["figures"].push_back(std::move(row));
    }
    for (const Flaw& flaw : audit.cabling.flaws)
        data["findings"].push_back(page_finding(audit.fabric, flaw));
    return data;
}

}  // namespace ibweave
