#pragma once

#include <cstdint>
#include <mutex>
#include <string>

namespace ibweave {

/// What tells one content of a file from the next. All zero if there is no such file.
struct FileStamp {
    std::uint64_t inode = 0;
    std::uint64_t size = 0;
    std::uint64_t changed = 0;  ///< Its ctime, in nanoseconds.

    bool operator==(const FileStamp&) const = default;
};

FileStamp stamp_of(const std::string& path);

/// Notices by polling that a file has changed, which works through links and over NFS too. All
/// members are thread-safe.
class WatchedFile {
public:
    /// To be called just before the file is read. An empty path is never seen to change.
    FileStamp mark_as_read(const std::string& path);

    /// True once for each new content, when two calls in a row have found the same. An editor that
    /// writes in place has then most likely finished. A file that keeps changing is not waited for
    /// long.
    bool poll();

private:
    std::mutex mutex_;
    std::string path_;
    FileStamp known_;
    FileStamp seen_;
    unsigned restless_polls_ = 0;
};

}  // namespace ibweave
