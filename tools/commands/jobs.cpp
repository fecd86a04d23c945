#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>

#include <cstdio>
#include <sstream>
#include <thread>

#include "control/watched_file.hpp"
#include "tools/common/live_arguments.hpp"

namespace ibweave {

namespace {

struct JobsOptions {
    std::string out;
    bool follow = false;
    std::chrono::seconds interval{2};
    std::chrono::seconds timeout{20};
    std::chrono::seconds wait{0};
    StatusSource source;
};

/// It asks for no job's name, which is the user's own text. In a federation, other clusters' jobs
/// would be listed too, and their nodes may have the same names.
std::string ask_squeue(std::chrono::seconds timeout) {
    const std::string command = fmt::format(
        "exec timeout --foreground -k 1 {} squeue --noheader --all --local "
        "--states=running,configuring --format='%A %N'",
        timeout.count());
    FILE* pipe = popen(command.c_str(), "r");
    if (pipe == nullptr) throw RoutingError("cannot run squeue: {}", std::strerror(errno));
    std::string text;
    std::array<char, 4096> block{};
    while (const std::size_t size = std::fread(block.data(), 1, block.size(), pipe))
        text.append(block.data(), size);
    constexpr int timed_out = 124;
    if (const int status = pclose(pipe); status != 0)
        throw RoutingError("squeue has {}, so the jobs stay as they are",
                           WEXITSTATUS(status) == timed_out ? "not answered in time" : "failed");
    return text;
}

Json running_jobs(std::chrono::seconds timeout) {
    std::map<std::uint64_t, std::string> nodes_by_id;
    std::istringstream lines(ask_squeue(timeout));
    for (std::string line; std::getline(lines, line);) {
        Scanner words(line);
        const auto id = words.decimal();
        if (!id) throw RoutingError("squeue has printed {}, which is no job", quote(line));
        if (!words.at_end()) nodes_by_id[*id] = words.rest();
    }
    Json jobs = Json::array();
    for (const auto& [id, nodes] : nodes_by_id)
        jobs.push_back({{"name", std::to_string(id)}, {"nodes", Json::array({nodes})}});
    return jobs;
}

/// The file's storage stays. The lock keeps an older answer from replacing a newer one.
void refresh(const JobsOptions& options) {
    const std::filesystem::path file = file_to_replace(std::filesystem::absolute(options.out));
    OpenFile lock;
    if (!lock.open(file.parent_path() / ("." + file.filename().string() + ".lock"),
                   O_CREAT | O_RDONLY) ||
        flock(lock.descriptor(), LOCK_EX) != 0)
        throw InputError("cannot write beside {}: {}", options.out, std::strerror(errno));
    Json earlier{{"version", 1}};
    if (stamp_of(file).size > 0) {
        read_file(options.out, read_jobs);
        earlier = Json::parse(open_for_reading(options.out));
    }
    Json list = earlier;
    list["jobs"] = running_jobs(options.timeout);
    if (list != earlier) {
        std::stringstream text(list.dump(1, ' ', false, Json::error_handler_t::replace) + '\n');
        read_jobs(text, "the answer of squeue");
        write_to(options.out, [&](std::ostream& output) { output << text.str(); });
    }
    write_to(confirmation_of(file), [](std::ostream&) {});
}

bool await_routes(const JobsOptions& options) {
    const std::uint64_t written = stamp_of(options.out).changed;
    return options.source.await(&Status::jobs_time, written, options.wait).jobs_time >= written;
}

[[noreturn]] void follow(const JobsOptions& options) {
    for (std::string last_trouble;; std::this_thread::sleep_for(options.interval)) {
        try {
            refresh(options);
            last_trouble.clear();
        } catch (const std::exception& error) {
            if (std::exchange(last_trouble, error.what()) != error.what())
                print_warning(error.what());
        }
    }
}

ExitCode jobs(const JobsOptions& options) {
    if (options.follow) follow(options);
    refresh(options);
    if (options.wait.count() > 0 && !await_routes(options))
        throw RoutingError(
            "the file is written, but its routes are not in force; see ibweave status");
    return ExitCode::Sound;
}

}  // namespace

void add_jobs_command(Commands& commands) {
    auto [command, options] =
        commands.add(jobs, "jobs", "Write the scheduler's running jobs to a jobs file");
    command.add_flag("--slurm")->description("Ask Slurm's squeue")->required();
    add_text(command, "--out", options.out, "FILE", "The jobs file")->required();
    auto* follows =
        command.add_flag("--follow", options.follow, "Keep it up to date, until stopped");
    add_number(command, "--interval", options.interval, 1, 3600,
               "Seconds between two questions. Default: 2")
        ->needs(follows);
    add_number(command, "--timeout", options.timeout, 1, 3600,
               "Seconds to wait for an answer. Default: 20");
    add_number(command, "--wait", options.wait, 0, 3600,
               "Then wait up to this many seconds for the routes")
        ->excludes(follows);
    add_status_source(command, options.source);
}

}  // namespace ibweave
