#include "tools/common/inputs.hpp"

#include "formats/config/groups_file.hpp"
#include "formats/config/guid_list.hpp"
#include "formats/state/state_file.hpp"
#include "formats/tables/guid2lid.hpp"
#include "formats/tables/lft_dump.hpp"
#include "formats/tables/mcfdbs.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/output_directory.hpp"
#include "formats/text/scanner.hpp"
#include "formats/topology/topology_file.hpp"
#include "multicast/lid_sharing.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "tools/common/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

namespace ibweave {

namespace {

constexpr std::size_t most_subnets_listed = 20;

std::string path_in(const std::string& directory, const char* name) {
    return std::filesystem::path(directory) / name;
}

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

/// Groups that were routed just so keep their stored LIDs. Any others are taken to have one tree,
/// on the LID that they name or that route would give them.
std::vector<RoutedGroup> find_their_lids(std::vector<Group> groups,
                                         const std::vector<RoutedGroup>& stored) {
    const auto was_routed_as = [](Group group, const RoutedGroup& routed) {
        if (group.lid == no_lid) group.lid = routed.group.lid;
        return group == routed.group;
    };
    if (std::ranges::equal(groups, stored, was_routed_as)) return stored;
    const std::vector<Lid> lids =
        give_out_lids(groups, std::vector<Footprint>(groups.size()), 0, multicast_lid_count);
    std::vector<RoutedGroup> routed;
    for (std::uint32_t index = 0; index < groups.size(); ++index) {
        if (groups[index].mode != GroupMode::Shared || groups[index].wants_spare) {
            throw InputError(
                "group {} has several LIDs, which only the --tables made from these "
                "groups can tell",
                quote(groups[index].name));
        }
        groups[index].lid = lids[index];
        routed.push_back(on_its_own_lid(groups[index], index));
    }
    return routed;
}

TableSet load_directory(const std::string& directory, const Fabric& fabric) {
    const DirectoryLock lock(directory);
    RunRecord record = load_run_record(directory, fabric);
    LftDump dump = read_file(path_in(directory, lft_dump_name), read_lft_dump, fabric,
                             load_lid_records(directory));
    return {std::move(dump.lids),
            std::move(dump.lfts),
            read_file(path_in(directory, mcfdbs_name), read_mcfdbs, fabric),
            std::move(record.groups),
            std::move(record.vls),
            std::move(record.path_selection)};
}

TableSet load_dumps(const TableSource& source, const Fabric& fabric) {
    if (source.lfts.empty()) throw InputError("name the tables with --tables DIR or --lfts FILE");
    if (!source.groups.empty() && source.mcfdbs.empty())
        throw InputError("--groups needs MFTs: add --mcfdbs FILE");
    LftDump dump = read_file(source.lfts, read_lft_dump, fabric, LidRecords{});
    TableSet tables{std::move(dump.lids), std::move(dump.lfts)};
    if (!source.mcfdbs.empty()) tables.multicast = read_file(source.mcfdbs, read_mcfdbs, fabric);
    return tables;
}

}  // namespace

SiteLists load_site_lists(const FabricSource& source) {
    return {load_guid_list(source.names), load_guid_list(source.roots),
            load_guid_list(source.compute_nodes), load_guid_list(source.io_nodes)};
}

Inventory load_inventory(const std::string& file, const SiteLists& lists) {
    Inventory inventory =
        file == "-" ? read_topology(std::cin, "standard input") : read_file(file, read_topology);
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

LidRecords load_lid_records(const std::string& directory) {
    return read_file(path_in(directory, guid2lid_name), read_guid2lid);
}

RunRecord load_run_record(const std::string& directory, const Fabric& fabric) {
    return read_file(path_in(directory, tables_json_name), read_tables_json, fabric);
}

std::vector<Group> load_groups(const std::string& file, const Fabric& fabric, const LidMap& lids) {
    return read_file(file, read_groups, fabric, lids);
}

PreviousRun load_previous(const std::string& directory, const Fabric& fabric, bool with_groups,
                          const Log& log) {
    const DirectoryLock lock(directory);
    PreviousRun previous{load_lid_records(directory)};
    const auto attempt = [&](const std::string& consequence, const auto& load) {
        try {
            load();
        } catch (const InputError& error) {
            log(Notice::OfflineWarning, consequence + ": " + error.what());
        }
    };
    attempt("routing afresh", [&] {
        previous.state = read_file(path_in(directory, state_file_name), read_state).state;
    });
    if (with_groups && previous.state)
        attempt("only groups that name their LID keep it",
                [&] { previous.groups = load_run_record(directory, fabric).groups; });
    return previous;
}

TableSet load_tables(const TableSource& source, const Fabric& fabric) {
    TableSet tables = source.directory.empty() ? load_dumps(source, fabric)
                                               : load_directory(source.directory, fabric);
    if (!source.groups.empty()) {
        tables.groups =
            find_their_lids(load_groups(source.groups, fabric, tables.lids), tables.groups);
    }
    return tables;
}

}  // namespace ibweave
