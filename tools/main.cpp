// Picks the command, and turns errors into exit codes.

#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <iostream>
#include <numeric>

#include "tools/common/arguments.hpp"

namespace ibweave {

// Each is defined in the file of its name.
using CommandMaker = Command(CLI::App& program);
CommandMaker discover_command, check_command, report_command, trace_command, whatif_command,
    route_command, lids_command, replay_command, generate_command, simulate_command, merge_command,
    schedule_command, classify_command, cubecast_command, embed_command, reproduce_command;

namespace {

std::vector<Command> add_commands(CLI::App& program) {
    std::vector<Command> commands;
    const auto add = [&](const char* heading, std::initializer_list<CommandMaker*> makers) {
        for (CommandMaker* make : makers)
            commands.emplace_back(make(program)).arguments.group(heading);
    };
    add("Operating a subnet",
        {discover_command, check_command, report_command, trace_command, whatif_command});
    add("Routing offline", {route_command, lids_command, replay_command, generate_command});
    add("Research", {simulate_command, merge_command, schedule_command, classify_command,
                     cubecast_command, embed_command, reproduce_command});
    return commands;
}

/// The letters to insert, delete or replace to turn one word into the other.
std::size_t edit_distance(std::string_view one, std::string_view other) {
    std::vector<std::size_t> row(other.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : one) {
        std::size_t diagonal = row[0]++;
        for (std::size_t at = 0; at < other.size(); ++at) {
            const std::size_t replaced = diagonal + (letter == other[at] ? 0 : 1);
            diagonal =
                std::exchange(row[at + 1], std::min({replaced, row[at] + 1, row[at + 1] + 1}));
        }
    }
    return row.back();
}

void require_command(std::string_view word, std::span<const Command> commands) {
    constexpr std::size_t most_typos = 2;
    const auto distance = [&](const Command& command) {
        return edit_distance(word, command.arguments.get_name());
    };
    const Command& nearest = *std::ranges::min_element(commands, {}, distance);
    if (distance(nearest) == 0) return;
    throw InputError(fmt::format("there is no command {}; {}", quote(word),
                                 distance(nearest) <= most_typos
                                     ? fmt::format("did you mean {}?", nearest.arguments.get_name())
                                     : "see --help"));
}

ExitCode run(int count, const char* const* arguments) {
    CLI::App program("Routes InfiniBand fabrics and proves the tables sound.", "ibweave");
    program.set_version_flag("--version", "ibweave " IBWEAVE_VERSION);
    program.require_subcommand(0, 1);
    const std::vector<Command> commands = add_commands(program);
    if (count > 1 && arguments[1][0] != '-') require_command(arguments[1], commands);
    try {
        program.parse(count, arguments);
    } catch (const CLI::Success& help) {
        program.exit(help);
        return ExitCode::Sound;
    } catch (const CLI::ParseError& error) {
        throw InputError(std::string(error.what()) + "; see --help");
    }
    for (const auto& [command, action] : commands) {
        if (command.parsed()) return action();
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
