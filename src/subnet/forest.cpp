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

Forest::Forest(const Ground& ground, const std::map<Lid, RememberedTree>& inherited)
    : ground_(ground),
      planner_(ground.fabric, ground.unicast, ground.settings.ignore_speeds,
               Workers(ground.settings.threads)) {
    if (ground.recabled) review_.emplace(planner_, ground.old_links, ground.mix.value());
    for (const auto& [lid, old] : inherited) {
        Planted planted{
            tree_on(ground.fabric, old.installed), old.weight, false, {}, old.service_level};
        const MulticastTree cables = cables_of(ground.fabric, planted.tree);
        if (cables.size() != old.home.size() || cables != tree_on(ground.fabric, old.home) ||
            (ground.recabled && !is_allowed(planner_, cables)))
            planted.home = old.home;
        keep(lid, std::move(planted));
    }
}

std::map<Lid, RememberedTree> Forest::remember() const {
    const Fabric& fabric = ground_.fabric;
    std::map<Lid, RememberedTree> trees;
    for (const auto& [lid, planted] : planted_) {
        trees[lid] = {
            jacks_of(fabric, planted.tree),
            planted.home.empty() ? jacks_of(fabric, cables_of(fabric, planted.tree)) : planted.home,
            planted.weight, planted.service_level};
    }
    return trees;
}

const MulticastTree& Forest::update(const Group& group) {
    const Planted old = planted_.contains(group.lid) ? planted_[group.lid] : Planted{};
    return renew(group, old).tree;
}

const Forest::Planted& Forest::renew(const Group& group, const Planted& old) {
    drop(group.lid);
    planner_.loads().shun(planted_.contains(group.partner) ? planted_[group.partner].tree
                                                           : MulticastTree{});
    std::optional<Planted> regrown = regrow(group, old);
    Planted renewed = regrown ? std::move(*regrown) : Planted{build(group), group.weight};
    renewed.service_level = group.service_level;
    if (review_ && renewed.tree != old.tree) review_->note_change(group, old.tree, renewed.tree);
    return keep(group.lid, std::move(renewed));
}

bool Forest::adopt(const Group& group, MulticastTree tree) {
    if (!ground_.verifier.check_group(group, tree).empty()) return false;
    drop(group.lid);
    keep(group.lid,
         {.tree = std::move(tree), .weight = group.weight, .service_level = group.service_level});
    return true;
}

void Forest::drop(Lid lid) {
    if (const auto dropped = planted_.extract(lid))
        planner_.loads().add(dropped.mapped().tree, -dropped.mapped().weight);
}

void Forest::drop_all() {
    while (!planted_.empty()) drop(planted_.begin()->first);
}

std::vector<Forest::Planted> Forest::plan_together(std::span<const Group> groups) {
    std::multimap<Lid, std::size_t> heirs;
    std::vector<std::size_t> newcomers;
    for (std::size_t index = 0; index < groups.size(); ++index) {
        if (planted_.contains(groups[index].lid)) {
            heirs.emplace(groups[index].lid, index);
        } else {
            newcomers.push_back(index);
        }
    }
    const std::map<Lid, Planted> old = planted_;
    for (const auto& [lid, tree] : old) {
        if (!heirs.contains(lid)) drop(lid);
    }
    // One by one and in the order of their LIDs, just as OpenSM asks for them.
    std::vector<Planted> trees(groups.size());
    for (const auto& [lid, index] : heirs) trees[index] = renew(groups[index], old.at(lid));
    drop_all();
    for (const Planted& kept : trees) planner_.loads().add(kept.tree, kept.weight);
    build_and_balance(groups, std::move(newcomers), trees);
    for (const Planted& planned : trees) planner_.loads().add(planned.tree, -planned.weight);
    return trees;
}

void Forest::build_and_balance(std::span<const Group> groups, std::vector<std::size_t> chosen,
                               std::vector<Planted>& trees) {
    LinkLoads& loads = planner_.loads();
    std::map<Lid, std::size_t> index_of;
    for (std::size_t index = 0; index < groups.size(); ++index) index_of[groups[index].lid] = index;
    index_of.erase(no_lid);
    const auto turn_to = [&](std::size_t index) -> const Group& {
        const auto partner = index_of.find(groups[index].partner);
        loads.shun(partner != index_of.end() ? trees[partner->second].tree : MulticastTree{});
        return groups[index];
    };
    std::ranges::stable_sort(chosen, std::greater{},
                             [&](std::size_t index) { return groups[index].weight; });
    for (const std::size_t index : chosen) {
        trees[index] = {build(turn_to(index)), groups[index].weight};
        loads.add(trees[index].tree, trees[index].weight);
    }
    bool improved = true;
    for (int pass = 0; pass < most_balancing_passes && std::exchange(improved, false); ++pass) {
        const double threshold =
            loads.peak() * (groups.size() > most_trees_in_a_wide_pass ? 1 : near_the_peak);
        for (const std::size_t index : chosen) {
            if (loads.peak(trees[index].tree) >= threshold &&
                improve(turn_to(index), trees[index].tree))
                improved = true;
        }
    }
}

void Forest::plant(Lid lid, Planted planted, std::span<const Group* const> groups) {
    for (const Group* group : groups) {
        planted.service_level = group->service_level;
        // plan_together has proven each tree alone.
        if (groups.size() > 1 && !try_method("shared", *group, [&] { return planted.tree; })) {
            throw RoutingError(fmt::format(
                "the trees that share LID {:#06x} get in each other's way", number(lid)));
        }
    }
    keep(lid, std::move(planted));
}

double Forest::peak_if_rebalanced(std::span<const Group> groups) const {
    Forest fresh(ground_, {});
    LinkLoads& loads = fresh.planner_.loads();
    for (const Planted& planned : fresh.plan_together(groups))
        loads.add(planned.tree, planned.weight);
    return loads.peak();
}

/// Nothing if the group's tree has to be built afresh.
std::optional<Forest::Planted> Forest::regrow(const Group& group, const Planted& old) {
    // A prescribed tree is the same union of paths however its members came, so it needs no graft.
    if ((group.mode != GroupMode::Shared && planner_.prescribed_root(group)) ||
        planner_.copy_tree(group))
        return std::nullopt;
    const MulticastTree home = tree_on(ground_.fabric, old.home);
    std::optional<MulticastTree> tree =
        review_ && !old.proven ? review_->next_tree(group, old.tree, home)
                               : graft(planner_, group, uplinks_of(planner_, old.tree, home), home);
    if (tree) tree = try_method("grafted", group, [&] { return std::move(*tree); });
    Planted regrown{tree ? std::move(*tree) : build(group), group.weight, true, old.home};
    if (is_at_home(regrown)) regrown.home.clear();
    return regrown;
}

/// Whether its home is whole and allowed, and no switch of the tree hangs by another cable.
bool Forest::is_at_home(const Planted& planted) const {
    if (planted.home.empty()) return true;
    const MulticastTree home = tree_on(ground_.fabric, planted.home);
    return home.size() == planted.home.size() && is_allowed(planner_, home) &&
           uplinks_of(planner_, home, planted.tree) == uplinks_of(planner_, planted.tree, home);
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

const Forest::Planted& Forest::keep(Lid lid, Planted planted) {
    planner_.loads().add(planted.tree, planted.weight);
    return planted_[lid] = std::move(planted);
}

}  // namespace ibweave
