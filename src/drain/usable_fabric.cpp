// Routes around parts that are still there.
//
// Idea. The engines see the fabric as if the excluded parts had been pulled, so really pulling them
// changes none of their routes. Each excluded switch then hangs by one cable from a usable
// switch, its anchor, or from another that hangs. It sends all packets up that cable, and its own
// LIDs are routed like the anchor's and then down.
//
// Invariant. The hanging cables form trees, which no route passes through. So they add no cycle.
//
// Cost. A copy of the fabric, and if switches are excluded, one of each column that has changed.

#include "drain/usable_fabric.hpp"

namespace ibweave {

namespace {

Inventory usable_parts(const Fabric& whole, const Exclusion& exclusion) {
    Inventory all = inventory_of(whole);
    Inventory kept;
    std::vector<SwitchIndex> place(whole.switch_count(), no_index);
    for (SwitchIndex at = 0; at < place.size(); ++at) {
        if (exclusion.switches[at]) continue;
        place[at] = static_cast<SwitchIndex>(kept.switches.size());
        kept.switches.push_back(std::move(all.switches[at]));
    }
    for (Endpoint& port : all.endpoints) {
        port.attached_switch = place[port.attached_switch];
        if (port.attached_switch != no_index) kept.endpoints.push_back(std::move(port));
    }
    for (const auto& [one, other, rate] : all.cables) {
        if (place[one.owner] != no_index && place[other.owner] != no_index &&
            !exclusion.links[whole.link_index(one.owner, one.port)])
            kept.cables.push_back(
                {{place[one.owner], one.port}, {place[other.owner], other.port}, rate});
    }
    return kept;
}

LidMap usable_lids(const Fabric& whole, const LidMap& lids, const Exclusion& exclusion) {
    std::vector<LidBlock> blocks;
    for (EndpointIndex port = 0; port < whole.endpoint_count(); ++port) {
        if (!exclusion.switches[whole.endpoints()[port].attached_switch])
            blocks.push_back(lids.block(port));
    }
    return {std::move(blocks), lids.lmc()};
}

}  // namespace

UsableFabric::UsableFabric(const Fabric& whole, const LidMap& lids, Exclusion exclusion)
    : whole_(whole), whole_lids_(lids), exclusion_(std::move(exclusion)) {
    if (exclusion_.is_empty()) return;
    rest_.emplace(Fabric(usable_parts(whole, exclusion_)), usable_lids(whole, lids, exclusion_));
    anchor_.assign(whole.switch_count(), no_index);
    uplink_.assign(whole.switch_count(), no_index);
    for (SwitchIndex at = 0; at < whole.switch_count(); ++at) {
        if (exclusion_.switches[at]) continue;
        anchor_[at] = static_cast<SwitchIndex>(in_whole_.size());
        if (at == 0 || exclusion_.switches[at - 1]) runs_.push_back({anchor_[at]});
        ++runs_.back().size;
        in_whole_.push_back(at);
    }
    hang_excluded_switches();
}

UsableFabric::UsableFabric(const Fabric& whole, const LidMap& lids, const UsableFabric& earlier,
                           std::span<const LinkIndex> lost)
    : whole_(whole),
      whole_lids_(lids),
      exclusion_(earlier.exclusion_),
      in_whole_(earlier.in_whole_),
      runs_(earlier.runs_),
      anchor_(earlier.anchor_),
      uplink_(earlier.uplink_),
      hanging_(earlier.hanging_) {
    if (earlier.rest_) rest_.emplace(earlier.fabric().without_cables(lost), earlier.lids());
}

bool UsableFabric::has_cable(LinkIndex cable) const {
    const auto& [switches, links] = exclusion_;
    const Link& link = whole_.links()[cable];
    return !rest_ || !(links[cable] || switches[link.owner] || switches[link.peer_switch]);
}

std::vector<LinkIndex> UsableFabric::doors_of(SwitchIndex at) const {
    std::vector<LinkIndex> doors;
    for (const Link& link : whole_.links_of(at)) {
        const LinkIndex out = whole_.link_index(at, link.port);
        if (rest_ && link.leads_to_switch() && has_switch(link.peer_switch) &&
            !exclusion_.links[out])
            doors.push_back(out);
    }
    return doors;
}

/// A cable that is excluded itself, and an anchor without a LID, are the last choice.
void UsableFabric::hang_excluded_switches() {
    std::vector<SwitchIndex> reached = in_whole_;
    for (const bool is_choosy : {true, false}) {
        for (std::size_t next = 0; next < reached.size(); ++next) {
            const SwitchIndex from = reached[next];
            if (is_choosy && lids().block(fabric().management_endpoint(anchor_[from])).size == 0)
                continue;
            for (const Link& link : whole_.links_of(from)) {
                const LinkIndex down = whole_.link_index(from, link.port);
                if (!link.leads_to_switch() || anchor_[link.peer_switch] != no_index ||
                    (is_choosy && exclusion_.links[down]))
                    continue;
                anchor_[link.peer_switch] = anchor_[from];
                uplink_[link.peer_switch] = whole_.reverse(down);
                reached.push_back(link.peer_switch);
            }
        }
    }
    hanging_.assign(reached.begin() + std::ssize(in_whole_), reached.end());
}

SharedRouting UsableFabric::extend(SharedRouting usable, const Extension* earlier) const {
    if (!rest_) return usable;
    const UnicastRouting& routing = *usable;
    UnicastRouting extended{.lfts = extend(routing.lfts, earlier),
                            .rank = Ranks(whole_.switch_count()),
                            .path_selection = routing.path_selection,
                            .vls = extend(routing.vls)};
    std::uint32_t next_rank = fabric().switch_count();
    for (SwitchIndex at = 0; at < in_whole_.size(); ++at)
        extended.rank[in_whole_[at]] = routing.rank[at];
    for (const SwitchIndex at : hanging_) extended.rank[at] = next_rank++;

    std::vector<std::uint32_t>& position = extended.path_selection.position;
    for (SwitchIndex at = 0; at < whole_.switch_count(); ++at) {
        if (uplink_[at] != no_index)
            position.insert(position.begin() + whole_.management_endpoint(at),
                            whole_.end_of_endpoints(at) - whole_.management_endpoint(at), no_index);
    }
    // The hosts of a sick switch keep their positions.
    if (std::optional<HostOrder> order = order_of(routing.path_selection))
        extended.path_selection = select_in_order(whole_, std::move(*order));
    return std::make_shared<const UnicastRouting>(std::move(extended));
}

Lfts UsableFabric::extend(const Lfts& served, const Extension* earlier) const {
    if (hanging_.empty()) return served.overlay();
    Lfts lfts = earlier != nullptr ? earlier->whole.overlay()
                                   : Lfts(whole_.switch_count(), whole_lids_.highest());
    for (Lid lid{1}; lid <= whole_lids_.highest(); lid = lid + 1) {
        if (whole_lids_.owner(lid) == no_index) continue;
        const std::span<const Port> entries = served.column(model_for(lid));
        if (earlier == nullptr || !are_equal(entries, earlier->usable.column(model_for(lid))))
            fill_column(lid, entries, lfts.column(lid));
    }
    return lfts;
}

/// The usable LID whose routes a LID of the whole follows.
Lid UsableFabric::model_for(Lid lid) const {
    if (lids().owner(lid) != no_index) return lid;
    const SwitchIndex at = whole_.endpoints()[whole_lids_.owner(lid)].attached_switch;
    return lids().block(fabric().management_endpoint(anchor_[at])).base;
}

void UsableFabric::fill_column(Lid lid, std::span<const Port> served,
                               std::span<Port> column) const {
    const Endpoint& owner = whole_.endpoints()[whole_lids_.owner(lid)];
    SwitchIndex at = owner.attached_switch;
    for (const auto [first, size] : runs_)
        std::copy_n(&served[first], size, &column[in_whole_[first]]);
    for (const SwitchIndex each : hanging_) column[each] = whole_.links()[uplink_[each]].port;
    column[at] = owner.attached_port;
    while (uplink_[at] != no_index) {
        const Link& up = whole_.links()[uplink_[at]];
        at = up.peer_switch;
        column[at] = up.peer_port;
    }
}

/// To its anchor, a hanging switch is like a host.
VlAssignment UsableFabric::extend(const VlAssignment& vls) const {
    if (vls.count == 1) return vls;
    VlAssignment extended{.count = vls.count,
                          .port_class = std::vector<std::uint8_t>(whole_.link_count()),
                          .maps = vls.maps};
    for (SwitchIndex one = 0; one < whole_.switch_count(); ++one) {
        for (SwitchIndex other = 0; other <= one; ++other)
            extended.sls.push_back(vls.sls[pair_index(anchor_[one], anchor_[other])]);
    }
    for (LinkIndex index = 0; index < fabric().link_count(); ++index) {
        const Link& link = fabric().links()[index];
        extended.port_class[whole_.link_index(in_whole_[link.owner], link.port)] =
            vls.port_class[index];
    }
    return extended;
}

MulticastTree UsableFabric::extend(MulticastTree tree) const {
    if (!rest_) return tree;
    for (SwitchPort& output : tree) output.owner = in_whole_[output.owner];
    return tree;
}

RoutedGroup UsableFabric::extend(RoutedGroup group) const {
    return rest_ ? carry_over(std::move(group), fabric(), whole_) : std::move(group);
}

std::optional<Lfts> UsableFabric::restrict(const Lfts& lfts) const {
    if (!rest_) return std::nullopt;
    Lfts served(fabric().switch_count(), lids().highest());
    for (Lid lid{1}; lid <= std::min(lids().highest(), lfts.highest_lid()); lid = lid + 1) {
        if (lids().owner(lid) == no_index) continue;
        for (const auto [first, size] : runs_)
            std::copy_n(&lfts.column(lid)[in_whole_[first]], size, &served.column(lid)[first]);
    }
    return served;
}

std::optional<std::vector<LinkIndex>> UsableFabric::restrict(
    std::span<const LinkIndex> links) const {
    std::vector<LinkIndex> usable;
    for (const LinkIndex index : links) {
        if (!has_cable(index)) return std::nullopt;
        const Link& link = whole_.links()[index];
        usable.push_back(rest_ ? fabric().link_index(anchor_[link.owner], link.port) : index);
    }
    return usable;
}

}  // namespace ibweave
