// The options of the commands that deal with a running subnet.

#pragma once

#include "formats/text/scanner.hpp"
#include "live/subnet_scan.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/policy_editor.hpp"

namespace ibweave {

template <typename Value>
void add_key(CLI::App& command, const std::string& name, Value& value, const std::string& type,
             const std::string& help, std::uint64_t most = ~std::uint64_t{0}) {
    const auto parse = [&value, most,
                        flag = name.substr(name.find("--"))](const std::string& text) {
        const auto key = as_integer(text);
        if (!key) throw InputError("{} takes a number, such as 0x1234", flag);
        if (*key > most) throw InputError("{} can be {:#x} at most", flag, most);
        assign(value, *key);
    };
    command.add_option_function<std::string>(name, parse, help)->type_name(type);
}

inline void add_local_port(CLI::App& command, Access& access) {
    add_text(command, "-C,--Ca", access.adapter, "NAME", "Default: the first with an active port");
    add_number(command, "-P,--Port", access.port, 0U, number(last_port),
               "Its port. Default: the first active one");
    add_number(command, "-t,--timeout", access.timeout_ms, 1U, 60'000U,
               "Milliseconds to wait for each answer. Default: 1000");
    add_number(command, "--retries", access.retries, 1U, 100U,
               "How often a request is sent again. Default: 3");
}

inline void add_access(CLI::App& command, Access& access) {
    add_local_port(command, access);
    add_key(command, "-y,--m-key", access.management_key, "KEY", "The subnet's M_Key");
}

inline void add_status_source(CLI::App& command, StatusSource& source) {
    add_text(command, "--cache", source.directory, "DIR",
             "That of the plugin or the service. Default: the one that has a status");
    add_key(command, "--sm-port", source.sm_port, "GUID", "Of SMs that share it, ask this one");
}

inline void add_policy_target(CLI::App& command, PolicyTarget& target) {
    add_status_source(command, target.source);
    add_text(command, "--policy", target.file, "FILE", "Default: the one in the status");
    add_number(command, "--wait", target.wait, 0, 86'400,
               "Seconds to wait for the tables; 0 only edits. Default: 120");
}

}  // namespace ibweave
