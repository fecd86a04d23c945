// Leads all switches onto each host's main path.
//
// Idea. Going down from each rung, every child that may step to its parent does so. Most entries
// are those of leaves, and in a regular part of the tree all the leaves under one switch do the
// same. Such a brood is checked once for each target, written by one copy, and counted as one.
//
// Invariant. Every entry written is a step that the target's approach allows.
//
// Cost. For each host, one visit to each switch below its path that is in no brood. In parallel.

#include "unicast/gathering.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace ibweave {

namespace {

struct Child {
    SwitchIndex at = no_index;
    Port up{};                         ///< The child's first port to the parent.
    const Bundle* parallel = nullptr;  ///< The parent's links to it, if there are several.
};

/// Leaves with consecutive indices.
struct Brood {
    SwitchIndex first = 0;
    SwitchIndex size = 0;
    std::int32_t hosts = 0;
};

struct Family {
    std::vector<Child> children;
    std::uint32_t brood = no_index;  ///< If they are one, with a single cable each and later ranks.
    std::vector<Port> up_ports;      ///< The children's, for a brood.
};

class Genealogy {
public:
    explicit Genealogy(const Terrain& terrain) : families(terrain.graph.switch_count()) {
        for (SwitchIndex parent = 0; parent < families.size(); ++parent)
            list_children(terrain, parent);
        for (SwitchIndex parent = 0; parent < families.size(); ++parent)
            find_brood(terrain, parent);
    }

    std::vector<Family> families;  ///< By parent.
    std::vector<Brood> broods;

private:
    void list_children(const Terrain& terrain, SwitchIndex parent) {
        for (const Bundle& bundle : terrain.graph.neighbours(parent)) {
            if (terrain.hierarchy.depth[bundle.peer] < terrain.hierarchy.depth[parent]) continue;
            const Link& down = terrain.fabric.links()[terrain.graph.links(bundle).front()];
            families[parent].children.push_back(
                {bundle.peer, down.peer_port, bundle.count > 1 ? &bundle : nullptr});
        }
    }

    void find_brood(const Terrain& terrain, SwitchIndex parent) {
        Family& family = families[parent];
        if (family.children.empty()) return;
        Brood brood{family.children.front().at};
        for (const Child& child : family.children) {
            if (child.at != brood.first + brood.size++ || child.parallel != nullptr ||
                !families[child.at].children.empty() ||
                terrain.hierarchy.rank[child.at] < terrain.hierarchy.rank[parent])
                return;
            brood.hosts += static_cast<std::int32_t>(terrain.fabric.hosts_on(child.at));
            family.up_ports.push_back(child.up);
        }
        const auto [known, fresh] = numbers_.try_emplace({brood.first, brood.size}, broods.size());
        if (fresh) broods.push_back(brood);
        family.brood = known->second;
    }

    std::map<std::pair<SwitchIndex, SwitchIndex>, std::uint32_t> numbers_;
};

class alignas(cache_line) Gatherer {
public:
    Gatherer(const Terrain& terrain, const Genealogy& genealogy)
        : terrain_(terrain),
          genealogy_(genealogy),
          marks_(terrain.graph.switch_count()),
          flow_(marks_.size()),
          brood_uses_(marks_.size()),
          loads_(terrain.fabric.link_count()) {}

    void gather(const Target& target, std::span<const MainPath> paths, UnicastTables& tables) {
        const Approach approach = terrain_.paths.approach(target.at);
        alike_.clear();
        for (const Brood& brood : genealogy_.broods)
            alike_.push_back(approach.are_alike(brood.first, brood.size) ? 1 : 0);
        for (std::size_t host = 0; host < paths.size(); ++host) {
            column_ = tables.column(target.base_lids[host]);
            gather(target, approach, paths[host]);
        }
    }

    void add_loads_to(Loads& loads) const {
        std::ranges::transform(loads, loads_, loads.begin(), std::plus{});
        for (SwitchIndex parent = 0; parent < brood_uses_.size(); ++parent) {
            for (const Child& child : genealogy_.families[parent].children)
                loads[terrain_.fabric.link_index(child.at, child.up)] +=
                    brood_uses_[parent] * hosts_on(child.at);
        }
    }

private:
    enum class Mark : std::uint8_t { Apart, Joined, Settled };

    std::int32_t hosts_on(SwitchIndex at) const {
        return static_cast<std::int32_t>(terrain_.fabric.hosts_on(at));
    }

    void gather(const Target& target, Approach approach, const MainPath& path) {
        std::ranges::fill(marks_, Mark::Apart);
        contested_.clear();
        passages_.clear();
        whole_broods_.clear();
        for (const Rung& rung : path) {
            if (rung.at != target.at) column_[rung.at] = rung.down;
            marks_[rung.at] = Mark::Settled;
        }
        std::int32_t joined = 0;
        for (std::size_t level = path.size(); level-- > 0;) {
            const SwitchIndex at = path[level].at;
            joined += hosts_on(at) + gather_below(approach, at, std::span(path).first(level + 1));
            if (level > 0) passages_.emplace_back(at, joined);
        }
        for (const SwitchIndex at : contested_) take_turns(approach, at, path.back().turn);
        if (std::cmp_less(joined, terrain_.fabric.host_count())) leave_stragglers_open();
        count_routes(target);
    }

    /// Returns the hosts that have joined. `mirror` ends with the rung of the main path that is
    /// level with `parent`. Among parallel links its turn decides, so that the way up alternates
    /// just as the way down does.
    std::int32_t gather_below(Approach approach, SwitchIndex parent, std::span<const Rung> mirror) {
        const Family& family = genealogy_.families[parent];
        if (family.brood != no_index && gather_brood(approach, parent))
            return genealogy_.broods[family.brood].hosts;
        const auto lower = mirror.first(std::max<std::size_t>(mirror.size() - 1, 1));
        std::int32_t joined = 0;
        for (const Child& child : family.children) {
            if (marks_[child.at] == Mark::Settled || !approach.allows(child.at, parent)) continue;
            if (marks_[child.at] == Mark::Joined) {
                marks_[child.at] = Mark::Settled;
                contested_.push_back(child.at);
                continue;
            }
            marks_[child.at] = Mark::Joined;
            column_[child.at] = way_up(child, mirror.back().turn);
            const bool is_leaf = genealogy_.families[child.at].children.empty();
            const std::int32_t hosts =
                hosts_on(child.at) + (is_leaf ? 0 : gather_below(approach, child.at, lower));
            passages_.emplace_back(child.at, hosts);
            joined += hosts;
        }
        return joined;
    }

    Port way_up(const Child& child, std::uint32_t turn) const {
        if (child.parallel == nullptr) return child.up;
        const auto links = terrain_.graph.links(*child.parallel);
        return terrain_.fabric.links()[links[turn % links.size()]].peer_port;
    }

    /// False, with nothing done, unless all of them would join.
    bool gather_brood(Approach approach, SwitchIndex parent) {
        const Family& family = genealogy_.families[parent];
        const Brood& brood = genealogy_.broods[family.brood];
        const auto marks = std::span(marks_).subspan(brood.first, brood.size);
        unsigned taken = 0;
        for (const Mark mark : marks) taken |= number(mark);
        if (taken != 0 || alike_[family.brood] == 0 || !approach.allows(brood.first, parent))
            return false;
        std::ranges::fill(marks, Mark::Joined);
        std::ranges::copy(family.up_ports, &column_[brood.first]);
        whole_broods_.emplace_back(parent);
        return true;
    }

    /// A switch that can join through several parents uses each link to them in turn.
    void take_turns(Approach approach, SwitchIndex at, std::uint32_t turn) {
        ways_.clear();
        for (const Bundle& bundle : terrain_.graph.neighbours(at)) {
            if (marks_[bundle.peer] == Mark::Apart || !approach.allows(at, bundle.peer)) continue;
            std::ranges::copy(terrain_.graph.links(bundle), std::back_inserter(ways_));
        }
        column_[at] = terrain_.fabric.links()[ways_[(turn + at) % ways_.size()]].port;
    }

    void leave_stragglers_open() {
        for (const SwitchIndex source : terrain_.hierarchy.host_switches) {
            if (marks_[source] == Mark::Apart) column_[source] = no_port;
        }
    }

    /// What was counted on the way down holds unless some switch has changed its parent since.
    void count_routes(const Target& target) {
        if (!contested_.empty()) {
            add_loads(terrain_, terrain_.upstream(target), column_, flow_, loads_);
            return;
        }
        for (const auto& [at, hosts] : passages_)
            loads_[terrain_.fabric.link_index(at, column_[at])] += hosts;
        for (const SwitchIndex parent : whole_broods_) ++brood_uses_[parent];
    }

    const Terrain& terrain_;
    const Genealogy& genealogy_;
    std::vector<std::uint8_t> alike_;  ///< By brood, for the present target.

    std::span<Port> column_;
    std::vector<Mark> marks_;
    std::vector<SwitchIndex> contested_;
    std::vector<LinkIndex> ways_;
    std::vector<std::pair<SwitchIndex, std::int32_t>>
        passages_;                           ///< Switches, and the routes that leave them.
    std::vector<SwitchIndex> whole_broods_;  ///< By their parents.
    std::vector<std::int32_t> flow_;

    std::vector<std::int32_t> brood_uses_;  ///< By parent.
    Loads loads_;                           ///< Without those.
};

}  // namespace

Loads gather_onto(const Terrain& terrain, std::span<const std::vector<MainPath>> paths,
                  UnicastTables& tables, const Workers& workers) {
    const Genealogy genealogy(terrain);
    std::vector<Gatherer> gatherers(workers.count(), Gatherer(terrain, genealogy));
    workers.for_each(paths.size(), [&](std::size_t position, unsigned worker) {
        gatherers[worker].gather(terrain.targets[position], paths[position], tables);
    });
    Loads loads(terrain.fabric.link_count());
    for (const Gatherer& gatherer : gatherers) gatherer.add_loads_to(loads);
    return loads;
}

}  // namespace ibweave
