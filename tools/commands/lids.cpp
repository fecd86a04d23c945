
#include <set>

#include <iostream>

#include "formats/text/output_directory.hpp"
#include "formats/text/port_names.hpp"
#include "support/text.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/output.hpp"

namespace ibweave {

namespace {

struct LidsOptions {
    FabricSource fabric;
    std::string tables;
    std::string source;
    bool multicast = false;
    bool spare = false;
    bool json = false;
};

/// Prints row by row, since all pairs of a large fabric would not fit in memory.
class Listing {
public:
    Listing(bool json, std::string_view target_key) : json_(json), target_key_(target_key) {
        if (json_) std::cout << "{\"lids\": [";
    }

    /// `target` is quoted already if it is a name or the listing is JSON.
    void add(const std::string& source, const std::string& target, Lid lid) {
        if (json_) {
            print("{}\n  {{\"source\": \"{}\", \"{}\": {}, \"lid\": {}}}",
                  std::exchange(separator_, ","), source, target_key_, target, number(lid));
        } else {
            std::cout << source << ' ' << target << ' ' << number(lid) << '\n';
        }
    }

    void finish() const {
        if (json_) std::cout << "\n]}\n";
    }

private:
    bool json_;
    std::string_view target_key_;
    std::string_view separator_;
};

LidMap lids_on_record(const Fabric& fabric, const LidRecords& records, unsigned lmc) {
    std::vector<LidBlock> blocks;
    for (const Endpoint& port : fabric.endpoints()) {
        blocks.push_back(records.contains(port.guid) ? records.at(port.guid) : LidBlock{});
    }
    return {std::move(blocks), lmc};
}

void list_unicast(const Fabric& fabric, const LidMap& lids, const PathSelection& selection,
                  const std::set<EndpointIndex>& sources, bool json) {
    std::vector<std::pair<EndpointIndex, std::string>> hosts;
    for (EndpointIndex port = 0; port < fabric.endpoint_count(); ++port) {
        if (selection.position[port] == no_index) continue;
        const std::string guid = to_string(fabric.endpoints()[port].guid);
        hosts.emplace_back(port, json ? quote(guid) : guid);
    }
    Listing listing(json, "destination");
    for (EndpointIndex source = 0; source < fabric.endpoint_count(); ++source) {
        if (sources.empty() ? selection.position[source] == no_index : !sources.contains(source))
            continue;
        const std::string guid = to_string(fabric.endpoints()[source].guid);
        for (const auto& [destination, name] : hosts) {
            if (destination != source)
                listing.add(guid, name, select_lid(selection, lids, source, destination));
        }
    }
    listing.finish();
}

void list_multicast(const Fabric& fabric, std::span<const RoutedGroup> groups,
                    const std::set<EndpointIndex>& sources, bool spare, bool json) {
    Listing listing(json, "group");
    for (std::size_t index = 0; index < groups.size(); ++index) {
        const std::string name = label_of(groups[index].group, index);
        const std::string quoted = json ? Json(name).dump() : quote(name);
        for (const Channel& channel : groups[index].channels) {
            if (channel.spare != spare) continue;
            for (const EndpointIndex sender : channel.senders) {
                if (sources.empty() || sources.contains(sender))
                    listing.add(to_string(fabric.endpoints()[sender].guid), quoted, channel.lid);
            }
        }
    }
    listing.finish();
}

ExitCode list_lids(const LidsOptions& options) {
    const Fabric fabric = load_fabric(options.fabric);
    std::optional<DirectoryLock> lock(options.tables);
    const RunRecord record = load_run_record(options.tables, fabric);
    const LidMap lids = lids_on_record(fabric, load_lid_records(options.tables), record.lmc);
    lock.reset();
    std::set<EndpointIndex> sources;
    if (!options.source.empty())
        std::ranges::copy(PortNames(fabric, lids).find_all(options.source),
                          std::inserter(sources, sources.end()));
    if (options.multicast)
        list_multicast(fabric, record.groups, sources, options.spare, options.json);
    else
        list_unicast(fabric, lids, record.path_selection, sources, options.json);
    return ExitCode::Sound;
}

}  // namespace

void add_lids_command(Commands& commands) {
    auto [command, options] = commands.add(
        list_lids, "lids", "List the LID that each source should use for each destination");
    add_fabric(command, options.fabric, options.json);
    add_text(command, "--tables", options.tables, "DIR", "Tables written by route --out")
        ->required();
    add_text(command, "--source", options.source, "PORT", "For this source or host list only");
    auto* multicast = command.add_flag("--multicast", options.multicast,
                                       "List each sender's LID for each group instead");
    command.add_flag("--spare", options.spare, "List the LIDs of the spare trees")
        ->needs(multicast);
}

}  // namespace ibweave
