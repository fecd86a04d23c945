#include "service/file_engine_writer.hpp"

#include "service/read_watch.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::chrono::milliseconds time_between_reads{20};
constexpr std::chrono::seconds time_between_roll_calls{1};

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
    has_changes ? load(lfts) : sm_.write(sweep_.fabric(), sweep_.lids(), lfts);
    return true;
}

bool FileEngineWriter::write(const Stage& stage) {
    if (stage.entries.empty()) return true;
    Lfts next = loaded_;
    for (const EntryChange& entry : stage.entries) next.column(entry.lid)[entry.at] = entry.is;
    load(std::move(next));
    return true;
}

void FileEngineWriter::load(Lfts next) {
    sm_.write(sweep_.fabric(), sweep_.lids(), next);
    const Lfts before = std::exchange(loaded_, std::move(next));
    const ReadWatch watch(sm_.lfts_file);
    sm_.reload(sm_port_);
    await_blocks(changed_blocks(before, loaded_, sweep_.lids().highest()),
                 [&] { return watch.has_been_read(); });
    require_going_on(pause_(stage_pause_));
}

/// While the SM sweeps, only the first block is asked for.
void FileEngineWriter::await_blocks(std::vector<LftBlock> blocks,
                                    const std::function<bool()>& is_file_read) {
    const Fabric& fabric = sweep_.fabric();
    const auto deadline = Clock::now() + sm_.load_timeout;
    for (auto roll_call = Clock::now() + time_between_roll_calls; !blocks.empty();) {
        const LftBlock first = blocks.front();
        const std::vector<Lid> lids =
            unloaded_lids(first, scan_.read_lft_blocks(fabric, {&first, 1}).front());
        if (lids.empty()) {
            const std::vector<SmpData> held = scan_.read_lft_blocks(fabric, blocks);
            std::vector<LftBlock> left;
            for (std::size_t index = 1; index < blocks.size(); ++index) {
                if (!unloaded_lids(blocks[index], held[index]).empty())
                    left.push_back(blocks[index]);
            }
            blocks = std::move(left);
        } else if (Clock::now() > deadline) {
            if (!is_file_read()) refuse_unread_file();
            throw RoutingError("the SM has read {}, but after {} s {} does not hold its entries",
                               quote(sm_.lfts_file.string()), sm_.load_timeout.count(),
                               switch_name(fabric, first.at));
        } else if (Clock::now() > roll_call) {
            note_departures(lids);
            roll_call = Clock::now() + time_between_roll_calls;
        } else {
            require_going_on(pause_(time_between_reads));
        }
    }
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

void FileEngineWriter::note_departures(std::span<const Lid> lids) {
    std::vector<EndpointIndex> owners;
    for (const Lid lid : lids) owners.push_back(sweep_.lids().owner(lid));
    for (const EndpointIndex owner : scan_.silent_among(sweep_.fabric(), owners))
        departed_.insert(owner);
}

void FileEngineWriter::refuse_unread_file() const {
    throw RoutingError("after {} s the SM has not read {}: {}", sm_.load_timeout.count(),
                       quote(sm_.lfts_file.string()),
                       sm_.find_obstacle(sm_port_).value_or(
                           "it has to be the master, with routing_engine file, that lfts_file and "
                           "use_ucast_cache FALSE"));
}

}  // namespace ibweave
