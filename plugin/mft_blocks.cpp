#include "plugin/mft_blocks.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "plugin/live_fabric.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

/// A block holds the masks of 32 MLIDs for the 16 ports at one position.
using Masks = std::array<ib_net16_t, IB_MCAST_BLOCK_SIZE>;

BlockId mft_id(unsigned block, unsigned position) {
    return {Attribute::Mft, block | position << IB_MCAST_POSITION_SHIFT};
}

unsigned block_in(unsigned modifier) {
    return modifier & IB_MCAST_BLOCK_ID_MASK_HO;
}

unsigned position_in(unsigned modifier) {
    return modifier >> IB_MCAST_POSITION_SHIFT;
}

/// Calls `visit(modifier, masks)` for what the switch has confirmed, and for what it was sent.
template <typename Visit>
void for_each_version(const SwitchRecord& record, Visit visit) {
    for (const auto& [modifier, content] : record.mft)
        visit(modifier, std::bit_cast<Masks>(content));
    for (const auto& [id, content] : record.unconfirmed) {
        if (id.attribute == Attribute::Mft) visit(id.modifier, std::bit_cast<Masks>(content));
    }
}

void add_outputs(const Fabric& fabric, SwitchIndex at, unsigned position, ib_net16_t mask,
                 MulticastTree& tree) {
    for (unsigned bits = cl_ntoh16(mask); bits != 0; bits &= bits - 1) {
        const unsigned port = position * IB_MCAST_MASK_SIZE + std::countr_zero(bits);
        if (port < fabric.links_of(at).size()) tree.push_back({at, static_cast<Port>(port)});
    }
}

bool has_room(const osm_mcast_tbl_t& table, unsigned entry) {
    return entry < table.num_entries && entry < table.mft_depth;
}

/// OpenSM writes each block up to the last in use, and would take that for MulticastFDBTop.
void keep_opensm_off(osm_switch_t& live) {
    live.mcast_tbl.max_block_in_use = -1;
    if (osm_physp_t* own = osm_node_get_physp_ptr(live.p_node, 0))
        own->port_info.capability_mask &= ~IB_PORT_CAP_HAS_MCAST_FDB_TOP;
}

}  // namespace

int last_mft_block(const osm_switch_t& live, const SwitchRecord& record) {
    const Lid top{cl_ntoh16(live.switch_info.mcast_top)};
    int last = top >= first_multicast_lid && top < last_multicast_lid
                   ? static_cast<int>(mft_block_of(top))
                   : -1;
    for_each_version(record, [&](unsigned modifier, const Masks&) {
        last = std::max(last, static_cast<int>(block_in(modifier)));
    });
    return last;
}

void ask_for_mft_block(const osm_switch_t& live, unsigned block, Smps& queue) {
    if (block * IB_MCAST_BLOCK_SIZE >= live.mcast_tbl.num_entries) return;
    for (unsigned position = 0; position <= live.mcast_tbl.max_position; ++position)
        queue.push_back({&live, mft_id(block, position)});
}

void write_mft(osm_switch_t& live, const SwitchRecord& record, Smps& queue) {
    for (int block = 0; block <= live.mcast_tbl.max_block_in_use; ++block)
        write_mft_block(live, record, block, queue);
}

void write_mft_block(osm_switch_t& live, const SwitchRecord& record, unsigned block, Smps& queue) {
    osm_mcast_tbl_t& table = live.mcast_tbl;
    for (std::uint8_t position = 0; position <= table.max_position; ++position) {
        Masks masks{};
        if (osm_mcast_tbl_get_block(&table, static_cast<std::int16_t>(block), position,
                                    masks.data()) == 0)
            return;
        const BlockId id = mft_id(block, position);
        const auto content = std::bit_cast<Block>(masks);
        if (!record.surely_holds(id, content)) queue.push_back({&live, id, content});
    }
}

std::optional<Block> with_due_mft_top(const osm_subn_t& subnet, const osm_switch_t& live) {
    const osm_physp_t* own = osm_node_get_physp_ptr(live.p_node, 0);
    const int blocks = live.mcast_tbl.max_block_in_use + 1;
    const auto top =
        static_cast<std::uint16_t>(IB_LID_MCAST_START_HO + blocks * IB_MCAST_BLOCK_SIZE - 1);
    ib_switch_info_t info = live.switch_info;
    if (subnet.opt.use_mfttop == 0 || own == nullptr || blocks == 0 ||
        (own->port_info.capability_mask & IB_PORT_CAP_HAS_MCAST_FDB_TOP) == 0 ||
        cl_ntoh16(info.mcast_top) >= top)
        return std::nullopt;
    info.mcast_top = cl_hton16(top);
    // To write this bit clears it, and the next sweep would then miss the change.
    info.life_state &= static_cast<std::uint8_t>(~IB_SWITCH_PSC);
    return block_of(std::bit_cast<std::array<std::uint8_t, sizeof info>>(info));
}

void note_mft_top(osm_switch_t& live, const Block& switch_info) {
    std::memcpy(&live.switch_info.mcast_top, &switch_info[offsetof(ib_switch_info_t, mcast_top)],
                sizeof live.switch_info.mcast_top);
}

Mfts recorded_mfts(const SwitchRecords& records, const Fabric& fabric) {
    Mfts mfts;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        const auto add = [&](unsigned modifier, const Masks& masks) {
            const Lid first = first_multicast_lid + block_in(modifier) * IB_MCAST_BLOCK_SIZE;
            for (unsigned offset = 0; offset < masks.size(); ++offset) {
                if (masks[offset] != 0)
                    add_outputs(fabric, at, position_in(modifier), masks[offset],
                                mfts[first + offset]);
            }
        };
        for_each_version(records.at(fabric.switches()[at].guid), add);
    }
    for (auto& [lid, tree] : mfts) sort_and_drop_repeats(tree);
    return mfts;
}

MulticastTree recorded_tree(const SwitchRecords& records, const Fabric& fabric, Lid lid) {
    MulticastTree tree;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        const auto record = records.find(fabric.switches()[at].guid);
        if (record == records.end()) continue;
        for (unsigned position = 0;
             position <= fabric.switches()[at].port_count / IB_MCAST_MASK_SIZE; ++position) {
            const Block& content = *record->second.confirmed(mft_id(mft_block_of(lid), position));
            add_outputs(fabric, at, position,
                        std::bit_cast<Masks>(content)[mft_entry_of(lid) % IB_MCAST_BLOCK_SIZE],
                        tree);
        }
    }
    return tree;
}

void copy_recorded_mft(osm_switch_t& live, const SwitchRecord& record) {
    osm_mcast_tbl_t& table = live.mcast_tbl;
    for (unsigned entry = 0; entry < table.mft_depth; ++entry)
        osm_mcast_tbl_clear_mlid(&table, static_cast<std::uint16_t>(first_multicast_lid + entry));
    for_each_version(record, [&](unsigned modifier, const Masks& masks) {
        const unsigned first = block_in(modifier) * IB_MCAST_BLOCK_SIZE;
        if (first >= table.mft_depth && osm_mcast_tbl_realloc(&table, first) != 0)
            throw std::bad_alloc();
        for (unsigned offset = 0; offset < masks.size(); ++offset)
            (*table.p_mask_tbl)[first + offset][position_in(modifier)] |= masks[offset];
        table.max_block_in_use =
            std::max(table.max_block_in_use, static_cast<std::int16_t>(block_in(modifier)));
    });
    if (record.ignores(Attribute::Mft)) keep_opensm_off(live);
}

void install_tree(osm_subn_t& subnet, const SwitchRecords& records, const Fabric& fabric, Lid lid,
                  const MulticastTree& tree) {
    const unsigned entry = mft_entry_of(lid);
    std::vector<osm_mcast_tbl_t*> tables(fabric.switch_count());
    for (const SwitchPort output : tree) {
        if (tables[output.owner] != nullptr) continue;
        const Guid guid = fabric.switches()[output.owner].guid;
        osm_switch_t* live = find_live_switch(subnet, guid);
        if (live == nullptr || records.at(guid).ignores(Attribute::Mft)) continue;
        osm_mcast_tbl_t& table = live->mcast_tbl;
        if (!has_room(table, entry)) {
            throw RoutingError("the MFT of {} has room for {} LIDs only",
                               switch_name(fabric, output.owner), table.num_entries);
        }
        tables[output.owner] = &table;
    }
    for (const SwitchPort output : tree) {
        if (tables[output.owner] == nullptr) continue;
        osm_mcast_tbl_set(tables[output.owner], static_cast<std::uint16_t>(lid),
                          static_cast<std::uint8_t>(output.port));
    }
}

void clear_tree(osm_subn_t& subnet, Lid lid) {
    for_each_in<osm_switch_t>(subnet.sw_guid_tbl, [&](osm_switch_t& live) {
        osm_mcast_tbl_clear_mlid(&live.mcast_tbl, static_cast<std::uint16_t>(lid));
    });
}

bool set_ports_in_masks(osm_subn_t& subnet, const Fabric& fabric, Lid lid,
                        const MulticastTree& ports, bool are_in) {
    const unsigned entry = mft_entry_of(lid);
    const auto live_of = [&](SwitchPort output) {
        return find_live_switch(subnet, fabric.switches()[output.owner].guid);
    };
    const auto can_take_it = [&](const osm_switch_t* live) {
        return live != nullptr && has_room(live->mcast_tbl, entry);
    };
    if (!std::ranges::all_of(ports, can_take_it, live_of)) return false;
    for (const SwitchPort output : ports) {
        osm_mcast_tbl_t& table = live_of(output)->mcast_tbl;
        const unsigned port = number(output.port);
        osm_mcast_tbl_set(&table, static_cast<std::uint16_t>(lid), static_cast<std::uint8_t>(port));
        if (are_in) continue;
        (*table.p_mask_tbl)[entry][port / IB_MCAST_MASK_SIZE] ^=
            cl_hton16(static_cast<std::uint16_t>(1U << port % IB_MCAST_MASK_SIZE));
    }
    return true;
}

void make_room_for(osm_subn_t& subnet, Lid lid) {
    for_each_in<osm_switch_t>(subnet.sw_guid_tbl, [&](osm_switch_t& live) {
        if (osm_mcast_tbl_realloc(&live.mcast_tbl, mft_entry_of(lid)) != 0) throw std::bad_alloc();
    });
}

}  // namespace ibweave
