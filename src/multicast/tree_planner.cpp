// Chooses a group's tree.
//
// Idea. A switch has one port mask for a multicast LID, so paths through different roots would
// duplicate or circle. All of a group's paths therefore go through one root. The roots tried are
// those whose farthest member is nearest, least used first. Each member switch joins by the
// cheapest allowed steps towards the root, and the cheapest tree wins. Only to keep apart from a
// tree that is to be avoided are deeper roots tried too.
//
// Invariant. No switch of the tree has two earlier neighbours in it. So no path through the tree
// turns from down to up, and multicast adds no dependency that could close a loop with unicast. The
// first switch in rank is reached by steps up alone, so some root always meets this.
//
// Cost. For each root tried, a few steps for each switch of the tree. Large groups try fewer roots.

#include "multicast/tree_planner.hpp"

#include <algorithm>
#include <limits>

namespace ibweave {

namespace {

constexpr std::size_t fewest_roots_compared = 32;
constexpr std::size_t joins_per_plan = 2048;
constexpr double priceless = std::numeric_limits<double>::infinity();

}  // namespace

/// Grows one group's tree towards one root after another.
class TreePlanner::Growth {
public:
    Growth(const TreePlanner& planner, const Group& group)
        : planner_(planner),
          group_(group),
          members_(count_members(planner.fabric_, group)),
          nodes_(planner.graph_.switch_count()) {}

    /// The tree's price, or `priceless` if it would be unsafe.
    double grow(SwitchIndex root) {
        root_ = root;
        planner_.only_step_[root].resize(nodes_.size(), no_index);
        tree_.clear();
        nodes_[root] = {++attempt_};
        for (const auto& [at, membership] : members_) join(at, membership);
        return appraise();
    }

    const SwitchTree& tree() const { return tree_; }

private:
    struct Node {
        std::uint32_t attempt = 0;  ///< The node is in the tree if this is the present attempt.
        bool has_earlier_neighbour = false;
        Membership below;
    };

    const Ends& link(LinkIndex index) const { return planner_.ends_[index]; }
    bool in_tree(SwitchIndex at) const { return nodes_[at].attempt == attempt_; }

    /// `traffic` says which directions of the step are used.
    double price(LinkIndex step, Traffic traffic) const {
        return (traffic.outward ? planner_.loads_.price(step, group_.weight) : 0) +
               (traffic.inward ? planner_.loads_.price(link(step).reverse, group_.weight) : 0);
    }

    void join(SwitchIndex member, Membership membership) {
        const auto branch_start = std::ssize(tree_);
        for (SwitchIndex at = member; !in_tree(at); at = link(tree_.back()).peer_switch) {
            const LinkIndex known = planner_.only_step_[root_][at];
            tree_.push_back(known != no_index ? known
                                              : cheapest_step(at, traffic_of(group_, membership)));
            nodes_[at] = {attempt_};
        }
        std::reverse(tree_.begin() + branch_start, tree_.end());
        nodes_[member].below = membership;
    }

    /// A step that reaches the tree comes before any that does not.
    LinkIndex cheapest_step(SwitchIndex at, Traffic traffic) const {
        const AllowedSteps allowed = planner_.paths_.allowed(root_);
        LinkIndex best = no_index;
        std::pair least{true, priceless};
        unsigned choices = 0;
        for (const Bundle& bundle : planner_.graph_.neighbours(at)) {
            if (!allowed.allows(at, bundle.peer)) continue;
            choices += bundle.count;
            for (const LinkIndex step : planner_.graph_.links(bundle)) {
                const std::pair cost{!in_tree(bundle.peer), price(step, traffic)};
                if (cost >= least) continue;
                best = step;
                least = cost;
            }
        }
        if (choices == 1) planner_.only_step_[root_][at] = best;
        return best;
    }

    /// Where all branches meet before the root, the rest of the way carries nothing and is free.
    double appraise() {
        double total = 0;
        for (auto step = tree_.rbegin(); step != tree_.rend(); ++step) {
            const SwitchIndex child = link(*step).owner;
            const SwitchIndex parent = link(*step).peer_switch;
            nodes_[parent].below += nodes_[child].below;
            const Traffic traffic = traffic_of(group_, nodes_[child].below);
            if (!traffic.outward && !traffic.inward) continue;
            Node& later = nodes_[planner_.rank()[child] > planner_.rank()[parent] ? child : parent];
            if (std::exchange(later.has_earlier_neighbour, true)) return priceless;
            total += price(*step, traffic);
        }
        return total;
    }

    const TreePlanner& planner_;
    const Group& group_;
    std::vector<std::pair<SwitchIndex, Membership>> members_;
    std::vector<Node> nodes_;
    SwitchIndex root_ = no_index;
    std::uint32_t attempt_ = 0;
    SwitchTree tree_;
};

TreePlanner::TreePlanner(const Fabric& fabric, const UnicastRouting& unicast, bool ignore_speeds,
                         const Workers& workers)
    : fabric_(fabric),
      unicast_(unicast),
      graph_(fabric, [&](SwitchIndex one, SwitchIndex other) { return may_share(one, other); }),
      paths_(fabric, graph_, unicast.rank, workers),
      loads_(fabric, ignore_speeds),
      only_step_(fabric.switch_count()) {
    if (unicast.embedding) lines_.emplace(grid_cables_.emplace(fabric), *unicast.embedding);
    ends_.reserve(fabric.link_count());
    for (const Link& link : fabric.links()) {
        ends_.push_back(
            {static_cast<std::uint16_t>(link.owner), static_cast<std::uint16_t>(link.peer_switch),
             link.leads_to_switch() ? fabric.link_index(link.peer_switch, link.peer_port)
                                    : no_index});
    }
}

MulticastTree TreePlanner::plan(const Group& group) const {
    const std::vector<SwitchIndex> members = member_switches(fabric_, group);
    if (members.size() <= 1) return union_of_paths(fabric_, group, {});

    if (const auto copies = copy_tree(group)) return union_of_paths(fabric_, group, *copies);
    Growth growth(*this, group);
    if (const auto root = prescribed_root(group); root && growth.grow(*root) < priceless)
        return union_of_paths(fabric_, group, growth.tree());

    const std::vector<std::uint16_t> depths = depths_as_root(members);
    std::size_t left_to_compare = std::max(fewest_roots_compared, joins_per_plan / members.size());
    SwitchTree best;
    double least = priceless;
    const auto will_do = [](double price) { return price < LinkLoads::price_of_a_shared_switch; };
    const unsigned deepest = std::ranges::max(depths);
    for (unsigned depth = std::ranges::min(depths); !will_do(least) && depth <= deepest; ++depth) {
        for (const SwitchIndex root : least_used_roots(depths, depth)) {
            const double price = growth.grow(root);
            if (price < least) best = growth.tree();
            least = std::min(least, price);
            if (will_do(price) && --left_to_compare == 0) break;
        }
    }
    return union_of_paths(fabric_, group, best);
}

std::optional<SwitchIndex> TreePlanner::prescribed_root(const Group& group) const {
    const bool follows_senders = group.mode != GroupMode::Shared || group.senders.size() == 1;
    if (!follows_senders || group.senders.empty() || unicast_.own_root.empty()) return std::nullopt;
    const SwitchIndex root = unicast_.own_root[group.senders.front()];
    return root != no_index ? std::optional(root) : std::nullopt;
}

bool TreePlanner::may_share(SwitchIndex one, SwitchIndex other) const {
    const std::vector<SwitchIndex>& parent = unicast_.multicast_parent;
    return parent.empty() || parent[one] == other || parent[other] == one;
}

std::optional<SwitchTree> TreePlanner::copy_tree(const Group& group) const {
    const auto switch_of = [&](EndpointIndex port) {
        return fabric_.endpoints()[port].attached_switch;
    };
    if (!lines_ || group.senders.empty() ||
        switch_of(group.senders.front()) != switch_of(group.senders.back()))
        return std::nullopt;
    std::vector<bool> reached(fabric_.switch_count());
    reached[switch_of(group.senders.front())] = true;
    SwitchTree tree;
    for (const auto& [child, parent] : lines_->copy_tree(switch_of(group.senders.front()))) {
        // Of parallel cables, the choice must not change when the members do.
        const auto links = grid_cables_->links_between(child, parent);
        tree.push_back(
            links[number(fabric_.endpoints()[group.senders.front()].attached_port) % links.size()]);
        reached[child] = true;
    }
    const bool complete = std::ranges::all_of(
        group.receivers, [&](EndpointIndex port) { return reached[switch_of(port)]; });
    return complete ? std::optional(std::move(tree)) : std::nullopt;
}

unsigned TreePlanner::least_depth(std::span<const SwitchIndex> members) const {
    return std::ranges::min(depths_as_root(members));
}

std::size_t TreePlanner::count_best_roots(const Group& group) const {
    const std::vector<std::uint16_t> depths = depths_as_root(member_switches(fabric_, group));
    return std::ranges::count(depths, std::ranges::min(depths));
}

std::vector<std::uint16_t> TreePlanner::depths_as_root(std::span<const SwitchIndex> members) const {
    std::vector<std::uint16_t> depths(graph_.switch_count());
    for (const SwitchIndex member : members) {
        const AllowedSteps allowed = paths_.allowed(member);
        for (std::size_t root = 0; root < depths.size(); ++root) {
            depths[root] =
                std::max(depths[root], static_cast<std::uint16_t>(allowed.distance(root)));
        }
    }
    return depths;
}

std::vector<SwitchIndex> TreePlanner::least_used_roots(std::span<const std::uint16_t> depths,
                                                       unsigned depth) const {
    std::vector<SwitchIndex> roots;
    for (SwitchIndex root = 0; root < depths.size(); ++root) {
        if (depths[root] == depth) roots.push_back(root);
    }
    std::ranges::stable_sort(roots, {}, [&](SwitchIndex root) { return loads_.load_on(root); });
    return roots;
}

std::vector<std::vector<EndpointIndex>> senders_by_tree(const TreePlanner& planner,
                                                        const Group& group) {
    if (group.mode == GroupMode::Shared || group.senders.empty()) return {group.senders};
    const std::vector<SwitchIndex>& own_root = planner.unicast().own_root;
    const std::size_t roots =
        group.mode == GroupMode::PerRoot ? planner.count_best_roots(group) : group.senders.size();

    // Dealing in order sends the senders of one leaf to different roots.
    std::map<std::size_t, std::vector<EndpointIndex>> by_root;
    for (std::size_t turn = 0; turn < group.senders.size(); ++turn) {
        const EndpointIndex sender = group.senders[turn];
        const bool prescribed = group.mode == GroupMode::PerRoot && !own_root.empty();
        by_root[prescribed ? own_root[sender] : turn % roots].push_back(sender);
    }
    std::vector<std::vector<EndpointIndex>> sets;
    sets.reserve(by_root.size());
    for (auto& [root, senders] : by_root) sets.push_back(std::move(senders));
    return sets;
}

}  // namespace ibweave
