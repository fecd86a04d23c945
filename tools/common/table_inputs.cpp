// Reads tables, and what an earlier run has left, from the places where they are kept.

#include <algorithm>
#include <filesystem>

#include "control/cache_files.hpp"
#include "formats/state/state_file.hpp"
#include "formats/tables/guid2lid.hpp"
#include "formats/tables/lft_dump.hpp"
#include "formats/tables/mcfdbs.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/output_directory.hpp"
#include "multicast/lid_sharing.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/lid_choices.hpp"
#include "tools/common/output.hpp"
#include "tools/common/sm_statuses.hpp"
#include "tools/common/table_stamps.hpp"

namespace ibweave {

namespace {

std::string path_in(const std::string& directory, const char* name) {
    return std::filesystem::path(directory) / name;
}

RunRecord load_run_record(const std::string& directory, const Fabric& fabric) {
    return read_file(path_in(directory, tables_json_name), read_tables_json, fabric);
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

/// Whether that SM's SA answers path queries by path selection. With no status, nothing says that
/// it does not.
bool steers_paths(const Status& status) {
    if (status.state == Status::State::Unknown) return true;
    const auto option = status.options.find("steer-paths");
    const auto has_failed = [](const Status::Message& message) {
        return message.code == static_cast<std::uint64_t>(Notice::PathsNotSteered);
    };
    return option != status.options.end() && option->second == "1" &&
           status.state != Status::State::Idle && std::ranges::none_of(status.errors, has_failed) &&
           std::ranges::none_of(status.advice, has_failed);
}

/// What an SM or the service has left in its cache directory.
struct CachedRun {
    RoutingState state;
    LidMap lids;
    std::optional<PathSelection> path_selection;  ///< Nothing if the SA gives base LIDs.
};

CachedRun load_cache(const std::string& directory, const Fabric& fabric) {
    const Status status = status_for(fabric, directory);
    RoutingState state = read_file(state_file_of(directory, status), read_state).state;
    if (status.state != Status::State::InCharge)
        print_warning(
            "these are the tables in ibweave.state, but ibweave is not in charge there, so the "
            "switches may hold others");
    LidMap lids = find_owners(fabric, load_lid_records(directory));
    std::optional<PathSelection> selection;
    if (state.host_order && steers_paths(status))
        selection = select_in_order(fabric, *state.host_order);
    return {std::move(state), std::move(lids), std::move(selection)};
}

/// A dump may be older or newer than the state.
std::vector<EndpointIndex> hosts_with_routes(const LftSnapshot& snapshot, const Fabric& fabric) {
    const SnapshotView view(snapshot, fabric);
    std::vector<EndpointIndex> hosts = hosts_of(fabric);
    std::erase_if(hosts, [&](EndpointIndex host) {
        const auto [at, port] = attachment_of(fabric.endpoints()[host]);
        return !snapshot.columns.contains({view.row_of(at), port, 0});
    });
    return hosts;
}

LidMap lids_on_record(const Fabric& fabric, const LidRecords& records, unsigned lmc) {
    std::vector<LidBlock> blocks;
    for (const Endpoint& port : fabric.endpoints())
        blocks.push_back(records.contains(port.guid) ? records.at(port.guid) : LidBlock{});
    return {std::move(blocks), lmc};
}

TableSet load_state(const std::string& directory, const Fabric& fabric) {
    const auto [state, lids, selection] = load_cache(directory, fabric);
    TableSet tables{lids, SnapshotView(state.in_switches(), fabric).lfts().up_to(lids.highest())};
    tables.path_selection = selection;
    tables.vls = vls_on(fabric, state.vls_in_switches());
    for (const auto& [lid, tree] : state.trees)
        tables.multicast[lid] = tree_on(fabric, tree.installed);
    return tables;
}

/// Nothing unless the dump would give just the same.
std::optional<LftDump> take_lfts_from_state(const std::string& directory, const Fabric& fabric,
                                            const LidRecords& records) {
    if (!tables_are_as_stamped(directory)) return std::nullopt;
    const RoutingState state = read_file(path_in(directory, state_file_name), read_state).state;
    const auto has_its_lids = [&](const Endpoint& port) { return records.contains(port.guid); };
    LidMap lids = find_owners(fabric, records);
    Lfts lfts = SnapshotView(state.in_switches(), fabric).lfts(Workers());
    if (switches_on_both(state.in_switches(), fabric) < fabric.switch_count() ||
        lfts.highest_lid() != lids.highest() ||
        !std::ranges::all_of(fabric.endpoints(), has_its_lids))
        return std::nullopt;
    return LftDump{.lids = std::move(lids), .lfts = std::move(lfts)};
}

TableSet load_own_directory(const std::string& directory, const Fabric& fabric) {
    const DirectoryLock lock(directory);
    RunRecord record = load_run_record(directory, fabric);
    const LidRecords records = load_lid_records(directory);
    std::optional<LftDump> known = take_lfts_from_state(directory, fabric, records);
    LftDump dump =
        known ? std::move(*known)
              : read_file(path_in(directory, lft_dump_name), read_lft_dump, fabric, records);
    return {std::move(dump.lids),
            std::move(dump.lfts),
            read_file(path_in(directory, mcfdbs_name), read_mcfdbs, fabric),
            std::move(record.groups),
            std::move(record.vls),
            std::move(record.path_selection)};
}

/// A file that names ports by their GUIDs has no LIDs, and neither has a generated topology.
LidRecords lids_beside(const std::string& file, const Fabric& fabric) {
    const std::filesystem::path directory = std::filesystem::absolute(file).parent_path();
    const bool has_no_lids = std::ranges::all_of(
        fabric.endpoints(), [](const Endpoint& port) { return port.lid == no_lid; });
    return has_no_lids && exists(directory / guid2lid_name) ? load_lid_records(directory)
                                                            : LidRecords{};
}

TableSet load_dumps(const TableSource& source, const Fabric& fabric) {
    if (source.lfts.empty()) throw InputError("name the tables with --tables DIR or --lfts FILE");
    if (!source.groups.empty() && source.mcfdbs.empty())
        throw InputError("--groups needs MFTs: add --mcfdbs FILE");
    LftDump dump = read_file(source.lfts, read_lft_dump, fabric, lids_beside(source.lfts, fabric));
    TableSet tables{std::move(dump.lids), std::move(dump.lfts)};
    if (!source.mcfdbs.empty()) tables.multicast = read_file(source.mcfdbs, read_mcfdbs, fabric);
    return tables;
}

TableSet load_directory(const std::string& directory, const Fabric& fabric) {
    if (is_a_cache(directory)) return load_state(directory, fabric);
    if (!first_file_in(directory, {tables_json_name, journal_name}).empty() ||
        !std::filesystem::is_directory(directory))
        return load_own_directory(directory, fabric);
    const TableSource dumps{
        .lfts = first_file_in(directory, {lft_dump_name, "ibdiagnet2.fdbs", "opensm.fdbs"}),
        .mcfdbs = first_file_in(directory, {mcfdbs_name, "ibdiagnet2.mcfdbs"})};
    if (dumps.lfts.empty())
        throw InputError(
            "{}: has no tables.json, ibweave.state, opensm-lfts.dump or .fdbs file; ibdiagnet "
            "writes its tables only with -r",
            directory);
    return load_dumps(dumps, fabric);
}

}  // namespace

LidRecords load_lid_records(const std::string& directory) {
    return read_file(path_in(directory, guid2lid_name), read_guid2lid);
}

bool is_a_cache(const std::string& directory) {
    return std::filesystem::is_directory(directory) &&
           first_file_in(directory, {tables_json_name, journal_name}).empty() &&
           !first_file_in(directory, {state_file_name}).empty();
}

LidChoices load_lid_choices(const std::string& directory, const Fabric& fabric) {
    if (is_a_cache(directory)) {
        auto [state, lids, selection] = load_cache(directory, fabric);
        std::vector<EndpointIndex> hosts = hosts_with_routes(state.in_switches(), fabric);
        return {std::move(lids), std::move(selection), std::move(hosts)};
    }
    const DirectoryLock lock(directory);
    RunRecord record = load_run_record(directory, fabric);
    std::vector<EndpointIndex> hosts = indices(fabric.endpoint_count());
    std::erase_if(hosts, [&](EndpointIndex port) {
        return record.path_selection.position[port] == no_index;
    });
    return {lids_on_record(fabric, load_lid_records(directory), record.lmc),
            std::move(record.path_selection), std::move(hosts), std::move(record.groups)};
}

void warn_of_base_lids(const LidMap& lids) {
    if (lids.lmc() > 0)
        print_warning(
            "these are base LIDs, as that SM does not steer paths or runs an earlier release; see "
            "ibweave.steer-paths");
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
        previous.state =
            read_file(state_file_of(directory, status_for(fabric, directory)), read_state).state;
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
