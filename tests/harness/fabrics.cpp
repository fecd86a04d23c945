#include "harness/fabrics.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "formats/topology/ibnetdiscover.hpp"
#include "harness/property.hpp"
#include "plan/addressing.hpp"
#include "support/sequences.hpp"
#include "topology/generate/graphs.hpp"

namespace ibweave::testing {

namespace {

SwitchPort new_port(Inventory& inventory, SwitchIndex at) {
    return {at, static_cast<Port>(++inventory.switches[at].port_count)};
}

SwitchIndex draw_switch(const Inventory& inventory) {
    return draw<SwitchIndex>(0, static_cast<SwitchIndex>(inventory.switches.size() - 1));
}

Inventory draw_graph() {
    Inventory inventory = bare_switches(draw(1U, 40U));
    for (SwitchIndex at = 0; at < inventory.switches.size(); ++at) {
        if (at > 0) add_cable(inventory, at, draw<SwitchIndex>(0, at - 1));
        for (int count = draw(0, 1); count > 0; --count)
            add_cable(inventory, at, draw_switch(inventory));
        for (int count = draw(0, 2); count > 0; --count) add_endpoint(inventory, at);
    }
    return inventory;
}

}  // namespace

Inventory mport(unsigned ports, unsigned levels, const Damage& damage) {
    return degrade(generate_fat_tree(mport_shape(ports, levels)), damage);
}

Inventory grid(const std::vector<unsigned>& sides, bool wraps, const Damage& damage) {
    return degrade(build_network(grid_graph(sides, wraps), 1), damage);
}

Inventory bare_switches(unsigned count) {
    Inventory inventory;
    for (unsigned index = 0; index < count; ++index) {
        const auto guid = Guid{0x5000'0000 + 16 * index};
        inventory.switches.push_back(
            {.guid = guid, .port_guid = guid, .description = fmt::format("S{}", index)});
    }
    return inventory;
}

Inventory ring(unsigned size) {
    Inventory inventory = bare_switches(size);
    for (SwitchIndex at = 0; at < size; ++at) add_endpoint(inventory, at);
    for (SwitchIndex at = 0; at < size; ++at) add_cable(inventory, at, (at + 1) % size);
    return inventory;
}

void add_cable(Inventory& inventory, SwitchIndex one, SwitchIndex other, Rate rate) {
    inventory.cables.push_back({new_port(inventory, one), new_port(inventory, other), rate});
}

void add_endpoint(Inventory& inventory, SwitchIndex at, EndpointKind kind) {
    const std::uint64_t node = 0x6000'0000 + 16 * inventory.endpoints.size();
    const bool aggregates = kind == EndpointKind::Aggregator;
    inventory.endpoints.push_back(
        {.kind = kind,
         .guid = Guid{node + 1},
         .node_guid = Guid{node},
         .description =
             aggregates ? "Aggregation Node" : fmt::format("extra{}", inventory.endpoints.size()),
         .attached_switch = at,
         .attached_port = new_port(inventory, at).port,
         .rate = {4, Speed::Edr}});
}

void add_aggregator(Inventory& inventory, std::string_view switch_description) {
    const auto& switches = inventory.switches;
    const auto found = std::ranges::find(switches, switch_description, &Switch::description);
    add_endpoint(inventory, static_cast<SwitchIndex>(found - switches.begin()),
                 EndpointKind::Aggregator);
}

std::string dump_of(const Fabric& fabric) {
    std::ostringstream output;
    write_ibnetdiscover(output, fabric);
    return output.str();
}

SwitchIndex switch_named(const Fabric& fabric, std::string_view description) {
    const auto found = std::ranges::find(fabric.switches(), description, &Switch::description);
    if (found == fabric.switches().end())
        throw std::out_of_range("no switch " + std::string(description));
    return static_cast<SwitchIndex>(found - fabric.switches().begin());
}

std::vector<Group> random_groups(const Fabric& fabric, unsigned count, unsigned size) {
    std::vector<EndpointIndex> hosts = hosts_of(fabric);
    std::mt19937_64 random(1);
    std::vector<Group> groups(count, {.lid = no_lid});
    for (Group& group : groups) {
        shuffle_repeatably(hosts, random);
        group.senders = group.receivers = as_member_list({hosts.begin(), hosts.begin() + size});
    }
    return groups;
}

Inventory draw_tree() {
    FatTreeShape shape{{{draw(1U, 4U)}}};
    for (int levels = draw(1, 3); levels > 0; --levels) {
        shape.levels.push_back({draw(2U, levels == 1 ? 4U : 3U), draw(1U, 3U), draw(1U, 2U)});
    }
    const Inventory whole = generate_fat_tree(shape);
    const auto spare = static_cast<unsigned>(whole.cables.size() + 1 - whole.switches.size());
    return degrade(whole,
                   {.dead_links = draw(0U, spare / 2),
                    .dead_hosts = draw(0U, static_cast<unsigned>(whole.endpoints.size() / 3)),
                    .scramble = draw(0, 1) == 1,
                    .seed = draw(0U, 1'000'000U)});
}

Inventory draw_fabric() {
    Inventory inventory = draw(0, 2) == 0 ? draw_graph() : draw_tree();
    while (inventory.endpoints.size() < 2 || draw(0, 2) > 0) {
        add_endpoint(inventory, draw_switch(inventory), static_cast<EndpointKind>(draw(0, 2)));
    }
    while (draw(0, 1) > 0) {
        const SwitchIndex one = draw_switch(inventory);
        add_cable(inventory, one, draw_switch(inventory));
    }
    if (draw(0, 2) == 0) {
        for (Cable& cable : inventory.cables) cable.rate.speed = static_cast<Speed>(draw(0, 9));
    }
    return inventory;
}

Group draw_group(const Fabric& fabric, Lid lid) {
    const auto draw_members = [&](unsigned most) {
        std::vector<EndpointIndex> members(draw(0U, most));
        for (EndpointIndex& member : members) member = draw(0U, fabric.endpoint_count() - 1);
        return as_member_list(members);
    };
    Group group{.lid = lid, .receivers = draw_members(20)};
    group.senders = draw(0, 2) == 0 ? group.receivers : draw_members(draw(0, 1) == 0 ? 1 : 6);
    return group;
}

Settings with_lmc(unsigned lmc, const std::string& engine) {
    return {.engine = engine, .lmc = {LmcRequest::Kind::Fixed, lmc}};
}

void fail_on_log(Notice /*notice*/, const std::string& message) {
    ADD_FAILURE() << "logged: " << message;
}

LidMap fresh_lids(const Fabric& fabric, const Settings& settings) {
    return address_fabric({fabric, Workers()}, {}, settings, fail_on_log).lids;
}

Request request_for(const Fabric& fabric, const LidMap& lids, const Workers& workers,
                    bool ignore_speeds) {
    return {{fabric, lids, ignore_speeds, workers}};
}

std::unique_ptr<OfflineSubnet> routed(Inventory inventory, const Settings& settings) {
    auto subnet = std::make_unique<OfflineSubnet>(settings, fail_on_log);
    subnet->sweep(Fabric(std::move(inventory)));
    return subnet;
}

Rollout& route_unicast(OfflineSubnet& subnet, Fabric fabric, LidMap lids,
                       std::optional<ReadTables> tables) {
    const Workers workers(subnet.intent.settings.threads);
    return subnet.route_lfts(
        {subnet.controller.survey(std::move(fabric), workers), std::move(lids), std::move(tables)});
}

MulticastTree route_group(OfflineSubnet& subnet, const Group& group) {
    TreeTable& trees = subnet.controller.rollout()->trees();
    MulticastTree installed = trees.route(group.lid, {{}, [&](Lid) { return group; }, false});
    if (!trees.has_postponed_trees()) return installed;
    for (const Stage& stage : trees.finish().stages) {
        if (stage.trees.contains(group.lid)) installed = stage.trees.at(group.lid);
    }
    return installed;
}

ReadTables read_from(const Fabric& fabric, Lfts lfts) {
    ReadTables held{std::move(lfts)};
    for (const Link& link : fabric.links()) held.active_links.push_back(link.leads_to_switch());
    return held;
}

}  // namespace ibweave::testing
