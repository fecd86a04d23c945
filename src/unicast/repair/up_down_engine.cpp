// Lists the repairs that are worth trying after a change. They differ in the order of the switches,
// which decides the allowed steps, and in how many routes they move for balance.

#include "unicast/repair/up_down_engine.hpp"

#include "topology/updown/rank_repair.hpp"
#include "topology/updown/switch_ranks.hpp"
#include "unicast/registry.hpp"
#include "unicast/repair/order_search.hpp"

namespace ibweave {

namespace {

/// Which steps are allowed.
using Turns = std::pair<Ranks, Descents>;

class RepairLister {
public:
    RepairLister(const Request& request, const UnicastState& state, Order order)
        : context_(std::make_shared<const RepairContext>(request, state, order)),
          near_installed_(turns_near(context_->installed).front()) {}

    Repairs list() const {
        Repairs repairs{.cautious = under(near_installed_, Reach::None)};
        const CablingChange change = context_->installed.change();
        if (!change.any()) return repairs;

        const std::vector<Turns> near_home = turns_near(context_->home);
        std::vector<Turns> listed;
        const auto add = [&](std::vector<Repairs::Repair>& list, const Turns& turns) {
            if (std::ranges::any_of(listed, [&](const Turns& old) { return alike(old, turns); }))
                return;
            list.push_back(under(listed.emplace_back(turns), Reach::Overloads));
        };
        for (const Turns& turns : rivals(near_home)) add(repairs.thorough, turns);
        add(repairs.in_place, near_installed_);
        add(repairs.in_place, with_newcomers_last());
        repairs.further = further(near_home.front());
        if (!context_->state.uses_lateral_links && !change.removed)
            repairs.with_lateral_links = over_all_cables();
        return repairs;
    }

private:
    std::vector<Turns> turns_near(const SnapshotView& snapshot) const {
        std::vector<Turns> found;
        for (Ranks& rank :
             repair_ranks(context_->graph, snapshot.ranks(), context_->hierarchy.depth))
            found.emplace_back(std::move(rank), snapshot.descents());
        return found;
    }

    Turns with_newcomers_last() const {
        return {with_new_switches_last(context_->graph, context_->installed.ranks(),
                                       context_->hierarchy.depth),
                near_installed_.second};
    }

    bool alike(const Turns& one, const Turns& other) const {
        return one.second == other.second && orient_alike(context_->graph, one.first, other.first);
    }

    /// To mend a tree's order, a leaf is lifted above few of its parents. If the others could
    /// descend through it, its hosts would have to use those few cables too.
    std::vector<Turns> sparing_hosts(std::vector<Turns> near) const {
        if (near.size() == 1 || !context_->has_levels()) return near;
        for (auto& [rank, descents] : near)
            descents = descents == Descents::All ? Descents::SparingHosts : descents;
        return near;
    }

    /// Only the home routes' own order leads back to them, so it goes first when a part returns.
    /// After a loss, the order that is installed changes least.
    std::vector<Turns> rivals(std::vector<Turns> near_home) const {
        if (!context_->home.change().any()) return near_home;
        const bool is_broken = near_home.size() > 1;
        near_home = sparing_hosts(std::move(near_home));
        near_home.insert(
            context_->installed.change().better() ? near_home.end() : near_home.begin(),
            sparing_hosts(turns_near(context_->installed)).front());
        if (is_broken) near_home.emplace_back(context_->hierarchy.rank, Descents::All);
        return near_home;
    }

    std::vector<Repairs::Repair> further(const Turns& near_home) const {
        if (context_->home.change().better())
            return {under(near_home, Reach::Any),
                    under({context_->hierarchy.rank, Descents::Needed}, Reach::Any)};
        const Fabric& fabric = context_->request.fabric;
        if (!context_->has_levels() &&
            std::ranges::none_of(fabric.switches(), &Switch::is_named_root))
            return {under_an_improved_order()};
        if (near_home.second == Descents::Needed) return {};
        return {under({near_home.first, Descents::Needed}, Reach::Overloads)};
    }

    Repairs::Repair under(const Turns& turns, Reach reach) const {
        return [context = context_, turns, reach] {
            return context->repair(context->updown_under(turns.first, turns.second), reach);
        };
    }

    Repairs::Repair under_an_improved_order() const {
        return [context = context_, start = near_installed_.first] {
            const Ranks rank = improve_order(context->request, context->graph, start);
            return context->repair(context->updown_under(rank, Descents::Needed), Reach::Any);
        };
    }

    Repairs::Repair over_all_cables() const {
        return [context = context_] {
            UnicastState wider = context->state;
            wider.uses_lateral_links = true;
            return up_down_repairs(context->request, wider, context->order).cautious();
        };
    }

    std::shared_ptr<const RepairContext> context_;
    Turns near_installed_;
};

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
    return std::make_unique<PreparedRepair>(RepairContext(request, state, order_), routing);
}

Repairs up_down_repairs(const Request& request, const UnicastState& state, Order order) {
    return RepairLister(request, state, order).list();
}

}  // namespace ibweave
