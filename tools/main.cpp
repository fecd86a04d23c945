// Picks the command, and turns errors into exit codes.

#include <csignal>
#include <cstring>
#include <iostream>

#include "support/edit_distance.hpp"
#include "tools/common/arguments.hpp"

namespace ibweave {
namespace {

void add_all(Commands& commands) {
    const auto add = [&](const char* heading, std::initializer_list<AddCommand*> group) {
        commands.heading = heading;
        for (AddCommand* add_one : group) add_one(commands);
    };
    add("Operating a subnet", {add_discover_command, add_check_command, add_report_command,
                               add_trace_command, add_whatif_command});
    add("Running the plugin or the service",
        {add_status_command, add_drain_commands, add_rebalance_command, add_preflight_command,
         add_serve_command, add_jobs_command, add_topology_command, add_groups_command,
         add_join_commands});
    add("Routing offline",
        {add_route_command, add_lids_command, add_replay_command, add_generate_command});
    add("Research",
        {add_simulate_command, add_merge_command, add_schedule_command, add_classify_command,
         add_cubecast_command, add_embed_command, add_reproduce_command});
}

void require_command(const std::string& word, const Commands& commands) {
    if (commands.actions.contains(word)) return;
    const auto distance = [&](const auto& command) { return edit_distance(word, command.first); };
    const auto& nearest = *std::ranges::min_element(commands.actions, {}, distance);
    throw InputError(
        "there is no command {}; {}", quote(word),
        distance(nearest) <= most_typos ? "did you mean " + nearest.first + "?" : "see --help");
}

ExitCode run(int count, const char* const* arguments) {
    Commands commands;
    CLI::App& program = commands.program;
    program.set_version_flag("--version", "ibweave " IBWEAVE_VERSION);
    program.require_subcommand(0, 1);
    add_all(commands);
    if (count > 1 && arguments[1][0] != '-') require_command(arguments[1], commands);
    try {
        program.parse(count, arguments);
    } catch (const CLI::Success& help) {
        program.exit(help);
        return ExitCode::Sound;
    } catch (const CLI::ParseError& error) {
        throw InputError(std::string(error.what()) + "; see --help");
    }
    for (const auto& [name, action] : commands.actions) {
        if (program.got_subcommand(name)) return action();
    }
    throw InputError("choose a command; see --help");
}

ExitCode run_and_report(int count, const char* const* arguments) {
    const bool json = std::count(arguments, arguments + count, std::string_view("--json")) > 0;
    try {
        const ExitCode code = run(count, arguments);
        std::cout.flush();
        return code;
    } catch (const std::exception& error) {
        std::cout.exceptions(std::ios::goodbit);
        if (std::cout.bad()) {
            print_error(std::string("cannot write to standard output: ") + std::strerror(errno),
                        false);
            return ExitCode::BadInput;
        }
        print_error(error.what(), json);
        return dynamic_cast<const InputError*>(&error) != nullptr ? ExitCode::BadInput
                                                                  : ExitCode::Faulty;
    }
}

}  // namespace

}  // namespace ibweave

int main(int count, char** arguments) {
    std::ios::sync_with_stdio(false);
    // A closed pipe or a file size limit then fails the write, which is reported like any other.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    std::cout.exceptions(std::ios::badbit);
    return static_cast<int>(ibweave::run_and_report(count, arguments));
}
