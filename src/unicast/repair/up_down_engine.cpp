// Lists the repairs that are worth trying after a change. They differ in the order of the switches,
// which decides the allowed steps, and in how many routes they move for balance.

#include "unicast/repair/up_down_engine.hpp"

#include "support/sequences.hpp"
#include "topology/updown/rank_repair.hpp"
#include "unicast/registry.hpp"

namespace ibweave {

namespace {

/// Which steps are allowed.
using Turns = std::pair<Ranks, Descents>;

/// With the switches that are new at the end, where they turn no cable round. Nothing if none is.
std::optional<Ranks> with_new_switches_last(const RepairContext& context) {
    Ranks ranks = context.installed.ranks();
    if (std::ranges::count(ranks, no_index) == 0) return std::nullopt;
    for (SwitchIndex at = 0; at < ranks.size(); ++at) {
        if (ranks[at] == no_index) ranks[at] = most_switches + context.hierarchy.depth[at];
    }
    return repair_ranks(context.graph, ranks, context.hierarchy.depth).front();
}

}  // namespace

/// The last resort's LFTs are not worth keeping, and those in dimension order keep to no rank.
std::optional<Repairs> UpDownEngine::repairs(const Request& request,
                                             const UnicastState& state) const {
    if (plain_engine().has_made(state) || dor_engine().has_made(state) || state.vls.count > 1)
        return std::nullopt;
    return up_down_repairs(request, state, order_);
}

std::unique_ptr<PreparedRepair> UpDownEngine::prepare_repair(const Request& request,
                                                             const UnicastRouting& routing,
                                                             const UnicastState& state) const {
    if (!routing.further_ranks.empty() || routing.vls.count > 1) return nullptr;
    return PreparedRepair::after({request, state, order_}, routing);
}

Repairs up_down_repairs(const Request& request, const UnicastState& state, Order order) {
    const auto context = std::make_shared<const RepairContext>(request, state, order);
    const auto turns_near = [&](const SnapshotView& snapshot) {
        std::vector<Turns> found;
        for (auto& rank : repair_ranks(context->graph, snapshot.ranks(), context->hierarchy.depth))
            found.emplace_back(std::move(rank), snapshot.descents());
        return found;
    };
    const auto under = [&](const Turns& turns, Reach reach) -> Repairs::Repair {
        return [context, turns, reach] {
            return context->repair(context->updown_under(turns.first, turns.second), reach);
        };
    };
    const Turns near_installed = turns_near(context->installed).front();
    Repairs repairs{.cautious = under(near_installed, Reach::None)};
    if (!context->installed.change().any()) return repairs;

    // Only the home routes' own order leads back to them. The others compete if that is broken.
    std::vector<Turns> rivals = turns_near(context->home);
    const Turns near_plan = rivals.front();
    const Ranks& fresh = context->hierarchy.rank;
    if (rivals.size() > 1) rivals.insert(rivals.end(), {near_installed, {fresh, Descents::All}});
    sort_and_drop_repeats(rivals);
    for (const Turns& turns : rivals) repairs.thorough.push_back(under(turns, Reach::Overloads));

    if (!std::ranges::binary_search(rivals, near_installed))
        repairs.in_place = {under(near_installed, Reach::Overloads)};

    if (const auto ranks = with_new_switches_last(*context);
        ranks && *ranks != near_installed.first)
        repairs.in_place.push_back(under({*ranks, near_installed.second}, Reach::Overloads));

    if (!state.uses_lateral_links && !context->installed.change().removed)
        repairs.with_lateral_links = [context] {
            UnicastState wider = context->state;
            wider.uses_lateral_links = true;
            return up_down_repairs(context->request, wider, context->order).cautious();
        };

    if (context->home.change().better())
        repairs.further = {under(near_plan, Reach::Any),
                           under({fresh, Descents::Needed}, Reach::Any)};
    else if (near_plan.second == Descents::All)
        repairs.further = {under({near_plan.first, Descents::Needed}, Reach::Overloads)};
    return repairs;
}

}  // namespace ibweave
