#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ibweave::testing {

using Words = std::vector<std::string>;

/// A private directory that is removed with all that is in it.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    const std::filesystem::path& path() const { return path_; }

    /// Empty if there is no such file.
    std::string read(const std::string& name, std::size_t from = 0) const;
    void write(const std::string& name, const std::string& text) const;

private:
    std::filesystem::path path_;
};

/// A child process. It is killed when this object goes, or this process ends.
class Process {
public:
    struct Setup {
        std::filesystem::path directory;
        Words environment;  ///< NAME=value, on top of this process's own.
        std::string input = "/dev/null";
        std::string output = "/dev/null";
        std::string errors = "/dev/null";
    };

    Process(const Words& command, const Setup& setup);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t id() const { return id_; }
    void signal(int number) const;
    bool running();
    bool is_stopped() const;

    /// The exit code, or 128 plus the signal that ended it.
    int wait();

    /// Text that changes whenever one of its threads has run, or nothing if one wants to run or
    /// only pauses. The main thread may pause, as that of a daemon does for good.
    std::optional<std::string> sleep_record() const;

    long resident_kilobytes() const;

    /// Known after wait().
    long peak_kilobytes() const { return peak_kilobytes_; }

private:
    void reap(int options);

    pid_t id_;
    int status_ = -1;
    long peak_kilobytes_ = 0;
};

struct Outcome {
    int status = 0;
    std::string output;
    std::string errors;
    long peak_kilobytes = 0;
};

Outcome run(const Scratch& scratch, const Words& command, const Words& environment = {},
            const std::string& input = "");

/// Runs the ibweave command that this build made.
Outcome run_ibweave(const Scratch& scratch, Words arguments, const std::string& input = "");

/// The dump that `ibweave generate` prints.
std::string generated(Words shape);

/// Polls until `condition` holds. The limit only keeps a failure from hanging.
bool eventually(const std::function<bool()>& condition, int limit_seconds = 60);

}  // namespace ibweave::testing
