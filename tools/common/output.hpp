#pragma once

#include <fmt/format.h>
#include <cstddef>
#include <functional>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>

#include "drain/drain.hpp"
#include "support/log.hpp"
#include "support/stopwatch.hpp"
#include "update/transition.hpp"

namespace ibweave {

enum class ExitCode : std::uint8_t { Sound = 0, Faulty = 1, BadInput = 2 };

using Json = nlohmann::ordered_json;

/// An object, or an argument from namespace fmt would select fmt::print, which bypasses std::cout.
inline constexpr auto print = []<typename... Values>(fmt::format_string<Values...> format,
                                                     Values&&... values) {
    std::cout << fmt::format(format, std::forward<Values>(values)...);
};

/// To standard output. Bytes of a description that are not UTF-8 become U+FFFD.
void print_json(const Json& object);

/// To standard error; with `json`, also to standard output as an object.
void print_error(const std::string& message, bool json);

/// To standard output, with the headings in a column of their own.
inline void print_row(std::string_view heading, std::string_view text) {
    print("{:<11}{}\n", heading, text);
}

template <typename First, typename... Rest>
void print_row(std::string_view heading, fmt::format_string<const First&, const Rest&...> format,
               const First& first, const Rest&... rest) {
    print_row(heading, fmt::format(format, first, rest...));
}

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

/// How the new tables will reach the switches, which is what the key `mix` judges.
enum class Writing : std::uint8_t { AtOnce, InStages };

Json transition_json(const Transition& transition, Writing writing);

Json drains_json(std::span<const Drain> drains);

/// A switch port, and the node and port at the other end of its cable.
Json link_json(const Fabric& fabric, LinkIndex index);

/// Draws on standard error, if that is a terminal and once a second has passed.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    void show(std::size_t done, std::size_t total);

private:
    Stopwatch stopwatch_;
    double seconds_ = 0;
    double drawn_at_ = 0;
};

}  // namespace ibweave
