#include "topology/generate/damage.hpp"

#include <algorithm>
#include <map>
#include <random>

#include "support/disjoint_sets.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"
#include "topology/generate/inventory_builder.hpp"

namespace ibweave {

namespace {

void require_enough(std::size_t spare, unsigned wanted, std::string_view parts) {
    if (wanted <= spare) return;
    throw InputError("this fabric can lose {} {} and stay connected, not {}", spare, parts, wanted);
}

/// Deals the values that `places` point to out among them again.
template <typename Value>
void shuffle_values(const std::vector<Value*>& places, std::mt19937_64& random) {
    std::vector<Value> values;
    values.reserve(places.size());
    for (const Value* place : places) values.push_back(*place);
    shuffle_repeatably(values, random);
    for (std::size_t index = 0; index < places.size(); ++index) *places[index] = values[index];
}

void scramble(Inventory& inventory, std::mt19937_64 random) {
    std::vector<Guid*> guids;
    for (Switch& owner : inventory.switches) guids.push_back(&owner.guid);
    shuffle_values(guids, random);
    for (Switch& owner : inventory.switches) owner.port_guid = owner.guid;

    guids.clear();
    for (Endpoint& host : inventory.endpoints) guids.push_back(&host.node_guid);
    shuffle_values(guids, random);
    for (Endpoint& host : inventory.endpoints)
        host.guid = Guid{number(host.node_guid) + number(host.node_port)};

    std::vector<std::vector<Port*>> ports(inventory.switches.size());
    for (Cable& cable : inventory.cables) {
        for (SwitchPort* end : {&cable.one_end, &cable.other_end})
            ports[end->owner].push_back(&end->port);
    }
    for (const auto& of_one_switch : ports) shuffle_values(of_one_switch, random);
}

bool is_connected_without(const Inventory& inventory, const std::vector<bool>& dead) {
    DisjointSets sets(dead.size());
    auto pieces = std::ranges::count(dead, false);
    for (const Cable& cable : inventory.cables) {
        if (dead[cable.one_end.owner] || dead[cable.other_end.owner]) continue;
        if (sets.join(cable.one_end.owner, cable.other_end.owner)) --pieces;
    }
    return pieces == 1;
}

void lose_switches(Inventory& inventory, unsigned count, std::mt19937_64 random) {
    std::vector order = indices(inventory.switches.size());
    shuffle_repeatably(order, random);
    std::vector<bool> has_hosts(order.size());
    for (const Endpoint& host : inventory.endpoints) has_hosts[host.attached_switch] = true;

    const bool direct = std::ranges::count(has_hosts, false) == 0;

    std::vector<bool> dead(order.size());
    unsigned lost = 0;
    for (const SwitchIndex at : order) {
        if (lost == count || (has_hosts[at] && !direct)) continue;
        dead[at] = true;
        dead[at] = is_connected_without(inventory, dead);
        if (dead[at]) ++lost;
    }
    require_enough(lost, count, "switches");
    std::erase_if(inventory.cables, [&](const Cable& cable) {
        return dead[cable.one_end.owner] || dead[cable.other_end.owner];
    });
    inventory = std::move(split_into_subnets(std::move(inventory)).front());
}

/// A spanning tree is spared, so that any of the other cables can go.
void lose_cables(Inventory& inventory, unsigned count, std::mt19937_64 random) {
    shuffle_repeatably(inventory.cables, random);
    DisjointSets sets(inventory.switches.size());
    std::vector<Cable> needed;
    std::vector<Cable> spare;
    for (const Cable& cable : inventory.cables)
        (sets.join(cable.one_end.owner, cable.other_end.owner) ? needed : spare).push_back(cable);
    require_enough(spare.size(), count, "cables");
    needed.insert(needed.end(), spare.begin(), spare.end() - count);
    inventory.cables = std::move(needed);
}

void lose_hosts(Inventory& inventory, unsigned count, std::mt19937_64 random) {
    if (count == 0) return;
    require_enough(inventory.endpoints.size() - 1, count, "hosts");
    shuffle_repeatably(inventory.endpoints, random);
    inventory.endpoints.resize(inventory.endpoints.size() - count);
}

}  // namespace

Inventory degrade(Inventory inventory, const Damage& damage) {
    std::mt19937_64 seeds(damage.seed);
    const std::mt19937_64 for_scrambling(seeds());
    if (damage.scramble) scramble(inventory, for_scrambling);
    lose_switches(inventory, damage.dead_switches, std::mt19937_64(seeds()));
    lose_cables(inventory, damage.dead_links, std::mt19937_64(seeds()));
    lose_hosts(inventory, damage.dead_hosts, std::mt19937_64(seeds()));
    return inventory;
}

void half_fill_racks(Inventory& inventory, std::uint64_t seed) {
    const auto node_of = [](const Endpoint& host) {
        return host.description.substr(0, host.description.find(' '));
    };
    std::vector<std::vector<std::string>> racks(inventory.switches.size());
    for (const Endpoint& host : inventory.endpoints)
        racks[host.attached_switch].push_back(node_of(host));

    std::mt19937_64 random(seed);
    std::map<std::string, bool> stays;
    for (const std::vector<std::string>& nodes : racks) {
        if (nodes.empty()) continue;
        const std::size_t kept = 1 + random() % nodes.size();
        for (std::size_t slot = 0; slot < nodes.size(); ++slot)
            stays.try_emplace(nodes[slot], slot < kept);
    }
    std::erase_if(inventory.endpoints,
                  [&](const Endpoint& host) { return !stays.at(node_of(host)); });
}

void add_empty_ports(Inventory& inventory, unsigned ports) {
    require_room_for(0, 0, ports);
    for (Switch& node : inventory.switches) node.port_count = std::max(node.port_count, ports);
}

}  // namespace ibweave
