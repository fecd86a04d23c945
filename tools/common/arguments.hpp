// How a subcommand is made, and the options that several share.

#pragma once

#include <CLI/CLI.hpp>

#include <string>

#include "formats/config/jobs_file.hpp"
#include "formats/text/line_reader.hpp"
#include "support/text.hpp"
#include "tables/vl_assignment.hpp"
#include "tools/common/emulation.hpp"
#include "tools/common/sweep_output.hpp"

namespace ibweave {

struct Commands {
    /// Returns the new subcommand, and the options to bind its arguments to. `action` prints the
    /// result, and throws InputError or RoutingError if there is none.
    template <typename Options>
    std::pair<CLI::App&, Options&> add(ExitCode (*action)(const Options&), const std::string& name,
                                       const std::string& summary) {
        const auto options = std::make_shared<Options>();
        actions[name] = [options, action] { return action(*options); };
        return {*program.add_subcommand(name, summary)->group(heading), *options};
    }

    CLI::App program{"Routes InfiniBand fabrics and proves the tables sound.", "ibweave"};
    std::string heading;  ///< In the help, of the commands that are added next.
    std::map<std::string, std::function<ExitCode()>> actions;
};

/// An unset shell variable must not quietly turn an option off.
inline CLI::Option* add_text(CLI::App& command, const std::string& name, std::string& value,
                             const std::string& type, const std::string& help) {
    return command.add_option(name, value, help)
        ->type_name(type)
        ->check([](const std::string& text) { return text.empty() ? "the value is empty" : ""; });
}

template <typename Number>
void assign(Number& value, std::uint64_t parsed) {
    value = static_cast<Number>(parsed);
}

template <typename Number>
void assign(std::optional<Number>& value, std::uint64_t parsed) {
    value = static_cast<Number>(parsed);
}

template <typename Value>
CLI::Option* add_number(CLI::App& command, const std::string& name, Value& value,
                        std::uint64_t least, std::uint64_t most, const std::string& help) {
    const auto parse =
        [&value, least, most, names = CLI::detail::find_and_replace(name, ",", " or ")](
            const std::string& text) { assign(value, parse_count(text, names, least, most)); };
    return command.add_option_function<std::string>(name, parse, help)->type_name("N");
}

template <typename Value>
CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<Value>& values,
                      const std::string& type, const std::string& help) {
    return command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

template <typename Value>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Value& value,
                        const std::map<std::string, Value>& choices, const std::string& help) {
    return command
        .add_option_function<std::string>(
            name, [&value, choices](const std::string& word) { value = choices.at(word); }, help)
        ->check(CLI::IsMember(choices));
}

inline void add_json(CLI::App& command, bool& json) {
    command.add_flag("--json", json, "Print one JSON object");
}

inline void add_threads(CLI::App& command, unsigned& threads) {
    add_number(command, "--threads", threads, 1U, most_threads,
               "Default: one for each processor, up to 16");
}

inline CLI::Option* add_seed(CLI::App& command, std::uint64_t& seed, const std::string& help) {
    return add_number(command, "--seed", seed, 0, ~std::uint64_t{0}, help);
}

inline CLI::Option* add_table_output(CLI::App& command, std::string& directory, bool& compact,
                                     const std::string& help) {
    auto* out = add_text(command, "--out", directory, "DIR", help);
    command.add_flag("--compact", compact, "Name each LID's owner in the first table only")
        ->needs(out);
    return out;
}

inline void add_site_files(CLI::App& command, FabricSource& source) {
    const char* const site = "Site files";
    add_text(command, "--node-name-map", source.names, "FILE", "Names to use for the nodes")
        ->group(site);
    add_text(command, "--root-guids", source.roots, "FILE", "As OpenSM's root_guid_file")
        ->group(site);
    add_text(command, "--cn-guids", source.compute_nodes, "FILE", "As its cn_guid_file")
        ->group(site);
    add_text(command, "--io-guids", source.io_nodes, "FILE", "As its io_guid_file")->group(site);
}

inline void add_fabric(CLI::App& command, FabricSource& source, bool& json) {
    add_text(command, "FABRIC", source.file, "FILE",
             "Output of ibnetdiscover, iblinkinfo or ibdiagnet, a subnet list or an ibsim net "
             "file; - for "
             "standard input")
        ->required();
    add_text(command, "--subnet", source.subnet, "GUID",
             "Of several subnets, take the one with this node");
    add_site_files(command, source);
    add_json(command, json);
}

inline void add_tables(CLI::App& command, TableSource& source) {
    auto* directory = add_text(command, "--tables", source.directory, "DIR",
                               "The directory of route --out, of ibdiagnet, or OpenSM's cache");
    auto* lfts =
        add_text(command, "--lfts", source.lfts, "FILE",
                 "Any engine's opensm-lfts.dump or .fdbs, or the output of dump_fts or ibroute")
            ->excludes(directory);
    add_text(command, "--mcfdbs", source.mcfdbs, "FILE",
             "Its .mcfdbs, or the output of dump_fts -M")
        ->needs(lfts);
    add_text(command, "--groups", source.groups, "FILE",
             "The multicast groups that the tables should serve");
}

inline void add_plans(CLI::App& command, std::vector<std::string>& files) {
    add_list(command, "--plan", files, "FILE",
             "Compare the cabling with an NDT file or an earlier dump; may be repeated");
}

inline void add_fail_on(CLI::App& command, std::vector<std::string>& chosen,
                        const std::vector<std::string>& choices) {
    add_list(command, "--fail-on", chosen, "WHAT", "Exit with 1 for these too")
        ->check(CLI::IsMember(choices))
        ->delimiter(',');
}

inline bool has_word(const std::vector<std::string>& words, std::string_view word) {
    return std::ranges::find(words, word) != words.end();
}

inline void add_speeds_and_threads(CLI::App& command, bool& ignore_speeds, unsigned& threads) {
    command.add_flag("--ignore-speeds", ignore_speeds, "Treat all links as equally fast");
    add_threads(command, threads);
}

inline void add_engine(CLI::App& command, Settings& settings) {
    const auto choose_engine = [&](const std::string& name) {
        find_engine(name);
        settings.engine = name;
    };
    command
        .add_option_function<std::string>("--engine", choose_engine,
                                          list_engines() + ". Default: auto")
        ->type_name("NAME");
}

inline CLI::Option* add_jobs(CLI::App& command, std::shared_ptr<const JobList>& jobs) {
    const auto load = [&jobs](const std::string& file) {
        jobs = std::make_shared<const JobList>(read_file(file, read_jobs));
    };
    return command
        .add_option_function<std::string>("--jobs", load,
                                          "The running jobs and the storage, in JSON")
        ->type_name("FILE");
}

inline void add_steering(CLI::App& command, bool& steer_paths) {
    command.add_flag("--steer-paths", steer_paths,
                     "Jobs send to the LIDs that the plugin's option of that name gives");
}

inline void add_jobs_or_hosts(CLI::App& command, std::shared_ptr<const JobList>& jobs,
                              std::string& jobs_file) {
    const auto name_one = [&jobs](const std::string& list) {
        jobs = std::make_shared<const JobList>(JobList{{job_on("hosts", list)}});
    };
    auto* file =
        add_jobs(command, jobs)->each([&jobs_file](const std::string& name) { jobs_file = name; });
    command
        .add_option_function<std::string>("--hosts", name_one,
                                          "The nodes of one job, such as node[01-16]")
        ->type_name("LIST")
        ->excludes(file);
}

inline void add_routing(CLI::App& command, Settings& settings) {
    add_engine(command, settings);
    add_jobs(command, settings.jobs);
    command
        .add_option_function<std::string>(
            "--lmc", [&](const std::string& text) { settings.lmc = parse_lmc(text); },
            "Each host gets 2^N LIDs. Default: as the hosts have now")
        ->type_name("N|auto");
    add_number(command, "--vls,--lanes", settings.vls, 1U, most_vls,
               "Virtual lanes (VLs) that may be used. Default: 1");
    command.add_flag("--keep-trees", settings.keep_trees,
                     "Leave multicast trees on their detours, unless =0. Default: 1");
    command.add_flag("--renumber", settings.renumber, "Give out all LIDs afresh, by position");
}

inline void add_emulation(CLI::App& command, EmulationOptions& options) {
    add_fabric(command, options.fabric, options.json);
    add_routing(command, options.settings);
    add_text(command, "--groups", options.groups, "FILE", "Multicast groups, in JSON");
    add_text(command, "--previous", options.previous, "DIR",
             "Start from these tables: route's, or the plugin's cache directory");
    add_text(command, "--sm,--manager", options.sm, "PORT",
             "Where the SM runs. Default: in the largest part");
    add_speeds_and_threads(command, options.settings.ignore_speeds, options.settings.threads);
}

inline void add_sweep_output(CLI::App& command, SweepOutput& output) {
    add_text(command, "--csv", output.csv, "FILE", "Write the results here too");
    add_text(command, "--svg", output.svg, "FILE", "Plot latency and throughput against the load");
}

// Each is defined in the file of its name, and listed in main.cpp.
using AddCommand = void(Commands& commands);
AddCommand add_jobs_command, add_topology_command, add_status_command, add_drain_commands,
    add_rebalance_command, add_preflight_command, add_serve_command, add_discover_command,
    add_check_command, add_report_command, add_trace_command, add_whatif_command, add_route_command,
    add_lids_command, add_replay_command, add_generate_command, add_simulate_command,
    add_merge_command, add_schedule_command, add_classify_command, add_cubecast_command,
    add_embed_command, add_reproduce_command, add_groups_command, add_join_commands;

}  // namespace ibweave
