#include "formats/text/pending_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <random>

#include "support/errors.hpp"

namespace ibweave {

namespace {

/// A nameless file can be reached only through /proc, which a chroot may lack.
bool proc_is_mounted() {
    return access("/proc/self/fd", F_OK) == 0;
}

FileVersion version_in(const struct stat& status) {
    return {status.st_ino,
            static_cast<std::uint64_t>(status.st_size),
            {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
}

}  // namespace

FileVersion version_of(const std::filesystem::path& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 ? version_in(status) : FileVersion{};
}

OpenFile::~OpenFile() {
    if (descriptor_ >= 0) close(descriptor_);
}

bool OpenFile::open(const std::filesystem::path& path, int flags) {
    // ibsim's preloaded open() drops the mode of a nameless file, but it leaves openat() alone.
    descriptor_ = openat(AT_FDCWD, path.c_str(), flags | O_CLOEXEC, 0666);
    return descriptor_ >= 0;
}

/// A rename would put a file in the place of a link, a device or a pipe.
std::filesystem::path file_to_replace(const std::filesystem::path& named) {
    std::error_code absent;
    const std::filesystem::file_status status = std::filesystem::status(named, absent);
    if (!exists(status)) return named;
    if (!is_regular_file(status))
        throw InputError("cannot write {}: it is not a regular file", named.string());
    return canonical(named);
}

/// A process id would not do, as containers and the clients of a file server have the same ones.
std::string new_writer_id() {
    return std::to_string(std::random_device()());
}

std::filesystem::path interim_path(const std::filesystem::path& target, const std::string& writer) {
    return target.parent_path() / fmt::format(".{}.{}.new", target.filename().string(), writer);
}

PendingFile::PendingFile(const std::filesystem::path& named, const std::string& writer)
    : target_(file_to_replace(named)),
      interim_(interim_path(target_, writer)),
      has_proc_(proc_is_mounted()) {
    if (!has_proc_ || !file_.open(target_.parent_path(), O_TMPFILE | O_WRONLY)) {
        // NFS, where clusters keep their home directories, has no nameless files.
        require(!has_proc_ || errno == EOPNOTSUPP);
        require(file_.open(interim_, O_CREAT | O_EXCL | O_WRONLY));
        owns_name_ = true;
    }
    flock(file_.descriptor(), LOCK_EX);
}

PendingFile::~PendingFile() {
    if (owns_name_) unlink(interim_.c_str());
}

void PendingFile::fill(const std::function<void(std::ostream&)>& write) {
    std::ofstream output(has_proc_ ? descriptor_path() : interim_.string(), std::ios::binary);
    write(output);
    require(output.flush().good() && fsync(file_.descriptor()) == 0);
}

FileVersion PendingFile::version() const {
    struct stat status {};
    require(fstat(file_.descriptor(), &status) == 0);
    return version_in(status);
}

void PendingFile::give_interim_name() {
    remove_leftovers();
    replaced_.open(target_, O_PATH);
    if (owns_name_) return;
    require(linkat(AT_FDCWD, descriptor_path().c_str(), AT_FDCWD, interim_.c_str(),
                   AT_SYMLINK_FOLLOW) == 0);
    owns_name_ = true;
}

void PendingFile::replace_target() {
    require(rename(interim_.c_str(), target_.c_str()) == 0);
    keep();
}

std::string PendingFile::descriptor_path() const {
    return fmt::format("/proc/self/fd/{}", file_.descriptor());
}

void PendingFile::remove_leftovers() const {
    std::error_code unlisted;
    for (const std::filesystem::path& found :
         std::filesystem::directory_iterator(target_.parent_path(), unlisted)) {
        const std::string writer = found.stem().extension().string().erase(0, 1);
        if (writer.empty() || writer.find_first_not_of("0123456789") != std::string::npos ||
            found != interim_path(target_, writer) || found == interim_)
            continue;
        OpenFile leftover;
        if (leftover.open(found, O_RDONLY | O_NONBLOCK) &&
            flock(leftover.descriptor(), LOCK_SH | LOCK_NB) == 0)
            unlink(found.c_str());
    }
}

void PendingFile::require(bool succeeded) const {
    if (!succeeded) throw InputError("cannot write {}: {}", target_.string(), std::strerror(errno));
}

}  // namespace ibweave
