// The directory itself is never swapped: it may be a mount point, a shell's working directory or
// OpenSM's cache. Each file is written without a name, so that even a killed run leaves nothing
// behind, and all are then renamed into place with signals held back.

#include "formats/text/output_directory.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <list>

#include "support/errors.hpp"

namespace ibweave {

namespace {

/// A rename would put a file in the place of a link, a device or a pipe.
std::filesystem::path file_to_replace(const std::filesystem::path& named) {
    std::error_code absent;
    const std::filesystem::file_status status = std::filesystem::status(named, absent);
    if (!exists(status)) return named;
    if (!is_regular_file(status))
        throw InputError("cannot write {}: it is not a regular file", named.string());
    return canonical(named);
}

class PendingFile {
public:
    explicit PendingFile(const std::filesystem::path& target)
        : target_(target),
          interim_(target.parent_path() /
                   fmt::format(".{}.{}.new", target.filename().string(), getpid())) {
        descriptor_ = open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
        // NFS, where clusters keep their home directories, has no nameless files.
        if (descriptor_ < 0 && errno == EOPNOTSUPP) {
            descriptor_ = open(interim_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
            named_ = true;
        }
        require(descriptor_ >= 0);
    }
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;

    ~PendingFile() {
        if (named_) unlink(interim_.c_str());
        close(descriptor_);
    }

    void fill(const std::function<void(std::ostream&)>& write) {
        std::ofstream output(descriptor_path(), std::ios::binary);
        write(output);
        require(output.flush().good() && fsync(descriptor_) == 0);
    }

    void give_interim_name() {
        if (named_) return;
        require(linkat(AT_FDCWD, descriptor_path().c_str(), AT_FDCWD, interim_.c_str(),
                       AT_SYMLINK_FOLLOW) == 0);
        named_ = true;
    }

    void replace_target() {
        require(rename(interim_.c_str(), target_.c_str()) == 0);
        named_ = false;
    }

private:
    std::string descriptor_path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

    void require(bool succeeded) const {
        if (!succeeded)
            throw InputError("cannot write {}: {}", target_.string(), std::strerror(errno));
    }

    std::filesystem::path target_;
    std::filesystem::path interim_;
    int descriptor_ = -1;
    bool named_ = false;
};

/// A signal mask would cover this thread only, so the signals are caught and raised again.
class DeferredSignals {
public:
    DeferredSignals() {
        caught = 0;
        for (auto& [signal, handler] : handlers_)
            handler = std::signal(signal, [](int which) { caught = which; });
    }
    DeferredSignals(const DeferredSignals&) = delete;
    DeferredSignals& operator=(const DeferredSignals&) = delete;

    ~DeferredSignals() {
        for (const auto& [signal, handler] : handlers_) std::signal(signal, handler);
        if (caught != 0) std::raise(caught);
    }

private:
    static inline volatile std::sig_atomic_t caught = 0;
    std::array<std::pair<int, void (*)(int)>, 3> handlers_{
        {{SIGINT, nullptr}, {SIGTERM, nullptr}, {SIGHUP, nullptr}}};
};

}  // namespace

void write_file(const std::filesystem::path& directory, const OutputFile& file) {
    PendingFile pending(file_to_replace(directory / file.name));
    pending.fill(file.write);
    pending.give_interim_name();
    pending.replace_target();
}

void write_directory(const std::filesystem::path& directory, std::span<const OutputFile> files) {
    std::error_code error;
    std::filesystem::create_directories(directory, error);
    if (error)
        throw InputError("cannot make the directory {}: {}", directory.string(), error.message());

    std::list<PendingFile> pending;
    for (const OutputFile& file : files)
        pending.emplace_back(file_to_replace(directory / file.name)).fill(file.write);
    const DeferredSignals deferred;
    for (PendingFile& file : pending) file.give_interim_name();
    for (PendingFile& file : pending) file.replace_target();
}

}  // namespace ibweave
