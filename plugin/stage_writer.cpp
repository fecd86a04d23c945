#include "plugin/stage_writer.hpp"

#include "plugin/lft_blocks.hpp"
#include "plugin/live_fabric.hpp"
#include "plugin/mft_blocks.hpp"

namespace ibweave {

StageWriter::StageWriter(LiveSubnet& live, const Rollout& rollout, bool are_to_be_activated)
    : live_(live),
      rollout_(rollout),
      leaves_lfts_to_opensm_(
          !rollout.update() ||
          (rollout.stages().empty() && !are_to_be_activated && !rollout.sweep().scene().read)),
      lfts_(rollout.sweep().fabric().switch_count()) {
    for (const Switch& node : rollout.sweep().fabric().switches())
        switches_.push_back(find_live_switch(live.opensm.subn, node.guid));
    const std::span<const Stage> stages = rollout.stages();
    for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
        for (const EntryChange& entry : stage->entries) set_entry(entry, entry.was);
    }
}

bool StageWriter::write_at_once(bool has_changes) {
    if (leaves_lfts_to_opensm_) return true;
    if (has_changes) live_.sleep_until(live_.pacer.due_in_a_hurry());
    return confirm({Attribute::Lft});
}

bool StageWriter::write(const Stage& stage) {
    using Clock = std::chrono::steady_clock;
    Pacer& pacer = live_.pacer;
    const Pacer::Time when =
        patience == Patience::Hurries ? pacer.due_in_a_hurry() : pacer.due(rollout_, Clock::now());
    if (patience == Patience::PutsOff && when > Clock::now() + shortest_stage_pause) {
        due = when;
        return false;
    }
    live_.sleep_until(when);
    for (const EntryChange& entry : stage.entries) set_entry(entry, entry.is);
    live_.trees.install(rollout_.sweep().fabric(), stage.trees);
    const bool is_confirmed = confirm({Attribute::Lft, Attribute::Mft});
    pacer.note_stage(rollout_, Clock::now());
    return is_confirmed;
}

bool StageWriter::confirm(std::initializer_list<Attribute> tables) {
    if (osm_exit_flag != 0) outcome_ = Courier::Outcome::Interrupted;
    if (outcome_ != Courier::Outcome::Confirmed) return false;
    if (Smps queue = writes_due(tables); !queue.empty()) {
        outcome_ = courier_.deliver(std::move(queue));
        live_.pacer.note_write(std::chrono::steady_clock::now());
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
    live_.pacer.note_write(std::chrono::steady_clock::now());
    courier_.take_for_sent(writes_due({table}));
    // What was lost may have been a repetition, and OpenSM does not say whose.
    if (live_.opensm.subn.subnet_initialization_error == 0) return;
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

}  // namespace ibweave
