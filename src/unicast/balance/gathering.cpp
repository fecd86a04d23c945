// Leads all switches onto each host's main path.
//
// Idea. Going down from each hop, every child that may step to its parent does so. Most entries
// are those of leaves, and in a regular part of the tree all the leaves under one switch do the
// same. Such a run is checked once for each target, written by one copy, and counted as one.
//
// Invariant. Every entry written is an allowed step to the target.
//
// Cost. For each host, one visit to each switch below its path that is in no run. In parallel.

#include "unicast/balance/gathering.hpp"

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
struct LeafRun {
    SwitchIndex first = 0;
    SwitchIndex size = 0;
    std::int32_t hosts = 0;
};

struct Children {
    std::vector<Child> children;
    std::uint32_t run = no_index;  ///< If they are one, with a single cable each and later ranks.
    std::vector<Port> up_ports;    ///< The children's, for a run.
};

class ChildIndex {
public:
    explicit ChildIndex(const UpDownContext& updown) : children_of(updown.graph.switch_count()) {
        for (SwitchIndex parent = 0; parent < children_of.size(); ++parent)
            list_children(updown, parent);
        for (SwitchIndex parent = 0; parent < children_of.size(); ++parent)
            find_run(updown, parent);
    }

    std::vector<Children> children_of;  ///< By parent.
    std::vector<LeafRun> runs;

private:
    void list_children(const UpDownContext& updown, SwitchIndex parent) {
        for (const Bundle& bundle : updown.graph.neighbours(parent)) {
            if (updown.hierarchy.depth[bundle.peer] < updown.hierarchy.depth[parent]) continue;
            const Link& down = updown.fabric.links()[updown.graph.links(bundle).front()];
            children_of[parent].children.push_back(
                {bundle.peer, down.peer_port, bundle.count > 1 ? &bundle : nullptr});
        }
    }

    void find_run(const UpDownContext& updown, SwitchIndex parent) {
        Children& below = children_of[parent];
        if (below.children.empty()) return;
        LeafRun run{below.children.front().at};
        for (const Child& child : below.children) {
            if (child.at != run.first + run.size++ || child.parallel != nullptr ||
                !children_of[child.at].children.empty() ||
                updown.hierarchy.rank[child.at] < updown.hierarchy.rank[parent])
                return;
            run.hosts += static_cast<std::int32_t>(updown.fabric.hosts_on(child.at));
            below.up_ports.push_back(child.up);
        }
        const auto [known, fresh] = numbers_.try_emplace({run.first, run.size}, runs.size());
        if (fresh) runs.push_back(run);
        below.run = known->second;
    }

    std::map<std::pair<SwitchIndex, SwitchIndex>, std::uint32_t> numbers_;
};

class alignas(cache_line) Gatherer {
public:
    Gatherer(const UpDownContext& updown, const ChildIndex& index)
        : updown_(updown),
          index_(index),
          upstream_(updown),
          marks_(updown.graph.switch_count()),
          flow_(marks_.size()),
          run_uses_(marks_.size()),
          loads_(updown.fabric.link_count()) {}

    void gather(const Target& target, std::span<const MainPath> paths, Lfts& lfts) {
        const AllowedSteps allowed = updown_.paths.allowed(target.at);
        alike_.clear();
        for (const LeafRun& run : index_.runs)
            alike_.push_back(allowed.are_alike(run.first, run.size) ? 1 : 0);
        for (std::size_t host = 0; host < paths.size(); ++host) {
            column_ = lfts.column(target.base_lids[host]);
            gather(target, allowed, paths[host]);
        }
    }

    void add_loads_to(Loads& loads) const {
        std::ranges::transform(loads, loads_, loads.begin(), std::plus{});
        for (SwitchIndex parent = 0; parent < run_uses_.size(); ++parent) {
            for (const Child& child : index_.children_of[parent].children)
                loads[updown_.fabric.link_index(child.at, child.up)] +=
                    run_uses_[parent] * hosts_on(child.at);
        }
    }

private:
    enum class Mark : std::uint8_t { Apart, Joined, Settled };

    std::int32_t hosts_on(SwitchIndex at) const {
        return static_cast<std::int32_t>(updown_.fabric.hosts_on(at));
    }

    void gather(const Target& target, AllowedSteps allowed, const MainPath& path) {
        std::ranges::fill(marks_, Mark::Apart);
        contested_.clear();
        passages_.clear();
        whole_runs_.clear();
        for (const PathHop& hop : path) {
            if (hop.at != target.at) column_[hop.at] = hop.down;
            marks_[hop.at] = Mark::Settled;
        }
        std::int32_t joined = 0;
        for (std::size_t level = path.size(); level-- > 0;) {
            const SwitchIndex at = path[level].at;
            joined += hosts_on(at) + gather_below(allowed, at, std::span(path).first(level + 1));
            if (level > 0) passages_.emplace_back(at, joined);
        }
        for (const SwitchIndex at : contested_) take_turns(allowed, at, path.back().turn);
        if (std::cmp_less(joined, updown_.fabric.host_count())) leave_the_rest_open();
        count_routes(target);
    }

    /// Returns the hosts that have joined. `mirror` ends with the hop of the main path that is
    /// level with `parent`. Among parallel links its turn decides, so that the way up alternates
    /// just as the way down does.
    std::int32_t gather_below(AllowedSteps allowed, SwitchIndex parent,
                              std::span<const PathHop> mirror) {
        const Children& below = index_.children_of[parent];
        if (below.run != no_index && gather_run(allowed, parent))
            return index_.runs[below.run].hosts;
        const auto lower = mirror.first(std::max<std::size_t>(mirror.size() - 1, 1));
        std::int32_t joined = 0;
        for (const Child& child : below.children) {
            if (marks_[child.at] == Mark::Settled || !allowed.allows(child.at, parent)) continue;
            if (marks_[child.at] == Mark::Joined) {
                marks_[child.at] = Mark::Settled;
                contested_.push_back(child.at);
                continue;
            }
            marks_[child.at] = Mark::Joined;
            column_[child.at] = way_up(child, mirror.back().turn);
            const bool is_leaf = index_.children_of[child.at].children.empty();
            const std::int32_t hosts =
                hosts_on(child.at) + (is_leaf ? 0 : gather_below(allowed, child.at, lower));
            passages_.emplace_back(child.at, hosts);
            joined += hosts;
        }
        return joined;
    }

    Port way_up(const Child& child, std::uint32_t turn) const {
        if (child.parallel == nullptr) return child.up;
        const auto links = updown_.graph.links(*child.parallel);
        return updown_.fabric.links()[links[turn % links.size()]].peer_port;
    }

    /// False, with nothing done, unless all of them would join.
    bool gather_run(AllowedSteps allowed, SwitchIndex parent) {
        const Children& below = index_.children_of[parent];
        const LeafRun& run = index_.runs[below.run];
        const auto marks = std::span(marks_).subspan(run.first, run.size);
        unsigned taken = 0;
        for (const Mark mark : marks) taken |= number(mark);
        if (taken != 0 || alike_[below.run] == 0 || !allowed.allows(run.first, parent))
            return false;
        std::ranges::fill(marks, Mark::Joined);
        std::ranges::copy(below.up_ports, &column_[run.first]);
        whole_runs_.emplace_back(parent);
        return true;
    }

    /// A switch that can join through several parents uses each link to them in turn.
    void take_turns(AllowedSteps allowed, SwitchIndex at, std::uint32_t turn) {
        ways_.clear();
        for (const Bundle& bundle : updown_.graph.neighbours(at)) {
            if (marks_[bundle.peer] == Mark::Apart || !allowed.allows(at, bundle.peer)) continue;
            std::ranges::copy(updown_.graph.links(bundle), std::back_inserter(ways_));
        }
        column_[at] = updown_.fabric.links()[ways_[(turn + at) % ways_.size()]].port;
    }

    void leave_the_rest_open() {
        for (const SwitchIndex source : updown_.hierarchy.host_switches) {
            if (marks_[source] == Mark::Apart) column_[source] = no_port;
        }
    }

    /// What was counted on the way down holds unless some switch has changed its parent since.
    void count_routes(const Target& target) {
        if (!contested_.empty()) {
            add_loads(updown_, upstream_.of(target), column_, flow_, loads_);
            return;
        }
        for (const auto& [at, hosts] : passages_)
            loads_[updown_.fabric.link_index(at, column_[at])] += hosts;
        for (const SwitchIndex parent : whole_runs_) ++run_uses_[parent];
    }

    const UpDownContext& updown_;
    const ChildIndex& index_;
    UpstreamOrder upstream_;
    std::vector<std::uint8_t> alike_;  ///< By run, for the present target.

    std::span<Port> column_;
    std::vector<Mark> marks_;
    std::vector<SwitchIndex> contested_;
    std::vector<LinkIndex> ways_;
    std::vector<std::pair<SwitchIndex, std::int32_t>>
        passages_;                         ///< Switches, and the routes that leave them.
    std::vector<SwitchIndex> whole_runs_;  ///< By their parents.
    std::vector<std::int32_t> flow_;

    std::vector<std::int32_t> run_uses_;  ///< By parent.
    Loads loads_;                         ///< Without those.
};

}  // namespace

Loads gather_onto(const UpDownContext& updown, std::span<const std::vector<MainPath>> paths,
                  Lfts& lfts, const Workers& workers) {
    const ChildIndex index(updown);
    std::vector<Gatherer> gatherers(workers.count(), Gatherer(updown, index));
    workers.for_each(paths.size(), [&](std::size_t position, unsigned worker) {
        gatherers[worker].gather(updown.targets[position], paths[position], lfts);
    });
    Loads loads(updown.fabric.link_count());
    for (const Gatherer& gatherer : gatherers) gatherer.add_loads_to(loads);
    return loads;
}

}  // namespace ibweave
