#pragma once

#include <cstdint>
#include <string>

namespace ibweave {

/// What tells one content of a file from the next. The numbers are zero if there is none to see.
struct FileStamp {
    std::uint64_t inode = 0;
    std::uint64_t size = 0;
    std::uint64_t changed = 0;  ///< Its ctime, in nanoseconds.
    bool is_missing = false;

    bool operator==(const FileStamp&) const = default;
};

FileStamp stamp_of(const std::string& path);

/// Notices by polling that a file has changed, which works through links and over NFS too.
class WatchedFile {
public:
    /// Changes count from now on. An empty path is never seen to change.
    explicit WatchedFile(std::string path = {})
        : path_(std::move(path)), known_(stamp_of(path_)), seen_(known_) {}

    const std::string& path() const { return path_; }
    FileStamp stamp() const { return known_; }

    /// True once for each new content, when two calls in a row have found the same. An editor that
    /// writes in place has then most likely finished. A file that keeps changing is not waited for
    /// long.
    bool poll();

private:
    std::string path_;
    FileStamp known_;
    FileStamp seen_;
    unsigned restless_polls_ = 0;
};

}  // namespace ibweave
