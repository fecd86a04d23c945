// Picks the command, and turns errors into exit codes.

#include "output.hpp"
#include "routing_arguments.hpp"
#include "simulator_arguments.hpp"
#include "support/errors.hpp"
#include "thesis_arguments.hpp"

#include <CLI/CLI.hpp>

#include <csignal>
#include <cstring>
#include <iostream>

namespace ibweave {

namespace {

template <typename Options>
std::pair<CLI::App*, std::function<ExitCode()>> offer(CLI::App& program,
                                                      ExitCode (*action)(const Options&)) {
    const auto options = std::make_shared<Options>();
    return {define(program, *options), [options, action] { return action(*options); }};
}

ExitCode run(int count, const char* const* arguments) {
    CLI::App program("Routes InfiniBand fabrics and proves the tables sound.", "ibweave");
    program.set_version_flag("--version", "ibweave " IBWEAVE_VERSION);
    program.require_subcommand(0, 1);
    const std::array commands{offer(program, discover),        offer(program, generate),
                              offer(program, route),           offer(program, check),
                              offer(program, write_report),    offer(program, trace),
                              offer(program, list_lids),       offer(program, replay),
                              offer(program, whatif),          offer(program, run_simulations),
                              offer(program, merge),           offer(program, make_schedule),
                              offer(program, classify_fabric), offer(program, cubecast),
                              offer(program, embed),           offer(program, reproduce)};
    try {
        program.parse(count, arguments);
    } catch (const CLI::Success& help) {
        program.exit(help);
        return ExitCode::Sound;
    } catch (const CLI::ParseError& error) {
        throw InputError(std::string(error.what()) + "; see --help");
    }
    for (const auto& [command, action] : commands) {
        if (command->parsed()) return action();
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
