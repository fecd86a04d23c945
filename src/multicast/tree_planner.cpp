// Chooses a group's tree.
//
// Idea. A switch has one port mask for a multicast LID, so paths through different roots would
// duplicate or circle. All of a group's paths therefore go through one root. The roots tried are
// those whose farthest member is nearest, least used first. Each member switch joins by the
// cheapest allowed steps towards the root, and the cheapest tree wins. A cable's price rises so
// steeply with its groups that the busiest one decides.
//
// Invariant. No switch of the tree has two earlier neighbours in it. So no path through the tree
// turns from down to up, and multicast adds no dependency that could close a loop with unicast. The
// first switch in rank is reached by steps up alone, so some root always meets this.
//
// Cost. For each root tried, a look at the neighbours of each switch of the tree.

#include "multicast/tree_planner.hpp"

#include <algorithm>
#include <limits>

#include "topology/link_slowness.hpp"

namespace ibweave {

namespace {
constexpr std::size_t most_roots_compared = 64;
constexpr double priceless = std::numeric_limits<double>::infinity();
}  // namespace

/// Grows one group's tree towards one root after another.
class TreePlanner::Growth {
public:
    Growth(const TreePlanner& planner, std::span<const SwitchIndex> members)
        : planner_(planner), members_(members), nodes_(planner.graph_.switch_count()) {}

    /// The tree's price, or `priceless` if it would be unsafe.
    double grow(SwitchIndex root) {
        clear(root);
        const Approach approach = planner_.paths_.approach(root);
        for (const SwitchIndex member : members_) join(approach, member);
        cut_idle_top();
        if (turns_from_down_to_up()) return priceless;
        double price = 0;
        for (const LinkIndex link : tree_) price += planner_.price_[link];
        return price;
    }

    const SwitchTree& tree() const { return tree_; }

private:
    struct Node {
        std::uint32_t attempt = 0;  ///< The node is in the tree if this is the present attempt.
        std::uint16_t children = 0;
        std::uint16_t earlier_neighbours = 0;
    };

    const Link& link(LinkIndex index) const { return planner_.fabric_.links()[index]; }
    bool in_tree(SwitchIndex at) const { return nodes_[at].attempt == attempt_; }

    void clear(SwitchIndex root) {
        tree_.clear();
        nodes_[root] = {++attempt_};
    }

    void join(Approach approach, SwitchIndex member) {
        const auto branch_start = std::ssize(tree_);
        for (SwitchIndex at = member; !in_tree(at); at = link(tree_.back()).peer_switch) {
            tree_.push_back(cheapest_step(approach, at));
            nodes_[at] = {attempt_};
        }
        std::reverse(tree_.begin() + branch_start, tree_.end());
        for (auto step = tree_.begin() + branch_start; step != tree_.end(); ++step) {
            ++nodes_[link(*step).peer_switch].children;
        }
    }

    /// A step that reaches the tree comes before any that does not.
    LinkIndex cheapest_step(Approach approach, SwitchIndex at) const {
        LinkIndex best = no_index;
        std::pair least{true, priceless};
        for (const Bundle& bundle : planner_.graph_.neighbours(at)) {
            if (!approach.allows(at, bundle.peer)) continue;
            for (const LinkIndex step : planner_.graph_.links(bundle)) {
                const std::pair cost{!in_tree(bundle.peer), planner_.price_[step]};
                if (cost >= least) continue;
                best = step;
                least = cost;
            }
        }
        return best;
    }

    /// Where all branches meet before the root, the rest of the way carries nothing.
    void cut_idle_top() {
        const auto first_needed = std::ranges::find_if(tree_, [&](LinkIndex step) {
            const SwitchIndex top = link(step).peer_switch;
            return nodes_[top].children > 1 || std::ranges::binary_search(members_, top);
        });
        tree_.erase(tree_.begin(), first_needed);
    }

    bool turns_from_down_to_up() {
        const auto rank = planner_.rank();
        return std::ranges::any_of(tree_, [&](LinkIndex step) {
            const SwitchIndex later = std::ranges::max(link(step).owner, link(step).peer_switch, {},
                                                       [&](SwitchIndex at) { return rank[at]; });
            return ++nodes_[later].earlier_neighbours > 1;
        });
    }

    const TreePlanner& planner_;
    std::span<const SwitchIndex> members_;
    std::vector<Node> nodes_;
    std::uint32_t attempt_ = 0;
    SwitchTree tree_;
};

TreePlanner::TreePlanner(const Fabric& fabric, const UnicastRouting& unicast, bool ignore_speeds,
                         const Workers& workers)
    : fabric_(fabric),
      unicast_(unicast),
      graph_(fabric),
      paths_(fabric, graph_, unicast.rank, workers),
      slowness_(link_slowness(fabric, ignore_speeds)),
      groups_on_link_(fabric.link_count()),
      price_(fabric.link_count()),
      ports_in_use_(fabric.switch_count()) {
    for (LinkIndex link = 0; link < fabric.link_count(); ++link) {
        if (fabric.links()[link].leads_to_switch()) set_price(link);
    }
}

MulticastTree TreePlanner::plan(const Group& group) const {
    const std::vector<SwitchIndex> members = member_switches(fabric_, group);
    if (members.size() <= 1) return union_of_paths(fabric_, group, {});

    Growth growth(*this, members);
    if (group.senders.size() == 1 && !unicast_.own_root.empty()) {
        const SwitchIndex root = unicast_.own_root[group.senders.front()];
        if (root != no_index && growth.grow(root) < priceless) {
            return union_of_paths(fabric_, group, growth.tree());
        }
    }

    SwitchTree best;
    double least = priceless;
    unsigned best_depth = 0;
    std::size_t compared = 0;
    for (const auto& [depth, root] : roots_by_depth(members)) {
        if (compared == most_roots_compared || (compared > 0 && depth > best_depth)) break;
        const double price = growth.grow(root);
        if (price < priceless) ++compared;
        if (price >= least) continue;
        best = growth.tree();
        least = price;
        best_depth = depth;
    }
    return union_of_paths(fabric_, group, best);
}

/// Each switch with the distance to its farthest member: nearest first, and then least used first.
std::vector<std::pair<unsigned, SwitchIndex>> TreePlanner::roots_by_depth(
    std::span<const SwitchIndex> members) const {
    std::vector<std::pair<unsigned, SwitchIndex>> roots(graph_.switch_count());
    for (const SwitchIndex member : members) {
        const Approach approach = paths_.approach(member);
        for (SwitchIndex root = 0; root < roots.size(); ++root) {
            roots[root] = {std::max(roots[root].first, approach.distance(root)), root};
        }
    }
    std::ranges::sort(roots, {}, [&](const auto& root) {
        return std::tuple(root.first, ports_in_use_[root.second], root.second);
    });
    return roots;
}

void TreePlanner::change_load(const MulticastTree& tree, int change) {
    for (const SwitchPort output : tree) {
        const LinkIndex link = fabric_.link_index(output.owner, output.port);
        if (!fabric_.links()[link].leads_to_switch()) continue;
        groups_on_link_[link] += change;
        ports_in_use_[output.owner] += change;
        set_price(link);
    }
}

void TreePlanner::set_price(LinkIndex link) {
    const LinkIndex reverse = fabric_.reverse(link);
    const int groups = std::max(groups_on_link_[link], groups_on_link_[reverse]) + 1;
    const double strain = groups * double{slowness_[link]};
    const double fourth_power = strain * strain * strain * strain;
    price_[link] = price_[reverse] = fourth_power * fourth_power;
}

}  // namespace ibweave
