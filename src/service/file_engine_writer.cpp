// Gets a stage into the switches by way of the SM.
//
// Idea. The SM tells nothing of its writes, but it reads the file at each sweep, and begins none
// before all its writes have been answered or given up. So a switch that still lacks a block when
// the SM reads the file for the third time has ignored it twice, however slow the SM is.
//
// Invariant. Each switch holds a mix of this stage and the one before.
//
// Cost. One sweep for a stage, and three if a switch ignores it.

#include "service/file_engine_writer.hpp"

#include "service/read_watch.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::chrono::milliseconds time_between_reads{20};
constexpr std::chrono::seconds time_before_asking_again{1};
constexpr int sweeps_for_a_stage = 3;

void require_going_on(bool goes_on) {
    if (!goes_on) throw RoutingError("the service is told to stop");
}

/// In the order in which the SM writes them.
std::vector<LftBlock> changed_blocks(const Lfts& before, const Lfts& after, Lid highest) {
    const std::vector<Port> blank(after.switch_count(), no_port);
    std::set<LftBlock> blocks;
    for (Lid lid{1}; lid <= highest; lid = lid + 1) {
        for_each_difference(before.column_or(lid, blank), after.column(lid), [&](SwitchIndex at) {
            blocks.insert({number(lid) / lft_block_size, at});
        });
    }
    return {blocks.begin(), blocks.end()};
}

}  // namespace

FileEngineWriter::FileEngineWriter(const FileEngine& sm, Guid sm_port, const SubnetScan& scan,
                                   const Sweep& sweep, const Lfts& read,
                                   std::chrono::milliseconds stage_pause, const Pause& pause)
    : sm_(sm),
      sm_port_(sm_port),
      scan_(scan),
      sweep_(sweep),
      loaded_(read.up_to(std::max(read.highest_lid(), sweep.unicast().lfts.highest_lid()))),
      stage_pause_(stage_pause),
      pause_(pause) {}

void FileEngineWriter::restate() {
    sm_.write(sweep_.fabric(), sweep_.lids(), loaded_);
    await_sweep();
}

void FileEngineWriter::await_sweep() {
    const ReadWatch watch(sm_.lfts_file);
    sm_.reload(sm_port_);
    for (const auto deadline = Clock::now() + sm_.load_timeout; !watch.has_been_read();) {
        if (Clock::now() > deadline) refuse_unread_file();
        require_going_on(pause_(time_between_reads));
    }
}

/// The SM loads the file at each of its own sweeps too, so it is written even if nothing changes.
bool FileEngineWriter::write_at_once(bool has_changes) {
    const Lfts& lfts = sweep_.unicast().lfts;
    if (has_changes) return confirm(lfts);
    sm_.write(sweep_.fabric(), sweep_.lids(), lfts);
    return true;
}

bool FileEngineWriter::write(const Stage& stage) {
    if (stage.entries.empty()) return true;
    Lfts next = loaded_;
    for (const EntryChange& entry : stage.entries) next.column(entry.lid)[entry.at] = entry.is;
    return confirm(std::move(next));
}

bool FileEngineWriter::confirm(Lfts next) {
    ignored_ = load(std::move(next));
    if (ignored_.empty()) require_going_on(pause_(stage_pause_));
    return ignored_.empty();
}

std::vector<SwitchIndex> FileEngineWriter::try_out(std::span<const SwitchIndex> switches) {
    const Fabric& fabric = sweep_.fabric();
    const Lfts in_force = loaded_;
    Lfts trial = in_force;
    for (const SwitchIndex at : switches) {
        const Lid own = sweep_.lids().block(fabric.management_endpoint(at)).base;
        Port& entry = trial.column(own)[at];
        entry = entry == management_port ? no_port : management_port;
    }
    IgnoredEntries ignored;
    try {
        ignored = load(std::move(trial));
    } catch (const Error&) {
        sm_.write(fabric, sweep_.lids(), in_force);
        throw;
    }
    ignored.merge(load(in_force));
    std::vector<SwitchIndex> recovered;
    std::ranges::copy_if(switches, std::back_inserter(recovered), [&](SwitchIndex at) {
        return !ignored.contains(fabric.switches()[at].guid);
    });
    return recovered;
}

IgnoredEntries FileEngineWriter::load(Lfts next) {
    sm_.write(sweep_.fabric(), sweep_.lids(), next);
    const Lfts before = std::exchange(loaded_, std::move(next));
    std::vector<LftBlock> blocks = changed_blocks(before, loaded_, sweep_.lids().highest());
    for (int sweeps = 0; sweeps < sweeps_for_a_stage; ++sweeps) {
        await_sweep();
        await_blocks(blocks);
        note_departures(strike_off_loaded(blocks));
        if (blocks.empty()) break;
    }
    return strike_off_loaded(blocks);
}

/// While the SM sweeps, only the first block is asked for.
void FileEngineWriter::await_blocks(std::vector<LftBlock>& blocks) {
    auto deadline = Clock::now() + time_before_asking_again;
    while (!blocks.empty() && Clock::now() < deadline) {
        std::vector first{blocks.front()};
        if (strike_off_loaded(first).empty()) {
            blocks.erase(blocks.begin());
            strike_off_loaded(blocks);
            deadline = Clock::now() + time_before_asking_again;
        } else {
            require_going_on(pause_(time_between_reads));
        }
    }
}

IgnoredEntries FileEngineWriter::strike_off_loaded(std::vector<LftBlock>& blocks) const {
    const std::vector<SmpData> held = scan_.read_lft_blocks(sweep_.fabric(), blocks);
    IgnoredEntries missing;
    std::vector<LftBlock> left;
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        const SwitchIndex at = blocks[index].at;
        const std::vector<Lid> lids = unloaded_lids(blocks[index], held[index]);
        for (const Lid lid : lids)
            missing[sweep_.fabric().switches()[at].guid].emplace_back(lid, loaded_.entry(at, lid));
        if (!lids.empty()) left.push_back(blocks[index]);
    }
    blocks = std::move(left);
    return missing;
}

/// The file has no line for a LID that nobody owns.
std::vector<Lid> FileEngineWriter::unloaded_lids(LftBlock block, const SmpData& held) const {
    std::vector<Lid> lids;
    for (unsigned slot = 0; slot < lft_block_size; ++slot) {
        const auto lid = static_cast<Lid>(block.index * lft_block_size + slot);
        const EndpointIndex owner = sweep_.lids().owner(lid);
        const Port port{held[slot]};
        if (owner != no_index && port != loaded_.entry(block.at, lid) &&
            (port != no_port || !departed_.contains(owner)))
            lids.push_back(lid);
    }
    return lids;
}

void FileEngineWriter::note_departures(const IgnoredEntries& missing) {
    std::set<EndpointIndex> owners;
    for (const auto& [guid, entries] : missing) {
        for (const auto& [lid, port] : entries) owners.insert(sweep_.lids().owner(lid));
    }
    for (const EndpointIndex owner :
         scan_.silent_among(sweep_.fabric(), std::vector(owners.begin(), owners.end())))
        departed_.insert(owner);
}

void FileEngineWriter::refuse_unread_file() const {
    throw RoutingError(
        "after {} s the SM has not read {}: it has to be the master, with routing_engine file, "
        "that lfts_file and use_ucast_cache FALSE",
        sm_.load_timeout.count(), quote(sm_.lfts_file.string()));
}

}  // namespace ibweave
