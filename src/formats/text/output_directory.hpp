#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <span>
#include <string>

namespace ibweave {

struct OutputFile {
    std::string name;
    std::function<void(std::ostream&)> write;
};

/// Puts `files` into `directory`, which is made if need be, and touches nothing else there. None
/// replaces an earlier file until all are whole and on the disk. Throws InputError.
void write_directory(const std::filesystem::path& directory, std::span<const OutputFile> files);

/// The same for one file, in a directory that exists. It leaves the process's signal handlers
/// alone.
void write_file(const std::filesystem::path& directory, const OutputFile& file);

}  // namespace ibweave
