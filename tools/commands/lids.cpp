#include <set>

#include <iostream>

#include "formats/text/port_names.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/lid_choices.hpp"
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

void list_unicast(const Fabric& fabric, const LidChoices& choices,
                  const std::set<EndpointIndex>& sources, bool json) {
    const std::optional<PathSelection>& selection = choices.path_selection;
    if (!selection) warn_of_base_lids(choices.lids);
    std::vector<std::pair<EndpointIndex, std::string>> hosts;
    for (const EndpointIndex port : choices.hosts) {
        const std::string guid = to_string(fabric.endpoints()[port].guid);
        hosts.emplace_back(port, json ? quote(guid) : guid);
    }
    Listing listing(json, "destination");
    for (const EndpointIndex source :
         sources.empty() ? choices.hosts : std::vector(sources.begin(), sources.end())) {
        const std::string guid = to_string(fabric.endpoints()[source].guid);
        for (const auto& [destination, name] : hosts) {
            if (destination == source) continue;
            listing.add(guid, name,
                        selection ? select_lid(*selection, choices.lids, source, destination)
                                  : choices.lids.block(destination).base);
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
    const LidChoices choices = load_lid_choices(options.tables, fabric);
    if (options.multicast && !choices.groups)
        throw InputError(
            "--multicast needs tables written by route --out; on a subnet, the SA gives out the "
            "MLIDs");
    std::set<EndpointIndex> sources;
    if (!options.source.empty())
        std::ranges::copy(PortNames(fabric, choices.lids).find_all(options.source),
                          std::inserter(sources, sources.end()));
    if (options.multicast)
        list_multicast(fabric, choices.groups.value(), sources, options.spare, options.json);
    else
        list_unicast(fabric, choices, sources, options.json);
    return ExitCode::Sound;
}

}  // namespace

void add_lids_command(Commands& commands) {
    auto [command, options] = commands.add(
        list_lids, "lids", "List the LID that each source should use for each destination");
    add_fabric(command, options.fabric, options.json);
    add_text(command, "--tables", options.tables, "DIR",
             "Tables written by route --out, or the SM's cache")
        ->required();
    add_text(command, "--source", options.source, "PORT", "For this source or host list only");
    auto* multicast = command.add_flag("--multicast", options.multicast,
                                       "List each sender's LID for each group instead");
    command.add_flag("--spare", options.spare, "List the LIDs of the spare trees")
        ->needs(multicast);
}

}  // namespace ibweave
