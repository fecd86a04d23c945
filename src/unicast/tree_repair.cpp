// Repairs the tree engine's tables after the fabric has changed.
//
// Idea. Any choice among the allowed steps is safe, so each entry can be judged alone. It stays if
// it is still allowed, or else takes the step in the plan, or else is loose and takes the cheapest.
// When a part has come back, the plan goes first: the tables of a fabric that is whole again are
// thus exactly those it started with, however many faults lay between. Last, routes leave the links
// that are well above both what the plan put on any link and what the cabling now forces.
//
// Invariant. As in a fresh routing, every entry is an allowed step under one order of the switches.
//
// Cost. One look at each entry and one count of the loads, both in parallel. The rest touches only
// the destinations concerned.

#include "unicast/tree_repair.hpp"

#include <algorithm>
#include <memory>

#include "topology/lateral_links.hpp"
#include "topology/peeling.hpp"
#include "topology/rank_mending.hpp"
#include "unicast/balancing.hpp"
#include "unicast/host_order.hpp"
#include "unicast/route_mover.hpp"

namespace ibweave {

namespace {

/// A link counts as overloaded from this far above what is to be expected.
constexpr double overload = 1.1;

/// The plan has no routes on a cable that it never knew, so others must be pushed there.
constexpr double overload_beside_new_cables = 1.02;

/// What all repairs of one change have in common.
struct Situation {
    Situation(const Fabric& routed, const LidMap& addresses, const Memory& remembered, Order order,
              bool ignores_speeds, const Workers& threads)
        : fabric(routed),
          lids(addresses),
          memory(remembered),
          ignore_speeds(ignores_speeds),
          workers(threads),
          installed(memory.installed, fabric),
          plan(memory.planned(), fabric),
          graph(memory.uses_lateral_links ? SwitchGraph(fabric) : without_lateral_links(fabric)),
          hierarchy(order == Order::Tree ? find_hierarchy(fabric, graph, workers)
                                         : peeled_hierarchy(fabric, graph)) {}

    const Fabric& fabric;
    const LidMap& lids;
    const Memory& memory;
    bool ignore_speeds;
    Workers workers;
    Overlay installed;
    Overlay plan;
    SwitchGraph graph;
    Hierarchy hierarchy;
};

/// By LID: the switches whose entry had to be chosen anew, sorted.
using LooseEntries = std::vector<std::vector<SwitchIndex>>;

/// Makes every entry of some LIDs an allowed step.
class alignas(cache_line) Mender {
public:
    Mender(const Terrain& terrain, const Situation& situation, bool plan_first)
        : terrain_(terrain),
          installed_(situation.installed),
          first_(plan_first ? situation.plan : installed_),
          second_(plan_first ? installed_ : situation.plan),
          peer_(terrain.fabric.link_count(), no_index),
          spare_(terrain.graph.switch_count()) {
        for (SwitchIndex at = 0; at < terrain.graph.switch_count(); ++at) {
            for (const Bundle& bundle : terrain.graph.neighbours(at)) {
                for (const LinkIndex link : terrain.graph.links(bundle)) peer_[link] = bundle.peer;
            }
        }
    }

    /// All the LIDs on one switch.
    void mend(SwitchIndex target, const LidMap& lids, UnicastTables& tables, LooseEntries& loose) {
        const Fabric& fabric = terrain_.fabric;
        const EndpointIndex first = fabric.management_endpoint(target);
        std::vector<Suspect> suspects;
        for (EndpointIndex endpoint = first; endpoint < fabric.end_of_endpoints(target);
             ++endpoint) {
            const LidBlock block = lids.block(endpoint);
            for (unsigned offset = 0; offset < block.size; ++offset) {
                const std::span<Port> column = tables.column(block.base + offset);
                first_.read(endpoint, offset, column);
                column[target] = fabric.endpoints()[endpoint].attached_port;
                suspects.push_back({column.data(), &loose[number(block.base + offset)]});
            }
        }
        const Approach approach = terrain_.paths.approach(target);
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            if (at != target) find_unfit(approach, at, suspects);
        }
        for (EndpointIndex endpoint = first; endpoint < fabric.end_of_endpoints(target); ++endpoint)
            replace_unfit(approach, endpoint, lids.block(endpoint), tables, loose);
    }

private:
    struct Suspect {
        const Port* column;
        std::vector<SwitchIndex>* unfit;
    };

    /// A switch that carries no traffic has one entry for all the LIDs, which is judged once.
    void find_unfit(Approach approach, SwitchIndex at, std::span<const Suspect> suspects) const {
        const std::span peers(&peer_[terrain_.fabric.link_index(at, management_port)],
                              terrain_.fabric.links_of(at).size());
        unsigned last_allowed = no_index;
        for (const Suspect& suspect : suspects) {
            const unsigned port = number(suspect.column[at]);
            if (port == last_allowed) continue;
            if (port < peers.size() && peers[port] != no_index && approach.allows(at, peers[port]))
                last_allowed = port;
            else
                suspect.unfit->push_back(at);
        }
    }

    void replace_unfit(Approach approach, EndpointIndex endpoint, LidBlock block,
                       UnicastTables& tables, LooseEntries& loose) {
        for (unsigned offset = 0; offset < block.size; ++offset) {
            const std::span<Port> column = tables.column(block.base + offset);
            std::vector<SwitchIndex>& unfit = loose[number(block.base + offset)];
            if (unfit.empty()) continue;
            second_.read(endpoint, offset, spare_);
            for (const SwitchIndex at : unfit) column[at] = spare_[at];
            std::erase_if(unfit, [&](SwitchIndex at) { return allowed(approach, at, column[at]); });
        }
        for (unsigned offset = 0; offset < block.size; ++offset) {
            const Lid lid = block.base + offset;
            if (loose[number(lid)].empty()) continue;
            installed_.read(endpoint, offset, spare_);
            for (const SwitchIndex at : loose[number(lid)]) {
                const Port back = step_back(approach, at, spare_);
                tables.column(lid)[at] =
                    back != no_port ? back : some_step(approach, at, lid, block, tables);
            }
        }
    }

    bool allowed(Approach approach, SwitchIndex at, Port port) const {
        const SwitchIndex next = peer(at, port);
        return next != no_index && approach.allows(at, next);
    }

    SwitchIndex peer(SwitchIndex at, Port port) const {
        return number(port) < terrain_.fabric.links_of(at).size()
                   ? peer_[terrain_.fabric.link_index(at, port)]
                   : no_index;
    }

    /// The allowed step by which most of the `old` routes came here, if any did. Packets that still
    /// come that way while the tables are written are then discarded, and cannot circle.
    Port step_back(Approach approach, SwitchIndex at, std::span<const Port> old) const {
        std::pair<std::ptrdiff_t, Port> best{0, no_port};
        for (const Link& link : terrain_.fabric.links_of(at)) {
            const SwitchIndex from = link.peer_switch;
            if (!link.leads_to_switch() || old[from] != link.peer_port ||
                !allowed(approach, at, link.port))
                continue;
            const auto feeders = std::ranges::count_if(
                terrain_.graph.neighbours(from),
                [&](const Bundle& bundle) { return peer(bundle.peer, old[bundle.peer]) == from; });
            if (feeders > best.first) best = {feeders, link.port};
        }
        return best.second;
    }

    /// Of the allowed steps that the block's other LIDs use least, a different one for each LID.
    Port some_step(Approach approach, SwitchIndex at, Lid lid, LidBlock block,
                   const UnicastTables& tables) {
        steps_.clear();
        for (const Link& link : terrain_.fabric.links_of(at)) {
            if (allowed(approach, at, link.port)) steps_.push_back(link.port);
        }
        const std::size_t turn = (number(lid) / block.size + at) % steps_.size();
        std::rotate(steps_.begin(), steps_.begin() + static_cast<std::ptrdiff_t>(turn),
                    steps_.end());
        return std::ranges::min(steps_, {}, [&](Port step) {
            unsigned uses = 0;
            for (unsigned offset = 0; offset < block.size; ++offset)
                uses += tables.entry(at, block.base + offset) == step ? 1 : 0;
            return uses;
        });
    }

    const Terrain& terrain_;
    const Overlay& installed_;
    const Overlay& first_;
    const Overlay& second_;
    std::vector<SwitchIndex> peer_;  ///< By link; no_index unless it is in the terrain's graph.
    std::vector<Port> spare_;
    std::vector<Port> steps_;
};

LooseEntries mend_entries(const Situation& situation, const Mender& mender, UnicastTables& tables) {
    const Fabric& fabric = situation.fabric;
    LooseEntries loose(number(tables.highest_lid()) + 1);
    std::vector<Mender> menders(situation.workers.count(), mender);
    situation.workers.for_each(fabric.switch_count(), [&](std::size_t item, unsigned worker) {
        menders[worker].mend(static_cast<SwitchIndex>(item), situation.lids, tables, loose);
    });
    return loose;
}

void settle_loose_entries(const Terrain& terrain, const LooseEntries& loose, double ceiling,
                          UnicastTables& tables, Loads& loads) {
    RouteMover mover(terrain, loads);
    mover.keep_idle_entries();
    mover.set_ceiling(ceiling);
    for (const Target& target : terrain.targets) {
        for (const Lid lid : target.base_lids) {
            if (loose[number(lid)].empty()) continue;
            mover.open(target, tables.column(lid));
            mover.reconsider_only(loose[number(lid)]);
        }
    }
}

double ceiling_for(const Situation& situation, Strain strain) {
    const Strain planned = situation.memory.planned_strain;
    if (planned.peak == 0) return std::numeric_limits<double>::infinity();
    if (situation.plan.change().better()) return overload_beside_new_cables * strain.floor;
    // The plan may be for more hosts than are running.
    return overload *
           std::max(strain.floor, planned.peak * std::min(1.0, strain.floor / planned.floor));
}

UnicastRouting repair(const Situation& situation, const std::vector<std::uint32_t>& rank,
                      bool thorough) {
    const Fabric& fabric = situation.fabric;
    Hierarchy hierarchy = situation.hierarchy;
    hierarchy.rank = rank;
    const Terrain terrain(fabric, situation.lids, situation.graph, std::move(hierarchy),
                          situation.ignore_speeds, situation.workers);

    UnicastTables tables(fabric.switch_count(), situation.lids.highest(), situation.workers);
    const LooseEntries loose = mend_entries(
        situation, Mender(terrain, situation, thorough && situation.installed.change().better()),
        tables);
    Loads loads = count_loads(terrain, tables, situation.workers);
    const double ceiling = ceiling_for(situation, strain_of(terrain, loads));
    settle_loose_entries(terrain, loose, ceiling, tables, loads);
    if (thorough) relieve_links(terrain, tables, loads, ceiling);

    return {.tables = std::move(tables),
            .rank = rank,
            .path_selection = select_by_separation(fabric, terrain.hierarchy.host_switches),
            .strain = strain_of(terrain, loads),
            .uses_lateral_links = situation.memory.uses_lateral_links};
}

}  // namespace

Repairs repairs_of_tree(const Fabric& fabric, const LidMap& lids, const Memory& memory,
                        bool ignore_speeds, const Workers& workers, Order order) {
    const auto situation =
        std::make_shared<const Situation>(fabric, lids, memory, order, ignore_speeds, workers);
    const auto orders_near = [&](const Overlay& chart) {
        return mend_ranks(situation->graph, chart.ranks(), situation->hierarchy.depth);
    };
    const auto near_installed = orders_near(situation->installed);
    Repairs repairs{.cautious = [situation, rank = near_installed.front()] {
        return repair(*situation, rank, false);
    }};
    if (!situation->installed.change().any()) return repairs;

    // The plan's own order is the way home. Only if that is broken do the others compete.
    auto orders = orders_near(situation->plan);
    if (orders.size() > 1)
        orders.insert(orders.end(), {near_installed.front(), situation->hierarchy.rank});
    sort_and_drop_repeats(orders);
    for (const auto& rank : orders)
        repairs.thorough.emplace_back([situation, rank] { return repair(*situation, rank, true); });
    return repairs;
}

}  // namespace ibweave
