// The names of the state and the status in a cache directory, which several SMs may share.

#pragma once

#include <filesystem>
#include <memory>

#include "fabric/identifiers.hpp"
#include "formats/state/status_file.hpp"
#include "formats/text/pending_file.hpp"

namespace ibweave {

/// `ibweave.EXTENSION`, or with a port, the name for an SM that shares the directory with another.
std::string cache_file_name(std::string_view extension, std::optional<Guid> sm_port = {});

/// Writes one SM's status. A lock beside the file shows that its writer is alive.
class StatusFile {
public:
    explicit StatusFile(std::filesystem::path directory) : directory_(std::move(directory)) {}

    /// Unless the file has it already. Throws InputError.
    void write(Status status, std::optional<Guid> sm_port);

    /// Until a write succeeds, readers wait for it, and then find the writer stalled.
    void mark_as_behind() const;

private:
    std::string claim_file(std::optional<Guid> sm_port);
    bool try_claim(const std::string& name);

    std::filesystem::path directory_;
    std::string name_;
    std::unique_ptr<OpenFile> lock_;
    std::string written_;
};

/// What the file says, corrected if it is missing or its writer has died or stalled. With no port,
/// a master goes before a standby that shares its directory. Throws InputError.
Status look_up_status(const std::filesystem::path& directory, std::optional<Guid> sm_port = {});

/// Where the writer of that status keeps its state. The file need not exist.
std::filesystem::path state_file_of(const std::filesystem::path& directory, const Status& status);

/// The dump of the fabric that a state was made for.
inline std::filesystem::path fabric_file_of(std::filesystem::path state_file) {
    return state_file.replace_extension("topo");
}

/// Touched whenever the scheduler has confirmed a jobs file, which is rewritten only if it changes.
inline std::filesystem::path confirmation_of(const std::filesystem::path& jobs_file) {
    return jobs_file.parent_path() / ("." + jobs_file.filename().string() + ".confirmed");
}

}  // namespace ibweave
