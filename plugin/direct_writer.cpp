#include "plugin/direct_writer.hpp"

#include "plugin/live_fabric.hpp"
#include "plugin/mft_blocks.hpp"
#include "plugin/smp_queue.hpp"
#include "update/write_order.hpp"

namespace ibweave {

bool DirectWriter::write(const Stage& stage) {
    using Clock = std::chrono::steady_clock;
    Pacer& pacer = live_.pacer;
    const Pacer::Time when =
        is_in_a_hurry ? pacer.due_in_a_hurry() : pacer.due(rollout_, Clock::now());
    if (!is_in_a_hurry && when > Clock::now() + shortest_stage_pause) {
        due = when;
        return false;
    }
    live_.sleep_until(when);
    bool is_confirmed = write_lfts(stage);
    if (is_confirmed && !stage.trees.empty()) {
        live_.trees.install(fabric_, stage.trees);
        MftBlocks blocks;
        for (const auto& [lid, tree] : stage.trees) blocks.emplace(no_index, mft_block_of(lid));
        is_confirmed = write_mfts(blocks);
    }
    pacer.note_write(Clock::now());
    pacer.note_stage(rollout_, Clock::now());
    return is_confirmed;
}

bool DirectWriter::write_lfts(const Stage& stage) {
    const LidMap& lids = rollout_.sweep().lids();
    for (const Wave& wave : order_writes(fabric_, lids, rollout_.lfts_now(), stage.entries)) {
        std::vector<Errand> errands;
        for (const auto& [at, block, entries] : wave) {
            const osm_switch_t* live = switch_that_takes(Attribute::Lft, at);
            if (live == nullptr && !was_sick(at)) return fail_for(at);
            // A LID beyond a switch's table is blank in every stage.
            if (live == nullptr || block * lft_block_size >= live->lft_size) continue;
            const BlockId id{Attribute::Lft, block};
            const Block* held = live_.courier.record_of(*live).confirmed(id);
            Block content = held != nullptr ? *held : blank_lft_block();
            for (const EntryChange& entry : entries)
                content[number(entry.lid) % lft_block_size] = static_cast<std::uint8_t>(entry.is);
            errands.push_back({at, id, content});
        }
        if (!messenger_.deliver(errands)) return false;
    }
    return true;
}

bool DirectWriter::write_mfts(const MftBlocks& blocks) {
    // Its writes have older masks, and would land after these.
    if (has_mft_writes_queued(live_.opensm)) {
        failure_ = "OpenSM is writing the MFTs itself";
        return false;
    }
    SwitchIndex lost = no_index;
    std::vector<Errand> errands;
    std::vector<SwitchIndex> written;
    const auto add = [&](SwitchIndex at, unsigned block) {
        osm_switch_t* live = switch_that_takes(Attribute::Mft, at);
        if (live == nullptr && !was_sick(at)) lost = at;
        Smps writes;
        if (live != nullptr) write_mft_block(*live, live_.courier.record_of(*live), block, writes);
        for (const Smp& write : writes) errands.push_back({at, write.id, write.content});
        if (!writes.empty()) written.push_back(at);
    };
    for (const auto& [owner, block] : blocks) {
        if (owner != no_index && !blocks.contains({no_index, block})) add(owner, block);
        for (SwitchIndex at = 0; owner == no_index && at < fabric_.switch_count(); ++at)
            add(at, block);
    }
    if (lost != no_index) return fail_for(lost);
    sort_and_drop_repeats(written);
    if (messenger_.deliver(errands)) return raise_tops(written);
    // The next sweep has to see to those too that were not sent.
    for (const Errand& errand : errands)
        live_.courier.records[fabric_.switches()[errand.to].guid].note_sent(errand.id,
                                                                            *errand.content);
    return false;
}

bool DirectWriter::raise_tops() {
    return raise_tops(indices(fabric_.switch_count()));
}

bool DirectWriter::raise_tops(std::span<const SwitchIndex> switches) {
    std::vector<Errand> errands;
    for (const SwitchIndex at : switches) {
        const osm_switch_t* live = switch_that_takes(Attribute::Mft, at);
        if (live == nullptr) continue;
        const std::optional<Block> info = with_due_mft_top(live_.opensm.subn, *live);
        bool& has_refused = live_.courier.record_of(*live).has_refused_mft_top;
        has_refused &= info.has_value();
        if (info && !has_refused) errands.push_back({at, {Attribute::SwitchInfo}, info});
    }
    const Messenger::Answers answers = messenger_.send(errands);
    for (std::size_t index = 0; index < errands.size(); ++index) {
        osm_switch_t* live = switch_that_takes(Attribute::Mft, errands[index].to);
        if (live != nullptr && answers[index]) note_mft_top(*live, *answers[index]);
        if (answers[index]) continue;
        if (live != nullptr && messenger_.dead_links().empty())
            live_.courier.record_of(*live).has_refused_mft_top = true;
        return false;
    }
    return true;
}

bool DirectWriter::read_back() {
    std::vector<Errand> errands;
    for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at) {
        const SwitchRecord& record = live_.courier.records.at(fabric_.switches()[at].guid);
        for (const auto& [id, content] : record.unconfirmed) {
            if (id.attribute != Attribute::Sl2Vl &&
                switch_that_takes(id.attribute, at) != nullptr && messenger_.route_to(at))
                errands.push_back({at, id});
        }
    }
    return messenger_.deliver(errands);
}

std::string DirectWriter::failure() const {
    return failure_.empty() ? messenger_.failure() : failure_;
}

bool DirectWriter::was_sick(SwitchIndex at) const {
    const ReadTables* read = rollout_.sweep().scene().read.get();
    return read != nullptr && find_sick(read->sick, at) != nullptr;
}

/// A discovery has found it sick or silent since the stages were proven.
bool DirectWriter::fail_for(SwitchIndex at) {
    failure_ = fmt::format("switch {} no longer takes its tables", switch_name(fabric_, at));
    return false;
}

osm_switch_t* DirectWriter::switch_that_takes(Attribute table, SwitchIndex at) const {
    osm_switch_t* live = find_live_switch(live_.opensm.subn, fabric_.switches()[at].guid);
    return live != nullptr && !live_.courier.record_of(*live).ignores(table) ? live : nullptr;
}

}  // namespace ibweave
