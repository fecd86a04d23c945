#include "tables/routed_groups.hpp"

#include <algorithm>

namespace ibweave {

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
    return {group.name,          lid,        group.receivers,     std::move(senders),
            group.service_level, group.mode, group.weight * share};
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

std::map<std::uint32_t, Group> duties_of_trees(std::span<const RoutedGroup> groups) {
    std::map<std::uint32_t, Group> duties;
    for (const auto& [group, channels] : groups) {
        for (const Channel& channel : channels) {
            Group part = part_of(group, channel.senders, channel.lid);
            if (group.wants_spare)
                part.partner = (channel.spare ? channels.front() : channels.back()).lid;
            if (const auto [duty, first] = duties.try_emplace(channel.tree, part); !first)
                absorb(duty->second, part);
        }
    }
    return duties;
}

std::uint64_t extra_copies(std::span<const RoutedGroup> groups) {
    const std::map<std::uint32_t, Group> duties = duties_of_trees(groups);
    std::uint64_t copies = 0;
    for (const auto& [group, channels] : groups) {
        for (const Channel& channel : channels) {
            std::vector<EndpointIndex> outsiders;
            std::ranges::set_difference(duties.at(channel.tree).receivers, group.receivers,
                                        std::back_inserter(outsiders));
            for (const EndpointIndex sender : channel.senders) {
                copies +=
                    outsiders.size() - (std::ranges::binary_search(outsiders, sender) ? 1 : 0);
            }
        }
    }
    return copies;
}

}  // namespace ibweave
