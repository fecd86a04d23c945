// Replaces several files as one.
//
// Idea: the directory itself cannot be swapped, as it may be a mount point, a shell's working
// directory or OpenSM's cache. So all files first get interim names, then a journal that lists them
// appears in one rename, and only then do they take their places.
// Invariant: with no journal the old files count, and with one the new. Whoever holds the lock and
// finds a journal finishes its renames, so no holder sees a mix.

#include "formats/text/output_directory.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <list>
#include <random>
#include <thread>

#include "support/errors.hpp"

namespace ibweave {

namespace {

/// The journal's first line. The writer's id follows, and then the names of the files.
constexpr std::string_view journal_version = "version 1";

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

/// Several readers may do this at once, so a file that has gone is no error.
void finish_journal(const std::filesystem::path& directory) {
    const std::filesystem::path path = directory / journal_name;
    std::ifstream journal(path);
    std::string version;
    std::string writer;
    if (!std::getline(journal, version) || !std::getline(journal, writer)) return;
    if (version != journal_version)
        throw InputError("{}:1: this was left by a later release of ibweave", path.string());
    for (std::string name; std::getline(journal, name);) {
        const std::filesystem::path target = file_to_replace(directory / name);
        const std::filesystem::path interim = interim_path(target, writer);
        if (rename(interim.c_str(), target.c_str()) != 0 && errno != ENOENT)
            throw InputError("{} holds old and new files, and {} cannot be put in its place: {}",
                             directory.string(), interim.string(), std::strerror(errno));
    }
    unlink(path.c_str());
}

using Use = DirectoryLock::Use;

/// Each use has a byte of the directory, on which those who make that use hold a read lock.
struct flock lock_of(Use use, short type) {
    return {.l_type = type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(use), .l_len = 1};
}

void announce(const OpenFile& directory, Use use, short type) {
    struct flock lock = lock_of(use, type);
    fcntl(directory.descriptor(), F_OFD_SETLK, &lock);
}

bool do_others(const OpenFile& directory, Use use) {
    struct flock lock = lock_of(use, F_WRLCK);
    return fcntl(directory.descriptor(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/// At random, so that two writers do not give way to each other for ever.
void pause_briefly() {
    std::this_thread::sleep_for(std::chrono::microseconds(std::random_device()() % 5000));
}

}  // namespace

/// flock() would wait for ever under a script's own `flock DIR`, and a directory cannot be opened
/// for a write lock. So each user first announces itself, and then looks for others.
DirectoryLock::DirectoryLock(const std::filesystem::path& directory, Use use) {
    if (!directory_.open(directory, O_RDONLY | O_DIRECTORY)) return;
    announce(directory_, use, F_RDLCK);
    while (do_others(directory_, Use::Writing)) {
        announce(directory_, use, F_UNLCK);
        pause_briefly();
        announce(directory_, use, F_RDLCK);
    }
    while (use == Use::Writing && do_others(directory_, Use::Reading)) pause_briefly();
    finish_journal(directory);
}

void write_file(const std::filesystem::path& directory, const OutputFile& file) {
    PendingFile pending(directory / file.name, new_writer_id());
    pending.fill(file.write);
    pending.give_interim_name();
    pending.replace_target();
}

void write_directory(const std::filesystem::path& directory, std::span<const OutputFile> files,
                     const std::function<void(const FileVersions&)>& when_whole) {
    std::error_code error;
    std::filesystem::create_directories(directory, error);
    if (error)
        throw InputError("cannot make the directory {}: {}", directory.string(), error.message());
    if (files.size() == 1) return write_file(directory, files.front());

    const std::string writer = new_writer_id();
    std::list<PendingFile> pending;
    FileVersions versions;
    for (const OutputFile& file : files) {
        pending.emplace_back(directory / file.name, writer).fill(file.write);
        versions[file.name] = pending.back().version();
    }
    if (when_whole) when_whole(versions);

    const DirectoryLock lock(directory, Use::Writing);
    const DeferredSignals deferred;
    for (PendingFile& file : pending) file.give_interim_name();
    write_file(directory, {journal_name, [&](std::ostream& journal) {
                               journal << journal_version << '\n' << writer << '\n';
                               for (const OutputFile& file : files) journal << file.name << '\n';
                           }});
    for (PendingFile& file : pending) file.keep();
    for (PendingFile& file : pending) file.replace_target();
    unlink((directory / journal_name).c_str());
}

}  // namespace ibweave
