// Idea. Slurm needs to know only which nodes are near each other. The switches are taken by their
// distance from the leaves. Wherever those of one distance join several groups, a new group begins.
//
// Invariant. Each node and each group has one parent.
//
// Cost. A pass over the links for each level.

#include "jobs/slurm_topology.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "demand/nodes.hpp"
#include "support/disjoint_sets.hpp"
#include "topology/host_distances.hpp"
#include "topology/updown/hierarchy.hpp"

namespace ibweave {

namespace {

/// Anything else could be read as Slurm's own syntax. Factory descriptions are left out too.
bool can_be_a_node(std::string_view name) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
    };
    const bool is_a_model = name.size() > 5 && name.starts_with("MT") &&
                            std::isdigit(static_cast<unsigned char>(name[2])) != 0;
    return !name.empty() && std::ranges::all_of(name, is_plain) && !is_a_model &&
           name != "Mellanox" && name != "localhost";
}

struct SlurmSwitch {
    std::string name;
    std::string children;
    SwitchIndex leaf = no_index;  ///< If the children are nodes.
};

std::vector<SlurmSwitch> slurm_switches_of(const Fabric& fabric) {
    std::map<SwitchIndex, std::vector<std::string_view>> leaves;
    const Nodes nodes(fabric);
    for (const auto& [full_name, ports] : nodes.all()) {
        const std::string_view name = full_name.substr(0, full_name.find('.'));
        if (can_be_a_node(name) && nodes.ports_of(name).data() == ports.data())
            leaves[fabric.endpoints()[ports.front()].attached_switch].push_back(name);
    }
    std::vector<SlurmSwitch> switches;
    std::map<SwitchIndex, std::string> groups;  // By one of their switches.
    for (const auto& [at, names] : leaves) {
        groups[at] = fmt::format("leaf{}", switches.size() + 1);
        switches.push_back({groups[at], fmt::format("{}", fmt::join(names, ",")), at});
    }
    std::vector<SwitchIndex> lowest;
    lowest.reserve(leaves.size());
    for (const auto& [at, names] : leaves) lowest.push_back(at);
    const std::vector<unsigned> heights = distances_from(SwitchGraph(fabric), std::move(lowest));
    DisjointSets joined(fabric.switch_count());
    for (unsigned height = 1, count = 0; groups.size() > 1; ++height) {
        for (const Link& link : fabric.links()) {
            if (link.leads_to_switch() &&
                heights[link.owner] + heights[link.peer_switch] < 2 * height)
                joined.join(link.owner, link.peer_switch);
        }
        std::map<SwitchIndex, std::vector<std::string>> members;
        for (auto& [at, name] : std::exchange(groups, {}))
            members[joined.leader(at)].push_back(std::move(name));
        for (const auto& [at, names] : members) {
            groups[at] = names.size() == 1 ? names.front() : fmt::format("group{}", ++count);
            if (names.size() > 1)
                switches.push_back({groups[at], fmt::format("{}", fmt::join(names, ","))});
        }
    }
    return switches;
}

}  // namespace

void write_slurm_topology(std::ostream& output, const Fabric& fabric, SlurmSyntax syntax) {
    const std::vector<SlurmSwitch> switches = slurm_switches_of(fabric);
    const bool is_yaml = syntax == SlurmSyntax::Yaml;
    if (is_yaml && !switches.empty())
        output << "---\n- topology: fabric\n  cluster_default: true\n  tree:\n    switches:\n";
    for (const auto& [name, children, leaf] : switches) {
        const bool is_leaf = leaf != no_index;
        if (is_leaf)
            output << fmt::format("{}# {}\n", is_yaml ? "      " : "", switch_name(fabric, leaf));
        // Without the quotes, YAML takes a lone node such as 007 or null for no text.
        if (is_yaml)
            output << fmt::format("      - switch: {}\n        {}: \"{}\"\n", name,
                                  is_leaf ? "nodes" : "children", children);
        else
            output << fmt::format("SwitchName={} {}={}\n", name, is_leaf ? "Nodes" : "Switches",
                                  children);
    }
}

}  // namespace ibweave
