#include "plugin/mft_blocks.hpp"

#include <array>
#include <bit>

#include "plugin/live_fabric.hpp"
#include "plugin/smp.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

/// A block holds the masks of 32 MLIDs for the 16 ports at one position.
using MftBlock = std::array<ib_net16_t, IB_MCAST_BLOCK_SIZE>;

unsigned attribute_modifier(unsigned block, unsigned position) {
    return block | position << IB_MCAST_POSITION_SHIFT;
}

/// Calls `visit(position, masks)`, unless the switch does not use the block.
template <typename Visit>
void for_each_position(osm_mcast_tbl_t& table, unsigned block, Visit visit) {
    MftBlock masks{};
    for (unsigned position = 0; position <= table.max_position; ++position) {
        if (osm_mcast_tbl_get_block(&table, static_cast<std::int16_t>(block),
                                    static_cast<std::uint8_t>(position), masks.data()) != 0)
            visit(position, masks);
    }
}

void ask_for_mft_block(osm_sm_t& sm, osm_switch_t& live, unsigned block) {
    osm_mcast_tbl_t& table = live.mcast_tbl;
    // A switch whose LinearFDBTop is 0 has not been set up.
    if (live.p_node->discovery_count == 0 || live.switch_info.lin_top == 0 ||
        block * IB_MCAST_BLOCK_SIZE >= table.num_entries)
        return;
    if (block * IB_MCAST_BLOCK_SIZE >= table.mft_depth &&
        osm_mcast_tbl_realloc(&table, block * IB_MCAST_BLOCK_SIZE) != 0)
        throw std::bad_alloc();
    for (unsigned position = 0; position <= table.max_position; ++position)
        send_smp(sm, live, IB_MAD_ATTR_MCAST_FWD_TBL, attribute_modifier(block, position));
}

/// OpenSM counts each block that it has heard of as in use, and would write it in every sweep.
bool give_back_if_empty(osm_subn_t& subnet, unsigned block) {
    bool is_empty = true;
    for_each_in<osm_switch_t>(subnet.sw_guid_tbl, [&](osm_switch_t& live) {
        for_each_position(live.mcast_tbl, block, [&](unsigned, const MftBlock& masks) {
            is_empty &= masks == MftBlock{};
        });
    });
    if (!is_empty) return false;
    for_each_in<osm_switch_t>(subnet.sw_guid_tbl, [&](osm_switch_t& live) {
        std::int16_t& last = live.mcast_tbl.max_block_in_use;
        last = std::min(last, static_cast<std::int16_t>(block - 1));
    });
    return true;
}

void add_outputs(SwitchIndex at, unsigned block, unsigned position, const MftBlock& masks,
                 Mfts& mfts) {
    for (unsigned offset = 0; offset < masks.size(); ++offset) {
        for (unsigned bits = cl_ntoh16(masks[offset]); bits != 0; bits &= bits - 1) {
            mfts[first_multicast_lid + (block * IB_MCAST_BLOCK_SIZE + offset)].push_back(
                {at, static_cast<Port>(position * IB_MCAST_MASK_SIZE + std::countr_zero(bits))});
        }
    }
}

}  // namespace

void fetch_mfts(osm_opensm_t& opensm) {
    const ExclusiveLock lock(opensm);
    int last_known = last_mft_block(opensm.subn);
    for_each_in<osm_switch_t>(opensm.subn.sw_guid_tbl, [&](const osm_switch_t& live) {
        if (const Lid top{cl_ntoh16(live.switch_info.mcast_top)};
            top >= first_multicast_lid && top < last_multicast_lid)
            last_known = std::max(last_known, static_cast<int>(mft_block_of(top)));
    });
    for (int block = 0; block <= static_cast<int>(mft_block_of(last_multicast_lid)); ++block) {
        for_each_in<osm_switch_t>(opensm.subn.sw_guid_tbl, [&](osm_switch_t& live) {
            ask_for_mft_block(opensm.sm, live, block);
        });
        if (!await_answers(opensm)) return;
        if (block > last_known && give_back_if_empty(opensm.subn, block)) return;
    }
}

int last_mft_block(const osm_subn_t& subnet) {
    int last = -1;
    for_each_in<osm_switch_t>(subnet.sw_guid_tbl, [&](const osm_switch_t& live) {
        last = std::max<int>(last, live.mcast_tbl.max_block_in_use);
    });
    return last;
}

Mfts copy_of_mfts(osm_subn_t& subnet, const Fabric& fabric) {
    Mfts mfts;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        osm_mcast_tbl_t& table = live_switch(subnet, fabric.switches()[at].guid).mcast_tbl;
        for (int block = 0; block <= table.max_block_in_use; ++block) {
            for_each_position(table, block, [&](unsigned position, const MftBlock& masks) {
                add_outputs(at, block, position, masks, mfts);
            });
        }
    }
    for (auto& [lid, tree] : mfts) {
        std::erase_if(tree, [&](SwitchPort output) {
            return number(output.port) >= fabric.links_of(output.owner).size();
        });
    }
    return mfts;
}

void release_unowned_mlids(osm_sm_t& sm, const Mfts& read) {
    for (const auto& [lid, tree] : read) {
        if (number(lid) <= sm.p_subn->max_mcast_lid_ho) sm.mlids_req[mft_entry_of(lid)] = 1;
    }
}

void install_tree(osm_subn_t& subnet, const Fabric& fabric, Lid lid, const MulticastTree& tree) {
    const unsigned entry = mft_entry_of(lid);
    std::vector<osm_mcast_tbl_t*> tables(fabric.switch_count());
    for (const SwitchPort output : tree) {
        if (tables[output.owner] != nullptr) continue;
        osm_switch_t* live = find_live_switch(subnet, fabric.switches()[output.owner].guid);
        if (live == nullptr) continue;
        osm_mcast_tbl_t& table = live->mcast_tbl;
        if (entry >= table.num_entries || entry >= table.mft_depth) {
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

void send_mft_block(osm_sm_t& sm, unsigned block) {
    for_each_in<osm_switch_t>(sm.p_subn->sw_guid_tbl, [&](osm_switch_t& live) {
        for_each_position(live.mcast_tbl, block, [&](unsigned position, const MftBlock& masks) {
            send_smp(sm, live, IB_MAD_ATTR_MCAST_FWD_TBL, attribute_modifier(block, position),
                     std::as_bytes(std::span(masks)));
        });
    });
}

}  // namespace ibweave
