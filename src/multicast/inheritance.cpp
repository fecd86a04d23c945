#include "multicast/inheritance.hpp"

#include <algorithm>
#include <set>

namespace ibweave {

namespace {

using GroupKey = std::pair<std::string, std::size_t>;

GroupKey key_of(const Group& group, std::size_t place) {
    return {group.name, group.name.empty() ? place : 0};
}

/// Per-source channels are known by their sender, and others by their place.
const Channel* forerunner(const RoutedGroup& now, std::size_t place, const RoutedGroup& before) {
    if (now.group.mode != before.group.mode) return nullptr;
    if (now.group.mode != GroupMode::PerSource)
        return place < before.channels.size() ? &before.channels[place] : nullptr;
    const auto found =
        std::ranges::find(before.channels, now.channels[place].senders, &Channel::senders);
    return found != before.channels.end() ? &*found : nullptr;
}

}  // namespace

void inherit_lids(std::span<RoutedGroup> groups, std::span<const RoutedGroup> previous,
                  unsigned table_size) {
    std::map<GroupKey, const RoutedGroup*> known;
    for (std::size_t place = 0; place < previous.size(); ++place)
        known[key_of(previous[place].group, place)] = &previous[place];
    std::set<Lid> named;
    for (const RoutedGroup& routed : groups) named.insert(routed.group.lid);

    std::map<std::uint32_t, std::uint32_t> successor_of_tree;
    for (std::size_t index = 0; index < groups.size(); ++index) {
        const auto before = known.find(key_of(groups[index].group, index));
        for (std::size_t place = 0; before != known.end() && place < groups[index].channels.size();
             ++place) {
            Channel& channel = groups[index].channels[place];
            const Channel* old = forerunner(groups[index], place, *before->second);
            if (old == nullptr || channel.lid != no_lid || named.contains(old->lid) ||
                old->lid >= first_multicast_lid + table_size)
                continue;
            channel.lid = old->lid;
            channel.tree = successor_of_tree.try_emplace(old->tree, channel.tree).first->second;
        }
    }
    number_trees_in_a_row(groups);
}

}  // namespace ibweave
