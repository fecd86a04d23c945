#include <unistd.h>

#include <cstdio>
#include <sstream>

#include "control/options.hpp"
#include "formats/config/opensm_conf.hpp"
#include "formats/config/policy_file.hpp"
#include "formats/text/line_reader.hpp"
#include "tools/common/arguments.hpp"

namespace ibweave {

namespace {

struct PreflightOptions {
    std::string conf = "/etc/opensm/opensm.conf";
    std::string opensm = "/usr/sbin/opensm";
    std::string engines;
};

using Problems = std::vector<std::string>;

bool lists_ibweave(std::string list) {
    std::ranges::replace(list, ',', ' ');
    std::istringstream words(list);
    return std::count(std::istream_iterator<std::string>(words), {}, "ibweave") > 0;
}

/// With --version, OpenSM opens no port. The loader still binds each of the library's symbols to
/// it.
std::vector<std::string> lines_of_trial_load(const std::string& opensm) {
    setenv("IBWEAVE_PREFLIGHT", opensm.c_str(), 1);
    const std::unique_ptr<FILE, int (*)(FILE*)> pipe(
        popen(R"(LD_PRELOAD="$LD_PRELOAD libibweave.so" LD_BIND_NOW=1 )"
              R"(exec "$IBWEAVE_PREFLIGHT" -F /dev/null --version 2>&1)",
              "r"),
        pclose);
    std::vector<std::string> lines;
    for (std::array<char, 1024> line{};
         pipe && fgets(line.data(), line.size(), pipe.get()) != nullptr;)
        lines.emplace_back(line.data(), std::strcspn(line.data(), "\n"));
    return lines;
}

void check_library(const std::string& opensm, Problems& problems) {
    constexpr std::string_view answer = "ibweave fits ";
    const std::vector<std::string> lines = lines_of_trial_load(opensm);
    const auto line_with = [&](std::string_view start) {
        const auto found = std::ranges::find_if(
            lines, [&](const std::string& line) { return line.starts_with(start); });
        return found != lines.end() ? *found : "";
    };
    const std::string fitted = line_with(answer).erase(0, answer.size());
    const std::string version = line_with("OpenSM ");
    if (fitted.empty() || version.empty())
        problems.push_back(fmt::format("libibweave.so does not load in {}: {}", quote(opensm),
                                       lines.empty() ? "it has crashed" : escape(lines.front())));
    else if (fitted != version)
        problems.push_back(fmt::format("libibweave.so is built for {}, and this is {}; rebuild it",
                                       escape(fitted), escape(version)));
}

void check_options(const std::string& text, Problems& problems) {
    const LiveOptions options = parse_plugin_options(
        text, [&](Notice, const std::string& message) { problems.push_back(message); });
    try {
        if (!options.policy_file.empty()) read_file(options.policy_file, read_policy);
    } catch (const InputError& error) {
        problems.push_back(fmt::format("the policy is refused: {}", error.what()));
    }
    try {
        // The scheduler may not have written it yet.
        if (std::filesystem::exists(options.jobs_file)) read_file(options.jobs_file, read_jobs);
    } catch (const InputError& error) {
        print_warning(fmt::format("the jobs are refused: {}", error.what()));
    }
}

ExitCode preflight(const PreflightOptions& options) {
    // OpenSM runs without one too.
    const bool has_none =
        options.conf == PreflightOptions().conf && !std::filesystem::exists(options.conf);
    OpenSmConf conf = has_none ? OpenSmConf() : read_file(options.conf, read_opensm_conf);
    const bool is_loaded = lists_ibweave(conf["event_plugin_name"]);
    const bool is_named =
        lists_ibweave(options.engines.empty() ? conf["routing_engine"] : options.engines);
    if (!is_named) {
        print("routing_engine does not name ibweave, so there is nothing to check\n");
        return ExitCode::Sound;
    }
    Problems problems;
    if (!is_loaded)
        problems.emplace_back("routing_engine names ibweave, but event_plugin_name does not");
    check_library(options.opensm, problems);
    check_options(conf["event_plugin_options"], problems);
    for (const std::string& problem : problems) print_error(problem, false);
    if (!problems.empty()) return ExitCode::Faulty;
    print("the library loads, and its options and policy are good\n");
    return ExitCode::Sound;
}

}  // namespace

void add_preflight_command(Commands& commands) {
    auto [command, options] = commands.add(preflight, "preflight",
                                           "Check before a restart that OpenSM can run the plugin");
    add_text(command, "-F,--config", options.conf, "FILE", "Default: " + options.conf);
    add_text(command, "-R,--routing-engine", options.engines, "LIST",
             "If OpenSM's command line has it");
    add_text(command, "--opensm", options.opensm, "FILE",
             "The program. Default: " + options.opensm);
}

}  // namespace ibweave
