// From the groups that a user asks for to trees with LIDs.
//
// Idea. Modes split groups into channels, each with a tree. Trees that do not meet share LIDs. As
// many as are left without one are then merged away, and all is planned again, since merged trees
// are larger and may meet others. Each round has fewer trees, so it ends.

#include "subnet/group_fitting.hpp"

#include <algorithm>

#include "multicast/merging.hpp"
#include "multicast/modes.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

std::vector<RoutedGroup> split_into_channels(const TreePlanner& planner,
                                             std::span<const Group> groups, unsigned table_size) {
    std::vector<RoutedGroup> routed;
    std::uint32_t trees = 0;
    std::size_t memberships = 0;
    for (const Group& group : groups) {
        if (group.lid >= first_multicast_lid + table_size) {
            throw RoutingError(
                fmt::format("group {} has LID {:#06x}, past the end of a table of {}",
                            quote(group.name), number(group.lid), table_size));
        }
        std::vector<Channel>& channels = routed.emplace_back(RoutedGroup{group}).channels;
        for (std::vector<EndpointIndex>& senders : senders_by_tree(planner, group)) {
            memberships += senders.size() + group.receivers.size();
            channels.push_back(
                {channels.empty() ? group.lid : no_lid, std::move(senders), trees++});
        }
        if (trees > most_trees || memberships > most_memberships) {
            throw RoutingError(fmt::format(
                "the groups' modes ask for more than {} trees or {} members in all trees together",
                most_trees, most_memberships));
        }
    }
    return routed;
}

/// One round's trees, by number.
struct Draft {
    std::vector<Group> duties;
    std::vector<MulticastTree> trees;
    std::vector<Footprint> footprints;
    std::vector<Lid> lids;

    Draft(Forest& forest, std::span<const RoutedGroup> routed, unsigned table_size) {
        const Fabric& fabric = forest.planner().fabric();
        for (auto& [tree, duty] : duties_of_trees(routed)) duties.push_back(std::move(duty));
        trees = forest.plan_together(duties);
        for (std::size_t tree = 0; tree < trees.size(); ++tree)
            footprints.push_back(footprint_of(fabric, duties[tree], trees[tree]));
        lids = give_out_lids(duties, footprints, fabric.switch_count(), table_size);
    }
};

void merge_channels(std::vector<RoutedGroup>& routed, Draft draft, EndpointIndex endpoint_count,
                    TableLimit limit) {
    const std::size_t trees = draft.lids.size();
    const std::size_t left_over = std::ranges::count(draft.lids, no_lid);
    const std::string problem =
        fmt::format("{} of {} trees find no room in multicast tables of {} entries", left_over,
                    trees, limit.size);
    if (!limit.may_merge) throw RoutingError(problem + ", and merging groups is not allowed");

    const auto clusters = choose_merges(std::move(draft.duties), std::move(draft.footprints),
                                        endpoint_count, left_over);
    std::vector<std::uint32_t> survivors = clusters;
    sort_and_drop_repeats(survivors);
    if (survivors.size() == trees)
        throw RoutingError(
            problem + "; groups that name their LID or differ in service level cannot be merged");
    for (RoutedGroup& group : routed) {
        for (Channel& channel : group.channels) {
            channel.tree = static_cast<std::uint32_t>(
                std::ranges::lower_bound(survivors, clusters[channel.tree]) - survivors.begin());
        }
    }
}

void plant_draft(Forest& forest, Draft& draft) {
    std::map<Lid, std::pair<MulticastTree, std::vector<const Group*>>> by_lid;
    for (std::size_t tree = 0; tree < draft.trees.size(); ++tree) {
        auto& [ports, duties] = by_lid[draft.duties[tree].lid = draft.lids[tree]];
        std::ranges::copy(std::exchange(draft.trees[tree], {}), std::back_inserter(ports));
        duties.push_back(&draft.duties[tree]);
    }
    for (auto& [lid, shared] : by_lid) {
        std::ranges::sort(shared.first);
        forest.plant(lid, std::move(shared.first), shared.second);
    }
}

}  // namespace

std::vector<RoutedGroup> plant_groups(Forest& forest, std::span<const Group> groups,
                                      TableLimit limit) {
    std::vector<RoutedGroup> routed = split_into_channels(forest.planner(), groups, limit.size);
    Draft draft(forest, routed, limit.size);
    while (std::ranges::find(draft.lids, no_lid) != draft.lids.end()) {
        merge_channels(routed, std::move(draft), forest.planner().fabric().endpoint_count(), limit);
        draft = Draft(forest, routed, limit.size);
    }
    plant_draft(forest, draft);
    for (auto& [group, channels] : routed) {
        for (Channel& channel : channels) channel.lid = draft.lids[channel.tree];
        group.lid = channels.front().lid;
    }
    return routed;
}

}  // namespace ibweave
