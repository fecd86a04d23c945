#include "plugin/stage_writer.hpp"

#include <fmt/format.h>

#include <thread>

#include "plugin/lft_blocks.hpp"
#include "plugin/live_fabric.hpp"
#include "plugin/mft_blocks.hpp"
#include "support/errors.hpp"

namespace ibweave {

StageWriter::StageWriter(osm_opensm_t& opensm, SubnetDriver& subnet,
                         const std::chrono::milliseconds& pause, Log log)
    : opensm_(opensm), subnet_(subnet), pause_(pause), log_(std::move(log)) {}

bool StageWriter::begin() {
    const std::span<const Stage> stages = subnet_.stages();
    unconfirmed_mft_blocks_.clear();
    if (stages.empty() || subnet_.chosen().update->is_at_once) {
        next_ = stages.size();
        if (!stages.empty()) await_packets_in_flight();
        return true;
    }
    switches_.clear();
    for (const Switch& node : subnet_.fabric().switches())
        switches_.push_back(&live_switch(opensm_.subn, node.guid));
    for (next_ = stages.size(); next_ > 0; --next_) {
        for (const EntryChange& entry : stages[next_ - 1].entries) set_entry(entry, entry.was);
    }
    if (!write_while(false)) return false;
    await_packets_in_flight();
    return true;
}

bool StageWriter::finish(bool links_are_active) {
    const ExclusiveLock lock(opensm_);
    last_write_ = Clock::now();
    // OpenSM does not note which of its writes has failed.
    if (opensm_.subn.subnet_initialization_error != 0) {
        for (int block = 0; block <= last_mft_block(opensm_.subn); ++block)
            unconfirmed_mft_blocks_.insert(block);
    }
    if (!confirm()) return false;
    const bool has_stages = next_ < subnet_.stages().size() || subnet_.has_postponed_trees();
    if (has_stages && !(links_are_active && write_while(true))) return false;

    const std::size_t added = subnet_.finish_trees();
    next_ = subnet_.stages().size() - added;
    return write_while(true);
}

bool StageWriter::write_while(bool has_activated) {
    const std::span<const Stage> stages = subnet_.stages();
    while (next_ < stages.size() && (has_activated || !stages[next_].figures.after_activation)) {
        await_packets_in_flight();
        if (osm_exit_flag != 0) return false;
        const Stage& stage = stages[next_++];
        for (const EntryChange& entry : stage.entries) set_entry(entry, entry.is);
        set_trees(stage.trees);
        if (!confirm()) return false;
    }
    return true;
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
            install_tree(opensm_.subn, subnet_.fabric(), lid, tree);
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

/// An answer says that the entry is set, but not that the packets routed by the old one have gone.
void StageWriter::await_packets_in_flight() {
    if (Clock::now() >= last_write_ + pause_) return;
    const ReleasedLock released(opensm_);
    std::this_thread::sleep_until(last_write_ + pause_);
}

}  // namespace ibweave
