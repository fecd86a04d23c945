#pragma once

#include <string_view>

#include "control/offline_subnet.hpp"
#include "topology/generate/damage.hpp"
#include "topology/generate/fat_tree.hpp"

namespace ibweave::testing {

Inventory mport(unsigned ports, unsigned levels, const Damage& damage = {});

Inventory grid(const std::vector<unsigned>& sides, bool wraps, const Damage& damage = {});

/// Switches "S0", "S1" and so on, with no ports yet.
Inventory bare_switches(unsigned count);

/// Switches in a ring, each with one host on port 1.
Inventory ring(unsigned size);

// These give the switches a new port for each cable.
void add_cable(Inventory& inventory, SwitchIndex one, SwitchIndex other,
               Rate rate = {4, Speed::Edr});
void add_endpoint(Inventory& inventory, SwitchIndex at, EndpointKind kind = EndpointKind::Host);
void add_aggregator(Inventory& inventory, std::string_view switch_description);

/// As ibnetdiscover would print it.
std::string dump_of(const Fabric& fabric);

SwitchIndex switch_named(const Fabric& fabric, std::string_view description);

/// What an SM reads from switches that hold `lfts`, with all cables Active.
ReadTables read_from(const Fabric& fabric, Lfts lfts);

/// Seeded groups of hosts that all send, with no LIDs yet.
std::vector<Group> random_groups(const Fabric& fabric, unsigned count, unsigned size);

// Draws for property tests.

/// A small fat-tree of any taper, with faults.
Inventory draw_tree();

/// A tree or any connected graph, with stray hosts, routers, aggregation nodes, extra cables and
/// mixed rates.
Inventory draw_fabric();

/// Any mix of senders and receivers, switches included.
Group draw_group(const Fabric& fabric, Lid lid);

Settings with_lmc(unsigned lmc, const std::string& engine = "auto");

/// A log for runs in which nothing should go wrong.
void fail_on_log(Notice notice, const std::string& message);

LidMap fresh_lids(const Fabric& fabric, const Settings& settings = {});

Request request_for(const Fabric& fabric, const LidMap& lids, const Workers& workers = Workers(),
                    bool ignore_speeds = false);

/// Addresses and routes the fabric. Falling back to another method fails the test.
std::unique_ptr<OfflineSubnet> routed(Inventory inventory, const Settings& settings = {});

/// A sweep's LFTs alone, for LIDs that are given.
Rollout& route_unicast(OfflineSubnet& subnet, Fabric fabric, LidMap lids,
                       std::optional<ReadTables> tables = {});

/// The tree that the switches have in the end, after OpenSM has asked for this one group.
MulticastTree route_group(OfflineSubnet& subnet, const Group& group);

}  // namespace ibweave::testing
