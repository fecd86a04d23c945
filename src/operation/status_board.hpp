#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>

#include "fabric/identifiers.hpp"
#include "formats/state/status_file.hpp"
#include "formats/text/pending_file.hpp"
#include "support/log.hpp"

namespace ibweave {

/// `ibweave.EXTENSION`, or with a port, the name for an SM that shares the directory with another.
std::string cache_file_name(std::string_view extension, std::optional<Guid> sm_port = {});

/// Keeps the status, and its file. A lock beside the file shows that its writer is alive. All
/// members are thread-safe.
class StatusBoard {
public:
    StatusBoard(std::filesystem::path directory, std::string writer);

    /// Files a warning or an error, which stays for as long as it holds.
    void note(Notice notice, const std::string& text);
    void forget(Notice notice);

    /// Drops the messages that this sweep has outdated.
    void end_sweep(bool have_tables_changed);

    /// Counts those that have come since as part of the sweep that has ended.
    void age_messages();

    void update(const std::function<void(Status&)>& change);
    void set_state(Status::State state);
    Status::State state() const;

    /// Writes the file if the status has changed. Throws InputError.
    void publish(std::optional<Guid> sm_port);

private:
    struct Entry {
        Notice notice;
        std::string text;
        bool is_of_this_sweep = true;
    };

    std::string claim_file(std::optional<Guid> sm_port);
    bool try_claim(const std::string& name);

    mutable std::mutex mutex_;
    std::filesystem::path directory_;
    Status status_;
    std::vector<Entry> entries_;
    std::string name_;
    std::unique_ptr<OpenFile> lock_;
    std::string published_;
};

/// What the file says, corrected if it is missing or its writer has died. With no port, a
/// master goes before a standby that shares its directory. Throws InputError.
Status look_up_status(const std::filesystem::path& directory, std::optional<Guid> sm_port = {});

/// Where the writer of that status keeps its state. The file need not exist.
std::filesystem::path state_file_of(const std::filesystem::path& directory, const Status& status);

std::uint64_t seconds_since_1970();

}  // namespace ibweave
