// Routes to and from the hosts of switches that take no new tables.
//
// Idea. A sick switch is excluded like a drained one, so no route between other hosts passes it.
// Its own hosts need nothing new from it. It hands their packets to some neighbour, which has a
// route to every LID, and it still knows on which ports they are. So the routes to them only have
// to end at any of its neighbours, and are dealt out among those.
//
// Healthy switches that only a sick one leads to hang from it, and are reached for as long as its
// entries happen to lead the same way. Whoever would feed it any other packet gets a blank entry.
//
// Invariant. Without such transit, each link out of a sick switch only begins routes, and each link
// into one only ends them. Neither can be part of a cycle, whatever that switch holds.
//
// Cost. For each LID, a look at the links of the sick switches.

#include "drain/sick_routes.hpp"

#include <algorithm>

namespace ibweave {

namespace {

class Fitter {
public:
    Fitter(const UsableFabric& usable, const ReadTables& read, const UnicastRouting& extended,
           Transit transit)
        : usable_(usable),
          fabric_(usable.whole()),
          lids_(usable.whole_lids()),
          read_(read),
          unconfirmed_(with_unconfirmed_entries(read.lfts, read.sick)),
          course_(extended.lfts),
          transit_(transit),
          has_one_vl_(extended.vls.count == 1),
          frozen_(switches_unless(&SickSwitch::takes_lfts, read.sick, fabric_)) {
        for (const SickSwitch& sick : read.sick) doors_[sick.at] = usable.doors_of(sick.at);
    }

    void fit(Lid lid, std::span<Port> column) const {
        const EndpointIndex owner = lids_.owner(lid);
        // On several VLs the SL is that of the way to the anchor.
        if (owner != no_index && has_one_vl_) deal_out(lid, fabric_.endpoints()[owner], column);
        for (const SickSwitch& sick : read_.sick) {
            if (!sick.takes_lfts)
                column[sick.at] = read_.lfts.entry(sick.at, lid);
            else if (fabric_.hosts_on(sick.at) > 0 && is_usable(owner) &&
                     (has_one_vl_ || transit_ == Transit::WhereNeeded))
                column[sick.at] = way_out(sick.at, lid);
        }
        for (const SickSwitch& sick : read_.sick) {
            if (!sick.takes_lfts && !keeps_course(sick.at, lid)) close_ways_into(sick.at, column);
        }
    }

private:
    bool is_usable(EndpointIndex port) const {
        return port != no_index && usable_.has_switch(fabric_.endpoints()[port].attached_switch);
    }

    /// The route is that to one neighbour's own LID, as far as the first neighbour that it meets.
    void deal_out(Lid lid, const Endpoint& owner, std::span<Port> column) const {
        const auto found = doors_.find(owner.attached_switch);
        if (!owner.carries_traffic() || found == doors_.end() || found->second.empty()) return;
        const std::vector<LinkIndex>& doors = found->second;
        const std::size_t chosen = number(lid) % doors.size();
        const Lid model =
            lids_.block(fabric_.management_endpoint(fabric_.links()[doors[chosen]].peer_switch))
                .base;
        for (SwitchIndex at = 0; model != no_lid && at < column.size(); ++at) {
            if (usable_.has_switch(at)) column[at] = course_.entry(at, model);
        }
        for (std::size_t step = 1; step <= doors.size(); ++step) {
            const Link& door = fabric_.links()[doors[(chosen + step) % doors.size()]];
            column[door.peer_switch] = door.peer_port;
        }
    }

    /// For the hosts of a switch that takes LFTs, all its doors are better than the one it hangs
    /// by.
    Port way_out(SwitchIndex at, Lid lid) const {
        const std::vector<LinkIndex>& doors = doors_.at(at);
        if (doors.empty()) return course_.entry(at, lid);
        const auto port_of = [&](LinkIndex door) { return fabric_.links()[door].port; };
        const Port installed = read_.lfts.entry(at, lid);
        return std::ranges::count(doors, installed, port_of) > 0
                   ? installed
                   : port_of(doors[number(lid) % doors.size()]);
    }

    bool keeps_course(SwitchIndex at, Lid lid) const {
        const SwitchIndex due = fabric_.link_at(at, course_.entry(at, lid)).peer_switch;
        const auto is_harmless = [&](const Lfts& version) {
            const SwitchIndex next = fabric_.link_at(at, version.entry(at, lid)).peer_switch;
            if (next == no_index) return true;
            if (transit_ == Transit::None) return false;
            return usable_.has_switch(next)
                       ? is_usable(lids_.owner(lid))
                       : next == due && (!frozen_[next] || keeps_course(next, lid));
        };
        return is_harmless(read_.lfts) && (!unconfirmed_ || is_harmless(*unconfirmed_));
    }

    void close_ways_into(SwitchIndex at, std::span<Port> column) const {
        for (const Link& link : fabric_.links_of(at)) {
            if (link.leads_to_switch() && !frozen_[link.peer_switch] &&
                column[link.peer_switch] == link.peer_port)
                column[link.peer_switch] = no_port;
        }
    }

    const UsableFabric& usable_;
    const Fabric& fabric_;
    const LidMap& lids_;
    const ReadTables& read_;
    std::optional<Lfts> unconfirmed_;
    const Lfts& course_;  ///< What the switches would hold if all took it.
    Transit transit_;
    bool has_one_vl_;
    std::vector<bool> frozen_;
    std::map<SwitchIndex, std::vector<LinkIndex>> doors_;
};

/// By port. One that takes LFTs needs only some way out, and one that is not known may use any.
std::vector<bool> ports_for_unicast(const Fabric& fabric, const LidMap& lids, const Lfts& lfts,
                                    const SickSwitch& sick) {
    std::vector<bool> is_used(fabric.links_of(sick.at).size(), !sick.is_lft_known);
    bool has_way_out = false;
    const auto note = [&](Lid lid, Port port) {
        const EndpointIndex owner = lids.owner(lid);
        const Link& link = fabric.link_at(sick.at, port);
        if (owner == no_index || !fabric.endpoints()[owner].carries_traffic()) return;
        if (link.leads_to_switch() && !(sick.takes_lfts && std::exchange(has_way_out, true)))
            is_used[number(port)] = true;
    };
    for (Lid lid{1}; lid <= lfts.highest_lid(); lid = lid + 1) note(lid, lfts.entry(sick.at, lid));
    for (const auto& [lid, port] : sick.unconfirmed) note(lid, port);
    return is_used;
}

std::vector<bool> ports_in_use(const Fabric& fabric, const LidMap& lids, const ReadTables& read,
                               const SickSwitch& sick) {
    std::vector<bool> is_used = ports_for_unicast(fabric, lids, read.lfts, sick);
    if (sick.takes_mfts || !read.mfts) return is_used;
    if (!sick.is_mft_known) is_used.assign(is_used.size(), true);
    for (const auto& [lid, tree] : *read.mfts) {
        for (const SwitchPort output : tree) {
            if (output.owner == sick.at) is_used[number(output.port)] = true;
        }
    }
    return is_used;
}

}  // namespace

std::vector<LinkIndex> links_pinned_by_the_sick(const Fabric& fabric, const LidMap& lids,
                                                const ReadTables& read) {
    std::vector<const SickSwitch*> senders;
    for (const SickSwitch& sick : read.sick) {
        if (fabric.hosts_on(sick.at) > 0) senders.push_back(&sick);
    }
    std::vector<LinkIndex> pinned;
    // Our own SM takes the links to unknown peers out of Active as the sweep ends. Another may not.
    for (SwitchIndex at = 0; read.are_trees_fixed && at < fabric.switch_count(); ++at) {
        for (const Port port : fabric.switches()[at].ports_without_peer)
            pinned.push_back(fabric.link_index(at, port));
    }
    for (std::size_t next = 0; next < senders.size(); ++next) {
        const std::vector<bool> is_used = ports_in_use(fabric, lids, read, *senders[next]);
        for (const Link& link : fabric.links_of(senders[next]->at)) {
            if (!fabric.leads_to_host(link) &&
                !(link.leads_to_switch() && is_used[number(link.port)]))
                continue;
            pinned.push_back(fabric.link_index(link.owner, link.port));
            const SickSwitch* peer = find_sick(read.sick, link.peer_switch);
            if (peer != nullptr && std::ranges::count(senders, peer) == 0) senders.push_back(peer);
        }
    }
    return pinned;
}

UnicastRouting fit_to_the_sick(const UsableFabric& usable, const ReadTables& read,
                               UnicastRouting extended, Transit transit) {
    Lfts fitted =
        extended.lfts.up_to(std::max(extended.lfts.highest_lid(), read.lfts.highest_lid()));
    const Fitter fitter(usable, read, extended, transit);
    for (Lid lid{1}; lid <= fitted.highest_lid(); lid = lid + 1)
        fitter.fit(lid, fitted.column(lid));
    extended.lfts = std::move(fitted);
    return extended;
}

}  // namespace ibweave
