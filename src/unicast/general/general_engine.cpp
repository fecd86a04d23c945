// The engine for networks without levels.
//
// Idea. On one VL it differs from the tree engine in its first draft, which has another order of
// the switches and no main paths. More VLs are used only if they shorten paths; see
// layered_routes.cpp.

#include "unicast/general/general_engine.hpp"

#include <fmt/format.h>

#include "topology/recognise/classification.hpp"
#include "topology/recognise/lateral_links.hpp"
#include "unicast/balance/balancing.hpp"
#include "unicast/general/layered_routes.hpp"
#include "unicast/registry.hpp"
#include "unicast/repair/up_down_engine.hpp"
#include "unicast/tree/tree_engine.hpp"

namespace ibweave {

namespace {

/// The tree engine's main paths are worth this much on the busiest link.
constexpr double lead_due_from_general = 0.95;

/// Beyond this a draft takes seconds, and the tree engine's search tries other orders anyway.
constexpr double most_steps_drafted_twice = 1e8;

Suitability compare_first_drafts(const Request& request) {
    const UnicastRouting by_general = route_general(request, Effort::FirstDraft);
    const PeakLoad by_tree = route_tree(request, Effort::FirstDraft).load;
    // Hosts that are too few to load any link cannot tell the engines apart.
    const bool wins = by_general.load.peak < lead_due_from_general * by_tree.peak ||
                      (by_general.vls.count > 1 && by_general.load.peak <= by_tree.peak) ||
                      request.fabric.host_count() < request.fabric.switch_count() / 2;
    return {wins, fmt::format("in a first draft the busiest link has a load of {:.0f} by the "
                              "general engine and {:.0f} by the tree engine",
                              by_general.load.peak, by_tree.peak)};
}

class GeneralEngine : public UpDownEngine {
public:
    GeneralEngine() : UpDownEngine({.name = "general", .follows_jobs = true}, Order::Peeled) {}

    UnicastRouting route(const Request& request) const override { return route_general(request); }

    std::optional<Repairs> repairs(const Request& request,
                                   const UnicastState& state) const override {
        if (state.home_routes().switches.front().further_ranks.empty())
            return UpDownEngine::repairs(request, state);
        Repairs repairs{.cautious = [&] { return repair_layers(request, state, state.installed); }};
        if (SnapshotView(state.installed, request.fabric).change().better())
            repairs.thorough = {[&] { return repair_layers(request, state, state.home_routes()); }};
        return repairs;
    }

    /// A running fabric changes engines only to and from dimension order.
    Suitability suitability(const Request& request, const UnicastState* state) const override {
        if (state != nullptr && dor_engine().has_made(*state)) return {true};
        if (state != nullptr && !plain_engine().has_made(*state))
            return has_made(*state) ? Suitability{true, "the earlier tables are that engine's"}
                                    : Suitability{false};
        const Fabric& fabric = request.fabric;
        const bool direct =
            is_direct(fabric) || (!is_a_tiny_tree(fabric) && request.topology.grid());
        if (!direct && has_levels(request.topology.graph()))
            return {false, "the switches form levels"};
        if (direct && !is_small(fabric)) return {true, "the switches form no levels"};
        if (!direct && request.vls == 1 && balancing_steps(request) > most_steps_drafted_twice)
            return {false, "most cables lead to a switch without hosts"};
        return compare_first_drafts(request);
    }
};

}  // namespace

UnicastRouting route_general(const Request& request, Effort effort) {
    auto updown = std::make_shared<const UpDownContext>(
        request, request.topology.graph(), request.topology.hierarchy(Order::Peeled, Links::All));
    if (auto layered = request.vls > 1 ? route_in_layers(*updown, request) : std::nullopt)
        return std::move(*layered);
    Draft first = sketch_by_loads(request, std::move(updown));
    first.spread_fully(request.workers);
    shave_peak(*first.updown, first.lfts, first.loads);
    return route_from(std::move(first), request, effort);
}

const Engine& general_engine() {
    static const GeneralEngine engine;
    return engine;
}

}  // namespace ibweave
