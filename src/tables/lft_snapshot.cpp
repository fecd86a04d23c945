#include "tables/lft_snapshot.hpp"

#include <algorithm>

namespace ibweave {

LftSnapshot snapshot_of(const Fabric& fabric, const LidMap& lids, const Lfts& tables,
                        std::span<const std::uint32_t> rank, std::span<const Ranks> further_ranks) {
    LftSnapshot snapshot;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        snapshot.switches.push_back({fabric.switches()[at].guid, rank[at]});
        for (const auto& ranks : further_ranks)
            snapshot.switches.back().further_ranks.push_back(ranks[at]);
    }
    for (const Link& link : fabric.links()) {
        if (link.leads_to_switch()) {
            snapshot.switches[link.owner].cables.push_back(
                {link.port, link.peer_switch, link.peer_port, link.rate});
        } else if (link.leads_to_endpoint()) {
            const LidBlock block = lids.block(link.peer_endpoint);
            for (unsigned offset = 0; offset < block.size; ++offset) {
                const std::span<const Port> column = tables.column(block.base + offset);
                snapshot.columns.emplace_hint(
                    snapshot.columns.end(), LftSnapshot::Destination{link.owner, link.port, offset},
                    LftSnapshot::Column{block.base + offset, {column.begin(), column.end()}});
            }
        }
    }
    return snapshot;
}

void add_missing_columns(LftSnapshot& snapshot, const LftSnapshot& source) {
    std::map<Guid, LftSnapshot::Row> own_rows;
    for (LftSnapshot::Row row = 0; row < snapshot.switches.size(); ++row)
        own_rows[snapshot.switches[row].guid] = row;
    std::vector<LftSnapshot::Row> rows;
    rows.reserve(source.switches.size());
    for (const LftSnapshot::Switch& theirs : source.switches)
        rows.push_back(own_rows.contains(theirs.guid) ? own_rows[theirs.guid] : no_index);

    for (const auto& [destination, column] : source.columns) {
        const auto [last, port, offset] = destination;
        if (rows[last] == no_index) continue;
        const auto [added, missing] = snapshot.columns.try_emplace({rows[last], port, offset});
        if (!missing) continue;
        added->second = {column.lid, std::vector(snapshot.switches.size(), no_port)};
        for (LftSnapshot::Row row = 0; row < rows.size(); ++row) {
            if (rows[row] != no_index) added->second.entries[rows[row]] = column.entries[row];
        }
    }
}

SwitchIndex switches_on_both(const LftSnapshot& snapshot, const Fabric& fabric) {
    return static_cast<SwitchIndex>(
        std::ranges::count_if(snapshot.switches, [&](const LftSnapshot::Switch& known) {
            return fabric.find_switch(known.guid).has_value();
        }));
}

SnapshotView::SnapshotView(const LftSnapshot& snapshot, const Fabric& fabric)
    : snapshot_(snapshot),
      fabric_(fabric),
      rows_(fabric.switch_count(), no_index),
      known_links_(fabric.link_count()) {
    for (LftSnapshot::Row row = 0; row < snapshot.switches.size(); ++row) {
        if (const auto at = fabric.find_switch(snapshot.switches[row].guid)) rows_[*at] = row;
    }
    for (SwitchIndex at = 0; at < rows_.size(); ++at) {
        if (at == 0 || rows_[at - 1] == no_index || rows_[at] != rows_[at - 1] + 1)
            runs_.push_back({at});
        ++runs_.back().size;
    }
    compare_cables();
}

SnapshotView::SnapshotView(const SnapshotView& earlier, const Fabric& later,
                           std::span<const LinkIndex> lost)
    : snapshot_(earlier.snapshot_),
      fabric_(later),
      rows_(earlier.rows_),
      runs_(earlier.runs_),
      known_links_(earlier.known_links_),
      change_(earlier.change_) {
    for (const LinkIndex link : lost) known_links_[link] = false;
    change_.removed |= !lost.empty();
}

void SnapshotView::compare_cables() {
    std::size_t stored = 0;
    for (const LftSnapshot::Switch& known : snapshot_.switches) stored += known.cables.size();
    for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at) {
        std::span<const LftSnapshot::Cable> cables;
        if (rows_[at] != no_index) cables = snapshot_.switches[rows_[at]].cables;
        for (const Link& link : fabric_.links_of(at)) {
            if (!link.leads_to_switch()) continue;
            while (!cables.empty() && cables.front().port < link.port) cables = cables.subspan(1);
            if (!cables.empty() && recognise(link, cables.front()))
                --stored;
            else
                change_.added = true;
        }
    }
    change_.removed = stored > 0;
}

inline bool SnapshotView::recognise(const Link& link, const LftSnapshot::Cable& cable) {
    if (cable.port != link.port || cable.peer != rows_[link.peer_switch] ||
        cable.peer_port != link.peer_port)
        return false;
    known_links_[fabric_.link_index(link.owner, link.port)] = true;
    if (cable.rate != link.rate)
        (link.rate.gigabits() > cable.rate.gigabits() ? change_.faster : change_.slower) = true;
    return true;
}

Ranks SnapshotView::ranks(unsigned vl) const {
    Ranks ranks(rows_.size());
    std::ranges::transform(rows_, ranks.begin(), [&](LftSnapshot::Row row) {
        if (row == no_index) return no_index;
        return vl == 0 ? snapshot_.switches[row].rank
                       : snapshot_.switches[row].further_ranks.at(vl - 1);
    });
    return ranks;
}

void SnapshotView::read(EndpointIndex endpoint, unsigned offset, std::span<Port> column) const {
    const Endpoint& port = fabric_.endpoints()[endpoint];
    const auto found =
        snapshot_.columns.find({rows_[port.attached_switch], port.attached_port, offset});
    if (found == snapshot_.columns.end())
        std::ranges::fill(column, no_port);
    else
        copy(found->second, column);
}

Lfts SnapshotView::lfts_for(const LidMap& lids, const Workers& workers) const {
    Lfts tables(fabric_.switch_count(), lids.highest(), workers);
    workers.for_each_range(
        fabric_.endpoint_count(), 256, [&](std::size_t first, std::size_t end, unsigned) {
            for (auto endpoint = static_cast<EndpointIndex>(first); endpoint < end; ++endpoint) {
                const Endpoint& port = fabric_.endpoints()[endpoint];
                const LidBlock block = lids.block(endpoint);
                for (unsigned offset = 0; offset < block.size; ++offset) {
                    read(endpoint, offset, tables.column(block.base + offset));
                    tables.column(block.base + offset)[port.attached_switch] = port.attached_port;
                }
            }
        });
    return tables;
}

Lfts SnapshotView::lfts(const Workers& workers) const {
    std::vector<const LftSnapshot::Column*> by_lid(1);
    for (const auto& [destination, column] : snapshot_.columns) {
        by_lid.resize(std::max<std::size_t>(by_lid.size(), number(column.lid) + 1));
        by_lid[number(column.lid)] = &column;
    }
    Lfts tables(fabric_.switch_count(), static_cast<Lid>(by_lid.size() - 1), workers);
    workers.for_each_range(by_lid.size(), 256, [&](std::size_t first, std::size_t end, unsigned) {
        for (std::size_t lid = first; lid < end; ++lid) {
            if (by_lid[lid] != nullptr) copy(*by_lid[lid], tables.column(static_cast<Lid>(lid)));
        }
    });
    return tables;
}

void SnapshotView::copy(const LftSnapshot::Column& from, std::span<Port> to) const {
    for (const auto [first, size] : runs_) {
        if (size == 1)
            to[first] = rows_[first] == no_index ? no_port : from.entries[rows_[first]];
        else
            std::copy_n(&from.entries[rows_[first]], size, &to[first]);
    }
}

}  // namespace ibweave
