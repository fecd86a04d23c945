#include "subnet/driver.hpp"

#include <fmt/format.h>

#include "fabric/differences.hpp"
#include "subnet/addressing.hpp"
#include "subnet/adoption.hpp"
#include "subnet/balance_advice.hpp"
#include "subnet/next_state.hpp"
#include "subnet/replacement.hpp"
#include "subnet/sweep.hpp"
#include "support/deferred_log.hpp"
#include "support/errors.hpp"
#include "topology/recognise/classification.hpp"

namespace ibweave {

SubnetDriver::SubnetDriver(Settings settings, Log log, Algorithms algorithms)
    : settings_(std::move(settings)), log_(std::move(log)), algorithms_(std::move(algorithms)) {}

SubnetDriver::~SubnetDriver() = default;

void SubnetDriver::resume(PreviousRun previous) {
    last_good_.reset();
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
    finish_trees();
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
    assignment_ =
        std::make_shared<Assignment>(address_fabric(*topology_, records, settings_, log_));
    accept_lids(assignment_->lids.lmc());
    return *assignment_;
}

void SubnetDriver::accept_lids(unsigned lmc) {
    settings_.renumber = false;
    settings_.lmc = {LmcRequest::Kind::Fixed, lmc};
}

void SubnetDriver::route_unicast(Fabric fabric, LidMap lids,
                                 const std::optional<HeldTables>& held) {
    set_fabric(std::move(fabric));
    route_lfts(std::move(lids), held ? &*held : nullptr);
}

void SubnetDriver::route_lfts(LidMap lids, const HeldTables* held) {
    const bool is_first = !routed();
    if (routed()) state();
    if (sweep_) last_good_ = std::move(sweep_);
    if (state_) inherit_places(*state_, *fabric_, log_);
    forget_state_of_other_fabric();

    // A first routing of a cold subnet has no transition.
    if (!state_ && held != nullptr && held->lfts.highest_lid() == no_lid) held = nullptr;

    DrainRequest drains(*fabric_, lids, drain_names_, state_ ? &*state_ : nullptr);
    if (state_ && !waiting_drains_.empty() && !lfts_rebalance_due_)
        drains.keep_waiting(waiting_drains_,
                            !SnapshotView(state_->installed, *fabric_).change().removed);
    const auto begin = [&](LidMap addresses, DrainRequest asked) {
        auto sweep = std::make_unique<Sweep>(fabric_, std::move(addresses), std::move(asked),
                                             poor_cables_, *topology_, settings_);
        sweep->is_first = is_first;
        return sweep;
    };
    std::unique_ptr<Sweep> next = begin(std::move(lids), std::move(drains));
    while (!find_lfts(*next, held)) next = begin(next->lids, next->drains);
    warn_of_new_jobs(*next);
    sweep_ = std::move(next);
    last_good_.reset();
    lfts_rebalance_due_ = false;
    report_waiting_routes();
    waiting_drains_.clear();
    for (const Drain& drain : sweep_->drains.drains()) {
        if (drain.state == Drain::State::Waiting) waiting_drains_[drain.name] = drain.cause;
    }
}

void SubnetDriver::forget_state_of_other_fabric() {
    if (!state_ || 2 * std::max(switches_on_both(state_->planned(), *fabric_),
                                switches_on_both(state_->in_switches(), *fabric_)) >=
                       fabric_->switch_count())
        return;
    log_(Notice::StateOfOtherFabric,
         "routing afresh, as the earlier tables know fewer than half of the switches");
    state_.reset();
    last_good_.reset();
}

std::optional<Preparation> SubnetDriver::take_preparation(const Sweep& next, const HeldTables* held,
                                                          bool only_jobs_differ) {
    std::optional<Preparation> preparation;
    if (!last_good_ || !last_good_->preparation) return preparation;
    if (held == nullptr && !next.service &&
        (only_jobs_differ || last_good_->preparation->suits(next.request)))
        preparation.emplace(std::move(*last_good_->preparation));
    last_good_->preparation.reset();
    return preparation;
}

/// The engine then has nothing to do.
const Candidate* SubnetDriver::last_if_only_jobs_differ(const Sweep& next) const {
    if (!last_good_ || !settings_.jobs) return nullptr;
    const Request& last = last_good_->request;
    return last.lids == next.request.lids && differences(last.fabric, next.served()).empty() &&
                   std::ranges::equal(last.fabric.switches(), next.served().switches(), {},
                                      &Switch::guid, &Switch::guid)
               ? &*last_good_->chosen
               : nullptr;
}

void SubnetDriver::warn_of_new_jobs(const Sweep& next) const {
    if (settings_.jobs && (next.is_first || !last_good_ ||
                           last_good_->fabric->host_count() != next.fabric->host_count())) {
        for (const MisplacedAdapter& adapter :
             find_adapters_on_wrong_rails(*next.fabric, Nodes(*next.fabric)))
            log_(Notice::WrongRail, "on the wrong rail: " + adapter.text);
    }
    const auto& unknown = next.traffic.unknown_storage;
    if (unknown && (!last_good_ || last_good_->traffic.unknown_storage != unknown))
        log_(Notice::JobNodesMissing, *unknown);
    for (const Job& job : next.traffic.jobs) {
        if (state_ && state_->jobs.contains(job.id_with_ports)) continue;
        for (const std::string& warning : job.warnings) log_(Notice::JobNodesMissing, warning);
    }
}

/// False if new drains turn out to need blank entries. They then wait.
bool SubnetDriver::find_lfts(Sweep& next, const HeldTables* held) {
    const Candidate* last = last_if_only_jobs_differ(next);
    std::optional<Preparation> preparation = take_preparation(next, held, last != nullptr);
    const EngineChain::Start start{
        state_ ? &*state_ : nullptr,           held,          next.service.get(),
        preparation ? &*preparation : nullptr, &next.traffic, last};
    DeferredLog log(log_);
    EngineChain chain(next.request, settings_, algorithms_.engines,
                      next.service ? log.sink() : log_, start);
    next.chosen = choose_lfts(chain);
    if (chain.recabled())
        next.recabling = {SnapshotView(state_->installed, next.served()).known_links(),
                          settings_.keep_trees};
    if (held != nullptr && next.is_first) adopt_if_ours(start, next);
    chain.plan_stages(*next.chosen);
    if (!chain.is_forced()) {
        const std::uint64_t blanked = total_of(figures_of(next.chosen->update->stages)).blanked;
        if (blanked > 0 &&
            next.drains.postpone_new_ones(fmt::format("it would blank {} entries", blanked))) {
            log.discard();
            return false;
        }
    }
    next.is_for_jobs_only = start.last != nullptr && !chain.is_forced();
    next.verify_seconds = chain.verify_seconds();
    next.is_planned_ahead = next.chosen->routing.plan.has_value();
    if (state_) next.old_trees = state_->trees;
    begin_mft_update(chain.installed(), next);
    return true;
}

bool SubnetDriver::keep_last_tables() {
    if (!sweep_) sweep_ = std::move(last_good_);
    return routed();
}

void SubnetDriver::report_waiting_routes() const {
    if (chosen().disturbance_avoided == 0) return;
    log_(Notice::RoutesWait,
         fmt::format("some routes wait for a rebalance, as they could move only by blanking {} "
                     "entries",
                     chosen().disturbance_avoided));
}

bool SubnetDriver::state_suits_settings() const {
    return state_->engine_asked == settings_.engine && state_->vls_asked == settings_.vls;
}

Candidate SubnetDriver::choose_lfts(EngineChain& chain) {
    if (!state_) return chain.route_afresh();
    if (state_suits_settings()) return lfts_rebalance_due_ ? chain.rebalance() : chain.repair();
    Candidate fresh = chain.route_afresh();
    const bool has_no_use_for_vls = state_->engine_asked == settings_.engine &&
                                    fresh.routing.vls.count == 1 && state_->vls.count == 1 &&
                                    !lfts_rebalance_due_;
    if (has_no_use_for_vls) return chain.repair();
    log_(Notice::StateForOtherOptions,
         "routing afresh, as the earlier tables were made for another engine or number of VLs");
    return fresh;
}

void SubnetDriver::adopt_if_ours(const EngineChain::Start& start, Sweep& sweep) {
    const Candidate& proposed = *sweep.chosen;
    const bool is_change_asked_for = lfts_rebalance_due_ || (state_ && !state_suits_settings());
    if (is_change_asked_for || proposed.update->transition.rewrites.rerouted == 0) return;
    try {
        auto adoption =
            adopt_held_lfts(start, sweep.request, settings_, algorithms_.engines, proposed);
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

std::span<const Stage> SubnetDriver::stages() const {
    return chosen().update ? chosen().update->stages : std::span<const Stage>();
}

void SubnetDriver::advise_on_balance() {
    if (std::exchange(sweep_->is_judged, true)) return;
    if (sweep_->is_first || !chosen().repaired) warn_if_sls_are_at_risk(chosen().routing, log_);
    advise_on_lfts();
    std::unique_lock lock(trees_mutex_);
    if (!sweep_->router) return;
    const MulticastRouter& router = *sweep_->router;
    const std::vector<Group> groups = router.groups_to_advise_on();
    if (groups.empty()) return;
    const Mfts mfts = router.mfts();
    lock.unlock();
    advise_on_trees(router, groups, mfts, request().ignore_speeds, log_);
}

void SubnetDriver::advise_on_lfts() {
    // The load is zero if the engine does not balance. Fresh LFTs that were planned for hosts yet
    // to come have theirs too.
    const double peak = chosen().routing.load.peak;
    if (peak == 0 || sweep_->is_planned_ahead || sweep_->is_for_jobs_only) return;
    const bool is_new = sweep_->is_first || !chosen().repaired;
    if (!is_new) {
        const bool has_changed = sweep_->recabling || entries_changed(chosen()) > 0;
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
        advise_rebalance(request(), chosen().routing, sweep_->is_first, route_afresh, log_))
        return;
    if (is_new) warn_if_far_above_bound(request(), peak, log_);
}

void SubnetDriver::prepare_for_faults() {
    if (sweep_->preparation || sweep_->service || lfts_rebalance_due_) return;
    auto repair = engine().prepare_repair(request(), chosen().routing, state());
    if (!repair) return;
    VerifiedBaseline baseline(fabric(), lids(), unicast().lfts, request().workers);
    sweep_->preparation.emplace(Preparation{&engine(), std::move(baseline), std::move(*repair)});
}

void SubnetDriver::rehearse(const std::function<void()>& trial) {
    state();
    auto earlier = std::tuple(fabric_, topology_, assignment_, sweep_, waiting_drains_);
    std::optional<Preparation> prepared = sweep_->preparation;
    trial();
    std::tie(fabric_, topology_, assignment_, sweep_, waiting_drains_) = std::move(earlier);
    last_good_.reset();
    if (prepared) sweep_->preparation.emplace(std::move(*prepared));
}

const RoutingState& SubnetDriver::state() {
    if (!sweep_->is_in_state) {
        state_ =
            next_state(request(), settings_.engine, *sweep_->chosen, sweep_->service.get(), state_);
        for (const Job& job : jobs()) state_->jobs.insert({job.id, job.id_with_ports});
        sweep_->is_in_state = true;
    }
    const std::scoped_lock lock(trees_mutex_);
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
    transition.stages = figures_of(stages());
    return transition;
}

const Request& SubnetDriver::request() const {
    return sweep_->request;
}

const Candidate& SubnetDriver::chosen() const {
    return *sweep_->chosen;
}

std::span<const Job> SubnetDriver::jobs() const {
    return sweep_->traffic.jobs;
}

const Fabric& SubnetDriver::fabric() const {
    return *sweep_->fabric;
}

const LidMap& SubnetDriver::lids() const {
    return sweep_->lids;
}

const std::vector<Drain>& SubnetDriver::drains() const {
    return sweep_->drains.drains();
}

bool SubnetDriver::is_in_service(LinkIndex cable) const {
    const auto& [switches, links] = sweep_->exclusion;
    const Link& link = fabric().links()[cable];
    return !sweep_->service ||
           !(links[cable] || switches[link.owner] || switches[link.peer_switch]);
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
