// The first draft of the hosts' routes, and on a whole tree the last.
//
// Idea. Flows to one host never compete in a permutation, so a link that serves one destination is
// never congested. Each host therefore gets one main path, found by climbing from its leaf over the
// links with the fewest destinations, and all other switches gather onto it. Ties go to the plane
// that was used longest ago, so consecutive hosts take the planes in turn whatever the port
// numbers. On a whole tree that is D-mod-k, which carries every shift pattern without contention.
//
// Invariant. Every entry written is a step that the target's approach allows.
//
// Cost. Climbing is sequential and looks at a few dozen links for each host. Gathering visits each
// switch below the path once, and runs in parallel over the leaves.

#include "unicast/main_paths.hpp"

#include <algorithm>
#include <tuple>

#include "support/permutation.hpp"

namespace ibweave {

namespace {

struct Stage {
    SwitchIndex at = no_index;
    Port down{};
    std::uint32_t turn = 0;  ///< How many earlier main paths passed this switch.
};

/// From the target's switch, whose `down` is unused, to the top.
using MainPath = std::vector<Stage>;

/// By switch: the depth of its highest ancestor. Switches of one plane agree on it.
std::vector<std::uint32_t> name_planes(const Terrain& terrain) {
    const auto& depth = terrain.hierarchy.depth;
    std::vector<std::uint32_t> plane = depth;
    for (const SwitchIndex at : inverse_permutation(depth)) {
        for (const Bundle& bundle : terrain.graph.neighbours(at)) {
            if (depth[bundle.peer] < depth[at]) plane[at] = std::min(plane[at], plane[bundle.peer]);
        }
    }
    return plane;
}

class Climber {
public:
    explicit Climber(const Terrain& terrain)
        : terrain_(terrain),
          plane_(name_planes(terrain)),
          destinations_(terrain.fabric.link_count()),
          turns_(plane_.size()) {}

    MainPath climb(SwitchIndex target) {
        const Approach approach = terrain_.paths.approach(target);
        MainPath path{{target}};
        ++clock_;
        for (std::size_t level = 0;; ++level) {
            if (level == last_use_.size()) last_use_.emplace_back(plane_.size());
            const LinkIndex up = best_way_up(approach, path.back().at, last_use_[level]);
            if (up == no_index) return path;
            const Link& link = terrain_.fabric.links()[up];
            ++destinations_[up];
            last_use_[level][plane_[link.peer_switch]] = clock_;
            path.push_back({link.peer_switch, link.peer_port, turns_[link.peer_switch]++});
        }
    }

private:
    LinkIndex best_way_up(Approach approach, SwitchIndex at,
                          const std::vector<std::uint32_t>& last_use) const {
        const auto& depth = terrain_.hierarchy.depth;
        LinkIndex best = no_index;
        std::tuple<float, std::uint32_t, std::uint32_t> least;
        for (const Bundle& bundle : terrain_.graph.neighbours(at)) {
            if (depth[bundle.peer] > depth[at] || !approach.allows(bundle.peer, at)) continue;
            const std::uint32_t plane = plane_[bundle.peer];
            for (const LinkIndex link : terrain_.graph.links(bundle)) {
                const float strain =
                    static_cast<float>(destinations_[link] + 1) * terrain_.slowness[link];
                const std::tuple burden{strain, last_use[plane], plane};
                if (best != no_index && burden >= least) continue;
                best = link;
                least = burden;
            }
        }
        return best;
    }

    const Terrain& terrain_;
    std::vector<std::uint32_t> plane_;
    std::vector<std::uint32_t> destinations_;           ///< By link, counted on its upward twin.
    std::vector<std::uint32_t> turns_;                  ///< By switch.
    std::vector<std::vector<std::uint32_t>> last_use_;  ///< By level and plane.
    std::uint32_t clock_ = 0;
};

struct Child {
    SwitchIndex at = no_index;
    Port up{};                         ///< The child's first port to the parent.
    const Bundle* parallel = nullptr;  ///< The parent's links to it, if there are several.
};

using Children = std::vector<std::vector<Child>>;

Children list_children(const Terrain& terrain) {
    Children children(terrain.graph.switch_count());
    for (SwitchIndex parent = 0; parent < children.size(); ++parent) {
        for (const Bundle& bundle : terrain.graph.neighbours(parent)) {
            if (terrain.hierarchy.depth[bundle.peer] < terrain.hierarchy.depth[parent]) continue;
            const Link& down = terrain.fabric.links()[terrain.graph.links(bundle).front()];
            children[parent].push_back(
                {bundle.peer, down.peer_port, bundle.count > 1 ? &bundle : nullptr});
        }
    }
    return children;
}

class Gatherer {
public:
    Gatherer(const Terrain& terrain, const Children& children)
        : terrain_(terrain), children_(children), marks_(children.size()) {}

    void gather(const Target& target, const MainPath& path, std::span<Port> column) {
        std::ranges::fill(marks_, Mark::Apart);
        contested_.clear();
        hosts_joined_ = 0;
        for (const Stage& stage : path) {
            if (stage.at != target.at) column[stage.at] = stage.down;
            marks_[stage.at] = Mark::Settled;
            hosts_joined_ += terrain_.fabric.hosts_on(stage.at);
        }
        const Approach approach = terrain_.paths.approach(target.at);
        for (std::size_t level = path.size(); level-- > 0;) {
            gather_below(approach, path[level].at, std::span(path).first(level + 1), column);
        }
        for (const SwitchIndex at : contested_) take_turns(approach, at, path.back().turn, column);
        if (hosts_joined_ < terrain_.fabric.host_count()) leave_stragglers_open(column);
    }

private:
    enum class Mark : std::uint8_t { Apart, Joined, Settled };

    /// `mirror` ends with the stage of the main path that is level with `parent`. Among parallel
    /// links its turn decides, so that the way up alternates just as the way down does.
    void gather_below(Approach approach, SwitchIndex parent, std::span<const Stage> mirror,
                      std::span<Port> column) {
        const auto lower = mirror.first(std::max<std::size_t>(mirror.size() - 1, 1));
        for (const Child& child : children_[parent]) {
            if (marks_[child.at] == Mark::Settled || !approach.allows(child.at, parent)) continue;
            if (marks_[child.at] == Mark::Joined) {
                marks_[child.at] = Mark::Settled;
                contested_.push_back(child.at);
                continue;
            }
            marks_[child.at] = Mark::Joined;
            hosts_joined_ += terrain_.fabric.hosts_on(child.at);
            column[child.at] = child.up;
            if (child.parallel != nullptr) {
                const auto links = terrain_.graph.links(*child.parallel);
                const LinkIndex down = links[mirror.back().turn % links.size()];
                column[child.at] = terrain_.fabric.links()[down].peer_port;
            }
            if (!children_[child.at].empty()) gather_below(approach, child.at, lower, column);
        }
    }

    /// A switch that can join through several parents uses each link to them in turn.
    void take_turns(Approach approach, SwitchIndex at, std::uint32_t turn, std::span<Port> column) {
        ways_.clear();
        for (const Bundle& bundle : terrain_.graph.neighbours(at)) {
            if (marks_[bundle.peer] == Mark::Apart || !approach.allows(at, bundle.peer)) continue;
            std::ranges::copy(terrain_.graph.links(bundle), std::back_inserter(ways_));
        }
        column[at] = terrain_.fabric.links()[ways_[(turn + at) % ways_.size()]].port;
    }

    void leave_stragglers_open(std::span<Port> column) const {
        for (const SwitchIndex source : terrain_.hierarchy.host_switches) {
            if (marks_[source] == Mark::Apart) column[source] = no_port;
        }
    }

    const Terrain& terrain_;
    const Children& children_;
    std::vector<Mark> marks_;
    std::vector<SwitchIndex> contested_;
    std::vector<LinkIndex> ways_;
    unsigned hosts_joined_ = 0;
};

}  // namespace

void lay_main_paths(const Terrain& terrain, UnicastTables& tables, const Workers& workers) {
    Climber climber(terrain);
    std::vector<std::vector<MainPath>> paths(terrain.targets.size());
    for (std::size_t position = 0; position < paths.size(); ++position) {
        const Target& target = terrain.targets[position];
        paths[position].resize(target.base_lids.size());
        for (MainPath& path : paths[position]) path = climber.climb(target.at);
    }

    const Children children = list_children(terrain);
    std::vector<Gatherer> gatherers(workers.count(), Gatherer(terrain, children));
    workers.for_each(paths.size(), [&](std::size_t position, unsigned worker) {
        const Target& target = terrain.targets[position];
        for (std::size_t host = 0; host < target.base_lids.size(); ++host) {
            gatherers[worker].gather(target, paths[position][host],
                                     tables.column(target.base_lids[host]));
        }
    });
}

}  // namespace ibweave
