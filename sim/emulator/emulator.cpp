#include "emulator/emulator.hpp"

#include <algorithm>
#include <utility>

#include "metrics/balance.hpp"
#include "subnet/addressing.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

void carry_ports_over(std::vector<EndpointIndex>& ports, const Fabric& from, const Fabric& to) {
    for (EndpointIndex& port : ports)
        port = to.find_endpoint(from.endpoints()[port].guid).value_or(no_index);
    std::erase(ports, no_index);
    std::ranges::sort(ports);
}

Settings as_in_a_live_subnet(Settings settings) {
    settings.replace_unsuited_engine = true;
    return settings;
}

/// Ports hold the LIDs that they were given here, whatever another manager gave them in a dump.
void show_recorded_lids(Inventory& inventory, const LidRecords& records) {
    const auto show = [&](Guid guid, Lid& lid) {
        if (const auto record = records.find(guid); record != records.end())
            lid = record->second.base;
    };
    for (Switch& node : inventory.switches) show(node.port_guid, node.lid);
    for (Endpoint& port : inventory.endpoints) show(port.guid, port.lid);
}

}  // namespace

std::vector<Inventory> split_managers_first(Inventory inventory, std::optional<Guid> manager) {
    std::vector<Inventory> pieces = split_into_subnets(std::move(inventory));
    std::stable_partition(pieces.begin(), pieces.end(), [&](const Inventory& piece) {
        return manager && piece.has_guid(*manager);
    });
    return pieces;
}

Group carry_over(Group group, const Fabric& from, const Fabric& to) {
    carry_ports_over(group.receivers, from, to);
    carry_ports_over(group.senders, from, to);
    return group;
}

Emulator::Emulator(const Settings& settings, std::optional<Guid> manager, Legacy legacy)
    : settings_(as_in_a_live_subnet(settings)),
      manager_(manager),
      log_([this](Severity severity, const std::string& message) {
          if (severity != Severity::Information) step_.warnings.push_back(message);
      }),
      subnet_(settings_, log_),
      records_(std::move(legacy.records)),
      routed_(std::move(legacy.groups)),
      has_trees_(legacy.memory && !legacy.memory->trees.empty()) {
    subnet_.recall(std::move(legacy.memory));
}

Step Emulator::play(World& world, const Moment& moment) {
    for (const Event& event : moment) world.apply(event);
    const bool afresh = std::ranges::count(moment, Event::Kind::Rebalance, &Event::kind) > 0;
    return sweep(world.scene(), world.groups(), world.whole(),
                 afresh ? Renewal::Afresh : Renewal::Repair);
}

Step Emulator::sweep(Scene scene, std::span<const Group> groups, const Fabric& roster,
                     Renewal renewal) {
    try {
        Fabric found = discover(std::move(scene));
        if (last_fabric_) {
            step_.differences = differences(*last_fabric_, found);
            for (RoutedGroup& routed : routed_) {
                routed.group = carry_over(std::move(routed.group), *last_fabric_, found);
                for (Channel& channel : routed.channels)
                    carry_ports_over(channel.senders, *last_fabric_, found);
            }
        }
        const Fabric& fabric = last_fabric_.emplace(std::move(found));
        std::vector<Group> present;
        for (const Group& group : groups) present.push_back(carry_over(group, roster, fabric));
        route(fabric, present, renewal);
        measure();
    } catch (const RoutingError& error) {
        step_.failure = error.what();
    }
    return std::exchange(step_, {});
}

Fabric Emulator::discover(Scene scene) {
    show_recorded_lids(scene.inventory, records_);
    std::vector<Inventory> pieces = split_managers_first(std::move(scene.inventory), manager_);
    step_.cut_off = std::move(scene.stranded);
    for (std::size_t piece = 1; piece < pieces.size(); ++piece)
        std::ranges::move(pieces[piece].endpoints, std::back_inserter(step_.cut_off));
    // A dump may also hold subnets that were never this manager's.
    std::erase_if(step_.cut_off, [&](const Endpoint& port) {
        return !port.carries_traffic() || !records_.contains(port.guid);
    });
    if (pieces.empty()) throw RoutingError("no switch is left");
    if (manager_ && !pieces.front().has_guid(*manager_))
        log_(Severity::Warning,
             "the subnet manager is down; a standby in the largest part is taken to route it");
    return Fabric(std::move(pieces.front()));
}

void Emulator::route(const Fabric& fabric, std::span<const Group> groups, Renewal renewal) {
    Assignment assignment = address_fabric(fabric, records_, settings_, log_);
    settings_.lmc = {LmcRequest::Kind::Fixed, assignment.lids.lmc()};
    settings_.renumber = false;
    records_ = std::move(assignment.records);
    step_.lids_moved = assignment.moved;
    // The plugin has done this after its last sweep. Here there may be no next one.
    if (subnet_.routed() && renewal == Renewal::Repair) subnet_.prepare_for_faults();
    subnet_.sweep(fabric, std::move(assignment.lids), renewal);
    if (gives_advice_) subnet_.advise_on_balance();
    if (!groups.empty() || has_trees_) routed_ = subnet_.route_groups(groups, {}, routed_, renewal);
}

void Emulator::measure() {
    const Fabric& fabric = subnet_.fabric();
    step_.transition = subnet_.transition();
    const Balance balance = measure_balance(fabric, subnet_.lids(), subnet_.unicast().tables,
                                            settings_.ignore_speeds, Workers(settings_.threads));
    step_.most_routes = balance.most_routes;
    step_.lower_bound = balance.lower_bound;
    step_.peak_load = balance.highest_load;
    step_.median_gigabits = reference_gigabits(fabric, settings_.ignore_speeds);
    if (!routed_.empty())
        step_.multicast = measure_multicast(fabric, subnet_.multicast(), duties_of_trees(routed_),
                                            settings_.ignore_speeds);
}

}  // namespace ibweave
