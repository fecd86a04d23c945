#include <unistd.h>

#include <cstdio>

#include "control/followed_file.hpp"
#include "control/options.hpp"
#include "formats/config/opensm_conf.hpp"
#include "formats/config/policy_file.hpp"
#include "formats/tables/guid2lid.hpp"
#include "formats/text/line_reader.hpp"
#include "support/edit_distance.hpp"
#include "tools/common/arguments.hpp"

namespace ibweave {

namespace {

struct PreflightOptions {
    std::string conf = default_opensm_conf();
    std::string opensm = "/usr/sbin/opensm";
    std::string engines;
    bool is_guard = false;
};

using Problems = std::vector<std::string>;

using Names = std::vector<std::string>;

constexpr std::array<std::string_view, 12> stock_engines{
    "minhop", "updn", "dnup",   "file", "ftree",      "lash",
    "dor",    "nue",  "dfsssp", "sssp", "torus-2QoS", "no_fallback"};

bool has(const auto& names, std::string_view name) {
    return std::ranges::count(names, name) > 0;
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

/// Nothing if the library loads.
std::optional<std::string> find_library_fault(const std::string& opensm) {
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
        return fmt::format("libibweave.so does not load in {}: {}", quote(opensm),
                           lines.empty() ? "it has crashed" : escape(lines.front()));
    if (fitted != version)
        return fmt::format("libibweave.so is built for {}, and this is {}; rebuild it",
                           escape(fitted), escape(version));
    return std::nullopt;
}

/// A vendor's SM or another plugin may have engines of any name, and a rollback to those must go
/// through. But an SM that can load ibweave is a stock one. Returns whether the SM may route
/// without ibweave.
bool check_engines(const Names& engines, const Names& plugins, const std::string& opensm,
                   Problems& problems) {
    const auto is_stock = [](const std::string& name) { return has(stock_engines, name); };
    const bool has_no_other_plugin = plugins == Names{"ibweave"};
    const bool needs_ibweave =
        has(engines, "ibweave") ||
        (has(engines, "no_fallback") && std::ranges::count_if(engines, is_stock) == 1);
    bool has_fallback = !has(engines, "no_fallback");
    for (const std::string& name : engines) {
        if (name == "ibweave" || name == "no_fallback") continue;
        if (edit_distance(in_lower_case(name), "ibweave") <= most_typos)
            problems.push_back(
                fmt::format("routing_engine names {}; did you mean ibweave?", quote(name)));
        else if (!is_stock(name) && needs_ibweave && has_no_other_plugin &&
                 !find_library_fault(opensm))
            problems.push_back(
                fmt::format("routing_engine names {}, which OpenSM does not have", quote(name)));
        else
            has_fallback = true;
    }
    return has_fallback;
}

/// `opensm --create-config` writes a line with no value, which may stay.
void check_for_lost_options(const std::vector<OpenSmSetting>& settings, const std::string& file,
                            Problems& problems) {
    const OpenSmSetting* earlier = nullptr;
    for (const OpenSmSetting& setting : settings) {
        if (setting.key != "event_plugin_options") continue;
        if (earlier != nullptr && !earlier->value.empty())
            problems.push_back(
                fmt::format("{}:{}: event_plugin_options is repeated, so OpenSM drops line {}; put "
                            "all options on one line",
                            file, setting.line, earlier->line));
        earlier = &setting;
    }
}

/// As the plugin reads it, which does not wait for a mount that hangs.
template <typename Content>
auto read_in_time(const std::string& path, Content (*reader)(std::istream&, const std::string&)) {
    FollowedFile<Content> file(reader);
    file.follow(path);
    return file.take();
}

void check_policy(const std::string& path, Problems& problems) {
    const auto policy = read_in_time(path, read_policy);
    if (policy.is_overdue())
        print_warning("the policy is not checked: " + policy.error);
    else if (!policy.error.empty())
        problems.push_back("the policy is refused: " + policy.error);
}

/// The scheduler will soon replace a bad file, but nothing mends a wrong name.
void check_jobs(const std::string& path, Problems& problems) {
    const auto jobs = read_in_time(path, read_jobs);
    if (jobs.error.empty()) return;
    if (jobs.is_overdue())
        print_warning("the jobs are not checked: " + jobs.error);
    else if (!jobs.stamp.is_missing)
        print_warning("the jobs are refused: " + jobs.error);
    else
        problems.push_back(
            fmt::format("the jobs file {} is missing; start ibweave-jobs, or correct ibweave.jobs",
                        quote(path)));
}

/// The records do not tell a switch from a host at LMC 0, so this can be too many.
std::size_t count_ports_that_cannot_grow(const LidRecords& records, unsigned lmc) {
    std::map<Lid, unsigned> sizes;
    unsigned largest = 0;
    for (const auto& [guid, block] : records)
        largest = std::max(largest, sizes[block.base] = block.size);
    const unsigned wanted = 1U << lmc;
    return std::ranges::count_if(sizes, [&](const auto& block) {
        const auto [base, size] = block;
        const auto next = sizes.upper_bound(base);
        return size == largest && size < wanted &&
               (!LidBlock{base, wanted}.is_valid() ||
                (next != sizes.end() && number(next->first) < number(base) + wanted));
    });
}

void warn_of_moving_lids(const Settings& settings, OpenSmConf& conf) {
    const char* named = std::getenv("OSM_CACHE_DIR");
    const std::filesystem::path cache =
        named != nullptr && *named != 0 ? named : "/var/cache/opensm";
    LidRecords records;
    try {
        records = read_file(cache / guid2lid_name, read_guid2lid);
    } catch (const InputError&) {
        return;  // No SM has run here, or OpenSM will drop the file too.
    }
    const auto their_lmc = static_cast<unsigned>(
        std::min<std::uint64_t>(as_integer(conf["lmc"]).value_or(0), largest_lmc));
    // ibweave.lmc=auto keeps the LMC that is in use.
    const unsigned lmc =
        settings.lmc.kind == LmcRequest::Kind::Unchanged ? their_lmc : settings.lmc.value;
    if (settings.renumber || conf["reassign_lids"] == "TRUE")
        print_warning(fmt::format("{} moves the ports' LIDs, which breaks their connections",
                                  settings.renumber ? "ibweave.renumber" : "reassign_lids"));
    else if (const std::size_t count = count_ports_that_cannot_grow(records, lmc); count > 0)
        print_warning(fmt::format(
            "LMC {} moves the LIDs of up to {} of {} ports, which breaks their connections", lmc,
            count, records.size()));
}

void check_plugin(const PreflightOptions& options, const std::vector<OpenSmSetting>& settings,
                  Problems& problems) {
    OpenSmConf conf = in_force(settings);
    if (!has(names_in(conf["event_plugin_name"]), "ibweave"))
        problems.emplace_back("routing_engine names ibweave, but event_plugin_name does not");
    if (const auto fault = find_library_fault(options.opensm)) problems.push_back(*fault);
    check_for_lost_options(settings, options.conf, problems);
    const LiveOptions live = parse_plugin_options(
        conf["event_plugin_options"],
        [&](Notice, const std::string& message) { problems.push_back(message); });
    check_policy(live.policy_file, problems);
    check_jobs(live.jobs_file, problems);
    warn_of_moving_lids(live.settings, conf);
}

ExitCode preflight(const PreflightOptions& options) {
    // OpenSM runs without one too.
    const bool has_none =
        options.conf == PreflightOptions().conf && !std::filesystem::exists(options.conf);
    const std::vector<OpenSmSetting> settings =
        has_none ? std::vector<OpenSmSetting>() : read_file(options.conf, read_opensm_settings);
    OpenSmConf conf = in_force(settings);
    const Names engines =
        names_in(options.engines.empty() ? conf["routing_engine"] : options.engines);
    Problems problems;
    const bool has_fallback =
        check_engines(engines, names_in(conf["event_plugin_name"]), options.opensm, problems);
    const bool is_named = has(engines, "ibweave");
    if (is_named) check_plugin(options, settings, problems);
    if (options.is_guard && has_fallback && !problems.empty()) {
        for (const std::string& problem : problems) print_warning(problem);
        print("OpenSM may start, as it has another engine to fall back on\n");
        return ExitCode::Sound;
    }
    for (const std::string& problem : problems) print_error(problem, false);
    if (!problems.empty()) return ExitCode::Faulty;
    print("{}\n", is_named ? "the library loads, and its options and policy are good"
                           : "routing_engine does not name ibweave, so there is nothing to check");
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
    command.add_flag("--guard", options.is_guard,
                     "Only warn if OpenSM has an engine to fall back on");
}

}  // namespace ibweave
