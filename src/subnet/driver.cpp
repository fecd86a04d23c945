#include "subnet/driver.hpp"

#include <fmt/core.h>

#include "subnet/addressing.hpp"
#include "subnet/adoption.hpp"
#include "subnet/balance_advice.hpp"
#include "subnet/next_state.hpp"
#include "support/errors.hpp"
#include "support/stopwatch.hpp"
#include "topology/recognise/classification.hpp"

namespace ibweave {

/// All that holds for one fabric. Its members refer to each other, so it never moves.
struct SubnetDriver::Sweep {
    Sweep(std::shared_ptr<const Fabric> swept, LidMap addresses, const Topology& topology,
          const Settings& settings)
        : fabric(std::move(swept)),
          lids(std::move(addresses)),
          request{{*fabric, lids, Demand::uniform(*fabric), settings.ignore_speeds,
                   Workers(settings.threads)},
                  topology,
                  settings.vls} {}

    std::shared_ptr<const Fabric> fabric;
    LidMap lids;
    Request request;
    std::optional<Candidate> chosen;
    std::map<Lid, StoredTree> old_trees;
    std::optional<MulticastRouter> router;  ///< Made when the first group comes.
    std::optional<Preparation> preparation;
    double verify_seconds = 0;
    bool recabled = false;
    bool is_first = false;  ///< Since the start, or since a run was resumed.
    bool is_planned_ahead = false;
    bool is_in_state = false;
    bool is_judged = false;
};

SubnetDriver::SubnetDriver(Settings settings, Log log, Algorithms algorithms)
    : settings_(std::move(settings)), log_(std::move(log)), algorithms_(std::move(algorithms)) {}

SubnetDriver::~SubnetDriver() = default;

void SubnetDriver::resume(PreviousRun previous) {
    sweep_.reset();
    if (!previous.groups.empty()) fabric_.reset();
    assignment_.reset();
    resumed_records_ = std::move(previous.records);
    state_ = std::move(previous.state);
    groups_ = std::move(previous.groups);
}

void SubnetDriver::sweep(Fabric fabric, const GroupReader& read_groups, MftLimit limit) {
    const LidMap& lids = assign_lids(std::move(fabric), records(), settings_.renumber).lids;
    const std::vector<Group> groups =
        read_groups ? read_groups(*fabric_, lids) : std::vector<Group>{};
    route_lfts(lids);
    route_groups(groups, limit);
}

void SubnetDriver::set_fabric(Fabric fabric) {
    auto later = std::make_shared<const Fabric>(std::move(fabric));
    if (fabric_) {
        for (RoutedGroup& routed : groups_)
            routed = carry_over(std::move(routed), *fabric_, *later);
    }
    topology_ =
        fabric_ ? topology_->carried_to(*later) : Topology(*later, Workers(settings_.threads));
    fabric_ = std::move(later);
}

const Assignment& SubnetDriver::assign_lids(Fabric fabric, const LidRecords& records,
                                            bool renumber) {
    set_fabric(std::move(fabric));
    settings_.renumber = renumber;
    assignment_ = address_fabric(*topology_, records, settings_, log_);
    accept_lids(assignment_->lids.lmc());
    return *assignment_;
}

void SubnetDriver::accept_lids(unsigned lmc) {
    settings_.renumber = false;
    settings_.lmc = {LmcRequest::Kind::Fixed, lmc};
}

void SubnetDriver::route_unicast(Fabric fabric, LidMap lids, const std::optional<HeldLfts>& held) {
    set_fabric(std::move(fabric));
    route_lfts(std::move(lids), held ? &*held : nullptr);
}

void SubnetDriver::route_lfts(LidMap lids, const HeldLfts* held) {
    auto next = std::make_unique<Sweep>(fabric_, std::move(lids), *topology_, settings_);
    next->is_first = !routed();
    if (routed()) state();

    // A preparation refers to the rest of its sweep. Without one, that is freed before the next.
    std::unique_ptr<Sweep> last = std::move(sweep_);
    if (last && !(held == nullptr && last->preparation && last->preparation->suits(next->request)))
        last.reset();
    if (state_ && 2 * switches_on_both(state_->planned(), *fabric_) < fabric_->switch_count()) {
        log_(Notice::StateOfOtherFabric,
             "routing afresh, as the earlier tables know fewer than half of the switches");
        state_.reset();
    }

    // A first routing of a cold subnet has no transition.
    if (!state_ && held != nullptr && held->lfts.highest_lid() == no_lid) held = nullptr;

    EngineChain chain(next->request, settings_, algorithms_.engines, log_,
                      state_ ? &*state_ : nullptr, held, last ? &*last->preparation : nullptr);
    next->chosen = choose_lfts(chain);
    next->recabled = chain.recabled();
    next->verify_seconds = chain.verify_seconds();
    if (held != nullptr && next->is_first) adopt_if_ours(*held, *next);
    next->is_planned_ahead = next->chosen->routing.plan.has_value();
    if (state_) next->old_trees = state_->trees;
    sweep_ = std::move(next);
    lfts_rebalance_due_ = false;
}

bool SubnetDriver::state_suits_settings() const {
    return state_->engine_asked == settings_.engine && state_->vls_asked == settings_.vls;
}

Candidate SubnetDriver::choose_lfts(EngineChain& chain) {
    if (!state_) return chain.route_afresh();
    if (state_suits_settings()) return lfts_rebalance_due_ ? chain.rebalance() : chain.repair();
    log_(Notice::StateForOtherOptions,
         "routing afresh, as the earlier tables were made for another engine or number of VLs");
    return chain.route_afresh();
}

void SubnetDriver::adopt_if_ours(const HeldLfts& held, Sweep& sweep) {
    const Candidate& proposed = *sweep.chosen;
    const bool is_change_asked_for = lfts_rebalance_due_ || (state_ && !state_suits_settings());
    if (is_change_asked_for || proposed.update->transition.rewrites.rerouted == 0) return;
    try {
        auto adoption =
            adopt_held_lfts(held, sweep.request, settings_, algorithms_.engines, proposed, state_);
        if (!adoption) return;
        sweep.chosen = std::move(adoption->kept);
        state_ = std::move(adoption->state);
    } catch (const std::exception& error) {
        log_(Notice::EnginePassedOver,
             fmt::format("a repair of the switches' LFTs is passed over: {}", error.what()));
        return;
    }
    log_(Notice::Information, "the switches' LFTs pass for ibweave's own, so those are kept");
}

MulticastRouter& SubnetDriver::multicast_router() {
    if (!sweep_->router) {
        const Candidate& lfts = chosen();
        sweep_->router.emplace(MulticastRouter::Context{request(), lfts.routing, lfts.proof,
                                                        algorithms_.tree_builders, log_},
                               sweep_->old_trees, sweep_->recabled ? &lfts.update->graph : nullptr);
    }
    return *sweep_->router;
}

const std::vector<RoutedGroup>& SubnetDriver::route_groups(std::span<const Group> groups,
                                                           MftLimit limit) {
    const bool is_a_rebalance = std::exchange(trees_rebalance_due_, false);
    if (groups.empty() && sweep_->old_trees.empty() && !sweep_->router) return groups_ = {};
    MulticastRouter& router = multicast_router();
    if (is_a_rebalance) router.start_afresh();
    try {
        return groups_ = fit_groups(router, groups, limit, groups_);
    } catch (const RoutingError& error) {
        if (groups_.empty()) throw;
        log_(Notice::OfflineWarning,
             fmt::format("multicast LIDs are given out afresh, since {}", error.what()));
    }
    router.start_afresh();
    return groups_ = fit_groups(router, groups, limit, {});
}

const MulticastTree& SubnetDriver::route_group(Lid lid, const GroupTable& table) {
    MulticastRouter& router = multicast_router();
    // OpenSM clears a deleted group's MFT entries without calling the engine.
    if (table.may_have_lost_groups) router.drop_unless(table.has);
    if (std::exchange(trees_rebalance_due_, false)) {
        Stopwatch stopwatch;
        std::vector<Group> groups;
        for (Lid each = first_multicast_lid; each <= last_multicast_lid; each = each + 1) {
            if (table.has(each)) groups.push_back(table.read(each));
        }
        router.rebalance(groups);
        log_(Notice::Information,
             fmt::format("rebalanced {} groups in {:.3f} s", groups.size(), stopwatch.lap()));
    }
    return router.route(table.read(lid));
}

void SubnetDriver::advise_on_balance() {
    if (std::exchange(sweep_->is_judged, true)) return;
    advise_on_lfts();
    if (sweep_->router) advise_on_trees(*sweep_->router, request().ignore_speeds, log_);
}

void SubnetDriver::advise_on_lfts() {
    // The load is zero if the engine does not balance. Fresh LFTs that were planned for hosts yet
    // to come have theirs too.
    const double peak = unicast().load.peak;
    if (peak == 0 || sweep_->is_planned_ahead) return;
    const bool is_new = sweep_->is_first || !chosen().repaired;
    if (!is_new) {
        const bool has_changed = sweep_->recabled || entries_changed(chosen()) > 0;
        if (!has_changed || peak <= request().demand.host_count()) return;
    }
    const auto route_afresh = [&] {
        Settings lenient = settings_;
        lenient.replace_unsuited_engine = true;
        return EngineChain(request(), lenient, algorithms_.engines, log_nothing)
            .route_afresh()
            .routing.lfts;
    };
    if (chosen().repaired &&
        advise_rebalance(request(), unicast(), sweep_->is_first, route_afresh, log_))
        return;
    if (is_new) warn_if_far_above_bound(request(), peak, log_);
}

void SubnetDriver::prepare_for_faults() {
    if (sweep_->preparation || lfts_rebalance_due_) return;
    auto repair = engine().prepare_repair(request(), unicast(), state());
    if (!repair) return;
    VerifiedBaseline baseline(fabric(), lids(), unicast().lfts, request().workers);
    sweep_->preparation.emplace(Preparation{&engine(), std::move(baseline), std::move(repair)});
}

const RoutingState& SubnetDriver::state() {
    if (!sweep_->is_in_state) {
        state_ = next_state(request(), settings_.engine, *sweep_->chosen, state_);
        sweep_->is_in_state = true;
    }
    state_->trees = sweep_->router ? sweep_->router->stored() : sweep_->old_trees;
    return *state_;
}

std::optional<Transition> SubnetDriver::transition() const {
    if (!chosen().update) return std::nullopt;
    const std::map<Lid, StoredTree> none;
    Transition transition =
        transition_with_trees(fabric(), *chosen().update, sweep_->router ? sweep_->old_trees : none,
                              sweep_->router ? sweep_->router->stored() : none);
    transition.repaired = chosen().repaired;
    return transition;
}

const Request& SubnetDriver::request() const {
    return sweep_->request;
}

const Candidate& SubnetDriver::chosen() const {
    return *sweep_->chosen;
}

Mfts SubnetDriver::mfts() const {
    return sweep_->router ? sweep_->router->mfts() : Mfts{};
}

std::string SubnetDriver::describe_topology() const {
    return describe(request().topology, state_ ? state_->grid : std::nullopt);
}

double SubnetDriver::verify_seconds() const {
    return sweep_->verify_seconds + (sweep_->router ? sweep_->router->verify_seconds() : 0);
}

TableSet fresh_tables(const Fabric& fabric, const Settings& settings, std::span<const Group> groups,
                      const Log& log) {
    SubnetDriver subnet(settings, log);
    subnet.sweep(fabric, [&](const Fabric&, const LidMap&) {
        return std::vector(groups.begin(), groups.end());
    });
    const UnicastRouting& unicast = subnet.unicast();
    return {subnet.lids(),   unicast.lfts, subnet.mfts(),
            subnet.groups(), unicast.vls,  unicast.path_selection};
}

}  // namespace ibweave
