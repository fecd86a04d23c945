#pragma once

#include <fmt/format.h>

#include "control/offline_subnet.hpp"
#include "verify/trace.hpp"

namespace ibweave::testing {

/// The ports that a packet leaves by, the last switch's included.
inline std::vector<LinkIndex> path_of(const OfflineSubnet& subnet, EndpointIndex source, Lid lid) {
    const SwitchIndex from = subnet.fabric().endpoints()[source].attached_switch;
    return trace_route(subnet.fabric(), subnet.lids(), subnet.unicast().lfts, from, lid).links;
}

/// The same by the LID that path selection gives the source.
inline std::vector<LinkIndex> selected_path(const OfflineSubnet& subnet, EndpointIndex source,
                                            EndpointIndex destination) {
    return path_of(subnet, source,
                   select_lid(subnet.unicast().path_selection, subnet.lids(), source, destination));
}

inline std::uint64_t count_differences(const Lfts& one, const Lfts& other) {
    std::uint64_t count = 0;
    for (Lid lid{1}; lid <= std::max(one.highest_lid(), other.highest_lid()); lid = lid + 1) {
        for (SwitchIndex at = 0; at < one.switch_count(); ++at)
            count += one.entry(at, lid) != other.entry(at, lid) ? 1 : 0;
    }
    return count;
}

/// A switch of a generated 4-port tree as the paper labels it, such as "<21,1>".
inline std::string paper_label(const Fabric& fabric, SwitchIndex at) {
    const std::string& name = fabric.switches()[at].description;
    const int levels = fabric.switches().back().description[1] - '0';
    int index = std::stoi(name.substr(3));
    std::string digits;
    for (int place = 2; place < levels; ++place, index /= 2) {
        digits = fmt::format("{}{}", index % 2, digits);
    }
    return fmt::format("<{}{},{}>", index, digits, levels - (name[1] - '0'));
}

using Masks = std::map<std::string, std::vector<unsigned>>;

inline Masks labelled(const Fabric& fabric, const MulticastTree& tree) {
    Masks masks;
    for (const SwitchPort output : tree)
        masks[paper_label(fabric, output.owner)].push_back(number(output.port));
    return masks;
}

/// In the 4-port 3-tree, from host 011 to 000, 010, 200, 201 and 311.
inline Masks published_union() {
    return {{"<01,2>", {1, 4}}, {"<01,1>", {1, 4}}, {"<00,2>", {1}}, {"<11,0>", {3, 4}},
            {"<21,1>", {1}},    {"<20,2>", {1, 2}}, {"<31,1>", {2}}, {"<31,2>", {2}}};
}

}  // namespace ibweave::testing
