// Tells whether the state file can stand in for the LFT dump, which takes far longer to read.
//
// Idea. Whatever changes a file changes its ctime, which no program can set. But that clock ticks
// only every few milliseconds, so the stamps count only if they were written in a later tick.
// For the same reason a tick passes before the files get their names: an edit between then and the
// stamping shows in the mtime.

#include "tools/common/table_stamps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <thread>

#include "control/watched_file.hpp"
#include "formats/state/state_file.hpp"
#include "formats/tables/guid2lid.hpp"
#include "formats/tables/lft_dump.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

constexpr const char* stamps_name = ".ibweave.stamps";
constexpr std::array stamped_names{lft_dump_name, guid2lid_name, state_file_name};
constexpr std::chrono::milliseconds longest_tick{11};

/// A smaller dump is read in less time than it takes to wait for the tick.
constexpr std::uint64_t least_bytes_stamped = 8 << 20;

struct Stamps {
    explicit Stamps(const std::filesystem::path& directory) {
        for (const char* name : stamped_names) {
            const auto [inode, size, changed, is_missing] = stamp_of(directory / name);
            text += fmt::format(" {}:{}:{}", inode, size, changed);
            latest = std::max(latest, changed);
        }
    }

    std::string text = "version 1";
    std::uint64_t latest = 0;
};

void stamp(const std::filesystem::path& directory, const FileVersions& written) {
    const auto is_as_written = [&](const char* name) {
        return version_of(directory / name) == written.at(name);
    };
    try {
        const DirectoryLock lock(directory);
        const Stamps stamps(directory);
        std::this_thread::sleep_for(longest_tick);
        if (!std::ranges::all_of(stamped_names, is_as_written)) return;
        write_file(directory,
                   {stamps_name, [&](std::ostream& out) { out << stamps.text << '\n'; }});
    } catch (const InputError&) {
        return;
    }
}

}  // namespace

void write_stamped_tables(const std::string& directory, std::span<const OutputFile> files) {
    FileVersions written;
    write_directory(directory, files, [&](const FileVersions& whole) {
        if (whole.at(lft_dump_name).size < least_bytes_stamped) return;
        written = whole;
        std::this_thread::sleep_for(longest_tick);
    });
    if (!written.empty()) stamp(directory, written);
}

bool tables_are_as_stamped(const std::string& directory) {
    const std::filesystem::path file = std::filesystem::path(directory) / stamps_name;
    const Stamps stamps(directory);
    std::string line;
    std::getline(std::ifstream(file), line);
    return line == stamps.text && stamp_of(file).changed > stamps.latest;
}

}  // namespace ibweave
