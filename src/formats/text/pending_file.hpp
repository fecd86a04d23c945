#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <utility>

namespace ibweave {

/// Closes its descriptor, and so gives up any lock on it.
class OpenFile {
public:
    OpenFile() = default;
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile();

    /// Sets errno if it fails.
    bool open(const std::filesystem::path& path, int flags);

    int descriptor() const { return descriptor_; }

private:
    int descriptor_ = -1;
};

/// What a write changes, and a rename does not. All zero if there is no such file.
struct FileVersion {
    std::uint64_t inode = 0;
    std::uint64_t size = 0;
    std::pair<std::int64_t, std::int64_t> modified;  ///< Its mtime, in seconds and nanoseconds.

    bool operator==(const FileVersion&) const = default;
};

FileVersion version_of(const std::filesystem::path& path);

/// The file that `named` stands for. Throws InputError for a device or a pipe.
std::filesystem::path file_to_replace(const std::filesystem::path& named);

/// Digits that tell one writer's interim files from all others.
std::string new_writer_id();

/// Where the next content of `target` waits to be renamed.
std::filesystem::path interim_path(const std::filesystem::path& target, const std::string& writer);

/// The next content of a file. Where possible it is written without a name, so that a run that is
/// killed meanwhile leaves nothing behind. All members throw InputError.
class PendingFile {
public:
    PendingFile(const std::filesystem::path& named, const std::string& writer);
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile();

    /// Returns once all is on the disk.
    void fill(const std::function<void(std::ostream&)>& write);

    FileVersion version() const;

    /// Also removes the interim files that dead writers have left for this target.
    void give_interim_name();

    /// From now on the interim file outlives this object.
    void keep() { owns_name_ = false; }

    void replace_target();

private:
    std::string descriptor_path() const;
    void remove_leftovers() const;
    void require(bool succeeded) const;

    std::filesystem::path target_;
    std::filesystem::path interim_;
    bool has_proc_;
    OpenFile file_;  ///< Locked, which shows that its writer is alive.

    /// Freeing a large file is slow, and while this is open the rename does not have to.
    OpenFile replaced_;
    bool owns_name_ = false;
};

}  // namespace ibweave
