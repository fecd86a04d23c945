// Fits trees into the switches' MFTs.
//
// Idea. A packet never leaves its tree, so trees with no switch in common can use one LID. That is
// graph colouring, done greedily: the largest tree first, each into the lowest LID that is free on
// all its switches. The switch of a sender counts even if the tree has no port there.
//
// Cost. For each switch of each tree, one pass over a bit for each LID.

#include "multicast/lid_sharing.hpp"

#include <algorithm>
#include <bitset>
#include <set>

namespace ibweave {

namespace {

using Entries = std::bitset<multicast_lid_count>;

/// 0xC000 comes last, as OpenSM gives it to the default partition's broadcast group.
Lid first_free(const Entries& used, unsigned table_size, unsigned start = 1) {
    for (unsigned entry = start; entry < table_size; ++entry) {
        if (!used[entry]) return first_multicast_lid + entry;
    }
    return used[0] ? no_lid : first_multicast_lid;
}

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

std::vector<Lid> give_out_lids(std::span<const Group> groups, std::span<const Footprint> footprints,
                               SwitchIndex switch_count, unsigned table_size) {
    std::vector<Lid> lids;
    std::vector<std::size_t> open;
    Entries named;
    for (const Group& group : groups) {
        if (group.lid == no_lid) open.push_back(lids.size());
        if (group.lid != no_lid) named.set(mft_entry_of(group.lid));
        lids.push_back(group.lid);
    }
    if (groups.size() <= table_size) {
        unsigned last = 0;
        for (const std::size_t index : open) {
            lids[index] = first_free(named, table_size, last + 1);
            last = mft_entry_of(lids[index]);
        }
        return lids;
    }

    std::vector<Entries> used_on(switch_count);
    std::ranges::stable_sort(open, std::greater{},
                             [&](std::size_t index) { return footprints[index].size(); });
    for (const std::size_t index : open) {
        Entries used = named;
        for (const SwitchIndex at : footprints[index]) used |= used_on[at];
        lids[index] = first_free(used, table_size);
        if (lids[index] == no_lid) continue;
        for (const SwitchIndex at : footprints[index]) used_on[at].set(mft_entry_of(lids[index]));
    }
    return lids;
}

Footprint footprint_of(const Fabric& fabric, const Group& group, const MulticastTree& tree) {
    Footprint switches = member_switches(fabric, group);
    for (const SwitchPort output : tree) switches.push_back(output.owner);
    sort_and_drop_repeats(switches);
    return switches;
}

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
