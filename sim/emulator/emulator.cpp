#include "emulator/emulator.hpp"

#include <algorithm>
#include <utility>

#include "fabric/link_slowness.hpp"
#include "jobs/job_pace.hpp"
#include "metrics/balance.hpp"
#include "plan/addressing.hpp"
#include "support/disjoint_sets.hpp"
#include "support/errors.hpp"
#include "unicast/balance/loads.hpp"

namespace ibweave {

namespace {

Settings as_in_a_live_subnet(Settings settings) {
    settings.replace_unsuited_engine = true;
    return settings;
}

/// Ports hold the LIDs that they were given here, whatever another SM gave them in a dump.
void show_recorded_lids(Inventory& inventory, const LidRecords& records) {
    const auto show = [&](Guid guid, Lid& lid) {
        if (const auto record = records.find(guid); record != records.end())
            lid = record->second.base;
    };
    for (Switch& node : inventory.switches) show(node.port_guid, node.lid);
    for (Endpoint& port : inventory.endpoints) show(port.guid, port.lid);
}

bool has_a_way_round(const Fabric& fabric, LinkIndex cable) {
    const Link& lost = fabric.links()[cable];
    if (!lost.leads_to_switch()) return false;
    DisjointSets pieces(fabric.switch_count());
    for (const LinkIndex other : cables_between_switches(fabric)) {
        const Link& link = fabric.links()[other];
        if (other != cable && other != fabric.reverse(cable))
            pieces.join(link.owner, link.peer_switch);
    }
    return pieces.leader(lost.owner) == pieces.leader(lost.peer_switch);
}

Log warnings_into(Step& step) {
    return [&step](Notice notice, const std::string& message) {
        if (notice != Notice::Information) step.warnings.push_back(message);
    };
}

std::vector<std::uint64_t> count_routes(const Sweep& sweep) {
    return count_routes_on_links(sweep.scene().request, sweep.lfts().usable->lfts);
}

}  // namespace

std::vector<Inventory> split_sm_first(Inventory inventory, std::optional<Guid> sm) {
    std::vector<Inventory> pieces = split_into_subnets(std::move(inventory));
    std::stable_partition(pieces.begin(), pieces.end(),
                          [&](const Inventory& piece) { return sm && piece.has_guid(*sm); });
    return pieces;
}

Emulator::Emulator(const Settings& settings, std::optional<Guid> sm, PreviousRun previous)
    : sm_(sm), subnet_(as_in_a_live_subnet(settings), warnings_into(step_), std::move(previous)) {
    if (const auto state = subnet_.controller.epoch().state())
        subnet_.intent.drains = drains_behind(*state);
}

Step Emulator::play(EmulatedFabric& emulated, const EventBatch& batch) {
    for (const Event& event : batch) {
        emulated.apply(event);
        note_drain(event, emulated.whole());
    }
    if (std::ranges::count(batch, Event::Kind::Rebalance, &Event::kind) > 0)
        subnet_.intent.rebalance = true;
    return sweep(emulated.discovery(), emulated.groups(), emulated.whole());
}

void Emulator::note_drain(const Event& event, const Fabric& whole) {
    if (event.kind != Event::Kind::Drain && event.kind != Event::Kind::Undrain) return;
    const std::string name = drain_name(whole, event.link);
    std::erase(subnet_.intent.drains, name);
    if (event.kind == Event::Kind::Drain) subnet_.intent.drains.push_back(name);
}

Step Emulator::sweep(Discovery discovery, std::span<const Group> groups, const Fabric& whole) {
    const auto present_groups = [&](const Fabric& fabric, const LidMap&) {
        std::vector<Group> present;
        for (const Group& group : groups) present.push_back(carry_over(group, whole, fabric));
        return present;
    };
    try {
        Fabric found = discover(std::move(discovery), step_);
        if (const auto& last = subnet_.controller.last_survey())
            step_.differences = differences(*last->fabric, found);
        // The plugin has done this after its last sweep. Here there may be no next one.
        if (subnet_.controller.rollout() != nullptr && !subnet_.intent.rebalance) subnet_.prepare();
        subnet_.sweep(std::move(found), present_groups);
        if (gives_advice_) subnet_.advise();
        step_.lids_moved = subnet_.assignment().moved;
        measure(subnet_.rollout(), routes_on_link_ = count_routes(subnet_.last()), step_);
        if (const Request& request = subnet_.last().scene().request; !subnet_.groups().empty())
            step_.multicast =
                measure_multicast(request.fabric, subnet_.rollout().trees().usable_mfts(),
                                  groups_by_tree(subnet_.usable_groups()), request.ignore_speeds);
    } catch (const RoutingError& error) {
        step_.failure = error.what();
    }
    return std::exchange(step_, {});
}

Step Emulator::rehearse(const Fabric& whole, const Event& failure) const {
    Step step;
    const Settings& settings = subnet_.intent.settings;
    const Workers workers(settings.threads);
    try {
        if (failure.kind == Event::Kind::LinkDown && subnet_.intent.drains.empty() &&
            has_a_way_round(whole, failure.link)) {
            rehearse({{subnet_.fabric().without_cable(failure.link), workers}, subnet_.lids()},
                     true, step);
            return step;
        }
        EmulatedFabric emulated(whole, {});
        emulated.apply(failure);
        const Survey survey(discover(emulated.discovery(), step), workers);
        const Assignment assignment =
            address_fabric(survey.topology, subnet_.records(), settings, warnings_into(step));
        rehearse({survey, assignment.lids}, false, step);
        step.lids_moved = assignment.moved;
    } catch (const RoutingError& error) {
        step.failure = error.what();
    }
    return step;
}

/// If all parts keep their indices and LIDs, only the routes that move have to be counted.
void Emulator::rehearse(const Observation& observation, bool keeps_indices, Step& step) const {
    const Controller& controller = subnet_.controller;
    const Rollout rollout(controller.rehearse(observation, subnet_.intent, warnings_into(step)),
                          controller.algorithms().tree_builders, log_nothing);
    if (!keeps_indices) return measure(rollout, count_routes(rollout.sweep()), step);
    Loads loads(routes_on_link_.begin(), routes_on_link_.end());
    move_loads(subnet_.last().scene().request, subnet_.unicast().lfts,
               rollout.sweep().unicast().lfts, loads);
    measure(rollout, {loads.begin(), loads.end()}, step);
}

Fabric Emulator::discover(Discovery discovery, Step& step) const {
    show_recorded_lids(discovery.inventory, subnet_.records());
    std::vector<Inventory> pieces = split_sm_first(std::move(discovery.inventory), sm_);
    step.cut_off = std::move(discovery.stranded);
    for (std::size_t piece = 1; piece < pieces.size(); ++piece)
        std::ranges::move(pieces[piece].endpoints, std::back_inserter(step.cut_off));
    // A dump may also hold subnets that were never this SM's.
    std::erase_if(step.cut_off, [&](const Endpoint& port) {
        return !port.carries_traffic() || !subnet_.records().contains(port.guid);
    });
    if (pieces.empty()) throw RoutingError("no switch is left");
    if (sm_ && !pieces.front().has_guid(*sm_))
        step.warnings.emplace_back(
            "the SM is down; a standby in the largest part is taken to route it");
    return Fabric(std::move(pieces.front()));
}

void Emulator::measure(const Rollout& rollout, std::vector<std::uint64_t> routes_on_link,
                       Step& step) const {
    const Sweep& sweep = rollout.sweep();
    const Request& request = sweep.scene().request;
    step.transition = rollout.transition();
    step.drains = sweep.drains();
    Balance balance = balance_of(request, std::move(routes_on_link));
    if (gives_bounds_) add_lower_bounds(request, balance);
    step.most_routes = balance.most_routes;
    step.lower_bound = balance.lower_bound;
    step.peak_load = balance.highest_load;
    step.median_gigabits = reference_gigabits(request.fabric, request.ignore_speeds);
    if (const std::vector<Job>& jobs = sweep.scene().traffic.jobs; !jobs.empty()) {
        const std::vector<JobPace> paces = measure_jobs(request, sweep.lfts().usable->lfts, jobs);
        step.job_pace = {mean_pace(jobs, paces, &JobPace::flows),
                         mean_pace(jobs, paces, &JobPace::all_to_all)};
    }
}

}  // namespace ibweave
