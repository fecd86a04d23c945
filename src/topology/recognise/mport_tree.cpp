// Recognises an m-port n-tree, or a k-ary n-tree, which is one of its two halves with the roots.
//
// Idea. Heights are distances from the hosts. Walking down from one root meets each leaf once and
// numbers them; walking up from one leaf does the same for the roots. Any other switch takes its
// subtree from a leaf below it and its plane from a root above it.
//
// Invariant. Nothing is assumed: every cable is checked against the labels at the end, so a fabric
// with the right counts and twisted cabling is refused too.
//
// Cost. A few passes over the links.

#include "topology/recognise/mport_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/errors.hpp"
#include "topology/host_distances.hpp"

namespace ibweave {

namespace {

class Recogniser {
public:
    Recogniser(const Fabric& fabric, unsigned halves)
        : fabric_(fabric),
          halves_(halves),
          graph_(fabric),
          children_(fabric.switch_count()),
          parents_(children_) {
        tree_.places.resize(fabric.switch_count());
    }

    MportTree run() && {
        find_heights();
        find_arity();
        for (const SwitchIndex at : bottom_up_) sort_out_neighbours(at);
        for (const SwitchIndex at : bottom_up_) check_counts(at);
        label();
        for (const SwitchIndex at : bottom_up_) read_ports(at);
        return std::move(tree_);
    }

private:
    [[noreturn]] void refuse(const std::string& reason) const {
        throw RoutingError("the fabric is not {} n-tree: {}",
                           halves_ == 2 ? "an m-port" : "a k-ary", reason);
    }

    std::string name(SwitchIndex at) const { return switch_name(fabric_, at); }
    unsigned height(SwitchIndex at) const { return tree_.places[at].height; }
    bool is_root(SwitchIndex at) const { return height(at) + 1 == tree_.levels; }
    unsigned child_count(SwitchIndex at) const {
        return is_root(at) ? halves_ * tree_.arity : tree_.arity;
    }

    void find_heights() {
        const Layers layers(graph_, switches_with_hosts(fabric_));
        bottom_up_ = layers.nearest_first;
        if (bottom_up_.empty()) refuse("it has no hosts");
        for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at)
            tree_.places[at].height = layers.distance[at];
        tree_.levels = height(bottom_up_.back()) + 1;
    }

    void find_arity() {
        for (const SwitchIndex at : bottom_up_)
            tree_.arity = std::max(tree_.arity, fabric_.hosts_on(at));
        if (fabric_.switch_count() > 1) return;
        if (tree_.arity % halves_ != 0) refuse("its only switch has an odd number of hosts");
        tree_.arity /= halves_;
    }

    void sort_out_neighbours(SwitchIndex at) {
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (height(bundle.peer) == height(at)) {
                refuse(fmt::format("{} and {} are cabled together, but equally far from the hosts",
                                   name(at), name(bundle.peer)));
            }
            if (bundle.count > 1) {
                refuse(fmt::format("{} has {} cables to {}", name(at), bundle.count,
                                   name(bundle.peer)));
            }
            (height(bundle.peer) < height(at) ? children_ : parents_)[at].push_back(bundle.peer);
        }
    }

    void check_counts(SwitchIndex at) const {
        const auto require = [&](std::size_t found, unsigned wanted, std::string_view what) {
            if (found == wanted) return;
            refuse(fmt::format("{} has {} {}, where a {}-{} {}-tree has {}", name(at), found, what,
                               halves_ * tree_.arity, halves_ == 2 ? "port" : "ary", tree_.levels,
                               wanted));
        };
        if (height(at) == 0)
            require(fabric_.hosts_on(at), child_count(at), "hosts");
        else
            require(children_[at].size(), child_count(at), "cables down");
        require(parents_[at].size(), is_root(at) ? 0 : tree_.arity, "cables up");
    }

    /// The far ends of all ways from `start` along `steps`, in order.
    std::vector<SwitchIndex> fan_out(SwitchIndex start,
                                     const std::vector<std::vector<SwitchIndex>>& steps) const {
        std::vector<SwitchIndex> front{start};
        std::set<SwitchIndex> seen;
        while (!steps[front.front()].empty()) {
            std::vector<SwitchIndex> next;
            for (const SwitchIndex at : front)
                std::ranges::copy(steps[at], std::back_inserter(next));
            for (const SwitchIndex at : next) {
                if (!seen.insert(at).second) {
                    refuse(fmt::format("there are two shortest ways from {} to {}", name(start),
                                       name(at)));
                }
            }
            front = std::move(next);
        }
        return front;
    }

    void label() {
        tree_.roots = fan_out(bottom_up_.front(), parents_);
        const std::vector<SwitchIndex> leaves = fan_out(tree_.roots.front(), children_);
        if (leaves.size() * child_count(leaves.front()) != fabric_.host_count()) {
            refuse(fmt::format("not every leaf is below {}", name(tree_.roots.front())));
        }
        for (unsigned index = 0; index < leaves.size(); ++index)
            tree_.places[leaves[index]].subtree = index;
        for (unsigned index = 0; index < tree_.roots.size(); ++index)
            tree_.places[tree_.roots[index]].plane = index;
        for (const SwitchIndex at : bottom_up_) {
            if (height(at) > 0)
                tree_.places[at].subtree =
                    tree_.places[children_[at].front()].subtree / child_count(at);
        }
        for (auto at = bottom_up_.rbegin(); at != bottom_up_.rend(); ++at) {
            if (!is_root(*at))
                tree_.places[*at].plane = tree_.places[parents_[*at].front()].plane / tree_.arity;
        }
        tree_.hosts.resize(fabric_.host_count());
    }

    void read_ports(SwitchIndex at) {
        MportTree::Place& place = tree_.places[at];
        place.down.assign(height(at) == 0 ? 0 : child_count(at), no_port);
        place.up.assign(parents_[at].size(), no_port);
        for (const Link& link : fabric_.links_of(at)) {
            if (link.leads_to_switch() && link.peer_switch != at) {
                read_cable(link);
            } else if (fabric_.leads_to_host(link)) {
                tree_.hosts[std::size_t{place.subtree} * child_count(at) + place.down.size()] =
                    link.peer_endpoint;
                place.down.push_back(link.port);
            }
        }
    }

    void read_cable(const Link& link) {
        const bool upward = height(link.peer_switch) > height(link.owner);
        const SwitchIndex upper = upward ? link.peer_switch : link.owner;
        const MportTree::Place& parent = tree_.places[upper];
        const MportTree::Place& child = tree_.places[upward ? link.owner : link.peer_switch];
        MportTree::Place& own = tree_.places[link.owner];
        Port& slot = upward ? own.up[parent.plane % tree_.arity]
                            : own.down[child.subtree % child_count(upper)];
        if (child.subtree / child_count(upper) != parent.subtree ||
            parent.plane / tree_.arity != child.plane || slot != no_port) {
            refuse(fmt::format("the cable from {} to {} does not fit the pattern of the others",
                               link_name(fabric_, fabric_.link_index(link.owner, link.port)),
                               name(link.peer_switch)));
        }
        slot = link.port;
    }

    const Fabric& fabric_;
    unsigned halves_;
    SwitchGraph graph_;
    std::vector<std::vector<SwitchIndex>> children_;
    std::vector<std::vector<SwitchIndex>> parents_;
    std::vector<SwitchIndex> bottom_up_;
    MportTree tree_;
};

}  // namespace

MportTree recognise_mport_tree(const Fabric& fabric) {
    return Recogniser(fabric, 2).run();
}

MportTree recognise_kary_tree(const Fabric& fabric) {
    return Recogniser(fabric, 1).run();
}

}  // namespace ibweave
