#include "control/census.hpp"

#include <fmt/format.h>

namespace ibweave {

namespace {

constexpr std::size_t most_gone_named = 64;

void add_name(Status::Gone& gone, const std::string& name) {
    if (++gone.count <= most_gone_named) gone.names.push_back(name);
}

/// A host that has moved keeps its LID, and one that is replaced keeps its place.
bool is_present(const Sweep& sweep, Lid lid, Guid leaf, Port port) {
    const Fabric& fabric = sweep.fabric();
    const std::optional<SwitchIndex> at = fabric.find_switch(leaf);
    return sweep.lids().owner(lid) != no_index ||
           (at && fabric.link_at(*at, port).leads_to_endpoint());
}

}  // namespace

/// All ports of the state count as gone until they are seen, since some may have left meanwhile.
void Census::resume(const std::optional<StoredState>& stored) {
    start_anew();
    if (!stored || !stored->sm) return;
    roster_ = stored->sm->roster;
    std::set<Lid> listed;
    for (const Roster::Host& host : roster_.gone) listed.insert(host.lid);
    const LftSnapshot& tables = stored->state.in_switches();
    for (const auto& [destination, column] : tables.columns) {
        const auto [row, port, offset] = destination;
        const auto leaf = roster_.leaves.find(tables.switches[row].guid);
        if (port == management_port || offset > 0 || leaf == roster_.leaves.end() ||
            listed.contains(column.lid))
            continue;
        roster_.gone.push_back(
            {fmt::format("the one at {} port {}", leaf->second.name, number(port)), column.lid,
             leaf->first, port});
    }
}

void Census::start_anew() {
    roster_ = {};
    fabric_.reset();
}

void Census::take(const Sweep& sweep) {
    const Scene& scene = sweep.scene();
    const Fabric& fabric = sweep.fabric();
    const auto is_there = [&](const auto& leaf) {
        return fabric.find_switch(leaf.first).has_value();
    };
    // The state was that of another fabric.
    if (!fabric_ && std::ranges::none_of(roster_.leaves, is_there)) start_anew();
    note_gone_hosts(sweep);
    too_few_.clear();
    for (const UplinkCount& uplinks : count_uplinks(
             scene.usable.is_whole() ? scene.request.topology : Topology(fabric, Workers(1)),
             roster_, [&](LinkIndex cable) { return scene.usable.has_cable(cable); })) {
        if (uplinks.are_too_few()) too_few_.push_back(uplinks);
        if (!uplinks.is_subtree)
            roster_.leaves[fabric.switches()[uplinks.leaf].guid] = {
                switch_name(fabric, uplinks.leaf), uplinks.usual};
    }
    // A leaf whose hosts are all back has been replaced.
    std::set<Guid> missed;
    for (const Roster::Host& host : roster_.gone) missed.insert(host.leaf);
    std::erase_if(roster_.leaves, [&](const auto& leaf) {
        return !is_there(leaf) && !missed.contains(leaf.first);
    });
}

void Census::note_gone_hosts(const Sweep& sweep) {
    std::erase_if(roster_.gone, [&](const Roster::Host& host) {
        return is_present(sweep, host.lid, host.leaf, host.port);
    });
    for (const EndpointIndex host : fabric_ ? hosts_of(*fabric_) : std::vector<EndpointIndex>()) {
        const auto [leaf, port] = end_at(*fabric_, fabric_->link_to(host));
        if (const Lid lid = lids_->block(host).base; !is_present(sweep, lid, leaf, port))
            roster_.gone.push_back({endpoint_name(*fabric_, host), lid, leaf, port});
    }
    fabric_ = sweep.scene().fabric;
    lids_ = sweep.lids();
}

Status::Gone Census::gone_leaves() const {
    Status::Gone gone;
    for (const auto& [guid, leaf] : roster_.leaves) {
        if (!fabric_->find_switch(guid)) add_name(gone, leaf.name);
    }
    return gone;
}

Status::Gone Census::gone_hosts() const {
    Status::Gone gone;
    for (const Roster::Host& host : roster_.gone) add_name(gone, host.name);
    return gone;
}

}  // namespace ibweave
