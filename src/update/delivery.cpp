// Can a stage drop a packet?
//
// Idea. The packets of every host whose route arrives are followed by both entries of each switch.
// They are dropped at a blank entry, at a cable that carries no data, and where a switch would send
// them back by the port that they came in on. Loops are left to the channel dependencies.
//
// Cost. For each LID, a few steps for each switch, however many entries are tried.

#include "update/delivery.hpp"

#include <algorithm>
#include <atomic>

namespace ibweave {

Delivery::Delivery(const Fabric& fabric, const LidMap& lids, const std::vector<bool>& active)
    : fabric_(fabric), lids_(lids), active_(active) {}

bool Delivery::start(const Columns& columns) {
    columns_ = columns;
    find_routes();
    carries_.assign(fabric_.switch_count(), false);
    for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at) {
        if (fabric_.hosts_on(at) > 0 && route_[at] == Route::Arrives) carry(at);
    }
    const bool delivers = spread();
    keep();
    return delivers;
}

bool Delivery::is_whole() const {
    return std::ranges::count(route_, Route::Ends) == 0;
}

bool Delivery::try_entry(SwitchIndex at) {
    return !carries_[at] || (forward(at, columns_.after[at]) && spread());
}

void Delivery::take_back() {
    for (const SwitchIndex at : on_trial_) carries_[at] = false;
    on_trial_.clear();
}

void Delivery::find_routes() {
    route_.assign(fabric_.switch_count(), Route::Unknown);
    std::vector<SwitchIndex> path;
    for (SwitchIndex source = 0; source < route_.size(); ++source) {
        SwitchIndex at = source;
        bool arrives = false;
        // A route that comes back to its own path finds that marked as ending.
        while (at != no_index && route_[at] == Route::Unknown) {
            route_[path.emplace_back(at)] = Route::Ends;
            const Link& link = fabric_.link_at(at, columns_.before[at]);
            arrives = ends_at_owner(link);
            at = next_switch(link);
        }
        if (arrives || (at != no_index && route_[at] == Route::Arrives)) {
            for (const SwitchIndex passed : path) route_[passed] = Route::Arrives;
        }
        path.clear();
    }
}

bool Delivery::ends_at_owner(const Link& link) const {
    return link.leads_to_endpoint() && link.peer_endpoint == lids_.owner(columns_.lid);
}

SwitchIndex Delivery::next_switch(const Link& link) const {
    return link.leads_to_switch() && active_[fabric_.link_index(link.owner, link.port)]
               ? link.peer_switch
               : no_index;
}

bool Delivery::forward(SwitchIndex at, Port port) {
    const Link& link = fabric_.link_at(at, port);
    const SwitchIndex next = next_switch(link);
    if (next == no_index) return ends_at_owner(link);
    carry(next);
    return columns_.before[next] != link.peer_port && columns_.after[next] != link.peer_port;
}

void Delivery::carry(SwitchIndex at) {
    if (carries_[at]) return;
    carries_[at] = true;
    on_trial_.push_back(at);
}

bool Delivery::spread() {
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (std::size_t done = 0; done < on_trial_.size(); ++done) {
        const SwitchIndex at = on_trial_[done];
        if (!forward(at, columns_.before[at]) || !forward(at, columns_.after[at])) return false;
    }
    return true;
}

bool drops_packets(const TableChange& change) {
    std::vector deliveries(change.workers.count(),
                           Delivery(change.fabric, change.lids, change.active));
    std::atomic<bool> drops = false;
    const Lid last = std::min(change.installed.highest_lid(), change.wanted.highest_lid());
    change.workers.for_each_range(
        number(last), 256, [&](std::size_t first, std::size_t end, unsigned worker) {
            for (Lid lid = static_cast<Lid>(first + 1); number(lid) <= end && !drops;
                 lid = lid + 1) {
                const Columns columns{lid, change.installed.column(lid), change.wanted.column(lid)};
                if (!are_equal(columns.before, columns.after) && !deliveries[worker].start(columns))
                    drops = true;
            }
        });
    return drops;
}

}  // namespace ibweave
