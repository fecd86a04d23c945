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

void FileEngineWriter::write_stages(Lfts held) const {
    const Lfts& wanted = subnet.unicast().lfts;
    if (subnet.stages().empty()) {
        // The SM loads the file at each of its own sweeps too.
        write_file(wanted);
        return;
    }
    if (subnet.chosen().update->is_at_once) {
        load(held, wanted);
        return;
    }
    held = held.up_to(std::max(held.highest_lid(), wanted.highest_lid()));
    for (const Stage& stage : subnet.stages()) {
        if (stage.entries.empty()) continue;
        Lfts next = held;
        for (const EntryChange& entry : stage.entries) next.column(entry.lid)[entry.at] = entry.is;
        load(held, next);
        held = std::move(next);
    }
}

void FileEngineWriter::write_file(const Lfts& lfts) const {
    const std::filesystem::path file = absolute(sm.lfts_file);
    const auto write = [&](std::ostream& output) {
        write_lft_dump(output, subnet.fabric(), subnet.lids(), lfts, true);
        copy_tables_of_absent_switches(std::ifstream(file), subnet.fabric(), output);
    };
    ibweave::write_file(file.parent_path(), {file.filename(), write});
}

void FileEngineWriter::load(const Lfts& before, const Lfts& after) const {
    write_file(after);
    if (const int result = std::system(sm.reload_command.c_str()); result != 0)
        throw RoutingError("the command {} has failed with status {}", quote(sm.reload_command),
                           WIFEXITED(result) ? WEXITSTATUS(result) : 128 + WTERMSIG(result));
    const std::vector<Port> blank(after.switch_count(), no_port);
    std::set<std::pair<unsigned, SwitchIndex>> blocks;
    for (Lid lid{1}; lid <= subnet.lids().highest(); lid = lid + 1) {
        for_each_difference(before.column_or(lid, blank), after.column(lid), [&](SwitchIndex at) {
            blocks.emplace(number(lid) / lft_block_size, at);
        });
    }
    const auto deadline = std::chrono::steady_clock::now() + sm.load_timeout;
    for (const auto& [block, at] : blocks) await_block(after, at, block, deadline);
    require_going_on(pause(stage_pause));
}

/// The file has no line for a LID that nobody owns.
void FileEngineWriter::await_block(const Lfts& lfts, SwitchIndex at, unsigned block,
                                   std::chrono::steady_clock::time_point deadline) const {
    const auto is_loaded = [&] {
        Lid lid = static_cast<Lid>(block * lft_block_size);
        for (const std::uint8_t port : scan.read_lft_block(subnet.fabric().switches()[at], block)) {
            if (subnet.lids().owner(lid) != no_index && Port{port} != lfts.entry(at, lid))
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
                sm.load_timeout.count(), switch_name(subnet.fabric(), at),
                quote(sm.lfts_file.string()));
        require_going_on(pause(time_between_reads));
    }
}

}  // namespace ibweave
