#include "emulator/emulator.hpp"

#include <algorithm>
#include <utility>

#include "fabric/link_slowness.hpp"
#include "metrics/balance.hpp"
#include "plan/addressing.hpp"
#include "support/errors.hpp"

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

/// In most fabrics the search ends within a few steps.
bool has_a_way_round(const Fabric& fabric, LinkIndex cable) {
    const Link& lost = fabric.links()[cable];
    if (!lost.leads_to_switch()) return false;
    std::vector<bool> is_found(fabric.switch_count());
    std::vector<SwitchIndex> found{lost.owner};
    is_found[lost.owner] = true;
    for (std::size_t done = 0; done < found.size() && !is_found[lost.peer_switch]; ++done) {
        for (const Link& link : fabric.links_of(found[done])) {
            if (&link == &lost || !link.leads_to_switch() || is_found[link.peer_switch]) continue;
            is_found[found.emplace_back(link.peer_switch)] = true;
        }
    }
    return is_found[lost.peer_switch];
}

Log warnings_into(Step& step) {
    return [&step](Notice notice, const std::string& message) {
        if (notice != Notice::Information) step.warnings.push_back(message);
    };
}

std::vector<std::uint64_t> count_routes(const Sweep& sweep) {
    const UnicastRouting& routing = *sweep.lfts().usable;
    if (routing.routes_on_link.empty())
        return count_routes_on_links(sweep.scene().request, routing.lfts);
    return {routing.routes_on_link.begin(), routing.routes_on_link.end()};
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
        measure(subnet_.rollout(), step_);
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
        if (failure.kind == Event::Kind::LinkDown && has_a_way_round(whole, failure.link)) {
            rehearse({{subnet_.fabric().without_cable(failure.link), workers}, subnet_.lids()},
                     step);
            return step;
        }
        EmulatedFabric emulated(whole, {});
        emulated.apply(failure);
        const Survey survey(discover(emulated.discovery(), step), workers);
        const Assignment assignment =
            address_fabric(survey.topology, subnet_.records(), settings, warnings_into(step));
        rehearse({survey, assignment.lids}, step);
        step.lids_moved = assignment.moved;
    } catch (const RoutingError& error) {
        step.failure = error.what();
    }
    return step;
}

void Emulator::rehearse(const Observation& observation, Step& step) const {
    const Controller& controller = subnet_.controller;
    const Rollout rollout(controller.rehearse(observation, subnet_.intent, warnings_into(step)),
                          controller.algorithms().tree_builders, log_nothing);
    measure(rollout, step);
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

void Emulator::measure(const Rollout& rollout, Step& step) const {
    const Sweep& sweep = rollout.sweep();
    const Request& request = sweep.scene().request;
    step.transition = rollout.transition();
    step.drains = sweep.drains();
    Balance balance = balance_of(request, count_routes(sweep));
    if (gives_bounds_) add_lower_bounds(request, balance);
    step.most_routes = balance.most_routes;
    step.lower_bound = balance.lower_bound;
    step.peak_load = balance.highest_load;
    step.median_gigabits = reference_gigabits(request.fabric, request.ignore_speeds);
    if (const std::vector<Job>& jobs = sweep.scene().traffic.jobs; !jobs.empty()) {
        step.job_pace = mean_paces(
            jobs, measure_jobs(request, sweep.lfts().usable->lfts, jobs, sweep.steering()));
    }
}

}  // namespace ibweave
