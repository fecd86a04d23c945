#include "plugin/lft_blocks.hpp"

#include <algorithm>

#include "plugin/live_fabric.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

/// Of a switch that OpenSM has forgotten, every entry that it is known to hold counts.
unsigned last_lid_of(const osm_switch_t* live, const SwitchRecord& record) {
    if (live != nullptr) return top_of(*live);
    return static_cast<unsigned>(std::max<std::size_t>(record.lft.size() * lft_block_size, 1) - 1);
}

}  // namespace

unsigned top_of(const osm_switch_t& live) {
    return std::min<unsigned>(cl_ntoh16(live.switch_info.lin_top), number(last_unicast_lid));
}

bool has_due_top(const osm_switch_t& live) {
    return top_of(live) >= live.max_lid_ho ||
           live.max_lid_ho >= cl_ntoh16(live.switch_info.lin_cap);
}

void ask_for_lft(const osm_switch_t& live, const SwitchRecord& record, Smps& queue) {
    if (record.unread.contains(Attribute::Lft)) {
        for (unsigned index = 0; index <= top_of(live) / lft_block_size; ++index)
            queue.push_back({&live, {Attribute::Lft, index}});
    }
    const unsigned first_left =
        record.unread.contains(Attribute::Lft) ? top_of(live) / lft_block_size + 1 : 0;
    for (const auto& [id, content] : record.unconfirmed) {
        if (id.attribute == Attribute::Lft && id.modifier >= first_left)
            queue.push_back({&live, id});
    }
}

void write_lft(const osm_switch_t& live, const SwitchRecord& record, const std::uint8_t* wanted,
               Smps& queue) {
    const unsigned end =
        std::min<unsigned>(live.max_lid_ho + 1, cl_ntoh16(live.switch_info.lin_cap));
    for (unsigned first = 0; first < end; first += lft_block_size) {
        const BlockId id{Attribute::Lft, first / lft_block_size};
        const std::span content(wanted + first, lft_block_size);
        if (!record.surely_holds(id, content)) queue.push_back({&live, id, block_of(content)});
    }
}

Lfts recorded_lfts(osm_subn_t& subnet, const SwitchRecords& records, const Fabric& fabric,
                   const Workers& workers) {
    std::vector<std::pair<const SwitchRecord*, unsigned>> rows;
    unsigned highest = 0;
    for (const Switch& node : fabric.switches()) {
        const SwitchRecord& record = records.at(node.guid);
        rows.emplace_back(&record, last_lid_of(find_live_switch(subnet, node.guid), record));
        highest = std::max(highest, rows.back().second);
    }
    Lfts read(fabric.switch_count(), static_cast<Lid>(highest), workers);
    const auto copy = [&](std::size_t first, std::size_t end, unsigned) {
        const BlockId id{Attribute::Lft, static_cast<unsigned>(first / lft_block_size)};
        for (SwitchIndex at = 0; at < rows.size(); ++at) {
            const Block* block = rows[at].first->confirmed(id);
            const auto stop =
                std::min<std::size_t>(end, block != nullptr ? rows[at].second + 1 : 0);
            for (std::size_t lid = std::max<std::size_t>(first, 1); lid < stop; ++lid) {
                if (const std::uint8_t port = (*block)[lid - first];
                    port < fabric.links_of(at).size())
                    read.column(static_cast<Lid>(lid))[at] = Port{port};
            }
        }
    };
    workers.for_each_range(highest + 1, lft_block_size, copy);
    return read;
}

std::vector<std::pair<Lid, Port>> unconfirmed_entries(const SwitchRecord& record,
                                                      unsigned port_count) {
    std::vector<std::pair<Lid, Port>> entries;
    for (const auto& [id, content] : record.unconfirmed) {
        const Block* confirmed = record.confirmed(id);
        for (unsigned offset = 0; id.attribute == Attribute::Lft && offset < content.size();
             ++offset) {
            const std::uint8_t port = content[offset];
            if (port <= port_count && (confirmed == nullptr || (*confirmed)[offset] != port))
                entries.emplace_back(static_cast<Lid>(id.modifier * lft_block_size + offset),
                                     Port{port});
        }
    }
    return entries;
}

void install_lfts(osm_subn_t& subnet, const Fabric& fabric, const Lfts& lfts, Lid highest,
                  const Workers& workers) {
    constexpr std::size_t rows_per_task = 64;
    Lid room = lfts.highest_lid();
    std::deque<std::vector<std::uint8_t>> forgotten;
    std::vector<std::uint8_t*> rows;
    for (const Switch& routed : fabric.switches()) {
        const osm_switch_t* live = find_live_switch(subnet, routed.guid);
        // A discovery that is under way may have found it anew.
        if (live != nullptr && live->new_lft == nullptr) live = nullptr;
        if (live != nullptr) room = std::min(room, Lid{live->max_lid_ho});
        if (room < highest)
            throw RoutingError("OpenSM's table for switch {} is too short", to_string(routed.guid));
        rows.push_back(live != nullptr ? live->new_lft
                                       : forgotten.emplace_back(number(room) + 1).data());
    }
    const std::optional<Lfts> cut =
        room < lfts.highest_lid() ? std::optional(lfts.up_to(room)) : std::nullopt;
    workers.for_each_range(rows.size(), rows_per_task,
                           [&](std::size_t first, std::size_t end, unsigned) {
                               (cut ? *cut : lfts)
                                   .copy_rows(static_cast<SwitchIndex>(first),
                                              std::span(rows).subspan(first, end - first));
                           });
}

void install_entries(osm_subn_t& subnet, const Fabric& fabric,
                     std::span<const EntryChange> entries) {
    for (const EntryChange& entry : entries) {
        const osm_switch_t* live = find_live_switch(subnet, fabric.switches()[entry.at].guid);
        if (live != nullptr && number(entry.lid) < live->lft_size)
            live->new_lft[number(entry.lid)] = static_cast<std::uint8_t>(entry.is);
    }
}

void copy_recorded_lft(const osm_switch_t& live, const SwitchRecord& record, std::uint8_t* table,
                       std::uint8_t unknown) {
    for (unsigned first = 0; first < live.lft_size; first += lft_block_size) {
        if (const Block* block = record.confirmed({Attribute::Lft, first / lft_block_size}))
            std::ranges::copy(*block, table + first);
        else
            std::fill_n(table + first, lft_block_size, unknown);
    }
}

void take_lfts_for_written(osm_subn_t& subnet) {
    for_each_in<osm_switch_t>(subnet.sw_guid_tbl, [](const osm_switch_t& live) {
        std::copy_n(live.new_lft, live.lft_size, live.lft);
    });
}

}  // namespace ibweave
