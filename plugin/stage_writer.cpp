#include "plugin/stage_writer.hpp"

#include <fmt/format.h>

#include <thread>

#include "plugin/lft_blocks.hpp"
#include "plugin/live_fabric.hpp"
#include "plugin/mft_blocks.hpp"
#include "support/errors.hpp"

namespace ibweave {

StageWriter::StageWriter(osm_opensm_t& opensm, const Rollout& rollout,
                         std::chrono::milliseconds pause, Clock::time_point& last_write, Log log)
    : opensm_(opensm),
      fabric_(rollout.sweep().fabric()),
      pause_(pause),
      last_write_(last_write),
      log_(std::move(log)) {
    if (!rollout.is_staged()) return;
    for (const Switch& node : fabric_.switches())
        switches_.push_back(&live_switch(opensm_.subn, node.guid));
    const std::span<const Stage> stages = rollout.stages();
    for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
        for (const EntryChange& entry : stage->entries) set_entry(entry, entry.was);
    }
}

bool StageWriter::write(const Stage& stage) {
    await_packets_in_flight();
    if (osm_exit_flag != 0) return false;
    for (const EntryChange& entry : stage.entries) set_entry(entry, entry.is);
    set_trees(stage.trees);
    return confirm();
}

bool StageWriter::confirm_opensms_writes() {
    last_write_ = Clock::now();
    // OpenSM does not note which of its writes has failed.
    if (opensm_.subn.subnet_initialization_error != 0) {
        for (int block = 0; block <= last_mft_block(opensm_.subn); ++block)
            unconfirmed_mft_blocks_.insert(block);
    }
    return confirm();
}

/// A LID beyond a switch's table is blank in every stage.
void StageWriter::set_entry(const EntryChange& entry, Port port) {
    const osm_switch_t& live = *switches_[entry.at];
    if (number(entry.lid) < live.lft_size)
        live.new_lft[number(entry.lid)] = static_cast<std::uint8_t>(port);
}

void StageWriter::set_trees(const Mfts& trees) {
    for (const auto& [lid, tree] : trees) {
        clear_tree(opensm_.subn, lid);
        unconfirmed_mft_blocks_.insert(mft_block_of(lid));
        try {
            install_tree(opensm_.subn, fabric_, lid, tree);
        } catch (const RoutingError& error) {
            log_(Notice::RefusedGroup, fmt::format("refused to route a group: {}", error.what()));
        }
    }
}

/// A lost MFT block shows only in OpenSM's flag for errors, which is borrowed for that.
bool StageWriter::confirm() {
    boolean_t& has_errors = opensm_.subn.subnet_initialization_error;
    const boolean_t had_errors = has_errors;
    for (int round = 0; round < most_rounds; ++round) {
        has_errors = FALSE;
        const bool is_idle = send_lft_blocks(opensm_.sm) == 0 && unconfirmed_mft_blocks_.empty();
        for (const unsigned block : unconfirmed_mft_blocks_) send_mft_block(opensm_.sm, block);
        if (!is_idle) {
            if (!await_answers(opensm_)) break;
            last_write_ = Clock::now();
        }
        if (has_errors == 0) unconfirmed_mft_blocks_.clear();
        if (unconfirmed_mft_blocks_.empty() && are_lfts_confirmed(opensm_.subn)) {
            has_errors = had_errors;
            return true;
        }
    }
    has_errors = TRUE;
    return false;
}

void StageWriter::await_packets_in_flight() {
    if (Clock::now() >= last_write_ + pause_) return;
    const ReleasedLock released(opensm_);
    std::this_thread::sleep_until(last_write_ + pause_);
}

}  // namespace ibweave
