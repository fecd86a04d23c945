// The first draft of the hosts' routes, and on a whole tree the last.
//
// Idea. Flows to one host never compete in a permutation, so a link that serves one destination is
// never congested. Each host therefore gets one main path, found by climbing from its leaf over the
// links with the fewest destinations, and all other switches gather onto it. Ties go to the plane
// that was used longest ago, so consecutive hosts take the planes in turn whatever the port
// numbers. On a whole tree that is D-mod-k, which carries every shift pattern without contention.
//
// Invariant. Every entry written is an allowed step to the target.
//
// Cost. Climbing is sequential, and looks at a few dozen links for each host.

#include "unicast/balance/main_paths.hpp"

#include <algorithm>
#include <tuple>

#include "support/sequences.hpp"
#include "unicast/balance/gathering.hpp"

namespace ibweave {

namespace {

class Climber {
public:
    explicit Climber(const UpDownContext& updown)
        : updown_(updown),
          plane_(name_planes(updown)),
          destinations_(updown.fabric.link_count()),
          turns_(plane_.size()) {}

    MainPath climb(SwitchIndex target) {
        const AllowedSteps allowed = updown_.paths.allowed(target);
        MainPath path{{target}};
        ++clock_;
        for (std::size_t level = 0;; ++level) {
            if (level == last_use_.size()) last_use_.emplace_back(plane_.size());
            const LinkIndex up = best_way_up(allowed, path.back().at, last_use_[level]);
            if (up == no_index) return path;
            const Link& link = updown_.fabric.links()[up];
            ++destinations_[up];
            last_use_[level][plane_[link.peer_switch]] = clock_;
            path.push_back({link.peer_switch, link.peer_port, turns_[link.peer_switch]++});
        }
    }

private:
    LinkIndex best_way_up(AllowedSteps allowed, SwitchIndex at,
                          const std::vector<std::uint32_t>& last_use) const {
        const auto& depth = updown_.hierarchy.depth;
        LinkIndex best = no_index;
        std::tuple<float, std::uint32_t, std::uint32_t> least;
        for (const Bundle& bundle : updown_.graph.neighbours(at)) {
            if (depth[bundle.peer] > depth[at] || !allowed.allows(bundle.peer, at)) continue;
            const std::uint32_t plane = plane_[bundle.peer];
            for (const LinkIndex link : updown_.graph.links(bundle)) {
                const float weighted =
                    static_cast<float>(destinations_[link] + 1) * updown_.slowness[link];
                const std::tuple burden{weighted, last_use[plane], plane};
                if (best != no_index && burden >= least) continue;
                best = link;
                least = burden;
            }
        }
        return best;
    }

    const UpDownContext& updown_;
    std::vector<std::uint32_t> plane_;
    std::vector<std::uint32_t> destinations_;           ///< By link, counted on its upward twin.
    std::vector<std::uint32_t> turns_;                  ///< By switch.
    std::vector<std::vector<std::uint32_t>> last_use_;  ///< By level and plane.
    std::uint32_t clock_ = 0;
};

}  // namespace

std::vector<std::uint32_t> name_planes(const UpDownContext& updown) {
    const auto& depth = updown.hierarchy.depth;
    std::vector<std::uint32_t> plane = depth;
    for (const SwitchIndex at : inverse_permutation(depth)) {
        for (const Bundle& bundle : updown.graph.neighbours(at)) {
            if (depth[bundle.peer] < depth[at]) plane[at] = std::min(plane[at], plane[bundle.peer]);
        }
    }
    return plane;
}

Loads lay_main_paths(const UpDownContext& updown, Lfts& lfts, const Workers& workers) {
    Climber climber(updown);
    std::vector<std::vector<MainPath>> paths(updown.targets.size());
    for (std::size_t position = 0; position < paths.size(); ++position) {
        const Target& target = updown.targets[position];
        paths[position].resize(target.base_lids.size());
        for (MainPath& path : paths[position]) path = climber.climb(target.at);
    }

    return gather_onto(updown, paths, lfts, workers);
}

}  // namespace ibweave
