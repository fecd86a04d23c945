// Lays the first rail's part of a tree over that of each other rail.
//
// Idea. Two leaves are twins if they serve the same nodes. From each leaf the matching climbs to
// the top. A parent takes that parent of its child's twin which has the most cables to the twins
// that are known, and among equals the one at the same port. Each leaf is followed to the top
// before the next, so that the cores tell a later pod's spines apart. It needs no names of switches
// and no order of ports, and a missing cable costs only its own twin.
//
// Invariant. A cable belongs to its lower end, and a switch that has a parent is on at most one
// rail. So no link has two models.
//
// Cost. For each rail and switch, its neighbours times the parents of one child.

#include "jobs/twin_rails.hpp"

#include <map>

#include "demand/nodes.hpp"
#include "support/sequences.hpp"

namespace ibweave {

namespace {

/// All rails keep off a cable that one of them lacks. Where that comes to more than one in so many,
/// further rails are better off with routes of their own.
constexpr std::size_t cables_for_each_unmatched_one = 20;

struct TwinLeaves {
    SwitchIndex model;
    SwitchIndex twin;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparison.
    auto operator<=>(const TwinLeaves&) const = default;
};

/// By rail from the second on: the pairs that share the most nodes first. Only the nodes with the
/// usual number of ports count, as their n-th ports are on one rail.
std::vector<std::vector<TwinLeaves>> leaves_that_share_nodes(const Fabric& fabric,
                                                             const Nodes& nodes) {
    std::array<std::size_t, Nodes::most_ports + 1> ports_by_count{};
    for (const auto& [name, ports] : nodes.all()) ports_by_count[ports.size()] += ports.size();
    const std::size_t rails = std::ranges::max_element(ports_by_count) - ports_by_count.begin();
    std::vector<std::vector<TwinLeaves>> by_rail;
    for (std::size_t rail = 1; rail < rails; ++rail) {
        std::map<TwinLeaves, unsigned> shared;
        for (const auto& [name, ports] : nodes.all()) {
            if (ports.size() == rails)
                ++shared[{fabric.endpoints()[ports.front()].attached_switch,
                          fabric.endpoints()[ports[rail]].attached_switch}];
        }
        std::vector<TwinLeaves>& pairs = by_rail.emplace_back();
        for (const auto& [leaves, count] : shared) pairs.push_back(leaves);
        std::ranges::stable_sort(pairs, std::greater(),
                                 [&](TwinLeaves one) { return shared[one]; });
    }
    return by_rail;
}

class RailMatcher {
public:
    /// `pairs` are those of any rail.
    RailMatcher(const Request& request, std::span<const TwinLeaves> pairs)
        : fabric_(request.fabric),
          graph_(request.topology.graph(Links::WithoutLateral)),
          depth_(request.topology.hierarchy().depth),
          counts_speeds_(!request.ignore_speeds),
          is_on_the_first_rail_(fabric_.switch_count()) {
        // A miscabled node pairs other leaves, but comes too late to put one on the wrong rail.
        std::vector<bool> is_matched(fabric_.switch_count());
        for (const auto [model, twin] : pairs) {
            if (!is_matched[twin] && !is_matched[model]) add_to_the_first_rail(model);
            is_matched[twin] = is_matched[model] = true;
        }
        is_taken_ = is_on_the_first_rail_;
    }

    struct Rail {
        std::vector<TwinLeaves> leaves;
        std::vector<LinkIndex> links;  ///< By link of the first rail.
        std::vector<LinkIndex> unmatched;
    };

    std::optional<Rail> match(std::span<const TwinLeaves> pairs) {
        twins_.assign(fabric_.switch_count(), no_index);
        is_a_twin_.assign(fabric_.switch_count(), false);
        Rail rail{.links = std::vector(fabric_.link_count(), no_index)};
        for (const auto [model, twin] : pairs) {
            if (!is_on_the_first_rail_[model] || twins_[model] != no_index || !is_free(twin))
                continue;
            pair_up(model, twin);
            rail.leaves.push_back({model, twin});
        }
        std::ranges::sort(rail.leaves);
        for (const TwinLeaves leaves : rail.leaves) match_parents_of(leaves.model);
        std::size_t links = 0;
        std::size_t twin_links = 0;
        for (const SwitchIndex at : first_rail_) {
            match_uplinks_of(at, rail);
            links += links_above(at);
            if (twins_[at] != no_index) twin_links += links_above(twins_[at]);
        }
        // Those that the first rail lacks lie idle on each twin, and so cost the rails only once.
        const std::size_t idle = twin_links - (links - rail.unmatched.size());
        const std::size_t avoided = unmatched_ + rail.unmatched.size();
        if (cables_for_each_unmatched_one * (avoided + idle) >= links) return std::nullopt;
        unmatched_ = avoided;
        for (const SwitchIndex at : first_rail_) {
            if (twins_[at] != no_index) is_taken_[twins_[at]] = true;
        }
        return rail;
    }

private:
    bool leads_up(SwitchIndex at, const Bundle& bundle) const {
        return depth_[bundle.peer] < depth_[at];
    }

    /// The top switches are left out, as all rails may share them.
    void add_to_the_first_rail(SwitchIndex at) {
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (!leads_up(at, bundle)) continue;
            if (!is_on_the_first_rail_[at]) first_rail_.push_back(at);
            is_on_the_first_rail_[at] = true;
            if (!is_on_the_first_rail_[bundle.peer]) add_to_the_first_rail(bundle.peer);
        }
    }

    bool is_free(SwitchIndex at) const { return !is_taken_[at] && !is_a_twin_[at]; }

    void pair_up(SwitchIndex model, SwitchIndex twin) {
        twins_[model] = twin;
        is_a_twin_[twin] = true;
    }

    void match_parents_of(SwitchIndex child) {
        for (const Bundle& up : graph_.neighbours(child)) {
            if (!leads_up(child, up) || twins_[up.peer] != no_index) continue;
            const SwitchIndex twin = likeliest_twin(up, twins_[child]);
            if (twin == no_index) continue;
            pair_up(up.peer, twin);
            match_parents_of(up.peer);
        }
    }

    SwitchIndex likeliest_twin(const Bundle& up, SwitchIndex twin_of_child) const {
        SwitchIndex best = no_index;
        std::pair<unsigned, bool> best_likeness;
        for (const Bundle& other : graph_.neighbours(twin_of_child)) {
            if (!leads_up(twin_of_child, other) || !is_free(other.peer)) continue;
            const std::pair likeness{neighbours_in_common(up.peer, other.peer),
                                     first_port_of(up) == first_port_of(other)};
            if (likeness <= best_likeness) continue;
            best = other.peer;
            best_likeness = likeness;
        }
        return best;
    }

    Port first_port_of(const Bundle& bundle) const {
        return fabric_.links()[graph_.links(bundle).front()].port;
    }

    unsigned neighbours_in_common(SwitchIndex model, SwitchIndex twin) const {
        return static_cast<unsigned>(
            std::ranges::count_if(graph_.neighbours(model), [&](const Bundle& bundle) {
                return twins_[bundle.peer] != no_index &&
                       !graph_.links_between(twin, twins_[bundle.peer]).empty();
            }));
    }

    bool is_slower(LinkIndex twin, LinkIndex model) const {
        return counts_speeds_ && fabric_.links()[twin].gigabits < fabric_.links()[model].gigabits;
    }

    /// In both directions.
    std::size_t links_above(SwitchIndex at) const {
        std::size_t count = 0;
        for (const Bundle& bundle : graph_.neighbours(at))
            count += leads_up(at, bundle) ? std::size_t{2} * bundle.count : 0;
        return count;
    }

    void match_uplinks_of(SwitchIndex at, Rail& rail) const {
        for (const Bundle& up : graph_.neighbours(at)) {
            if (!leads_up(at, up)) continue;
            std::span<const LinkIndex> twins;
            if (twins_[at] != no_index) twins = graph_.links_between(twins_[at], twins_[up.peer]);
            for (std::size_t index = 0; index < up.count; ++index) {
                const LinkIndex link = graph_.links(up)[index];
                if (index >= twins.size() || is_slower(twins[index], link)) {
                    rail.unmatched.insert(rail.unmatched.end(), {link, fabric_.reverse(link)});
                    continue;
                }
                rail.links[link] = twins[index];
                rail.links[fabric_.reverse(link)] = fabric_.reverse(twins[index]);
            }
        }
    }

    const Fabric& fabric_;
    const SwitchGraph& graph_;
    const Ranks& depth_;
    bool counts_speeds_;
    std::vector<SwitchIndex> first_rail_;
    std::vector<bool> is_on_the_first_rail_;
    std::size_t unmatched_ = 0;   ///< Links, of the rails so far.
    std::vector<bool> is_taken_;  ///< By switch: it is on the first rail, or on an earlier twin.

    // By switch, for the rail that is being matched.
    std::vector<SwitchIndex> twins_;
    std::vector<bool> is_a_twin_;
};

}  // namespace

TwinRails::TwinRails(const Request& request)
    : models_(request.fabric.endpoint_count(), no_index), leaves_(request.fabric.switch_count()) {
    const Nodes nodes(request.fabric);
    const auto by_rail = leaves_that_share_nodes(request.fabric, nodes);
    if (by_rail.empty()) return;
    RailMatcher matcher(request, by_rail.front());
    for (const std::vector<TwinLeaves>& pairs : by_rail) {
        std::optional<RailMatcher::Rail> rail = matcher.match(pairs);
        if (!rail) continue;
        for (const auto [model, twin] : rail->leaves)
            leaves_[twin] = {static_cast<std::uint32_t>(links_.size()), model};
        links_.push_back(std::move(rail->links));
        std::ranges::copy(rail->unmatched, std::back_inserter(unmatched_));
    }
    const auto leaf_of = [&](EndpointIndex port) {
        return request.fabric.endpoints()[port].attached_switch;
    };
    // Ports of a node that share a leaf send at once, so each needs a model of its own.
    for (const auto& [name, ports] : nodes.all()) {
        for (auto port = ports.begin(); port != ports.end(); ++port) {
            const SwitchIndex leaf = leaf_of(*port);
            auto earlier = std::ranges::count(ports.begin(), port, leaf, leaf_of);
            for (const EndpointIndex model : ports) {
                if (leaf_of(model) == leaves_[leaf].model && earlier-- == 0) models_[*port] = model;
            }
        }
    }
}

}  // namespace ibweave
