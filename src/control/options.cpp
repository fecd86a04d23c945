#include "control/options.hpp"

#include <fmt/format.h>

#include <filesystem>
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

void apply_option(std::string_view option, LiveOptions& options) {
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
    } else if (key == "keep-trees") {
        settings.keep_trees = parse_flag(value);
    } else if (key == "stage-pause") {
        options.stage_pause = std::chrono::milliseconds(parse_count(
            value, "the value", shortest_stage_pause.count(), longest_stage_pause.count()));
    } else if (key == "trap-repair") {
        options.trap_repair = parse_flag(value);
    } else if (key == "flap-hold") {
        options.flap_hold =
            std::chrono::seconds(parse_count(value, "the value", 0, longest_flap_hold.count()));
    } else if (key == "rejoin-time") {
        options.rejoin_time =
            std::chrono::seconds(parse_count(value, "the value", 0, longest_rejoin_time.count()));
    } else if (key == "steer-paths") {
        settings.steer_paths = parse_flag(value);
    } else if (key == "improve-jobs") {
        options.improve_jobs = parse_flag(value);
    } else if (key == "multicast-sl") {
        options.multicast_sl = static_cast<std::uint8_t>(parse_count(value, "the value", 1, 15));
    } else if (key == "policy" || key == "jobs") {
        if (value.empty()) throw InputError("the value must be a file");
        (key == "jobs" ? options.jobs_file : options.policy_file) = value;
    } else {
        throw InputError(
            "unknown key; the keys are engine, lmc, vls, renumber, ignore-speeds, threads, "
            "keep-trees, stage-pause, trap-repair, flap-hold, rejoin-time, steer-paths, "
            "multicast-sl, policy, jobs and improve-jobs");
    }
}

/// One that is not set has an empty value.
std::map<std::string, std::string> spell_options(const LiveOptions& options) {
    const Settings& settings = options.settings;
    const auto flag = [](bool is_set) { return is_set ? "1" : "0"; };
    const auto unless_zero = [](unsigned count) { return count > 0 ? std::to_string(count) : ""; };
    const std::array<std::string, 3> lmcs{"", "auto", std::to_string(settings.lmc.value)};
    return {
        {"engine", settings.engine},
        {"lmc", lmcs.at(number(settings.lmc.kind))},
        {"vls", std::to_string(settings.vls)},
        {"renumber", flag(settings.renumber)},
        {"ignore-speeds", flag(settings.ignore_speeds)},
        {"threads", unless_zero(settings.threads)},
        {"keep-trees", flag(settings.keep_trees)},
        {"stage-pause", options.stage_pause ? std::to_string(options.stage_pause->count()) : ""},
        {"trap-repair", flag(options.trap_repair)},
        {"flap-hold", std::to_string(options.flap_hold.count())},
        {"rejoin-time", std::to_string(options.rejoin_time.count())},
        {"steer-paths", flag(settings.steer_paths)},
        {"improve-jobs", flag(options.improve_jobs)},
        {"multicast-sl", unless_zero(options.multicast_sl.value_or(0))},
        {"jobs", escape(options.jobs_file)},
        {"policy", escape(options.policy_file)}};
}

}  // namespace

Reloaded reload_options(LiveOptions& options, const LiveOptions& fresh) {
    const auto before = spell_options(options);
    options.settings.adjust_to(fresh.settings);
    // Someone may be about to pull a part that the policy drains.
    if (!fresh.policy_file.empty()) options.policy_file = fresh.policy_file;
    options.jobs_file = fresh.jobs_file;
    options.stage_pause = fresh.stage_pause;
    options.trap_repair = fresh.trap_repair;
    options.improve_jobs = fresh.improve_jobs;
    options.flap_hold = fresh.flap_hold;
    options.rejoin_time = fresh.rejoin_time;
    const auto after = spell_options(options);
    Reloaded reloaded;
    for (const auto& [key, value] : spell_options(fresh)) {
        if (value != before.at(key))
            (value == after.at(key) ? reloaded.taken : reloaded.left)
                .push_back(fmt::format("{}{}={}", option_prefix, key, value));
    }
    return reloaded;
}

void show_options(const LiveOptions& options, Status& status) {
    status.options = spell_options(options);
    std::erase_if(status.options, [](const auto& option) { return option.second.empty(); });
    if (!options.policy_file.empty())
        status.policy_file = std::filesystem::absolute(options.policy_file);
}

LiveOptions parse_plugin_options(const std::string& text, const Log& log) {
    LiveOptions options;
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
