#pragma once

#include <span>

#include "fabric/fabric.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

/// Some of a group's senders, and the LID that they are to use.
struct Channel {
    Lid lid = no_lid;
    std::vector<EndpointIndex> senders;
    std::uint32_t tree = 0;  ///< Channels with the same number were merged into one tree.
    bool spare = false;      ///< To be used only when the group's first channel fails.

    bool operator==(const Channel&) const = default;
};

struct RoutedGroup {
    Group group;  ///< Its LID is that of the first channel.
    std::vector<Channel> channels;

    bool operator==(const RoutedGroup&) const = default;
};

/// Its name, or else its place in the groups file: `groups[3]`.
std::string label_of(const Group& group, std::size_t index);

/// A group that its own LID serves whole, as tree number `tree`.
RoutedGroup on_its_own_lid(const Group& group, std::uint32_t tree);

/// The part of `group` that only `senders` send to, with their share of its weight.
Group part_of(const Group& group, std::vector<EndpointIndex> senders, Lid lid);

/// Adds the members and the weight of `other` to `group`.
void absorb(Group& group, const Group& other);

/// Closes the gaps between the trees' numbers.
void number_trees_in_a_row(std::span<RoutedGroup> groups);

/// By tree number: what that tree has to deliver, which is the union of its channels.
std::map<std::uint32_t, Group> groups_by_tree(std::span<const RoutedGroup> groups);

/// The copies that merging hands to ports outside a group, if each sender sends it one packet.
std::uint64_t extra_copies(std::span<const RoutedGroup> groups);

/// The same group among the endpoints of another fabric, less the members that it lacks.
Group carry_over(Group group, const Fabric& from, const Fabric& to);
RoutedGroup carry_over(RoutedGroup routed, const Fabric& from, const Fabric& to);

}  // namespace ibweave
