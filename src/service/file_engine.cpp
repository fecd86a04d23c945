#include "service/file_engine.hpp"

#include <sys/wait.h>

#include <csignal>
#include <fstream>

#include "formats/tables/lft_dump.hpp"
#include "formats/text/output_directory.hpp"
#include "formats/text/scanner.hpp"
#include "service/opensm_process.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

/// Switches that are cut off from the SM go on forwarding, and it would clear them when they
/// return. No route leads to them until the next change, so their old tables close no loop with the
/// new.
void copy_tables_of_absent_switches(std::ifstream earlier, const Fabric& fabric,
                                    std::ostream& output) {
    bool is_kept = false;
    for (std::string line; std::getline(earlier, line);) {
        if (Scanner heading(line); heading.take("Unicast lids"))
            is_kept = heading.take(by_port_guid) && heading.skip_past(" guid ") &&
                      !fabric.find_switch(Guid{heading.hexadecimal().value_or(0)});
        if (is_kept) output << line << '\n';
    }
}

void run_reload_command(const std::string& command) {
    if (const int result = std::system(command.c_str()); result != 0)
        throw RoutingError("the command {} has failed with status {}", quote(command),
                           WIFEXITED(result) ? WEXITSTATUS(result) : 128 + WTERMSIG(result));
}

}  // namespace

void FileEngine::write(const Fabric& fabric, const LidMap& lids, const Lfts& lfts) const {
    const std::filesystem::path file = absolute(lfts_file);
    const auto fill = [&](std::ostream& output) {
        write_lfts_file(output, fabric, lids, lfts);
        copy_tables_of_absent_switches(std::ifstream(file), fabric, output);
    };
    write_file(file.parent_path(), {file.filename(), fill});
}

void FileEngine::reload(Guid sm_port) const {
    if (!reload_command.empty()) return run_reload_command(reload_command);
    const std::vector<OpenSmProcess> processes = find_opensm(lfts_file, sm_port);
    if (processes.empty())
        throw RoutingError(
            "no opensm of this host runs on the master's port {} with the lfts_file {}; set that, "
            "or give --reload",
            to_string(sm_port), quote(absolute(lfts_file).string()));
    for (const OpenSmProcess& process : processes) {
        if (kill(process.id, SIGHUP) != 0)
            throw RoutingError("cannot signal opensm, process {}: {}", process.id,
                               std::strerror(errno));
    }
}

void FileEngine::require_no_obstacle(Guid sm_port) const {
    for (const OpenSmProcess& process : find_opensm(lfts_file, sm_port)) {
        if (!process.has_file_engine)
            throw RoutingError(
                "the SM's routing_engine does not name file; set routing_engine file, and restart "
                "the SM");
        if (process.uses_ucast_cache)
            throw RoutingError(
                "with use_ucast_cache the SM does not load the file at a SIGHUP; set "
                "use_ucast_cache FALSE, and restart the SM");
    }
}

}  // namespace ibweave
