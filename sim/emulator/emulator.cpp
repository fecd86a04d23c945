#include "emulator/emulator.hpp"

#include <algorithm>
#include <utility>

#include "fabric/link_slowness.hpp"
#include "jobs/job_pace.hpp"
#include "metrics/balance.hpp"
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

}  // namespace

std::vector<Inventory> split_sm_first(Inventory inventory, std::optional<Guid> sm) {
    std::vector<Inventory> pieces = split_into_subnets(std::move(inventory));
    std::stable_partition(pieces.begin(), pieces.end(),
                          [&](const Inventory& piece) { return sm && piece.has_guid(*sm); });
    return pieces;
}

Emulator::Emulator(const Settings& settings, std::optional<Guid> sm, PreviousRun previous)
    : sm_(sm),
      log_([this](Notice notice, const std::string& message) {
          if (notice != Notice::Information) step_.warnings.push_back(message);
      }),
      subnet_(as_in_a_live_subnet(settings), log_) {
    if (previous.state) drain_names_ = drains_behind(*previous.state);
    subnet_.resume(std::move(previous));
}

Step Emulator::play(EmulatedFabric& emulated, const EventBatch& batch) {
    for (const Event& event : batch) {
        emulated.apply(event);
        note_drain(event, emulated.whole());
    }
    if (std::ranges::count(batch, Event::Kind::Rebalance, &Event::kind) > 0)
        subnet_.ask_for_rebalance();
    return sweep(emulated.discovery(), emulated.groups(), emulated.whole());
}

void Emulator::note_drain(const Event& event, const Fabric& whole) {
    if (event.kind != Event::Kind::Drain && event.kind != Event::Kind::Undrain) return;
    const std::string name = drain_name(whole, event.link);
    std::erase(drain_names_, name);
    if (event.kind == Event::Kind::Drain) drain_names_.push_back(name);
}

Step Emulator::sweep(Discovery discovery, std::span<const Group> groups, const Fabric& whole) {
    const auto present_groups = [&](const Fabric& fabric, const LidMap&) {
        std::vector<Group> present;
        for (const Group& group : groups) present.push_back(carry_over(group, whole, fabric));
        return present;
    };
    try {
        Fabric found = discover(std::move(discovery));
        if (const auto last = subnet_.last_fabric()) step_.differences = differences(*last, found);
        // The plugin has done this after its last sweep. Here there may be no next one.
        if (subnet_.routed()) subnet_.prepare_for_faults();
        subnet_.ask_for_drains(drain_names_);
        subnet_.sweep(std::move(found), present_groups);
        if (gives_advice_) subnet_.advise_on_balance();
        routes_on_link_ =
            count_routes_on_links(subnet_.request(), subnet_.chosen().in_service().lfts);
        measure(routes_on_link_);
    } catch (const RoutingError& error) {
        step_.failure = error.what();
    }
    return std::exchange(step_, {});
}

Step Emulator::rehearse(const Fabric& whole, const Event& failure) {
    Step step;
    subnet_.rehearse([&] {
        if (failure.kind == Event::Kind::LinkDown && drain_names_.empty() &&
            has_a_way_round(whole, failure.link)) {
            step = rehearse_lost_cable(failure.link);
            return;
        }
        std::vector<std::uint64_t> routes = routes_on_link_;
        EmulatedFabric emulated(whole, {});
        step = play(emulated, {failure});
        step.differences.clear();
        routes_on_link_ = std::move(routes);
    });
    return step;
}

/// All parts keep their indices and LIDs, so only the routes that move have to be counted.
Step Emulator::rehearse_lost_cable(LinkIndex cable) {
    const Request& before = subnet_.request();
    const Lfts& installed = subnet_.unicast().lfts;
    try {
        subnet_.route_unicast(before.fabric.without_cable(cable), before.lids);
        subnet_.finish_trees();
        Loads loads(routes_on_link_.begin(), routes_on_link_.end());
        move_loads(before, installed, subnet_.unicast().lfts, loads);
        measure({loads.begin(), loads.end()});
    } catch (const RoutingError& error) {
        step_.failure = error.what();
    }
    return std::exchange(step_, {});
}

Fabric Emulator::discover(Discovery discovery) {
    show_recorded_lids(discovery.inventory, subnet_.records());
    std::vector<Inventory> pieces = split_sm_first(std::move(discovery.inventory), sm_);
    step_.cut_off = std::move(discovery.stranded);
    for (std::size_t piece = 1; piece < pieces.size(); ++piece)
        std::ranges::move(pieces[piece].endpoints, std::back_inserter(step_.cut_off));
    // A dump may also hold subnets that were never this SM's.
    std::erase_if(step_.cut_off, [&](const Endpoint& port) {
        return !port.carries_traffic() || !subnet_.records().contains(port.guid);
    });
    if (pieces.empty()) throw RoutingError("no switch is left");
    if (sm_ && !pieces.front().has_guid(*sm_))
        log_(Notice::OfflineWarning,
             "the SM is down; a standby in the largest part is taken to route it");
    return Fabric(std::move(pieces.front()));
}

void Emulator::measure(std::vector<std::uint64_t> routes_on_link) {
    const Request& request = subnet_.request();
    step_.lids_moved = subnet_.assignment().moved;
    step_.transition = subnet_.transition();
    step_.drains = subnet_.drains();
    Balance balance = balance_of(request, std::move(routes_on_link));
    if (gives_bounds_) add_lower_bounds(request, balance);
    step_.most_routes = balance.most_routes;
    step_.lower_bound = balance.lower_bound;
    step_.peak_load = balance.highest_load;
    step_.median_gigabits = reference_gigabits(request.fabric, request.ignore_speeds);
    if (const std::span<const Job> jobs = subnet_.jobs(); !jobs.empty()) {
        const std::vector<JobPace> paces =
            measure_jobs(request, subnet_.chosen().in_service().lfts, jobs);
        step_.job_pace = {mean_pace(jobs, paces, &JobPace::flows),
                          mean_pace(jobs, paces, &JobPace::all_to_all)};
    }
    if (!subnet_.groups().empty())
        step_.multicast =
            measure_multicast(request.fabric, subnet_.mfts_in_service(),
                              groups_by_tree(subnet_.groups_in_service()), request.ignore_speeds);
}

}  // namespace ibweave
