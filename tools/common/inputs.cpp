#include "tools/common/inputs.hpp"

#include "audit/plan_check.hpp"
#include "demand/nodes.hpp"
#include "formats/config/groups_file.hpp"
#include "formats/config/guid_list.hpp"
#include "formats/config/jobs_file.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/port_names.hpp"
#include "formats/text/scanner.hpp"
#include "formats/topology/plan_file.hpp"
#include "formats/topology/topology_file.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "tools/common/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

namespace ibweave {

namespace {

constexpr std::size_t most_subnets_listed = 20;

std::string list_subnets(std::span<const Inventory> subnets) {
    std::string list;
    for (const Inventory& subnet : subnets.first(std::min(subnets.size(), most_subnets_listed))) {
        const Switch& first = *std::ranges::min_element(subnet.switches, {}, &Switch::guid);
        list += fmt::format("\n  --subnet {}  switches: {}, host ports: {}, with {}",
                            to_string(first.guid), subnet.switches.size(),
                            std::ranges::count_if(subnet.endpoints, &Endpoint::carries_traffic),
                            quote(first.description));
    }
    return subnets.size() > most_subnets_listed ? list + "\n  ..." : list;
}

void keep_chosen_subnets(std::vector<Inventory>& subnets, const std::string& choice) {
    const auto guid = as_hexadecimal(choice);
    if (!guid) throw InputError("--subnet takes a GUID, not " + quote(choice));
    const auto lacks = [&](const Inventory& subnet) { return !subnet.has_guid(Guid{*guid}); };
    if (std::ranges::all_of(subnets, lacks)) {
        throw InputError("no subnet has a node {}; these are the subnets:{}",
                         to_string(Guid{*guid}), list_subnets(subnets));
    }
    std::erase_if(subnets, lacks);
}

std::string fabric_file_in(const std::string& directory) {
    std::string file =
        first_file_in(directory, {"ibdiagnet2.db_csv", "ibdiagnet2.ibnetdiscover", "ibdiagnet2.lst",
                                  "opensm-subnet.lst", "fabric.topo"});
    if (file.empty())
        throw InputError(
            "{}: is a directory, and has no ibdiagnet2.db_csv or other dump of a fabric",
            directory);
    return file;
}

}  // namespace

std::string first_file_in(const std::string& directory, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        if (std::filesystem::exists(std::filesystem::path(directory) / name))
            return std::filesystem::path(directory) / name;
    }
    return {};
}

SiteLists load_site_lists(const FabricSource& source) {
    return {load_guid_list(source.names), load_guid_list(source.roots),
            load_guid_list(source.compute_nodes), load_guid_list(source.io_nodes)};
}

Inventory load_inventory(const std::string& file, const SiteLists& lists) {
    Inventory inventory =
        file == "-" ? read_topology(std::cin, "standard input")
                    : read_file(std::filesystem::is_directory(file) ? fabric_file_in(file) : file,
                                read_topology);
    for (const Switch& node : inventory.switches) {
        if (!node.ports_without_peer.empty())
            print_warning(fmt::format(
                "{} port {} is up, but nothing was found behind it; the dump may lack parts",
                quote(node.description), number(node.ports_without_peer.front())));
    }
    for (const std::string& warning : apply_site_lists(lists, inventory)) print_warning(warning);
    return inventory;
}

Fabric load_fabric(const FabricSource& source, const SiteLists& lists) {
    std::vector<Inventory> subnets = split_into_subnets(load_inventory(source.file, lists));
    if (subnets.empty())
        throw RoutingError("the fabric has no switch, so there is nothing to route");
    if (!source.subnet.empty()) keep_chosen_subnets(subnets, source.subnet);
    if (subnets.size() > 1) {
        throw RoutingError("{} {} subnets; choose one:{}",
                           source.subnet.empty() ? "the file holds" : "that node is in",
                           subnets.size(), list_subnets(subnets));
    }
    return Fabric(std::move(subnets.front()));
}

CablingPlan load_plans(std::span<const std::string> files, FabricSource source) {
    CablingPlan all;
    for (const std::string& file : files) {
        source.file = file;
        if (std::filesystem::is_other(file))
            throw InputError(file + ": a plan has to be a file, not a pipe");
        const auto plan =
            std::filesystem::is_directory(file) ? std::nullopt : read_file(file, read_plan);
        std::ranges::move(plan ? *plan : plan_of(load_fabric(source)), std::back_inserter(all));
    }
    return all;
}

std::vector<EndpointIndex> ports_of_hosts(const Fabric& fabric, const std::string& list) {
    const LidMap lids = find_owners(fabric);
    const PortNames names(fabric, lids);
    const Nodes nodes(fabric);
    std::vector<EndpointIndex> ports;
    std::vector<bool> is_listed(fabric.endpoint_count());
    const auto add = [&](EndpointIndex port) {
        if (!fabric.endpoints()[port].carries_traffic())
            throw InputError(endpoint_name(fabric, port) + " is no host");
        if (!is_listed[port]) ports.push_back(port);
        is_listed[port] = true;
    };
    for (const std::string& name :
         names.candidates(list).empty() ? job_on("hosts", list).nodes : std::vector{list}) {
        std::ranges::for_each(nodes.ports_of(name), add);
        if (nodes.ports_of(name).empty()) add(names.find(name).endpoint);
    }
    return ports;
}

std::vector<Group> load_groups(const std::string& file, const Fabric& fabric, const LidMap& lids) {
    return read_file(file, read_groups, fabric, lids);
}

}  // namespace ibweave
