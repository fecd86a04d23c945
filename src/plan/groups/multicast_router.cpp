#include "plan/groups/multicast_router.hpp"

#include <algorithm>

#include "multicast/grafting.hpp"
#include "multicast/plain_tree.hpp"
#include "plan/attempt.hpp"
#include "support/disjoint_sets.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "verify/graft_check.hpp"
#include "verify/multicast_check.hpp"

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

[[noreturn]] void refuse(const Group& group) {
    throw RoutingError("group {} has no tree that the verifier accepts", group_name(group));
}

/// If they form none, all members that both trees have keep their paths.
bool form_a_ring(const Fabric& fabric, const MulticastTree& one, const MulticastTree& other) {
    std::vector<LinkIndex> cables;
    for (const MulticastTree* tree : {&one, &other}) {
        for (const SwitchPort output : cables_of(fabric, *tree)) {
            const LinkIndex link = fabric.link_index(output.owner, output.port);
            cables.push_back(std::min(link, fabric.reverse(link)));
        }
    }
    sort_and_drop_repeats(cables);
    DisjointSets pieces(fabric.switch_count());
    return !std::ranges::all_of(cables, [&](LinkIndex cable) {
        return pieces.join(fabric.links()[cable].owner, fabric.links()[cable].peer_switch);
    });
}

}  // namespace

std::vector<TreeBuilder> standard_tree_builders() {
    const auto plain = [](const TreePlanner& planner, const Group& group) {
        return plain_tree(planner.fabric(), planner.graph(), planner.rank(), group);
    };
    return {{"balanced", &TreePlanner::plan}, {"plain", plain}};
}

MulticastRouter::MulticastRouter(const Context& context, const StoredTrees& inherited,
                                 const std::optional<Recabling>& recabling)
    : context_(context),
      planner_(context.model.fabric, context.unicast, context.model.ignore_speeds,
               context.model.workers),
      proof_(context.proof),
      may_need_advice_(recabling && !inherited.empty()) {
    const Fabric& fabric = planner_.fabric();
    if (recabling && !recabling->keeps_trees) review_.emplace(planner_, recabling->old_links);
    for (const auto& [lid, old] : inherited) {
        RoutedTree routed{tree_on(fabric, old.installed), old.weight, false, {}, old.sl};
        const MulticastTree cables = cables_of(fabric, routed.tree);
        if (cables.size() != old.home.size() || cables != tree_on(fabric, old.home) ||
            (recabling && !is_allowed(planner_, cables)))
            routed.home = old.home;
        keep(lid, std::move(routed));
    }
}

StoredTrees MulticastRouter::stored() const {
    const Fabric& fabric = planner_.fabric();
    StoredTrees trees;
    for (const auto& [lid, routed] : routed_) {
        trees[lid] = {guid_ports_of(fabric, routed.tree),
                      routed.home.empty() ? guid_ports_of(fabric, cables_of(fabric, routed.tree))
                                          : routed.home,
                      routed.weight, routed.sl};
    }
    return trees;
}

Mfts MulticastRouter::mfts() const {
    Mfts mfts;
    for (const auto& [lid, routed] : routed_) {
        if (routed.proven) mfts.emplace(lid, routed.tree);
    }
    return mfts;
}

const MulticastTree& MulticastRouter::route(const Group& group) {
    const RoutedTree old = routed_.contains(group.lid) ? routed_[group.lid] : RoutedTree{};
    const MulticastTree& tree = renew(group, old).tree;
    if (may_need_advice_) groups_to_advise_on_.emplace(group.lid, group);
    return tree;
}

const MulticastRouter::RoutedTree& MulticastRouter::renew(const Group& group,
                                                          const RoutedTree& old) {
    drop(group.lid);
    avoid_tree_of(group.partner);
    std::optional<RoutedTree> regrown = regrow(group, old);
    RoutedTree renewed = regrown ? std::move(*regrown) : RoutedTree{build(group), group.weight};
    renewed.sl = group.sl;
    return keep(group.lid, std::move(renewed));
}

void MulticastRouter::avoid_tree_of(Lid partner) {
    planner_.loads().avoid(routed_.contains(partner) ? routed_[partner].tree : MulticastTree{});
}

bool MulticastRouter::set_member(Lid lid, SwitchPort port, bool is_member) {
    const auto routed = routed_.find(lid);
    if (routed == routed_.end() || !routed->second.proven ||
        !is_beside_a_member(planner_.fabric(), routed->second.tree, port))
        return false;
    set_sorted(routed->second.tree, port, is_member);
    return true;
}

MulticastTree MulticastRouter::graft_member(Lid lid, SwitchPort port, Lid partner) {
    if (!routed_.contains(lid) || !routed_[lid].proven) return {};
    RoutedTree& routed = routed_[lid];
    avoid_tree_of(partner != lid ? partner : no_lid);
    MulticastTree graft = graft_for(port, planner_, routed.tree,
                                    tree_on(planner_.fabric(), routed.home), routed.weight);
    const std::optional<std::vector<Turn>> turns = verify_graft(proof_, routed.tree, graft, port);
    if (!turns) return {};
    proof_.dependencies.add(*turns);
    planner_.loads().add(graft, routed.weight);
    for (const SwitchPort output : graft) set_sorted(routed.tree, output, true);
    if (is_at_home(routed)) routed.home.clear();
    return graft;
}

bool MulticastRouter::adopt(const Group& group, MulticastTree tree) {
    if (!verify_and_claim(group, tree).empty()) return false;
    drop(group.lid);
    keep(group.lid, {.tree = std::move(tree), .weight = group.weight, .sl = group.sl});
    return true;
}

void MulticastRouter::drop(Lid lid) {
    groups_to_advise_on_.erase(lid);
    if (const auto dropped = routed_.extract(lid))
        planner_.loads().add(dropped.mapped().tree, -dropped.mapped().weight);
}

void MulticastRouter::drop_unless(const std::function<bool(Lid)>& exists) {
    for (auto next = routed_.begin(); next != routed_.end();) {
        if (const Lid lid = (next++)->first; !exists(lid)) drop(lid);
    }
}

void MulticastRouter::start_afresh() {
    drop_unless([](Lid) { return false; });
    may_need_advice_ = false;
}

void MulticastRouter::rebalance(std::span<const Group> groups) {
    start_afresh();
    std::vector<RoutedTree> trees = plan_those_possible(groups);
    for (std::size_t index = 0; index < groups.size(); ++index) {
        if (trees[index].proven)
            install(groups[index].lid, std::move(trees[index]), std::array{&groups[index]});
    }
}

std::vector<MulticastRouter::RoutedTree> MulticastRouter::plan_together(
    std::span<const Group> groups) {
    std::vector<RoutedTree> trees = plan_those_possible(groups);
    for (std::size_t index = 0; index < groups.size(); ++index) {
        if (!trees[index].proven) refuse(groups[index]);
    }
    return trees;
}

std::vector<MulticastRouter::RoutedTree> MulticastRouter::plan_those_possible(
    std::span<const Group> groups) {
    std::multimap<Lid, std::size_t> continued;
    std::vector<std::size_t> new_groups;
    for (std::size_t index = 0; index < groups.size(); ++index) {
        if (routed_.contains(groups[index].lid))
            continued.emplace(groups[index].lid, index);
        else
            new_groups.push_back(index);
    }
    const std::map<Lid, RoutedTree> old = routed_;
    drop_unless([&](Lid lid) { return continued.contains(lid); });
    // One by one and in the order of their LIDs, just as OpenSM asks for them.
    std::vector<RoutedTree> trees(groups.size());
    for (const auto& [lid, index] : continued) trees[index] = renew(groups[index], old.at(lid));
    drop_unless([](Lid) { return false; });
    for (const RoutedTree& kept : trees) planner_.loads().add(kept.tree, kept.weight);
    build_and_balance(groups, std::move(new_groups), trees);
    for (const RoutedTree& planned : trees) planner_.loads().add(planned.tree, -planned.weight);
    return trees;
}

void MulticastRouter::build_and_balance(std::span<const Group> groups,
                                        std::vector<std::size_t> chosen,
                                        std::vector<RoutedTree>& trees) {
    LinkLoads& loads = planner_.loads();
    std::map<Lid, std::size_t> index_of;
    for (std::size_t index = 0; index < groups.size(); ++index) index_of[groups[index].lid] = index;
    index_of.erase(no_lid);
    const auto turn_to = [&](std::size_t index) -> const Group& {
        const auto partner = index_of.find(groups[index].partner);
        loads.avoid(partner != index_of.end() ? trees[partner->second].tree : MulticastTree{});
        return groups[index];
    };
    std::ranges::stable_sort(chosen, std::greater{},
                             [&](std::size_t index) { return groups[index].weight; });
    for (const std::size_t index : chosen) {
        std::optional<MulticastTree> tree = try_builders(turn_to(index));
        trees[index] = {.weight = groups[index].weight, .proven = tree.has_value()};
        if (tree) trees[index].tree = std::move(*tree);
        loads.add(trees[index].tree, trees[index].weight);
    }
    bool improved = true;
    for (int pass = 0; pass < most_balancing_passes && std::exchange(improved, false); ++pass) {
        const double threshold =
            loads.peak() * (groups.size() > most_trees_in_a_wide_pass ? 1 : near_the_peak);
        for (const std::size_t index : chosen) {
            if (trees[index].proven && loads.peak(trees[index].tree) >= threshold &&
                improve(turn_to(index), trees[index].tree))
                improved = true;
        }
    }
}

void MulticastRouter::install(Lid lid, RoutedTree routed, std::span<const Group* const> groups) {
    for (const Group* group : groups) {
        routed.sl = group->sl;
        if (may_need_advice_) groups_to_advise_on_.emplace(lid, *group);
        // plan_together has proven each tree alone.
        if (groups.size() > 1 && !try_tree("shared", *group, [&] { return routed.tree; })) {
            throw RoutingError("the trees that share LID {:#06x} get in each other's way",
                               number(lid));
        }
    }
    keep(lid, std::move(routed));
}

std::vector<Group> MulticastRouter::groups_to_advise_on() const {
    std::vector<Group> groups;
    for (const auto& [lid, group] : groups_to_advise_on_) groups.push_back(group);
    return groups;
}

double MulticastRouter::peak_if_balanced(const Context& context, std::span<const Group> groups) {
    MulticastRouter fresh(context, {}, std::nullopt);
    LinkLoads& loads = fresh.planner_.loads();
    for (const RoutedTree& planned : fresh.plan_those_possible(groups))
        loads.add(planned.tree, planned.weight);
    return loads.peak();
}

/// Nothing if the group's tree has to be built afresh.
std::optional<MulticastRouter::RoutedTree> MulticastRouter::regrow(const Group& group,
                                                                   const RoutedTree& old) {
    // A prescribed tree is the same union of paths however its members came, so it needs no graft.
    const bool is_prescribed =
        (group.mode != GroupMode::Shared && planner_.prescribed_root(group)) ||
        planner_.copy_tree(group);
    const bool stays_on_detours = !review_ && !old.home.empty();
    if (is_prescribed &&
        !(stays_on_detours && form_a_ring(planner_.fabric(), old.tree, planner_.plan(group))))
        return std::nullopt;
    const MulticastTree home = tree_on(planner_.fabric(), old.home);
    std::optional<MulticastTree> tree =
        review_ && !old.proven ? review_->next_tree(group, old.tree, home)
                               : graft(planner_, group, uplinks_of(planner_, old.tree, home), home);
    if (tree) tree = try_tree("grafted", group, [&] { return std::move(*tree); });
    RoutedTree regrown{tree ? std::move(*tree) : build(group), group.weight, true, old.home};
    if (is_at_home(regrown)) regrown.home.clear();
    return regrown;
}

/// Whether its home is whole and allowed, and no switch of the tree hangs by another cable.
bool MulticastRouter::is_at_home(const RoutedTree& routed) const {
    if (routed.home.empty()) return true;
    const MulticastTree home = tree_on(planner_.fabric(), routed.home);
    return home.size() == routed.home.size() && is_allowed(planner_, home) &&
           uplinks_of(planner_, home, routed.tree) == uplinks_of(planner_, routed.tree, home);
}

Faults MulticastRouter::verify_and_claim(const Group& group, const MulticastTree& tree) {
    Stopwatch stopwatch;
    TreeProof proof = verify_group(proof_, group, tree);
    proof_.dependencies.add(proof.turns);
    verify_seconds_ += stopwatch.lap();
    return std::move(proof.faults);
}

std::optional<MulticastTree> MulticastRouter::try_tree(const std::string& name, const Group& group,
                                                       const std::function<MulticastTree()>& make) {
    const auto attempt = [&](Faults& faults) {
        MulticastTree tree = make();
        faults = verify_and_claim(group, tree);
        return tree;
    };
    std::string objection;
    auto tree = keep_if_sound(attempt, objection);
    if (!tree) {
        context_.log(Notice::TreePassedOver,
                     fmt::format("the {} tree of group {} is passed over: {}", name,
                                 group_name(group), objection));
    }
    return tree;
}

std::optional<MulticastTree> MulticastRouter::try_builders(const Group& group) {
    context_.model.workers.stop_if_cancelled();
    for (const TreeBuilder& builder : context_.builders) {
        if (auto tree =
                try_tree(builder.name, group, [&] { return builder.build(planner_, group); }))
            return tree;
    }
    return std::nullopt;
}

MulticastTree MulticastRouter::build(const Group& group) {
    std::optional<MulticastTree> tree = try_builders(group);
    if (!tree) refuse(group);
    return std::move(*tree);
}

bool MulticastRouter::improve(const Group& group, MulticastTree& tree) {
    LinkLoads& loads = planner_.loads();
    loads.add(tree, -group.weight);
    std::optional<MulticastTree> other = try_builders(group);
    const bool cheaper =
        other && loads.price(*other, group.weight) < loads.price(tree, group.weight);
    if (cheaper) tree = std::move(*other);
    loads.add(tree, group.weight);
    return cheaper;
}

const MulticastRouter::RoutedTree& MulticastRouter::keep(Lid lid, RoutedTree routed) {
    planner_.loads().add(routed.tree, routed.weight);
    return routed_[lid] = std::move(routed);
}

}  // namespace ibweave
