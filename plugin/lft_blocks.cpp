#include "plugin/lft_blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "plugin/live_fabric.hpp"
#include "plugin/smp.hpp"
#include "support/errors.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

/// A switch discards packets for any LID above this. It is 0 until an SM has set the switch up.
unsigned top_of(const osm_switch_t& live) {
    return std::min<unsigned>(cl_ntoh16(live.switch_info.lin_top), number(last_unicast_lid));
}

/// OpenSM zeroes a block of its copy when it sends that block, and the answer fills it again.
bool is_unconfirmed(std::span<const std::uint8_t> block) {
    return std::ranges::count(block, 0) == lft_block_size;
}

std::span<std::uint8_t> block_of(const osm_switch_t& live, unsigned index) {
    return {live.lft + std::size_t{index} * lft_block_size, lft_block_size};
}

/// OpenSM's copy has no room until it first routes the switch. New room counts as unconfirmed.
void make_room(osm_switch_t& live) {
    const unsigned had = live.lft_size;
    if (top_of(live) < had) return;
    if (osm_switch_prepare_path_rebuild(&live, static_cast<std::uint16_t>(top_of(live))) != 0)
        throw std::bad_alloc();
    std::fill(live.lft + had, live.lft + live.lft_size, 0);
}

/// Calls `visit(switch, index)` for the blocks in use of the switches that were discovered. Like
/// OpenSM's writes it takes the switches in turn, as no flow control protects any one of them.
template <typename Visit>
void for_each_block(osm_subn_t& subnet, Visit visit) {
    std::vector<const osm_switch_t*> left;
    for_each_in<osm_switch_t>(subnet.sw_guid_tbl, [&](osm_switch_t& live) {
        if (live.p_node->discovery_count == 0 || top_of(live) == 0) return;
        make_room(live);
        left.push_back(&live);
    });
    for (unsigned index = 0; !left.empty(); ++index) {
        std::erase_if(left,
                      [&](const auto* live) { return top_of(*live) / lft_block_size < index; });
        for (const osm_switch_t* live : left) visit(*live, index);
    }
}

std::size_t ask_for_blocks(osm_opensm_t& opensm, LftBlocks blocks) {
    std::size_t asked = 0;
    for_each_block(opensm.subn, [&](const osm_switch_t& live, unsigned index) {
        if (blocks == LftBlocks::Unconfirmed && !is_unconfirmed(block_of(live, index))) return;
        std::ranges::fill(block_of(live, index), 0);
        send_smp(opensm.sm, live, IB_MAD_ATTR_LIN_FWD_TBL, index);
        ++asked;
    });
    return asked;
}

/// Whether the switch has confirmed `size` entries of `new_lft`.
bool agrees(const osm_switch_t& live, std::size_t first, std::size_t size) {
    return live.new_lft == nullptr ||
           std::memcmp(live.lft + first, live.new_lft + first, size) == 0;
}

}  // namespace

bool fetch_lfts(osm_opensm_t& opensm, LftBlocks blocks, const Log& log) {
    Stopwatch stopwatch;
    const ExclusiveLock lock(opensm);
    const std::size_t asked = ask_for_blocks(opensm, blocks);
    if (asked == 0) return true;
    for (int round = 1; await_answers(opensm) && round < most_rounds; ++round) {
        if (ask_for_blocks(opensm, LftBlocks::Unconfirmed) == 0) break;
    }
    std::vector<const osm_switch_t*> silent;
    for_each_block(opensm.subn, [&](const osm_switch_t& live, unsigned index) {
        if (is_unconfirmed(block_of(live, index))) silent.push_back(&live);
    });
    log(Notice::Information, fmt::format("read {} LFT blocks from the switches in {:.3f} s",
                                         asked - silent.size(), stopwatch.lap()));
    if (silent.empty()) return true;
    log(Notice::LftsUnread, fmt::format("{} LFT blocks could not be read, the first from switch {}",
                                        silent.size(), quote(silent.front()->p_node->print_desc)));
    return false;
}

bool has_unread_switches(osm_opensm_t& opensm) {
    const ExclusiveLock lock(opensm);
    bool found = false;
    for_each_in<osm_switch_t>(opensm.subn.sw_guid_tbl, [&](const osm_switch_t& live) {
        found |= live.lft_size == 0 && top_of(live) != 0;
    });
    return found;
}

Lfts copy_of_lfts(osm_subn_t& subnet, const Fabric& fabric, const Workers& workers) {
    std::vector<const osm_switch_t*> switches;
    unsigned highest = 0;
    for (const Switch& node : fabric.switches())
        highest =
            std::max(highest, top_of(*switches.emplace_back(&live_switch(subnet, node.guid))));

    Lfts read(fabric.switch_count(), static_cast<Lid>(highest), workers);
    const auto copy = [&](std::size_t first, std::size_t end, unsigned) {
        for (SwitchIndex at = 0; at < switches.size(); ++at) {
            const osm_switch_t& live = *switches[at];
            const auto stop = std::min<std::size_t>({end, top_of(live) + 1, live.lft_size});
            if (first >= stop || is_unconfirmed({live.lft + first, lft_block_size})) continue;
            for (std::size_t lid = std::max<std::size_t>(first, 1); lid < stop; ++lid) {
                if (live.lft[lid] < fabric.links_of(at).size())
                    read.column(static_cast<Lid>(lid))[at] = Port{live.lft[lid]};
            }
        }
    };
    workers.for_each_range(highest + 1, lft_block_size, copy);
    return read;
}

void install_lfts(osm_subn_t& subnet, const Fabric& fabric, const Lfts& lfts,
                  const Workers& workers) {
    constexpr std::size_t rows_per_task = 64;
    std::vector<std::uint8_t*> rows;
    for (const Switch& routed : fabric.switches()) {
        const osm_switch_t& live = live_switch(subnet, routed.guid);
        if (live.max_lid_ho < number(lfts.highest_lid()))
            throw RoutingError("OpenSM's table for switch {} is too short", to_string(routed.guid));
        rows.push_back(live.new_lft);
    }
    workers.for_each_range(rows.size(), rows_per_task,
                           [&](std::size_t first, std::size_t end, unsigned) {
                               lfts.copy_rows(static_cast<SwitchIndex>(first),
                                              std::span(rows).subspan(first, end - first));
                           });
}

void install_read_lfts(osm_subn_t& subnet) {
    for_each_block(subnet, [](const osm_switch_t& live, unsigned index) {
        if (!is_unconfirmed(block_of(live, index)))
            std::ranges::copy(block_of(live, index),
                              live.new_lft + std::size_t{index} * lft_block_size);
    });
}

std::size_t send_lft_blocks(osm_sm_t& sm) {
    std::vector<std::pair<unsigned, const osm_switch_t*>> blocks;
    for_each_in<osm_switch_t>(sm.p_subn->sw_guid_tbl, [&](const osm_switch_t& live) {
        for (unsigned index = 0; index < live.lft_size / lft_block_size; ++index) {
            if (!agrees(live, std::size_t{index} * lft_block_size, lft_block_size))
                blocks.emplace_back(index, &live);
        }
    });
    std::ranges::stable_sort(blocks, {}, [](const auto& block) { return block.first; });
    for (const auto& [index, live] : blocks) {
        std::ranges::fill(block_of(*live, index), 0);
        const std::span wanted(live->new_lft + std::size_t{index} * lft_block_size, lft_block_size);
        send_smp(sm, *live, IB_MAD_ATTR_LIN_FWD_TBL, index, std::as_bytes(wanted));
    }
    return blocks.size();
}

bool are_lfts_confirmed(osm_subn_t& subnet) {
    bool all_agree = true;
    for_each_in<osm_switch_t>(subnet.sw_guid_tbl, [&](const osm_switch_t& live) {
        all_agree = all_agree && agrees(live, 0, live.lft_size);
    });
    return all_agree;
}

}  // namespace ibweave
