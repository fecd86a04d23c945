#include "control/cache_files.hpp"

#include <fcntl.h>

#include <cstring>
#include <sstream>
#include <thread>

#include "control/status_board.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/output_directory.hpp"
#include "formats/text/scanner.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

std::filesystem::path lock_path(const std::filesystem::path& directory, const std::string& name) {
    return directory / ("." + name + ".lock");
}

/// A write may take this long before the status counts as out of date.
constexpr std::chrono::seconds readers_patience{5};

// A lock of this kind can be seen without being taken, and changed with no write to the disk.
constexpr short up_to_date = F_WRLCK;
constexpr short behind = F_RDLCK;

bool set_lock(const OpenFile& file, short type) {
    struct flock lock {
        .l_type = type, .l_whence = SEEK_SET
    };
    return fcntl(file.descriptor(), F_OFD_SETLK, &lock) == 0;
}

short others_lock_on(const OpenFile& file) {
    struct flock holder {
        .l_type = F_WRLCK, .l_whence = SEEK_SET
    };
    return fcntl(file.descriptor(), F_OFD_GETLK, &holder) == 0 ? holder.l_type : short{F_UNLCK};
}

short lock_on(const std::filesystem::path& path) {
    OpenFile file;
    if (!file.open(path, O_RDONLY) && errno != ENOENT)
        throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
    return others_lock_on(file);
}

/// The file is some earlier writer's until it is replaced, so a new holder starts out behind. That
/// much can be said on a disk that is read-only too.
bool take_lock(OpenFile& file, const std::filesystem::path& path) {
    return (file.open(path, O_CREAT | O_RDWR) || file.open(path, O_RDONLY)) &&
           others_lock_on(file) == F_UNLCK && set_lock(file, behind) &&
           others_lock_on(file) == F_UNLCK;
}

/// A writer that is busy all the time shows by new files that it keeps up.
short await_writer(const std::filesystem::path& directory, const std::string& name) {
    const auto deadline = std::chrono::steady_clock::now() + readers_patience;
    for (const FileVersion first = version_of(directory / name);
         version_of(directory / name) == first;) {
        const short lock = lock_on(lock_path(directory, name));
        if (lock != behind || std::chrono::steady_clock::now() > deadline) return lock;
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return up_to_date;
}

Status read_status_in(const std::filesystem::path& directory, const std::string& name) {
    std::error_code error;
    if (!std::filesystem::exists(directory / name, error) && !error)
        return {.state = Status::State::Unknown};
    // In this order, a writer that stops meanwhile is not taken for killed.
    const short lock = await_writer(directory, name);
    Status status = read_file(directory / name, read_status);
    if (lock == behind) status.state = Status::State::Stalled;
    if (lock == F_UNLCK && status.state != Status::State::Stopped)
        status.state = Status::State::Killed;
    withdraw_promises(status);
    return status;
}

}  // namespace

std::string cache_file_name(std::string_view extension, std::optional<Guid> sm_port) {
    return fmt::format("ibweave{}.{}", sm_port ? "-" + to_string(*sm_port) : "", extension);
}

void StatusFile::write(Status status, std::optional<Guid> sm_port) {
    status.sm_port = sm_port ? to_string(*sm_port) : "";
    std::ostringstream text;
    write_status(text, status);
    if (text.str() != written_) mark_as_behind();
    const std::string name = claim_file(sm_port);
    if (text.str() != written_ || !std::filesystem::exists(directory_ / name)) {
        mark_as_behind();
        write_file(directory_, {name, [&](std::ostream& out) { out << text.str(); }});
        written_ = text.str();
    }
    // A lock that was opened while the disk was read-only has to be taken anew.
    if (!set_lock(*lock_, up_to_date) && errno == EBADF) {
        lock_.reset();
        name_.clear();
    }
}

void StatusFile::mark_as_behind() const {
    if (lock_) set_lock(*lock_, behind);
}

/// An SM that has a state file of its own has such a status too. A standby that shares its master's
/// directory has one until it takes over.
std::string StatusFile::claim_file(std::optional<Guid> sm_port) {
    const bool has_own_state =
        std::filesystem::exists(directory_ / cache_file_name("state", sm_port));
    if ((has_own_state || !try_claim(cache_file_name("status"))) &&
        !try_claim(cache_file_name("status", sm_port)))
        throw InputError("cannot lock {}: {}",
                         lock_path(directory_, cache_file_name("status")).string(),
                         std::strerror(errno));
    return name_;
}

bool StatusFile::try_claim(const std::string& name) {
    if (name == name_ && std::filesystem::exists(lock_path(directory_, name))) return true;
    auto file = std::make_unique<OpenFile>();
    if (!take_lock(*file, lock_path(directory_, name))) return false;
    std::error_code ignored;
    if (!name_.empty()) std::filesystem::remove(directory_ / name_, ignored);
    lock_ = std::move(file);
    name_ = name;
    written_.clear();
    return true;
}

Status look_up_status(const std::filesystem::path& directory, std::optional<Guid> sm_port) {
    Status first = read_status_in(directory, cache_file_name("status"));
    if (sm_port && first.sm_port != to_string(*sm_port))
        return read_status_in(directory, cache_file_name("status", sm_port));
    if (sm_port || first.state != Status::State::Standby) return first;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(directory)) {
        if (file.extension() != ".status" || !file.filename().string().starts_with("ibweave-0x"))
            continue;
        Status other = read_status_in(directory, file.filename());
        if (other.state == Status::State::InCharge) return other;
    }
    return first;
}

std::filesystem::path state_file_of(const std::filesystem::path& directory, const Status& status) {
    const std::filesystem::path own =
        directory / cache_file_name("state", Guid{as_integer(status.sm_port).value_or(0)});
    return exists(own) ? own : directory / cache_file_name("state");
}

}  // namespace ibweave
