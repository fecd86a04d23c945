#include <atomic>
#include <csignal>
#include <thread>

#include "service/service.hpp"
#include "tools/common/live_arguments.hpp"

namespace ibweave {

namespace {

struct ServeOptions {
    ServiceOptions service;
    FabricSource site_files;
    std::string lfts_file;
    std::string cache = service.cache_directory;
};

std::atomic<bool> is_told_to_stop = false;

bool pause_unless_stopped(std::chrono::milliseconds time) {
    if (!is_told_to_stop) std::this_thread::sleep_for(time);
    return !is_told_to_stop;
}

void log_as_the_plugin_does(Notice notice, const std::string& message) {
    if (notice == Notice::Information)
        std::cerr << fmt::format("ibweave: {}\n", message);
    else
        std::cerr << fmt::format("ibweave: {}: {} [IBW{}]\n",
                                 is_error(notice) ? "ERROR" : "warning", message, number(notice));
}

ExitCode serve(const ServeOptions& options) {
    ServiceOptions service = options.service;
    service.site_lists = load_site_lists(options.site_files);
    service.sm.lfts_file = options.lfts_file;
    service.cache_directory = options.cache;
    for (const int signal : {SIGTERM, SIGINT})
        std::signal(signal, [](int) { is_told_to_stop = true; });
    // A reload command that is meant for the SM may reach this process too.
    std::signal(SIGHUP, [](int) {});
    Service(std::move(service), log_as_the_plugin_does, pause_unless_stopped).run();
    return ExitCode::Sound;
}

}  // namespace

void add_serve_command(Commands& commands) {
    auto [command, options] =
        commands.add(serve, "serve", "Keep the file of an SM's file engine up to date");
    ServiceOptions& service = options.service;
    LiveOptions& routing = service.routing;
    add_text(command, "--lfts-file", options.lfts_file, "FILE", "The SM's lfts_file")->required();
    // The unit passes an empty one, which add_text would refuse.
    command
        .add_option("--reload", service.sm.reload_command,
                    "Has the SM load that file. Default: a SIGHUP to the opensm that names it")
        ->type_name("COMMAND");
    add_text(command, "--watch", service.watched_file, "FILE",
             "Scan at once when this changes, such as opensm-subnet.lst");
    add_number(command, "--interval", service.interval, 1, 86'400,
               "Seconds between other scans. Default: 10");
    add_number(command, "--load-timeout", service.sm.load_timeout, 1, 86'400,
               "Seconds in which the switches must hold a stage. Default: 60");
    add_text(command, "--cache", options.cache, "DIR",
             "For the state and the status. Default: " + options.cache);
    add_text(command, "--policy", routing.policy_file, "FILE", "Drains, and requests to rebalance");
    add_text(command, "--jobs", routing.jobs_file, "FILE", "The running jobs and the storage");
    command.add_flag("--improve-jobs", routing.improve_jobs,
                     "Move running jobs to clearly better routes, unless =0. Default: 1");
    routing.trap_repair = false;
    add_number(command, "--stage-pause", routing.stage_pause.emplace(shortest_stage_pause),
               shortest_stage_pause.count(), longest_stage_pause.count(),
               "Milliseconds for the packets in flight. Default: 5");
    add_number(command, "--flap-hold", routing.flap_hold, 0, longest_flap_hold.count(),
               "Seconds to hold a cable out for each flap. Default: 5");
    add_engine(command, routing.settings);
    add_speeds_and_threads(command, routing.settings.ignore_speeds, routing.settings.threads);
    add_site_files(command, options.site_files);
    add_access(command, service.access);
}

}  // namespace ibweave
