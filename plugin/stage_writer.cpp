#include "plugin/stage_writer.hpp"

#include <fmt/format.h>

#include <thread>

#include "plugin/lft_blocks.hpp"
#include "plugin/live_fabric.hpp"
#include "plugin/mft_blocks.hpp"
#include "support/errors.hpp"

namespace ibweave {

StageWriter::StageWriter(osm_opensm_t& opensm, Courier& courier, const Rollout& rollout, Pace pace,
                         bool are_to_be_activated, Log log)
    : opensm_(opensm),
      courier_(courier),
      fabric_(rollout.sweep().fabric()),
      pace_(pace),
      log_(std::move(log)),
      leaves_lfts_to_opensm_(
          !rollout.update() ||
          (rollout.stages().empty() && !are_to_be_activated && !rollout.sweep().scene().read)),
      lfts_(fabric_.switch_count()) {
    for (const Switch& node : fabric_.switches())
        switches_.push_back(find_live_switch(opensm_.subn, node.guid));
    const std::span<const Stage> stages = rollout.stages();
    for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
        for (const EntryChange& entry : stage->entries) set_entry(entry, entry.was);
    }
}

bool StageWriter::write_at_once(bool has_changes) {
    if (leaves_lfts_to_opensm_) return true;
    if (has_changes) await_packets_in_flight();
    return confirm({Attribute::Lft});
}

bool StageWriter::write(const Stage& stage) {
    await_packets_in_flight();
    for (const EntryChange& entry : stage.entries) set_entry(entry, entry.is);
    set_trees(stage.trees);
    return confirm({Attribute::Lft, Attribute::Mft});
}

bool StageWriter::confirm(std::initializer_list<Attribute> tables) {
    if (osm_exit_flag != 0) outcome_ = Courier::Outcome::Interrupted;
    if (outcome_ != Courier::Outcome::Confirmed) return false;
    if (Smps queue = writes_due(tables); !queue.empty()) {
        outcome_ = courier_.deliver(std::move(queue));
        pace_.last_write = Clock::now();
    }
    return outcome_ == Courier::Outcome::Confirmed;
}

bool StageWriter::confirm_tops() {
    for (const osm_switch_t* live : switches_) {
        if (live == nullptr || has_due_top(*live)) continue;
        SwitchRecord& record = courier_.record_of(*live);
        if (record.ignores(Attribute::Lft)) continue;
        if (courier_.is_insistent) record.ignored.insert(Attribute::Lft);
        outcome_ =
            courier_.is_insistent ? Courier::Outcome::SomeAreSick : Courier::Outcome::Interrupted;
    }
    return outcome_ == Courier::Outcome::Confirmed;
}

void StageWriter::note_opensms_writes(Attribute table) {
    pace_.last_write = Clock::now();
    courier_.take_for_sent(writes_due({table}));
    // What was lost may have been a repetition, and OpenSM does not say whose.
    if (opensm_.subn.subnet_initialization_error == 0) return;
    for (const osm_switch_t* live : switches_) {
        if (live != nullptr && (table == Attribute::Lft || live->mcast_tbl.max_block_in_use >= 0))
            courier_.record_of(*live).doubt({table});
    }
}

Smps StageWriter::writes_due(std::initializer_list<Attribute> tables) const {
    Smps queue;
    for (SwitchIndex at = 0; at < switches_.size(); ++at) {
        if (switches_[at] == nullptr) continue;
        osm_switch_t& live = *switches_[at];
        const SwitchRecord& record = courier_.record_of(live);
        const auto is_due = [&](Attribute table) {
            return std::ranges::count(tables, table) > 0 && !record.ignores(table);
        };
        if (is_due(Attribute::Lft))
            write_lft(live, record, lfts_[at].empty() ? live.new_lft : lfts_[at].data(), queue);
        if (is_due(Attribute::Mft)) write_mft(live, record, queue);
        for (const auto& [id, content] : record.unconfirmed) {
            if (id.attribute == Attribute::Sl2Vl && is_due(Attribute::Sl2Vl))
                queue.push_back({&live, id, content});
        }
    }
    return queue;
}

/// A LID beyond a switch's table is blank in every stage.
void StageWriter::set_entry(const EntryChange& entry, Port port) {
    const osm_switch_t* live = switches_[entry.at];
    if (live == nullptr || number(entry.lid) >= live->lft_size) return;
    std::vector<std::uint8_t>& lft = lfts_[entry.at];
    if (lft.empty()) lft.assign(live->new_lft, live->new_lft + live->lft_size);
    lft[number(entry.lid)] = static_cast<std::uint8_t>(port);
}

void StageWriter::set_trees(const Mfts& trees) {
    for (const auto& [lid, tree] : trees) {
        clear_tree(opensm_.subn, lid);
        try {
            install_tree(opensm_.subn, courier_.records, fabric_, lid, tree);
        } catch (const RoutingError& error) {
            log_(Notice::RefusedGroup, fmt::format("refused to route a group: {}", error.what()));
        }
    }
}

void StageWriter::await_packets_in_flight() {
    if (Clock::now() >= pace_.last_write + pace_.pause) return;
    const ReleasedLock released(opensm_);
    std::this_thread::sleep_until(pace_.last_write + pace_.pause);
}

}  // namespace ibweave
