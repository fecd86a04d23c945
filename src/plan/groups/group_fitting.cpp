// From the groups that a user asks for to trees with LIDs.
//
// Idea. Modes split groups into channels, each with a tree. Trees that do not meet share LIDs. As
// many as are left without one are then merged away, and all is planned again, since merged trees
// are larger and may meet others. Each round has fewer trees, so it ends.

#include "plan/groups/group_fitting.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "multicast/lid_sharing.hpp"
#include "multicast/merging.hpp"
#include "multicast/tree_planner.hpp"
#include "support/errors.hpp"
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
            throw RoutingError("group {} has LID {:#06x}, past the end of a table of {}",
                               quote(group.name), number(group.lid), table_size);
        }
        std::vector<Channel>& channels = routed.emplace_back(RoutedGroup{group}).channels;
        for (std::vector<EndpointIndex>& senders : senders_by_tree(planner, group)) {
            memberships += senders.size() + group.receivers.size();
            channels.push_back(
                {channels.empty() ? group.lid : no_lid, std::move(senders), trees++});
        }
        if (group.wants_spare) channels.push_back({no_lid, group.senders, trees++, true});
        if (trees > most_trees || memberships > most_memberships) {
            throw RoutingError(
                "the groups' modes ask for more than {} trees or {} members in all trees together",
                most_trees, most_memberships);
        }
    }
    return routed;
}

/// One round's trees, by number.
struct GroupDraft {
    std::vector<Group> served_groups;
    std::vector<MulticastRouter::RoutedTree> trees;
    std::vector<Footprint> footprints;
    std::vector<Lid> lids;

    GroupDraft(MulticastRouter& router, std::span<const RoutedGroup> routed, unsigned table_size) {
        const Fabric& fabric = router.planner().fabric();
        for (auto& [tree, served] : groups_by_tree(routed))
            served_groups.push_back(std::move(served));
        trees = router.plan_together(served_groups);
        for (std::size_t tree = 0; tree < trees.size(); ++tree)
            footprints.push_back(footprint_of(fabric, served_groups[tree], trees[tree].tree));
        lids = give_out_lids(served_groups, footprints, fabric.switch_count(), table_size);
    }
};

void merge_channels(std::vector<RoutedGroup>& routed, GroupDraft draft,
                    EndpointIndex endpoint_count, MftLimit limit) {
    const std::size_t trees = draft.lids.size();
    const std::size_t left_over = std::ranges::count(draft.lids, no_lid);
    const std::string problem = fmt::format("{} of {} trees find no room in MFTs of {} entries",
                                            left_over, trees, limit.size);
    if (!limit.may_merge) throw RoutingError(problem + ", and merging groups is not allowed");

    const auto clusters = choose_merges(std::move(draft.served_groups), std::move(draft.footprints),
                                        endpoint_count, left_over);
    if (std::set(clusters.begin(), clusters.end()).size() == trees)
        throw RoutingError(problem +
                           "; groups that name their LID or differ in SL cannot be merged");
    for (RoutedGroup& group : routed) {
        for (Channel& channel : group.channels) channel.tree = clusters[channel.tree];
    }
    number_trees_in_a_row(routed);
}

void keep_draft(MulticastRouter& router, GroupDraft& draft) {
    std::map<Lid, std::pair<MulticastRouter::RoutedTree, std::vector<const Group*>>> by_lid;
    for (std::size_t tree = 0; tree < draft.trees.size(); ++tree) {
        auto& [shared, served_groups] = by_lid[draft.served_groups[tree].lid = draft.lids[tree]];
        const MulticastRouter::RoutedTree part = std::move(draft.trees[tree]);
        std::ranges::copy(part.tree, std::back_inserter(shared.tree));
        shared.weight = std::max(shared.weight, part.weight);
        if (!part.home.empty()) shared.home = part.home;
        served_groups.push_back(&draft.served_groups[tree]);
    }
    for (auto& [lid, shared] : by_lid) {
        std::ranges::sort(shared.first.tree);
        router.install(lid, std::move(shared.first), shared.second);
    }
}

/// A tree and its spare know each other by LID, so they get theirs before they are planned.
void give_lids_to_pairs(std::vector<RoutedGroup>& routed, unsigned table_size) {
    std::set<Lid> taken;
    std::vector<Channel*> open;
    for (auto& [group, channels] : routed) {
        for (Channel& channel : channels) {
            if (channel.lid != no_lid) taken.insert(channel.lid);
            if (channel.lid == no_lid && group.wants_spare) open.push_back(&channel);
        }
    }
    std::vector<Group> requests(open.size(), {.lid = no_lid});
    for (const Lid lid : taken) requests.push_back({.lid = lid});
    if (requests.size() > table_size) {
        throw RoutingError(
            "groups that have a spare tree or name their LID need {} LIDs, and the tables hold {}",
            requests.size(), table_size);
    }
    const std::vector<Lid> lids = give_out_lids(requests, {}, 0, table_size);
    for (std::size_t index = 0; index < open.size(); ++index) open[index]->lid = lids[index];
}

}  // namespace

std::vector<RoutedGroup> fit_groups(MulticastRouter& router, std::span<const Group> groups,
                                    MftLimit limit, std::span<const RoutedGroup> previous) {
    std::vector<RoutedGroup> routed = split_into_channels(router.planner(), groups, limit.size);
    inherit_lids(routed, previous, limit.size);
    give_lids_to_pairs(routed, limit.size);
    GroupDraft draft(router, routed, limit.size);
    while (std::ranges::find(draft.lids, no_lid) != draft.lids.end()) {
        // Planning has dropped the old trees, and the next round needs those that keep their LID.
        for (std::size_t tree = 0; tree < draft.trees.size(); ++tree) {
            if (draft.served_groups[tree].lid != no_lid)
                router.install(draft.served_groups[tree].lid, draft.trees[tree], {});
        }
        merge_channels(routed, std::move(draft), router.planner().fabric().endpoint_count(), limit);
        draft = GroupDraft(router, routed, limit.size);
    }
    keep_draft(router, draft);
    for (auto& [group, channels] : routed) {
        for (Channel& channel : channels) channel.lid = draft.lids[channel.tree];
        group.lid = channels.front().lid;
    }
    return routed;
}

}  // namespace ibweave
