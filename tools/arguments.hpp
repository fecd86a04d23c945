// The options that several commands share.

#pragma once

#include <CLI/CLI.hpp>

#include <string>

#include "commands.hpp"
#include "support/text.hpp"
#include "tables/lanes.hpp"

namespace ibweave {

/// An unset shell variable must not quietly turn an option off.
inline CLI::Option* add_text(CLI::App& command, const std::string& name, std::string& value,
                             const std::string& type, const std::string& help) {
    return command.add_option(name, value, help)
        ->type_name(type)
        ->check([](const std::string& text) { return text.empty() ? "the value is empty" : ""; });
}

template <typename Number>
CLI::Option* add_number(CLI::App& command, const std::string& name, Number& value, Number least,
                        Number most, const std::string& help) {
    const auto parse = [&value, name, least, most](const std::string& text) {
        value = static_cast<Number>(parse_count(text, name, least, most));
    };
    return command.add_option_function<std::string>(name, parse, help)->type_name("N");
}

template <typename Number>
void add_optional_number(CLI::App& command, const std::string& name, std::optional<Number>& value,
                         unsigned least, unsigned most, const std::string& help) {
    const auto parse = [&value, name, least, most](const std::string& text) {
        value = static_cast<Number>(parse_count(text, name, least, most));
    };
    command.add_option_function<std::string>(name, parse, help)->type_name("N");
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
    return add_number<std::uint64_t>(command, "--seed", seed, 0, ~std::uint64_t{0}, help);
}

inline CLI::Option* add_table_output(CLI::App& command, std::string& directory, bool& compact,
                                     const std::string& help) {
    auto* out = add_text(command, "--out", directory, "DIR", help);
    command.add_flag("--compact", compact, "Name each LID's owner in the first table only")
        ->needs(out);
    return out;
}

inline void add_fabric(CLI::App& command, FabricSource& source, bool& json) {
    add_text(command, "FABRIC", source.file, "FILE",
             "Output of ibnetdiscover or iblinkinfo, a subnet list or an ibsim net file; - for "
             "standard input")
        ->required();
    add_text(command, "--subnet", source.subnet, "GUID",
             "Of several subnets, take the one with this node");
    const char* const site = "Site files";
    add_text(command, "--node-name-map", source.names, "FILE", "Names to use for the nodes")
        ->group(site);
    add_text(command, "--root-guids", source.roots, "FILE", "As OpenSM's root_guid_file")
        ->group(site);
    add_text(command, "--cn-guids", source.compute_nodes, "FILE", "As its cn_guid_file")
        ->group(site);
    add_text(command, "--io-guids", source.io_nodes, "FILE", "As its io_guid_file")->group(site);
    add_json(command, json);
}

inline void add_tables(CLI::App& command, TableSource& source) {
    auto* directory =
        add_text(command, "--tables", source.directory, "DIR", "Tables written by route --out");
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

inline void add_speeds_and_threads(CLI::App& command, bool& ignore_speeds, unsigned& threads) {
    command.add_flag("--ignore-speeds", ignore_speeds, "Treat all links as equally fast");
    add_threads(command, threads);
}

inline void add_routing(CLI::App& command, Settings& settings) {
    command
        .add_option_function<std::string>(
            "--engine", [&](const std::string& name) { settings.engine = parse_engine(name); },
            "auto (the default), tree, dor, general, mlid or plain")
        ->type_name("NAME");
    command
        .add_option_function<std::string>(
            "--lmc", [&](const std::string& text) { settings.lmc = parse_lmc(text); },
            "Each host gets 2^N LIDs. Default: as the hosts have now")
        ->type_name("N|auto");
    add_number(command, "--lanes", settings.lanes, 1U, most_lanes,
               "Virtual lanes that may be used. Default: 1");
    command.add_flag("--renumber", settings.renumber, "Give out all LIDs afresh, by position");
}

}  // namespace ibweave
