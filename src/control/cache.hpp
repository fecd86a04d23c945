#pragma once

#include "control/cache_files.hpp"
#include "control/status_board.hpp"
#include "formats/state/state_file.hpp"
#include "plan/epoch.hpp"
#include "support/poller.hpp"

namespace ibweave {

/// The directory that carries the state across a restart or a takeover, and shows the status. A
/// thread of its own writes both, so that a disk that hangs holds up nobody else. A status never
/// gets there before a state that was saved earlier.
class Cache {
public:
    Cache(std::filesystem::path directory, std::shared_ptr<StatusBoard> board, Log log);
    Cache(const Cache&) = delete;
    Cache& operator=(const Cache&) = delete;

    /// Writes what is left, unless the disk hangs.
    ~Cache();

    /// Nothing, and a line in the log, if the file is missing or damaged. With no `sm_port` to tell
    /// this SM from others, it throws InputError if the directory is in use.
    std::optional<StoredState> load(std::optional<Guid> sm_port);

    /// To the file that is loaded from, if there is one, with the fabric beside it. A failure is
    /// logged, and leaves the last.
    void save(Epoch epoch, std::uint64_t rebalance, const DrainRecord& drains,
              const Roster& roster);

    /// What tells this SM's states from another's. Known after a load.
    const std::string& author() const { return author_; }

    // Any thread may call these.

    /// Shows the board as that of this SM, as a load does too.
    void publish_as(std::optional<Guid> sm_port);
    void publish_now() { poller_.wake(); }
    void await_writes(Poller::Patience patience) { poller_.await_round(patience); }

    /// Waits for the status to be written, and throws InputError if it cannot be.
    void require_published();

private:
    struct Writer;

    void choose_file(std::optional<Guid> sm_port);

    std::filesystem::path directory_;
    std::string state_name_;
    std::string author_;
    OpenFile claim_;
    Log log_;
    std::shared_ptr<Writer> writer_;
    Poller poller_;
};

}  // namespace ibweave
