#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <span>
#include <string>

#include "formats/text/pending_file.hpp"

namespace ibweave {

/// It is in a directory only while a writer renames its files, or was killed at that.
inline constexpr const char* journal_name = ".ibweave.journal";

struct OutputFile {
    std::string name;
    std::function<void(std::ostream&)> write;
};

/// While it lives, the directory holds the files of one call of write_directory. If a writer was
/// killed among its renames, they are finished first. Throws InputError if that cannot be done.
class DirectoryLock {
public:
    enum class Use : std::uint8_t { Reading, Writing };

    /// A directory that cannot be opened is left for its files to complain of.
    explicit DirectoryLock(const std::filesystem::path& directory, Use use = Use::Reading);

private:
    OpenFile directory_;
};

using FileVersions = std::map<std::string, FileVersion>;

/// Puts `files` into `directory`, which is made if need be, and touches nothing else there. None
/// replaces an earlier file until all are whole and on the disk. If there are several,
/// `when_whole` is called at that point. Throws InputError.
void write_directory(const std::filesystem::path& directory, std::span<const OutputFile> files,
                     const std::function<void(const FileVersions&)>& when_whole = {});

/// The same for one file, in a directory that exists. It waits for no lock, and leaves the
/// process's signal handlers alone.
void write_file(const std::filesystem::path& directory, const OutputFile& file);

}  // namespace ibweave
