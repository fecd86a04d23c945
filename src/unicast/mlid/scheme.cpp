// The multiple-LID scheme for m-port n-trees (Lin, Chung and Huang, 2004), with detours.
//
// Idea. A host has one LID for each root. A switch above the host sends all of them down; any other
// goes up by one digit of the LID's way, v. Sources choose the offset that equals their own rank,
// so each link up carries one source only.
//
// The paper takes v = LID - 1, which holds only if k is a power of two and LIDs need no alignment.
// Here v is the offset within the host's block. If there are fewer LIDs than roots, the host's
// position supplies the missing digits, and at LMC 0 that is D-mod-k.
//
// An entry that a fault has left without a shortest legal path takes one of the other digits, in
// turn by destination and by subtree. So a source that has lost its link spreads over all the
// others, and so do the sources that meet at a lost link down. The next switch goes on by the
// scheme. A detour depends on no load, so one fault does not move those of another.
//
// Invariant. Host routes go up the tree and then down, or else every entry is an allowed step. The
// scheme does not say how to reach a switch, so those LIDs are routed under a ranking in which the
// tree's paths are legal. Shortest paths to the switches would close credit loops.
//
// Cost. Constant time for each entry, in parallel over the hosts, and a look at the ports for each
// whose first detour is barred too.

#include "unicast/mlid/scheme.hpp"

#include <numeric>

#include "support/sequences.hpp"
#include "unicast/switch_routes.hpp"

namespace ibweave {

namespace {

/// What the switches of one height read from a LID.
struct Digits {
    unsigned subtree, down, up;
};

std::vector<Digits> digits_by_height(const MportTree& tree, unsigned host, unsigned way) {
    std::vector<Digits> by_height;
    for (unsigned height = 0; height < tree.levels; ++height) {
        const unsigned children = height + 1 == tree.levels ? 2 * tree.arity : tree.arity;
        by_height.push_back({host / children, host % children, way % tree.arity});
        host /= children;
        way /= tree.arity;
    }
    return by_height;
}

void fill_column(const MportTree& tree, std::span<const Digits> by_height, std::span<Port> column) {
    for (std::size_t at = 0; at < column.size(); ++at) {
        const MportTree::Place& place = tree.places[at];
        const Digits digits = by_height[place.height];
        column[at] =
            place.subtree == digits.subtree ? place.down[digits.down] : place.up[digits.up];
    }
}

/// The ports that lead on to one switch: by allowed steps, or with no `paths`, by any cable.
struct OpenPorts {
    bool has(SwitchIndex at, Port port) const {
        const Link& link = fabric.link_at(at, port);
        return link.leads_to_switch() &&
               (paths == nullptr || paths->allowed(target).allows(at, link.peer_switch));
    }

    Port in_turn(SwitchIndex at, unsigned turn) const {
        const auto is_open = [&](const Link& link) { return has(at, link.port); };
        const std::span<const Link> links = fabric.links_of(at);
        auto left = turn % std::ranges::count_if(links, is_open);
        return std::ranges::find_if(links,
                                    [&](const Link& link) { return is_open(link) && left-- == 0; })
            ->port;
    }

    const Fabric& fabric;
    const UpDownPaths* paths;
    SwitchIndex target;
};

void take_detours(const MportTree& tree, const OpenPorts& open, std::span<const Digits> by_height,
                  unsigned host, unsigned offset, std::span<Port> column) {
    const unsigned others = std::max(tree.arity - 1, 1U);
    for (SwitchIndex at = 0; at < column.size(); ++at) {
        if (at == open.target || open.has(at, column[at])) continue;
        const MportTree::Place& place = tree.places[at];
        const unsigned turn = host + place.subtree;
        if (!place.up.empty())
            column[at] = place.up[(by_height[place.height].up + 1 + turn % others) % tree.arity];
        if (!open.has(at, column[at])) column[at] = open.in_turn(at, turn / others + offset);
    }
}

void keep_entries(const Request& request, const UpDownPaths& paths, KeptEntries kept, Lfts& lfts) {
    const Fabric& fabric = request.fabric;
    request.workers.for_each(fabric.endpoint_count(), [&](std::size_t item, unsigned) {
        const auto owner = static_cast<EndpointIndex>(item);
        if (fabric.endpoints()[owner].carries_traffic() && !kept.of_hosts_too) return;
        const OpenPorts open{fabric, &paths, fabric.endpoints()[owner].attached_switch};
        const LidBlock block = request.lids.block(owner);
        std::vector<Port> installed(fabric.switch_count());
        for (unsigned offset = 0; offset < block.size; ++offset) {
            kept.installed->read(owner, offset, installed);
            const std::span<Port> column = lfts.column(block.base + offset);
            for (SwitchIndex at = 0; at < column.size(); ++at) {
                if (open.has(at, installed[at])) column[at] = installed[at];
            }
        }
    });
}

/// The first digit of a way is spent first, and so ends up as the highest of the root's plane.
SwitchIndex root_of_way(const MportTree& tree, unsigned way) {
    unsigned plane = 0;
    for (unsigned height = 1; height < tree.levels; ++height, way /= tree.arity)
        plane = plane * tree.arity + way % tree.arity;
    return tree.roots[plane];
}

PathSelection select_by_subtree_rank(const Fabric& fabric, const MportTree& tree) {
    std::vector places(tree.hosts.size(), unknown_place);
    for (SwitchIndex at = 0; at < tree.places.size(); ++at) {
        const MportTree::Place& place = tree.places[at];
        for (std::size_t digit = 0; place.height == 0 && digit < place.down.size(); ++digit) {
            if (place.down[digit] != no_port)
                places[place.subtree * place.down.size() + digit] = {fabric.switches()[at].guid,
                                                                     place.down[digit]};
        }
    }
    return select_in_order(fabric,
                           {PathSelection::Rule::SubtreeRank, tree.arity, std::move(places)});
}

std::uint64_t count_paths_to(const MportTree& tree, const OpenPorts& open,
                             std::span<const SwitchIndex> bottom_up) {
    const std::vector by_height =
        digits_by_height(tree, tree.places[open.target].subtree * tree.arity, 0);
    std::vector<std::uint64_t> ways(tree.places.size());
    const auto through = [&](SwitchIndex at, Port port) {
        return open.has(at, port) ? ways[open.fabric.link_at(at, port).peer_switch] : 0;
    };
    ways[open.target] = tree.roots.size();
    for (const SwitchIndex at : bottom_up) {
        const MportTree::Place& place = tree.places[at];
        if (place.height > 0 && place.subtree == by_height[place.height].subtree)
            ways[at] = through(at, place.down[by_height[place.height].down]) / tree.arity;
    }
    std::uint64_t count = 0;
    for (auto at = bottom_up.rbegin(); at != bottom_up.rend(); ++at) {
        const MportTree::Place& place = tree.places[*at];
        if (place.subtree == by_height[place.height].subtree) continue;
        for (const Port port : place.up) ways[*at] += through(*at, port);
        if (place.height == 0) count += ways[*at];
    }
    return count;
}

}  // namespace

UnicastRouting route_by_scheme(const Request& request, const MportTree& tree, const Ranks& rank,
                               const UpDownPaths* paths, KeptEntries kept) {
    const Fabric& fabric = request.fabric;
    const Workers& workers = request.workers;
    UnicastRouting routing{
        .lfts = route_up_down(
            fabric, request.lids,
            paths != nullptr ? *paths : UpDownPaths(fabric, SwitchGraph(fabric), rank, workers),
            workers),
        .rank = rank,
        .path_selection = select_by_subtree_rank(fabric, tree),
        .own_root = std::vector(fabric.endpoint_count(), no_index),
        .descents = paths != nullptr ? paths->descents() : Descents::All};

    workers.for_each(tree.hosts.size(), [&](std::size_t item, unsigned) {
        const auto host = static_cast<unsigned>(item);
        const EndpointIndex owner = tree.hosts[host];
        if (owner == no_index) return;
        const OpenPorts open{fabric, paths, fabric.endpoints()[owner].attached_switch};
        const LidBlock block = request.lids.block(owner);
        const unsigned first_way = block.size < tree.roots.size() ? block.size * host : 0;
        for (unsigned offset = 0; offset < block.size; ++offset) {
            const std::vector digits = digits_by_height(tree, host, first_way + offset);
            const std::span<Port> column = routing.lfts.column(block.base + offset);
            fill_column(tree, digits, column);
            if (paths != nullptr) take_detours(tree, open, digits, host, offset, column);
        }
        routing.own_root[owner] = root_of_way(tree, host);
    });
    if (paths != nullptr && kept.installed != nullptr)
        keep_entries(request, *paths, kept, routing.lfts);
    return routing;
}

std::uint64_t count_published_paths(const Request& request, const MportTree& tree,
                                    const UpDownPaths* paths) {
    const std::vector bottom_up = sorted_indices(
        tree.places.size(), {}, [&](SwitchIndex at) { return tree.places[at].height; });
    std::vector<std::uint64_t> counts(tree.places.size());
    request.workers.for_each(counts.size(), [&](std::size_t item, unsigned) {
        const auto target = static_cast<SwitchIndex>(item);
        if (tree.places[target].height == 0)
            counts[target] = count_paths_to(tree, {request.fabric, paths, target}, bottom_up);
    });
    return std::reduce(counts.begin(), counts.end());
}

}  // namespace ibweave
