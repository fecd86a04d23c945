// The engine for the multiple-LID scheme, on an m-port n-tree that may lack parts.
//
// Idea. The scheme's routes are safe beside those to the switches only under an order of the
// switches that permits them. A whole tree has one such order, whichever hosts are on. After a
// fault, the installed order is mended, the home routes' is mended, and new ones are grown. The one
// that permits the most of the published paths goes first, and of equals the one that changes
// least.
//
// Invariant. The LFTs of a tree with all its cables follow from its labels alone, so they return
// when the parts do.
//
// Cost. The allowed steps for each order tried. The search ends at one that forbids no path.

#include "unicast/registry.hpp"

#include "lids/lmc_choice.hpp"
#include "support/sequences.hpp"
#include "topology/updown/rank_repair.hpp"
#include "topology/updown/switch_ranks.hpp"
#include "unicast/mlid/known_tree.hpp"
#include "unicast/mlid/scheme.hpp"

namespace ibweave {

namespace {

/// New orders that are grown for a tree with faults, each from another root.
constexpr std::size_t most_first_roots = 4;

bool has_all_cables(const MportTree& tree) {
    return std::ranges::all_of(tree.places, [](const MportTree::Place& place) {
        return std::ranges::count(place.up, no_port) == 0 &&
               (place.height == 0 || std::ranges::count(place.down, no_port) == 0);
    });
}

/// Otherwise the leaf with the fewest hosts would become the bridge.
Fabric without_hosts(const Fabric& fabric) {
    Inventory inventory = inventory_of(fabric);
    inventory.endpoints.clear();
    return Fabric(std::move(inventory));
}

/// What the request refers to must outlive it.
class SchemeRouter {
public:
    SchemeRouter(Request request, MportTree tree)
        : request_(std::move(request)),
          tree_(std::move(tree)),
          bare_(without_hosts(request_.fabric)),
          graph_(request_.fabric),
          top_down_(sorted_indices(tree_.places.size(), std::greater{},
                                   [&](SwitchIndex at) { return tree_.places[at].height; })),
          intact_paths_(is_whole() ? 0 : count_published_paths(request_, tree_, nullptr)) {}

    bool is_whole() const { return has_all_cables(tree_); }

    UnicastRouting as_published() const {
        return route_by_scheme(request_, tree_, order_from(0), nullptr);
    }

    std::vector<Ranks> new_orders() const {
        const auto roots = static_cast<std::size_t>(std::ranges::count(
            tree_.places, tree_.places[top_down_.front()].height, &MportTree::Place::height));
        const std::size_t count = std::min(roots, most_first_roots);
        std::vector<Ranks> orders;
        for (std::size_t turn = 0; turn < count; ++turn)
            orders.push_back(order_from(turn * roots / count));
        return orders;
    }

    std::vector<Ranks> orders_near(const SnapshotView& snapshot) const {
        return repair_ranks(graph_, snapshot.ranks(), inverse_permutation(top_down_));
    }

    Ranks with_newcomers_last(const SnapshotView& snapshot) const {
        return with_new_switches_last(graph_, snapshot.ranks(), inverse_permutation(top_down_));
    }

    /// Drops those that repeat an earlier one, and puts the best first.
    std::vector<Ranks> shortlist(const std::vector<Ranks>& orders) const {
        std::vector<Ranks> listed;
        std::uint64_t most = 0;
        for (const Ranks& rank : orders) {
            const auto is_alike = [&](const Ranks& old) { return orient_alike(graph_, old, rank); };
            if (std::ranges::any_of(listed, is_alike)) continue;
            const std::uint64_t count = most < intact_paths_ ? best_steps(rank).second : 0;
            listed.insert(count > most ? listed.begin() : listed.end(), rank);
            most = std::max(most, count);
        }
        return listed;
    }

    /// Without `descents`, by the rule that permits the most.
    UnicastRouting under(const Ranks& rank, KeptEntries kept,
                         std::optional<Descents> descents = {}) const {
        const UpDownPaths paths = descents ? steps(rank, *descents) : best_steps(rank).first;
        return route_by_scheme(request_, tree_, rank, &paths, kept);
    }

private:
    Ranks order_from(std::size_t root) const {
        std::vector<SwitchIndex> top_down = top_down_;
        std::swap(top_down.front(), top_down[root]);
        return rank_switches(bare_, graph_, inverse_permutation(top_down));
    }

    UpDownPaths steps(const Ranks& rank, Descents descents) const {
        return {request_.fabric, graph_, rank, request_.workers, descents};
    }

    /// With the number of published paths that they permit.
    std::pair<UpDownPaths, std::uint64_t> best_steps(const Ranks& rank) const {
        std::optional<std::pair<UpDownPaths, std::uint64_t>> best;
        for (const Descents descents : {Descents::All, Descents::Needed, Descents::SparingHosts}) {
            UpDownPaths paths = steps(rank, descents);
            const std::uint64_t count = count_published_paths(request_, tree_, &paths);
            if (!best || count > best->second) best.emplace(std::move(paths), count);
            if (count >= intact_paths_) break;
        }
        return std::move(best).value();
    }

    Request request_;
    MportTree tree_;
    Fabric bare_;
    SwitchGraph graph_;
    std::vector<SwitchIndex> top_down_;
    std::uint64_t intact_paths_;  ///< Published ones with all their cables; not counted if all are.
};

Repairs list_repairs(const Request& request, const UnicastState& state, bool is_own) {
    const auto router =
        std::make_shared<const SchemeRouter>(request, known_tree(request.fabric, state));
    const auto installed = std::make_shared<const SnapshotView>(state.installed, request.fabric);
    const auto under = [&](const Ranks& rank, bool keeps_hosts = false) -> Repairs::Repair {
        return [=] {
            return router->under(rank, {installed.get(), keeps_hosts},
                                 keeps_hosts ? std::optional(installed->descents()) : std::nullopt);
        };
    };
    std::vector<Ranks> orders = router->orders_near(*installed);
    const Ranks last = router->with_newcomers_last(*installed);
    Repairs repairs{.in_place = {under(orders.front()), under(last)}};
    if (is_own)
        repairs.in_place.insert(repairs.in_place.end(),
                                {under(orders.front(), true), under(last, true)});
    if (router->is_whole()) {
        repairs.cautious = [router] { return router->as_published(); };
        repairs.thorough = {repairs.cautious};
        return repairs;
    }
    const bool is_as_it_was = is_own && !installed->change().any();
    repairs.cautious = under(orders.front(), is_as_it_was);
    if (is_as_it_was) return repairs;
    std::ranges::move(router->orders_near({state.home_routes(), request.fabric}),
                      std::back_inserter(orders));
    std::ranges::move(router->new_orders(), std::back_inserter(orders));
    for (const Ranks& rank : router->shortlist(orders)) repairs.thorough.push_back(under(rank));
    return repairs;
}

class MlidEngine : public Engine {
public:
    MlidEngine()
        : Engine({.name = "mlid",
                  .fallback = "tree",
                  .routes_any_fabric = false,
                  .needs_lid_offsets = true}) {}

    UnicastRouting route(const Request& request) const override {
        const SchemeRouter router(request, recognise_mport_tree(request.fabric));
        return router.is_whole() ? router.as_published()
                                 : router.under(router.shortlist(router.new_orders()).front(), {});
    }

    /// A fabric that is no such tree is reported once, by the fresh routing that follows.
    std::optional<Repairs> repairs(const Request& request,
                                   const UnicastState& state) const override {
        try {
            return list_repairs(request, state, has_made(state));
        } catch (const RoutingError&) {
            return std::nullopt;
        }
    }

    std::optional<LidLayout> lid_layout(const Fabric& fabric) const override {
        const MportTree tree = recognise_mport_tree(fabric);
        return LidLayout{tree.hosts, lmc_for(tree.roots.size()),
                         lmc_for(narrowest_mport_tree(fabric).roots.size())};
    }
};

}  // namespace

const Engine& mlid_engine() {
    static const MlidEngine engine;
    return engine;
}

}  // namespace ibweave
