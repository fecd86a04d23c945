#include "harness/processes.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace ibweave::testing {

namespace {

bool redirect(int descriptor, const std::string& path, int flags) {
    return dup2(open(path.c_str(), flags | O_CLOEXEC, 0644), descriptor) == descriptor;
}

[[noreturn]] void become(const std::vector<char*>& arguments, const Process::Setup& setup) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    constexpr int afresh = O_WRONLY | O_CREAT | O_TRUNC;
    if (chdir(setup.directory.c_str()) == 0 && redirect(STDIN_FILENO, setup.input, O_RDWR) &&
        redirect(STDOUT_FILENO, setup.output, afresh) &&
        redirect(STDERR_FILENO, setup.errors, afresh)) {
        execvp(arguments.front(), arguments.data());
    }
    _exit(127);
}

}  // namespace

Scratch::Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "ibweave-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path_ = name;
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::read(const std::string& name, std::size_t from) const {
    std::ostringstream text;
    std::ifstream file(path_ / name, std::ios::binary);
    text << file.seekg(static_cast<std::streamoff>(from)).rdbuf();
    return text.str();
}

void Scratch::write(const std::string& name, const std::string& text) const {
    std::ofstream(path_ / name, std::ios::binary) << text;
}

Process::Process(const Words& command, const Setup& setup) {
    Words words{"env"};
    words.insert(words.end(), setup.environment.begin(), setup.environment.end());
    words.insert(words.end(), command.begin(), command.end());
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    id_ = fork();
    if (id_ < 0) throw std::runtime_error("cannot start " + command.front());
    if (id_ == 0) become(arguments, setup);
}

Process::~Process() {
    signal(SIGKILL);
    wait();
}

void Process::signal(int number) const {
    if (status_ < 0) kill(id_, number);
}

bool Process::is_stopped() const {
    siginfo_t news{};
    return waitid(P_PID, id_, &news, WSTOPPED | WNOHANG | WNOWAIT) == 0 && news.si_pid == id_;
}

std::optional<std::string> Process::sleep_record() const {
    const std::string main_thread = std::to_string(id_);
    std::string record;
    std::error_code has_ended;
    for (std::filesystem::directory_iterator thread("/proc/" + main_thread + "/task", has_ended);
         thread != end(thread); thread.increment(has_ended)) {
        long call = -1;
        std::ifstream(thread->path() / "syscall") >> call;
        if (call == SYS_clock_nanosleep && thread->path().filename() != main_thread)
            return std::nullopt;
        std::ifstream status(thread->path() / "status");
        for (std::string line; std::getline(status, line);) {
            if (line.starts_with("State:") && !line.starts_with("State:\tS")) return std::nullopt;
            if (line.starts_with("voluntary_ctxt_switches")) record += line;
        }
    }
    return record;
}

long Process::resident_kilobytes() const {
    long all_pages = 0;
    long resident_pages = 0;
    std::ifstream("/proc/" + std::to_string(id_) + "/statm") >> all_pages >> resident_pages;
    return resident_pages * sysconf(_SC_PAGESIZE) / 1024;
}

bool Process::running() {
    reap(WNOHANG);
    return status_ < 0;
}

int Process::wait() {
    reap(0);
    return status_;
}

void Process::reap(int options) {
    int status = 0;
    rusage usage{};
    if (status_ >= 0 || wait4(id_, &status, options, &usage) != id_) return;
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    peak_kilobytes_ = usage.ru_maxrss;
}

Outcome run(const Scratch& scratch, const Words& command, const Words& environment,
            const std::string& input) {
    scratch.write(".input", input);
    Process process(command, {scratch.path(), environment, ".input", ".output", ".errors"});
    const int status = process.wait();
    return {status, scratch.read(".output"), scratch.read(".errors"), process.peak_kilobytes()};
}

Outcome run_ibweave(const Scratch& scratch, Words arguments, const std::string& input) {
    arguments.insert(arguments.begin(), IBWEAVE_COMMAND);
    return run(scratch, arguments, {}, input);
}

std::string generated(Words shape) {
    shape.insert(shape.begin(), "generate");
    return run_ibweave(Scratch(), shape).output;
}

bool eventually(const std::function<bool()>& condition, int limit_seconds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(limit_seconds);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return true;
}

}  // namespace ibweave::testing
