#include "tables/routed_groups.hpp"

#include <algorithm>

namespace ibweave {

namespace {

void carry_ports_over(std::vector<EndpointIndex>& ports, const Fabric& from, const Fabric& to) {
    for (EndpointIndex& port : ports)
        port = to.find_endpoint(from.endpoints()[port].guid).value_or(no_index);
    std::erase(ports, no_index);
    std::ranges::sort(ports);
}

}  // namespace

std::string label_of(const Group& group, std::size_t index) {
    return group.name.empty() ? "groups[" + std::to_string(index) + "]" : group.name;
}

RoutedGroup on_its_own_lid(const Group& group, std::uint32_t tree) {
    return {group, {{group.lid, group.senders, tree}}};
}

Group part_of(const Group& group, std::vector<EndpointIndex> senders, Lid lid) {
    const double share = group.senders.empty() ? 1
                                               : static_cast<double>(senders.size()) /
                                                     static_cast<double>(group.senders.size());
    return {group.name, lid,        group.receivers,     std::move(senders),
            group.sl,   group.mode, group.weight * share};
}

void absorb(Group& group, const Group& other) {
    for (const auto list : {&Group::receivers, &Group::senders}) {
        std::vector<EndpointIndex> both;
        std::ranges::set_union(group.*list, other.*list, std::back_inserter(both));
        group.*list = std::move(both);
    }
    group.weight += other.weight;
    group.mode = GroupMode::Shared;
}

void number_trees_in_a_row(std::span<RoutedGroup> groups) {
    std::map<std::uint32_t, std::uint32_t> numbers;
    for (RoutedGroup& group : groups) {
        for (Channel& channel : group.channels)
            channel.tree = numbers.try_emplace(channel.tree, numbers.size()).first->second;
    }
}

std::map<std::uint32_t, Group> groups_by_tree(std::span<const RoutedGroup> groups) {
    std::map<std::uint32_t, Group> served_groups;
    for (const auto& [group, channels] : groups) {
        for (const Channel& channel : channels) {
            Group part = part_of(group, channel.senders, channel.lid);
            if (group.wants_spare)
                part.partner = (channel.spare ? channels.front() : channels.back()).lid;
            if (const auto [served, first] = served_groups.try_emplace(channel.tree, part); !first)
                absorb(served->second, part);
        }
    }
    return served_groups;
}

std::uint64_t extra_copies(std::span<const RoutedGroup> groups) {
    const std::map<std::uint32_t, Group> served_groups = groups_by_tree(groups);
    std::uint64_t copies = 0;
    for (const auto& [group, channels] : groups) {
        for (const Channel& channel : channels) {
            std::vector<EndpointIndex> outsiders;
            std::ranges::set_difference(served_groups.at(channel.tree).receivers, group.receivers,
                                        std::back_inserter(outsiders));
            for (const EndpointIndex sender : channel.senders) {
                copies +=
                    outsiders.size() - (std::ranges::binary_search(outsiders, sender) ? 1 : 0);
            }
        }
    }
    return copies;
}

Group carry_over(Group group, const Fabric& from, const Fabric& to) {
    carry_ports_over(group.receivers, from, to);
    carry_ports_over(group.senders, from, to);
    return group;
}

RoutedGroup carry_over(RoutedGroup routed, const Fabric& from, const Fabric& to) {
    routed.group = carry_over(std::move(routed.group), from, to);
    for (Channel& channel : routed.channels) carry_ports_over(channel.senders, from, to);
    return routed;
}

}  // namespace ibweave
