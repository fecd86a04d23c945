#include "service/file_engine_writer.hpp"

#include <sys/wait.h>

#include <fstream>
#include <set>

#include "formats/tables/lft_dump.hpp"
#include "formats/text/output_directory.hpp"
#include "formats/text/scanner.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::chrono::milliseconds time_between_reads{20};

void require_going_on(bool goes_on) {
    if (!goes_on) throw RoutingError("the service is told to stop");
}

/// Switches that are cut off from the SM go on forwarding, and it would clear them when they
/// return. No route leads to them until the next change, so their old tables close no loop with the
/// new.
void copy_tables_of_absent_switches(std::ifstream earlier, const Fabric& fabric,
                                    std::ostream& output) {
    bool is_absent = false;
    for (std::string line; std::getline(earlier, line);) {
        if (Scanner heading(line); heading.take("Unicast lids") && heading.skip_past(" guid "))
            is_absent = !fabric.find_switch(Guid{heading.hexadecimal().value_or(0)});
        if (is_absent) output << line << '\n';
    }
}

}  // namespace

FileEngineWriter::FileEngineWriter(const FileEngine& sm, const SubnetScan& scan, const Sweep& sweep,
                                   const Lfts& read, std::chrono::milliseconds stage_pause,
                                   const Pause& pause)
    : sm_(sm),
      scan_(scan),
      sweep_(sweep),
      loaded_(read.up_to(std::max(read.highest_lid(), sweep.unicast().lfts.highest_lid()))),
      stage_pause_(stage_pause),
      pause_(pause) {}

/// The SM loads the file at each of its own sweeps too, so it is written even if nothing changes.
bool FileEngineWriter::write_at_once(bool has_changes) {
    has_changes ? load(sweep_.unicast().lfts) : write_file(sweep_.unicast().lfts);
    return true;
}

bool FileEngineWriter::write(const Stage& stage) {
    if (stage.entries.empty()) return true;
    Lfts next = loaded_;
    for (const EntryChange& entry : stage.entries) next.column(entry.lid)[entry.at] = entry.is;
    load(std::move(next));
    return true;
}

void FileEngineWriter::write_file(const Lfts& lfts) const {
    const std::filesystem::path file = absolute(sm_.lfts_file);
    const auto write = [&](std::ostream& output) {
        write_lft_dump(output, sweep_.fabric(), sweep_.lids(), lfts, true);
        copy_tables_of_absent_switches(std::ifstream(file), sweep_.fabric(), output);
    };
    ibweave::write_file(file.parent_path(), {file.filename(), write});
}

void FileEngineWriter::load(Lfts next) {
    write_file(next);
    const Lfts before = std::exchange(loaded_, std::move(next));
    if (const int result = std::system(sm_.reload_command.c_str()); result != 0)
        throw RoutingError("the command {} has failed with status {}", quote(sm_.reload_command),
                           WIFEXITED(result) ? WEXITSTATUS(result) : 128 + WTERMSIG(result));
    const std::vector<Port> blank(loaded_.switch_count(), no_port);
    std::set<std::pair<unsigned, SwitchIndex>> blocks;
    for (Lid lid{1}; lid <= sweep_.lids().highest(); lid = lid + 1) {
        for_each_difference(before.column_or(lid, blank), loaded_.column(lid), [&](SwitchIndex at) {
            blocks.emplace(number(lid) / lft_block_size, at);
        });
    }
    const auto deadline = std::chrono::steady_clock::now() + sm_.load_timeout;
    for (const auto& [block, at] : blocks) await_block(at, block, deadline);
    require_going_on(pause_(stage_pause_));
}

/// The file has no line for a LID that nobody owns.
void FileEngineWriter::await_block(SwitchIndex at, unsigned block,
                                   std::chrono::steady_clock::time_point deadline) const {
    const auto is_loaded = [&] {
        Lid lid = static_cast<Lid>(block * lft_block_size);
        for (const std::uint8_t port :
             scan_.read_lft_block(sweep_.fabric().switches()[at], block)) {
            if (sweep_.lids().owner(lid) != no_index && Port{port} != loaded_.entry(at, lid))
                return false;
            lid = lid + 1;
        }
        return true;
    };
    while (!is_loaded()) {
        if (std::chrono::steady_clock::now() > deadline)
            throw RoutingError(
                "after {} s, {} does not hold the entries of {}; the SM has to run the file "
                "engine on that file",
                sm_.load_timeout.count(), switch_name(sweep_.fabric(), at),
                quote(sm_.lfts_file.string()));
        require_going_on(pause_(time_between_reads));
    }
}

}  // namespace ibweave
