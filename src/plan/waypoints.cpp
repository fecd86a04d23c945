// A way without a loss to LFTs that keep to another order of the switches.
//
// Idea. Between two sets of LFTs that are up*/down* under one order, stages never have to blank an
// entry. So the order is changed by steps, and each step has a waypoint: complete LFTs that are
// legal both before and after it. Routes in dimension order keep to no order, but they fit with
// their multicast tree, so the waypoint next to them has all routes on that.
//
// Invariant. Each leg is planned and proven like any other change.
//
// Cost. For each waypoint, the allowed steps to all switches, a look at each entry, and its stages.

#include "plan/waypoints.hpp"

#include "topology/updown/order_steps.hpp"
#include "topology/updown/rank_repair.hpp"
#include "topology/updown/up_down_paths.hpp"

namespace ibweave {

namespace {

/// In all waypoints together. Beyond that, planning and writing them would take many seconds.
constexpr std::uint64_t most_entries_in_waypoints = 40'000'000;

/// For routes in dimension order.
CommonGround tree_of(const Fabric& fabric, const UnicastRouting& routing) {
    const std::vector<SwitchIndex>& parent = routing.multicast_parent;
    const auto is_in_tree = [&](SwitchIndex one, SwitchIndex other) {
        return parent[one] == other || parent[other] == one;
    };
    return {SwitchGraph(fabric, is_in_tree), routing.rank};
}

std::vector<CommonGround> grounds_on_the_way(const Prover& prover, const Candidate* via,
                                             const UnicastRouting& routing) {
    const Fabric& fabric = prover.scene.request.fabric;
    const SwitchGraph& graph = prover.scene.request.topology.graph();
    const Ranks installed = SnapshotView(prover.start.state->installed, fabric).ranks();
    std::vector<CommonGround> grounds = steps_between(
        fabric, graph,
        via != nullptr ? via->own->rank : with_new_switches_last(graph, installed, routing.rank),
        routing.rank);
    if (via != nullptr) grounds.insert(grounds.begin(), tree_of(fabric, *via->own));
    if (!routing.multicast_parent.empty()) grounds.push_back(tree_of(fabric, routing));
    return grounds;
}

/// Each entry is the wanted one if that is an allowed step, or else the one `before`, or else any.
Lfts waypoint_on(const CommonGround& ground, const TableChange& change, const Lfts& before) {
    const Fabric& fabric = change.fabric;
    const UpDownPaths paths(fabric, ground.cables, ground.rank, change.workers);
    const std::vector<SwitchIndex> peers = peers_by_link(fabric, ground.cables);
    Lfts lfts = change.wanted;
    for (Lid lid{1}; lid <= lfts.highest_lid(); lid = lid + 1) {
        const EndpointIndex owner = change.lids.owner(lid);
        if (owner == no_index) continue;
        const SwitchIndex target = fabric.endpoints()[owner].attached_switch;
        const auto is_allowed = [&](SwitchIndex at, Port port) {
            if (!fabric.link_at(at, port).leads_to_switch()) return false;
            const SwitchIndex next = peers[fabric.link_index(at, port)];
            return next != no_index && paths.allowed(target).allows(at, next);
        };
        const std::span<Port> column = lfts.column(lid);
        for (SwitchIndex at = 0; at < column.size(); ++at) {
            if (at == target || is_allowed(at, column[at])) continue;
            const Port old = before.entry(at, lid);
            column[at] = is_allowed(at, old) ? old : paths.some_ports(target)[at];
        }
    }
    return lfts;
}

/// Joins the stages of several changes, each of which starts where the last has ended.
class Legs {
public:
    Legs(const TableChange& change, const StagePlanner& plan_stages)
        : change_(change),
          plan_stages_(plan_stages),
          all_links_(change.fabric.link_count(), true),
          trees_(change.trees) {}

    const Lfts& reached() const { return reached_ ? *reached_ : change_.installed; }

    /// False if that takes blank entries.
    bool go_to(Lfts next) {
        std::vector<Stage> leg =
            plan_stages_({change_.fabric, reached_ ? all_links_ : change_.active, change_.lids,
                          reached(), next, change_.installed_vls, change_.wanted_vls, trees_,
                          change_.workers, change_.are_trees_fixed});
        if (total_of(figures_of(leg)).blanked > 0) return false;
        for (Stage& stage : leg) append(std::move(stage));
        if (!reached_) is_after_activation_ |= has_inactive_links();
        reached_ = std::move(next);
        return true;
    }

    /// Only a first stage may cut trees. To cut one sooner takes nothing from any proof.
    std::vector<Stage> stages() && {
        Stage cuts{.figures = {.safety = total_of(figures_of(stages_)).safety}};
        for (const auto& [lid, now] : trees_) {
            const MulticastTree& old = change_.trees.at(lid).tree;
            if (now.tree == old) continue;
            cuts.trees[lid] = now.tree;
            cuts.figures.masks += count_changed_masks(old, now.tree);
            ++cuts.figures.trees_cut;
        }
        if (!cuts.trees.empty()) stages_.insert(stages_.begin(), std::move(cuts));
        return std::move(stages_);
    }

private:
    bool has_inactive_links() const {
        return std::ranges::any_of(change_.fabric.links(), [&](const Link& link) {
            return link.leads_to_switch() &&
                   !change_.active[change_.fabric.link_index(link.owner, link.port)];
        });
    }

    void append(Stage stage) {
        for (auto& [lid, tree] : std::exchange(stage.trees, {}))
            trees_.at(lid).tree = std::move(tree);
        stage.figures.masks = stage.figures.trees_cut = 0;
        is_after_activation_ |= stage.figures.after_activation;
        stage.figures.after_activation = is_after_activation_;
        if (!stage.entries.empty()) stages_.push_back(std::move(stage));
    }

    const TableChange& change_;
    const StagePlanner& plan_stages_;
    std::vector<bool> all_links_;
    TreesOnSls trees_;
    std::optional<Lfts> reached_;
    std::vector<Stage> stages_;
    bool is_after_activation_ = false;
};

/// None if a leg blanks entries.
std::vector<Stage> stages_over(const Candidate* via, std::span<const CommonGround> grounds,
                               const TableChange& change, const StagePlanner& plan_stages) {
    Legs legs(change, plan_stages);
    if (via != nullptr && !legs.go_to(via->whole->lfts)) return {};
    for (const CommonGround& ground : grounds) {
        if (!legs.go_to(waypoint_on(ground, change, legs.reached()))) return {};
    }
    if (!legs.go_to(change.wanted)) return {};
    return std::move(legs).stages();
}

}  // namespace

std::uint64_t disturbance_with_waypoints(const Prover& prover, Candidate& candidate,
                                         const Candidate* via) {
    const std::uint64_t direct = prover.disturbance(candidate);
    const Scene& scene = prover.scene;
    // A waypoint would put routes on the parts that are out of service.
    if (direct == 0 || prover.start.state == nullptr || !scene.usable.is_whole() || scene.read ||
        total_of(figures_of(candidate.update->stages)).blanked == 0)
        return direct;
    const std::vector<CommonGround> grounds = grounds_on_the_way(prover, via, *candidate.own);
    const std::uint64_t entries =
        std::uint64_t{scene.fabric->switch_count()} * number(scene.lids.highest());
    if (grounds.empty() || grounds.size() * entries > most_entries_in_waypoints) return direct;

    Algorithms roundabout = prover.algorithms;
    roundabout.plan_stages = [&](const TableChange& change) {
        return stages_over(via, grounds, change, prover.algorithms.plan_stages);
    };
    Candidate other = candidate;
    other.update->is_planned = false;
    const std::uint64_t left =
        Prover{scene, roundabout, prover.start, prover.remarks, prover.is_a_repair}.disturbance(
            other);
    if (other.update->stages.empty() || left > 0) return direct;
    candidate = std::move(other);
    return 0;
}

}  // namespace ibweave
