// Recognises an m-port n-tree, or a k-ary n-tree, which is one of its two halves with the roots.
//
// Idea. The busiest switch gives the least arity, and with that the number of switches gives the
// levels. Each such shape is tried in turn, by finding the heights and then the labels. A tree that
// is partly built also fits a narrower shape than its own, so a wider one may then be preferred.
//
// Invariant. Nothing is assumed: every cable fits the labels, so a fabric with the right counts and
// twisted cabling is refused too.
//
// Cost. A few passes over the links for each level. Wrong shapes mostly fail in the first.

#include "topology/recognise/mport_tree.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/errors.hpp"
#include "topology/host_distances.hpp"
#include "topology/recognise/tree_labels.hpp"

namespace ibweave {

namespace {

class Recogniser {
public:
    Recogniser(const Fabric& fabric, unsigned halves)
        : fabric_(fabric),
          halves_(halves),
          graph_(fabric),
          distance_(distances_from(graph_, switches_with_hosts(fabric))) {
        if (fabric.host_count() == 0) refuse("it has no hosts");
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) check_cables(at);
    }

    MportTree narrowest() const {
        unsigned most_cables = 0;
        for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at)
            most_cables = std::max(most_cables, fabric_.hosts_on(at) + cables_of(at));
        for (unsigned arity = (most_cables + 1) / 2; arity <= arity_by_ports(); ++arity) {
            TreeShape shape{arity, 1, halves_};
            while (shape.switches() < fabric_.switch_count()) ++shape.levels;
            if (std::optional<MportTree> tree = fit_to(shape)) return std::move(*tree);
        }
        refuse("its ports and cables fit none of which at least half of the switches are there");
    }

    /// The levels stay, since with enough ports the roots of a tree could pass for empty leaves.
    MportTree likeliest(unsigned known_arity) const {
        MportTree least = narrowest();
        const bool has_all_switches =
            TreeShape{least.arity, least.levels, halves_}.switches() == fabric_.switch_count();
        for (const unsigned arity : {known_arity, has_all_switches ? 0 : arity_by_ports()}) {
            if (arity == least.arity) break;
            if (arity < least.arity || arity > arity_by_ports()) continue;
            if (std::optional<MportTree> tree = fit_to({arity, least.levels, halves_}))
                return std::move(*tree);
        }
        return least;
    }

    MportTree whole() const {
        TreeShape shape{.levels = std::ranges::max(distance_) + 1, .halves = halves_};
        for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at)
            shape.arity = std::max(shape.arity, fabric_.hosts_on(at));
        for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at) check_counts(at, shape);
        std::optional<MportTree> tree =
            shape.switches() == fabric_.switch_count() ? fit_to(shape) : std::nullopt;
        if (!tree) refuse("its switches have the right numbers of cables, but in another pattern");
        return std::move(*tree);
    }

private:
    [[noreturn]] void refuse(const std::string& reason) const {
        throw RoutingError("the fabric is not {} n-tree: {}",
                           halves_ == 2 ? "an m-port" : "a k-ary", reason);
    }

    std::string name(SwitchIndex at) const { return switch_name(fabric_, at); }
    unsigned cables_of(SwitchIndex at) const {
        return static_cast<unsigned>(graph_.neighbours(at).size());
    }

    unsigned arity_by_ports() const {
        return std::ranges::min_element(fabric_.switches(), {}, &Switch::port_count)->port_count /
               2;
    }

    void check_cables(SwitchIndex at) const {
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (distance_[bundle.peer] == distance_[at]) {
                refuse(fmt::format("{} and {} are cabled together, but equally far from the hosts",
                                   name(at), name(bundle.peer)));
            }
            if (bundle.count > 1) {
                refuse(fmt::format("{} has {} cables to {}", name(at), bundle.count,
                                   name(bundle.peer)));
            }
        }
    }

    void check_counts(SwitchIndex at, TreeShape shape) const {
        const auto require = [&](unsigned found, unsigned wanted, std::string_view what) {
            if (found == wanted) return;
            refuse(fmt::format("{} has {} {}, where a {}-ary {}-tree has {}", name(at), found, what,
                               shape.arity, shape.levels, wanted));
        };
        const unsigned height = distance_[at];
        const auto up = static_cast<unsigned>(std::ranges::count_if(
            graph_.neighbours(at),
            [&](const Bundle& bundle) { return distance_[bundle.peer] > height; }));
        if (height == 0)
            require(fabric_.hosts_on(at), shape.children(height), "hosts");
        else
            require(cables_of(at) - up, shape.children(height), "cables down");
        require(up, shape.parents(height), "cables up");
    }

    std::optional<MportTree> fit_to(TreeShape shape) const {
        if (shape.switches() > std::size_t{2} * fabric_.switch_count()) return std::nullopt;
        std::optional<MportTree> tree;
        search_heights(fabric_, graph_, shape, [&](const Heights& heights) {
            tree = label_tree(fabric_, graph_, shape, heights);
            return tree.has_value();
        });
        return tree;
    }

    const Fabric& fabric_;
    unsigned halves_;
    SwitchGraph graph_;
    std::vector<unsigned> distance_;  ///< By switch: from the nearest one with hosts.
};

}  // namespace

void find_roots_and_hosts(const Fabric& fabric, MportTree& tree) {
    std::ranges::fill(tree.roots, no_index);
    std::ranges::fill(tree.hosts, no_index);
    for (SwitchIndex at = 0; at < tree.places.size(); ++at) {
        const MportTree::Place& place = tree.places[at];
        if (place.height + 1 == tree.levels) tree.roots[place.plane] = at;
        for (std::size_t digit = 0; place.height == 0 && digit < place.down.size(); ++digit) {
            const Link& link = fabric.link_at(at, place.down[digit]);
            if (fabric.leads_to_host(link))
                tree.hosts[place.subtree * place.down.size() + digit] = link.peer_endpoint;
        }
    }
}

MportTree recognise_mport_tree(const Fabric& fabric, unsigned known_arity) {
    return Recogniser(fabric, 2).likeliest(known_arity);
}

MportTree narrowest_mport_tree(const Fabric& fabric) {
    return Recogniser(fabric, 2).narrowest();
}

MportTree recognise_kary_tree(const Fabric& fabric) {
    return Recogniser(fabric, 1).whole();
}

}  // namespace ibweave
