#include "theses/hypercube/cube_multicast.hpp"

#include "support/sequences.hpp"

#include <algorithm>
#include <tuple>

namespace ibweave {

// Multicast on the Incrementally Extensible Hypercube.
//
// Idea. A neighbour serves a destination if it is nearer to it. A node hands the most popular
// neighbour all that it serves, and repeats with the rest. Lan's tree measures nearness by
// differing bits, and takes only links that change one. The closest-image tree also counts the
// links between subcubes: from a node to one of its images in a larger subcube is a single step.
//
// Invariant. Each step lowers the measure, so every destination is reached.
//
// Cost. At each node on a destination's way, the measure from each neighbour, once for each branch.

namespace {

unsigned subcube_of(const LabelledCube& cube, Node node) {
    return std::bit_floor(2 * cube.base() - 1 - cube.labels[node]);
}

unsigned steps_by_closest_image(const LabelledCube& cube, Node one, Node other) {
    if (subcube_of(cube, one) == subcube_of(cube, other)) return cube.bits_between(one, other);
    if (subcube_of(cube, one) > subcube_of(cube, other)) std::swap(one, other);
    unsigned least = no_index;
    for (const Node image : cube.graph[one]) {
        if (subcube_of(cube, image) == subcube_of(cube, other))
            least = std::min(least, cube.bits_between(image, other));
    }
    return 1 + least;
}

class GreedySplit {
public:
    GreedySplit(const LabelledCube& cube, bool by_images) : cube_(cube), by_images_(by_images) {}

    CubeTree grow(Node source, std::vector<Node> destinations) const {
        struct Copy {
            Node at;
            unsigned depth;
            std::vector<Node> destinations;
        };
        CubeTree tree;
        std::vector<Copy> copies{{source, 0, std::move(destinations)}};
        for (std::size_t index = 0; index < copies.size(); ++index) {
            Copy copy = std::move(copies[index]);
            tree.depth = copy.depth;
            for (std::erase(copy.destinations, copy.at); !copy.destinations.empty();) {
                const Node next = most_popular(copy.at, copy.destinations);
                const auto share =
                    std::partition(copy.destinations.begin(), copy.destinations.end(),
                                   [&](Node goal) { return !serves(copy.at, next, goal); });
                tree.hops.emplace_back(copy.at, next);
                copies.push_back({next, copy.depth + 1, {share, copy.destinations.end()}});
                copy.destinations.erase(share, copy.destinations.end());
            }
        }
        return tree;
    }

private:
    bool serves(Node at, Node next, Node goal) const {
        if (by_images_)
            return steps_by_closest_image(cube_, next, goal) <
                   steps_by_closest_image(cube_, at, goal);
        return cube_.bits_between(at, next) == 1 &&
               cube_.bits_between(next, goal) < cube_.bits_between(at, goal);
    }

    Node most_popular(Node at, const std::vector<Node>& goals) const {
        std::vector<std::tuple<std::ptrdiff_t, unsigned, unsigned, Node>> merits;
        for (const Node next : cube_.graph[at])
            merits.emplace_back(
                std::ranges::count_if(goals, [&](Node goal) { return serves(at, next, goal); }),
                by_images_ ? subcube_of(cube_, next) : 0, ~(cube_.labels[at] ^ cube_.labels[next]),
                next);
        return std::get<3>(std::ranges::max(merits));
    }

    const LabelledCube& cube_;
    bool by_images_;
};

Node step_by_lowest_bit(const LabelledCube& cube, Node at, Node goal) {
    return std::ranges::min(cube.graph[at], {}, [&](Node next) {
        const bool helps = cube.bits_between(at, next) == 1 &&
                           cube.bits_between(next, goal) < cube.bits_between(at, goal);
        return helps ? cube.labels[at] ^ cube.labels[next] : no_index;
    });
}

/// Near destinations first, each joined to the closest node of the tree that is on its way.
CubeTree join_one_by_one(const LabelledCube& cube, Node source, std::vector<Node> destinations) {
    std::ranges::stable_sort(destinations, {},
                             [&](Node goal) { return cube.bits_between(source, goal); });
    CubeTree tree;
    std::vector<Node> reached{source};
    for (const Node goal : destinations) {
        tree.depth = cube.bits_between(source, goal);
        Node at = std::ranges::min(reached, {}, [&](Node node) {
            const unsigned rest = cube.bits_between(node, goal);
            return std::pair(cube.bits_between(source, node) + rest == tree.depth ? rest : no_index,
                             node);
        });
        while (at != goal) {
            at = tree.hops.emplace_back(at, step_by_lowest_bit(cube, at, goal)).second;
            reached.push_back(at);
        }
    }
    return tree;
}

}  // namespace

CubeTree multicast_on_cube(const LabelledCube& cube, CubeMethod method, Node source,
                           std::vector<Node> destinations) {
    sort_and_drop_repeats(destinations);
    if (method == CubeMethod::SheuSu) return join_one_by_one(cube, source, std::move(destinations));
    return GreedySplit(cube, method == CubeMethod::ClosestImage)
        .grow(source, std::move(destinations));
}

CubeTree multicast_on_cube(const Fabric& fabric, const LabelledCube& cube, CubeMethod method,
                           const Group& group) {
    const std::vector<Node> nodes = inverse_permutation(cube.switches);
    const auto node_of = [&](EndpointIndex port) {
        return nodes[fabric.endpoints()[port].attached_switch];
    };
    std::vector<Node> destinations(group.receivers.size());
    std::ranges::transform(group.receivers, destinations.begin(), node_of);
    return multicast_on_cube(cube, method, node_of(group.senders.front()), std::move(destinations));
}

MulticastTree masks_of(const Fabric& fabric, const LabelledCube& cube, const CubeTree& tree,
                       const Group& group) {
    MulticastTree masks;
    for (const auto& [from, to] : tree.hops) {
        const SwitchIndex at = cube.switches[from];
        masks.push_back(
            {at,
             std::ranges::find(fabric.links_of(at), cube.switches[to], &Link::peer_switch)->port});
    }
    for (const EndpointIndex receiver : group.receivers)
        masks.push_back({fabric.endpoints()[receiver].attached_switch,
                         fabric.endpoints()[receiver].attached_port});
    sort_and_drop_repeats(masks);
    return masks;
}

}  // namespace ibweave
