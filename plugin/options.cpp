#include "plugin/options.hpp"

#include <fmt/core.h>

#include <sstream>

#include "support/errors.hpp"
#include "support/text.hpp"
#include "tables/vl_assignment.hpp"

namespace ibweave {

namespace {

constexpr std::string_view option_prefix = "ibweave.";

bool parse_flag(std::string_view value) {
    if (value == "1" || value == "true" || value == "TRUE") return true;
    if (value == "0" || value == "false" || value == "FALSE") return false;
    throw InputError("the value must be 0 or 1");
}

void apply_option(std::string_view option, PluginOptions& options) {
    Settings& settings = options.settings;
    const std::size_t equals = option.find('=');
    const std::string_view key = option.substr(0, equals);
    const std::string_view value =
        equals == std::string_view::npos ? "" : option.substr(equals + 1);
    if (key == "engine") {
        find_engine(value);
        settings.engine = value;
    } else if (key == "lmc") {
        settings.lmc = parse_lmc(value);
    } else if (key == "renumber") {
        settings.renumber = parse_flag(value);
    } else if (key == "ignore-speeds") {
        settings.ignore_speeds = parse_flag(value);
    } else if (key == "vls" || key == "lanes") {
        settings.vls = static_cast<unsigned>(parse_count(value, "the value", 1, most_vls));
    } else if (key == "threads") {
        settings.threads = static_cast<unsigned>(parse_count(value, "the value", 1, most_threads));
    } else if (key == "steer-paths") {
        options.steer_paths = parse_flag(value);
    } else if (key == "multicast-sl") {
        options.multicast_sl = static_cast<std::uint8_t>(parse_count(value, "the value", 1, 15));
    } else if (key == "policy") {
        if (value.empty()) throw InputError("the value must be a file");
        options.policy_file = value;
    } else {
        throw InputError(
            "unknown key; the keys are engine, lmc, vls, renumber, ignore-speeds, threads, "
            "steer-paths, multicast-sl and policy");
    }
}

}  // namespace

PluginOptions parse_plugin_options(const std::string& text, const Log& log) {
    PluginOptions options;
    std::istringstream words(text);
    for (std::string word; words >> word;) {
        if (!word.starts_with(option_prefix)) continue;
        try {
            apply_option(std::string_view(word).substr(option_prefix.size()), options);
        } catch (const InputError& error) {
            log(Notice::OptionIgnored,
                fmt::format("option {} is ignored: {}", quote(word), error.what()));
        }
    }
    return options;
}

}  // namespace ibweave
