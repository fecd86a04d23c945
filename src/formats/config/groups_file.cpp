#include "formats/config/groups_file.hpp"

#include <fmt/format.h>

#include <set>

#include "formats/text/json_fields.hpp"
#include "formats/text/port_names.hpp"
#include "formats/text/scanner.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "tables/routed_groups.hpp"

namespace ibweave {

namespace {

constexpr unsigned groups_format_version = 1;

class GroupReader {
public:
    GroupReader(const Fabric& fabric, const LidMap& lids) : fabric_(fabric), names_(fabric, lids) {}

    Group read(const JsonValue& entry) {
        entry.allow_only({"name", "mlid", "members", "senders", "mode", "weight", "sl", "spare"});
        Group group{.lid = no_lid, .receivers = read_ports(entry.member("members"))};
        const auto senders = entry.optional_member("senders");
        group.senders = senders ? read_ports(*senders) : group.receivers;
        if (const auto name = entry.optional_member("name")) {
            group.name = name->text();
            if (!group.name.empty() && !group_names_.insert(group.name).second)
                name->fail("another group has this name");
        }
        if (const auto lid = entry.optional_member("mlid")) {
            group.lid = read_multicast_lid(*lid);
            if (!lids_used_.insert(group.lid).second) lid->fail("another group has this LID");
        }
        if (const auto mode = entry.optional_member("mode")) group.mode = read_mode(*mode);
        if (const auto weight = entry.optional_member("weight"))
            group.weight = read_weight(*weight);
        if (const auto sl = entry.optional_member("sl"))
            group.sl = static_cast<unsigned>(sl->whole_number(largest_sl));
        if (const auto spare = entry.optional_member("spare")) {
            group.wants_spare = spare->truth();
            if (group.wants_spare && group.mode != GroupMode::Shared)
                spare->fail("only a group in shared mode can have a spare tree");
        }
        memberships_ += group.receivers.size() + group.senders.size();
        if (memberships_ > most_memberships)
            entry.fail(
                fmt::format("the groups have more than {} members in all", most_memberships));
        return group;
    }

private:
    std::vector<EndpointIndex> read_ports(const JsonValue& list) const {
        if (list.is_text() && list.text() == "all") return hosts_of(fabric_);
        std::vector<EndpointIndex> ports;
        for (const JsonValue& item : list.is_text() ? std::vector{list} : list.items()) {
            const std::string name = item.text_or_number();
            try {
                std::ranges::copy(names_.find_all(name), std::back_inserter(ports));
            } catch (const InputError& error) {
                item.fail(error.what());
            }
            if (ports.size() > most_memberships)
                item.fail("the list names the same ports too often");
        }
        return as_member_list(std::move(ports));
    }

    const Fabric& fabric_;
    PortNames names_;
    std::set<std::string> group_names_;
    std::set<Lid> lids_used_;
    std::size_t memberships_ = 0;
};

}  // namespace

std::vector<Group> read_groups(std::istream& input, const std::string& file_name,
                               const Fabric& fabric, const LidMap& lids) {
    const JsonDocument document(input, file_name);
    const JsonValue root = document.root();
    if (const auto version = root.optional_member("version"))
        require_known_version(*version, groups_format_version);
    root.allow_only({"version", "groups"});
    const JsonValue list = root.member("groups");
    const std::vector<JsonValue> entries = list.items();
    if (entries.size() > most_trees)
        list.fail(
            fmt::format("there are {} groups, and the limit is {}", entries.size(), most_trees));

    GroupReader reader(fabric, lids);
    std::vector<Group> groups;
    groups.reserve(entries.size());
    for (const JsonValue& entry : entries) groups.push_back(reader.read(entry));
    return groups;
}

std::size_t find_group(const std::string& name, std::span<const Group> groups) {
    const std::optional<Lid> lid = as_multicast_lid(name);
    for (std::size_t index = 0; index < groups.size(); ++index) {
        if (lid == groups[index].lid || label_of(groups[index], index) == name) return index;
    }
    throw InputError("--groups has no group {}", quote(name));
}

}  // namespace ibweave
