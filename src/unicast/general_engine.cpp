// The engine for networks without levels.
//
// Idea. On one lane it is the tree engine under another order of the switches, and without main
// paths. Each host in turn gets the allowed steps that are cheapest under the others' loads, and
// this is repeated. More lanes are used only if they shorten paths; see layered_routes.cpp.
//
// Invariant. Only allowed steps are chosen, so safety does not depend on the loads.
//
// Cost. For each host and pass, one look at each allowed link. Sequential, as each sees the last.

#include "unicast/general_engine.hpp"

#include <algorithm>

#include "topology/peeling.hpp"
#include "unicast/balancing.hpp"
#include "unicast/further_lids.hpp"
#include "unicast/host_order.hpp"
#include "unicast/layered_routes.hpp"
#include "unicast/switch_routes.hpp"

namespace ibweave {

namespace {

constexpr int spreading_passes = 3;

class Spreader {
public:
    Spreader(const Terrain& terrain, UnicastTables& tables)
        : terrain_(terrain),
          tables_(tables),
          loads_(terrain.fabric.link_count()),
          flow_(tables.switch_count()),
          price_(flow_.size()) {}

    Loads spread() && {
        for (int pass = 0; pass < spreading_passes; ++pass) {
            for (const Target& target : terrain_.targets) {
                find_steps(target);
                for (const Lid lid : target.base_lids) {
                    if (pass > 0) take_off(target, tables_.column(lid));
                    choose_steps(target, tables_.column(lid));
                    add_loads(terrain_, terrain_.upstream(target), tables_.column(lid), flow_,
                              loads_);
                }
            }
        }
        return std::move(loads_);
    }

private:
    void find_steps(const Target& target) {
        const Approach approach = terrain_.paths.approach(target.at);
        steps_.clear();
        ends_.clear();
        for (const SwitchIndex at : terrain_.upstream(target)) {
            for (const Bundle& bundle : terrain_.graph.neighbours(at)) {
                if (approach.allows(at, bundle.peer))
                    std::ranges::copy(terrain_.graph.links(bundle), std::back_inserter(steps_));
            }
            ends_.push_back(steps_.size());
        }
    }

    void take_off(const Target& target, std::span<const Port> column) {
        trace_flow(terrain_, terrain_.upstream(target), column, flow_);
        for (const SwitchIndex at : terrain_.upstream(target))
            loads_[terrain_.fabric.link_index(at, column[at])] -= flow_[at];
    }

    void choose_steps(const Target& target, std::span<Port> column) {
        const auto upstream = terrain_.upstream(target);
        price_[target.at] = 0;
        for (std::size_t place = 0, step = 0; place < ends_.size(); ++place) {
            std::pair best{std::numeric_limits<double>::infinity(), no_index};
            for (; step < ends_[place]; ++step) {
                const LinkIndex link = steps_[step];
                const double strain = (loads_[link] + 1) * double{terrain_.slowness[link]};
                best = std::min(best, {strain * strain + price_[terrain_.peer[link]], link});
            }
            price_[upstream[place]] = best.first;
            column[upstream[place]] = terrain_.fabric.links()[best.second].port;
        }
    }

    const Terrain& terrain_;
    UnicastTables& tables_;
    Loads loads_;
    std::vector<std::int32_t> flow_;
    std::vector<double> price_;      ///< By switch: of its way to the target.
    std::vector<LinkIndex> steps_;   ///< The allowed links of one upstream switch after another.
    std::vector<std::size_t> ends_;  ///< Where those of each end.
};

}  // namespace

UnicastRouting route_general(const Fabric& fabric, const LidMap& lids, unsigned lanes,
                             bool ignore_speeds, const Workers& workers) {
    const SwitchGraph graph(fabric);
    const Terrain terrain(fabric, lids, graph, peeled_hierarchy(fabric, graph), ignore_speeds,
                          workers);
    if (auto layered = lanes > 1 ? route_in_layers(terrain, lids, lanes) : std::nullopt)
        return std::move(*layered);
    UnicastTables tables = route_up_down(fabric, lids, terrain.paths, workers);
    Loads loads = Spreader(terrain, tables).spread();
    shave_peak(terrain, tables, loads);
    route_further_lids(terrain, lids, tables, workers);
    return {.tables = std::move(tables),
            .rank = terrain.hierarchy.rank,
            .path_selection = select_by_separation(fabric, terrain.hierarchy.host_switches),
            .strain = strain_of(terrain, loads),
            .uses_lateral_links = true};
}

}  // namespace ibweave
