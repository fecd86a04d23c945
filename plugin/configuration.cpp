#include "plugin/configuration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

#include "formats/config/opensm_conf.hpp"

namespace ibweave {

Configuration::Configuration(const osm_subn_opt_t& theirs, StatusBoard& board, Log log)
    : theirs_(theirs),
      board_(board),
      log_(std::move(log)),
      their_lmc_(theirs.lmc),
      text_(theirs.event_plugin_options != nullptr ? theirs.event_plugin_options : ""),
      options_(parse(log_)) {
    show();
}

LiveOptions Configuration::parse(const Log& log) const {
    LiveOptions options = parse_plugin_options(text_, log);
    Settings& settings = options.settings;
    if (settings.lmc.kind == LmcRequest::Kind::Unchanged) {
        settings.lmc = {LmcRequest::Kind::Fixed, their_lmc_};
        const Engine* engine = find_engine(settings.engine);
        if (engine != nullptr && engine->traits().needs_lid_offsets && their_lmc_ == 0) {
            log(Notice::LmcTooSmall, fmt::format("at LMC 0 the {} engine has one path to each "
                                                 "host; set ibweave.lmc=auto for the full scheme",
                                                 engine->name()));
        }
    }
    settings.lmc_for_switches = theirs_.lmc_esp0 != 0;
    settings.replace_unsuited_engine = true;
    return options;
}

void Configuration::reload() {
    std::ifstream file(theirs_.config_file != nullptr ? theirs_.config_file : "");
    if (!file) return;
    const std::string text = read_opensm_conf(file, theirs_.config_file)["event_plugin_options"];
    if (std::exchange(text_, text) == text) return;
    board_.forget(Notice::OptionIgnored);
    board_.forget(Notice::RestartNeeded);
    bool has_errors = false;
    const LiveOptions fresh = parse([&](Notice notice, const std::string& line) {
        has_errors |= is_error(notice);
        log_(notice, line);
    });
    // A mistyped key would put its option back to the default.
    if (has_errors) return;
    const auto [taken, left] = reload_options(options_, fresh);
    if (!taken.empty())
        log_(Notice::Information, fmt::format("now in force: {}", fmt::join(taken, " ")));
    if (!left.empty())
        log_(Notice::RestartNeeded,
             fmt::format("a restart is needed for {}", fmt::join(left, " ")));
    show();
}

void Configuration::show() const {
    board_.update([&](Status& status) { show_options(options_, status); });
}

bool is_told_to_run_once() {
    std::ifstream command("/proc/self/cmdline");
    for (std::string word; std::getline(command, word, '\0');) {
        if (word == "-o" || word == "-once" || word == "--once") return true;
    }
    return false;
}

const char* cache_directory() {
    const char* named = std::getenv("OSM_CACHE_DIR");
    return named != nullptr && *named != 0 ? named : OSM_DEFAULT_CACHE_DIR;
}

}  // namespace ibweave
