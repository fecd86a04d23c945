#include "emulator/emulator.hpp"

#include <algorithm>
#include <utility>

#include "metrics/balance.hpp"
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
    subnet_.resume(std::move(previous));
}

Step Emulator::play(EmulatedFabric& emulated, const EventBatch& batch) {
    for (const Event& event : batch) emulated.apply(event);
    if (std::ranges::count(batch, Event::Kind::Rebalance, &Event::kind) > 0)
        subnet_.ask_for_rebalance();
    return sweep(emulated.discovery(), emulated.groups(), emulated.whole());
}

Step Emulator::sweep(Discovery discovery, std::span<const Group> groups, const Fabric& whole) {
    const auto present_groups = [&](const Fabric& fabric, const LidMap&) {
        std::vector<Group> present;
        for (const Group& group : groups) present.push_back(carry_over(group, whole, fabric));
        return present;
    };
    try {
        Fabric found = discover(std::move(discovery));
        if (const Fabric* last = subnet_.last_fabric())
            step_.differences = differences(*last, found);
        // The plugin has done this after its last sweep. Here there may be no next one.
        if (subnet_.routed()) subnet_.prepare_for_faults();
        subnet_.sweep(std::move(found), present_groups);
        if (gives_advice_) subnet_.advise_on_balance();
        measure();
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

void Emulator::measure() {
    const Request& request = subnet_.request();
    step_.lids_moved = subnet_.assignment().moved;
    step_.transition = subnet_.transition();
    const Balance balance = measure_balance(request, subnet_.unicast().lfts);
    step_.most_routes = balance.most_routes;
    step_.lower_bound = balance.lower_bound;
    step_.peak_load = balance.highest_load;
    step_.median_gigabits = reference_gigabits(request.fabric, request.ignore_speeds);
    if (!subnet_.groups().empty())
        step_.multicast =
            measure_multicast(request.fabric, subnet_.mfts(), groups_by_tree(subnet_.groups()),
                              request.ignore_speeds);
}

}  // namespace ibweave
