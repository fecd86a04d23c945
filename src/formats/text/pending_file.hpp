#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>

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

/// The file that `named` stands for. Throws InputError for a device or a pipe.
std::filesystem::path file_to_replace(const std::filesystem::path& named);

/// Digits that tell one writer's interim files from all others.
std::string new_writer_id();

/// Where the next content of `target` waits to be renamed.
std::filesystem::path interim_path(const std::filesystem::path& target, const std::string& writer);

/// The next content of a file. It is written without a name, so that a run that is killed meanwhile
/// leaves nothing behind. All members throw InputError.
class PendingFile {
public:
    PendingFile(const std::filesystem::path& named, const std::string& writer);
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile();

    /// Returns once all is on the disk.
    void fill(const std::function<void(std::ostream&)>& write);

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
    OpenFile file_;  ///< Locked, which shows that its writer is alive.

    /// Freeing a large file is slow, and while this is open the rename does not have to.
    OpenFile replaced_;
    bool owns_name_ = false;
};

}  // namespace ibweave
