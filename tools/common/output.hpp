#pragma once

#include "fabric/fabric.hpp"
#include "subnet/settings.hpp"
#include "support/log.hpp"
#include "update/transition.hpp"

#include <nlohmann/json.hpp>

#include <functional>
#include <string>

namespace ibweave {

enum class ExitCode : std::uint8_t { Sound = 0, Faulty = 1, BadInput = 2 };

using Json = nlohmann::ordered_json;

/// To standard output. Bytes of a description that are not UTF-8 become U+FFFD.
void print_json(const Json& object);

/// To standard error; with `json`, also to standard output as an object.
void print_error(const std::string& message, bool json);

/// To standard output, with the headings in a column of their own.
void print_row(std::string_view heading, std::string_view text);

/// "dead end" for "dead_end".
std::string in_words(std::string_view key);

/// Atomically. Throws InputError.
void write_to(const std::string& file, const std::function<void(std::ostream&)>& write);

void print_warning(const std::string& message);

/// The command's Log.
void log_as_warning(Notice notice, const std::string& message);
/// The GUID and description of a switch or port.
template <typename Part>
Json name_json(const Part& part) {
    return {{"guid", to_string(part.guid)}, {"description", part.description}};
}

Json transition_json(const Transition& transition);

/// A switch port, and the node and port at the other end of its cable.
Json link_json(const Fabric& fabric, LinkIndex index);

}  // namespace ibweave
