#include "control/watched_file.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <utility>

namespace ibweave {

namespace {

constexpr unsigned most_restless_polls = 3;

}  // namespace

FileStamp stamp_of(const std::string& path) {
    struct stat found {};
    if (stat(path.c_str(), &found) != 0) return {.is_missing = errno == ENOENT};
    return {
        found.st_ino, static_cast<std::uint64_t>(found.st_size),
        static_cast<std::uint64_t>(found.st_ctim.tv_sec * 1'000'000'000 + found.st_ctim.tv_nsec)};
}

bool WatchedFile::poll() {
    const FileStamp now = stamp_of(path_);
    if (std::exchange(seen_, now) != now && ++restless_polls_ <= most_restless_polls) return false;
    restless_polls_ = 0;
    return std::exchange(known_, now) != now;
}

}  // namespace ibweave
