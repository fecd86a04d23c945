#include "subnet/forest.hpp"

#include <algorithm>
#include <numeric>

#include "multicast/grafting.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr int most_balancing_passes = 6;

/// A pass looks again at the trees whose busiest link is this near to the busiest of all.
constexpr double near_the_peak = 0.9;

/// Beyond this many, it takes only the trees on the very busiest links.
constexpr std::size_t most_trees_in_a_wide_pass = 1024;

std::string group_name(const Group& group) {
    const std::string lid =
        group.lid == no_lid ? "with no LID yet" : fmt::format("{:#06x}", number(group.lid));
    return group.name.empty() ? lid : fmt::format("{} ({})", quote(group.name), lid);
}

}  // namespace

Forest::Forest(const Ground& ground, PlantedTrees inherited)
    : ground_(ground),
      planner_(ground.fabric, ground.unicast, ground.settings.ignore_speeds,
               Workers(ground.settings.threads)) {
    for (auto& [lid, planted] : inherited) keep(lid, std::move(planted));
}

const MulticastTree& Forest::update(const Group& group) {
    const auto found = planted_.find(group.lid);
    const MulticastTree previous = found != planted_.end() ? found->second.tree : MulticastTree{};
    drop(group.lid);
    // A prescribed tree is the same union of paths however its members came, so it needs no graft.
    const bool prescribed = group.mode != GroupMode::Shared && planner_.prescribed_root(group);
    std::optional<MulticastTree> tree =
        prescribed ? std::nullopt : graft(planner_, group, previous);
    if (tree) tree = try_method("grafted", group, [&] { return std::move(*tree); });
    return keep(group.lid, {tree ? std::move(*tree) : build(group), group.weight});
}

void Forest::drop(Lid lid) {
    if (const auto dropped = planted_.extract(lid))
        planner_.loads().add(dropped.mapped().tree, -dropped.mapped().weight);
}

std::vector<MulticastTree> Forest::plan_together(std::span<const Group> groups) {
    while (!planted_.empty()) drop(planted_.begin()->first);

    std::vector<std::size_t> order(groups.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{},
                             [&](std::size_t index) { return groups[index].weight; });

    std::vector<MulticastTree> trees(groups.size());
    for (const std::size_t index : order) {
        trees[index] = build(groups[index]);
        planner_.loads().add(trees[index], groups[index].weight);
    }
    bool improved = true;
    for (int pass = 0; pass < most_balancing_passes && std::exchange(improved, false); ++pass) {
        const double threshold = planner_.loads().peak() *
                                 (groups.size() > most_trees_in_a_wide_pass ? 1 : near_the_peak);
        for (const std::size_t index : order) {
            if (planner_.loads().peak(trees[index]) >= threshold &&
                improve(groups[index], trees[index]))
                improved = true;
        }
    }
    for (const std::size_t index : order) planner_.loads().add(trees[index], -groups[index].weight);
    return trees;
}

void Forest::plant(Lid lid, MulticastTree tree, std::span<const Group* const> groups) {
    double weight = 0;
    for (const Group* group : groups) {
        // plan_together has proven each tree alone.
        if (groups.size() > 1 && !try_method("shared", *group, [&] { return tree; })) {
            throw RoutingError(fmt::format(
                "the trees that share LID {:#06x} get in each other's way", number(lid)));
        }
        weight = std::max(weight, group->weight);
    }
    keep(lid, {std::move(tree), weight});
}

std::optional<MulticastTree> Forest::try_method(const std::string& name, const Group& group,
                                                const std::function<MulticastTree()>& method) {
    std::string objection;
    const auto check = [&](const MulticastTree& tree) {
        return ground_.verifier.check_group(group, tree);
    };
    auto tree = build_and_prove(method, check, ground_.timings, objection);
    if (!tree) {
        ground_.log(Severity::Error, fmt::format("the {} tree of group {} is passed over: {}", name,
                                                 group_name(group), objection));
    }
    return tree;
}

MulticastTree Forest::build(const Group& group) {
    for (const MulticastMethod& method : ground_.methods) {
        if (auto tree =
                try_method(method.name, group, [&] { return method.build(planner_, group); }))
            return std::move(*tree);
    }
    throw RoutingError(
        fmt::format("group {} has no tree that the verifier accepts", group_name(group)));
}

bool Forest::improve(const Group& group, MulticastTree& tree) {
    LinkLoads& loads = planner_.loads();
    loads.add(tree, -group.weight);
    MulticastTree other = build(group);
    const bool cheaper = loads.price(other, group.weight) < loads.price(tree, group.weight);
    if (cheaper) tree = std::move(other);
    loads.add(tree, group.weight);
    return cheaper;
}

const MulticastTree& Forest::keep(Lid lid, Planted planted) {
    planner_.loads().add(planted.tree, planted.weight);
    return (planted_[lid] = std::move(planted)).tree;
}

Forest::PlantedTrees transplant(const Forest::PlantedTrees& trees, const Fabric& from,
                                const Fabric& to) {
    std::vector<SwitchIndex> new_index;
    for (const Switch& old : from.switches())
        new_index.push_back(to.find_switch(old.guid).value_or(no_index));
    const auto still_there = [&](const Link& old) {
        const SwitchIndex at = new_index[old.owner];
        if (!old.leads_to_switch() || at == no_index ||
            number(old.port) > to.switches()[at].port_count)
            return false;
        const Link& link = to.links_of(at)[number(old.port)];
        return link.leads_to_switch() && link.peer_switch == new_index[old.peer_switch];
    };
    Forest::PlantedTrees moved;
    for (const auto& [lid, planted] : trees) {
        moved[lid] = {.weight = planted.weight, .proven = false};
        for (const SwitchPort output : planted.tree) {
            if (still_there(from.links_of(output.owner)[number(output.port)]))
                moved[lid].tree.push_back({new_index[output.owner], output.port});
        }
    }
    return moved;
}

}  // namespace ibweave
