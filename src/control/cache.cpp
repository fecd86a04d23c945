#include "control/cache.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <sstream>

#include "formats/text/line_reader.hpp"
#include "formats/text/output_directory.hpp"
#include "formats/topology/ibnetdiscover.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

/// The state of the largest subnet takes a few seconds.
constexpr std::chrono::seconds longest_write{10};

}  // namespace

/// All that the thread touches, as that may outlive the cache.
struct Cache::Writer {
    struct State {
        std::filesystem::path path;
        Epoch epoch;
        std::uint64_t rebalance = 0;
        SmRecord record;
    };

    void write_what_is_due() {
        Status status = board->status();
        std::unique_lock lock(mutex);
        const std::optional<State> state = std::exchange(due_state, std::nullopt);
        const auto port = sm_port;
        lock.unlock();
        if (state) {
            status_file.mark_as_behind();
            write(*state);
        }
        if (port) write(std::move(status), *port);
    }

    void write(const State& state) {
        const auto fill = [&](std::ostream& out) {
            write_state(out, *state.epoch.state(), state.epoch.trees, state.rebalance,
                        state.record);
        };
        try {
            write_file(state.path.parent_path(), {state.path.filename(), fill});
            if (state.epoch.sweep) write(state.epoch.sweep->fabric(), fabric_file_of(state.path));
            board->forget(Notice::StateNotSaved);
        } catch (const std::exception& error) {
            const std::scoped_lock lock(mutex);
            log(Notice::StateNotSaved, fmt::format("the state is not saved: {}", error.what()));
        }
    }

    void write(const Fabric& fabric, const std::filesystem::path& path) {
        std::ostringstream dump;
        write_ibnetdiscover(dump, fabric);
        if (dump.view() == fabric_written && exists(path)) return;
        write_file(path.parent_path(),
                   {path.filename(), [&](std::ostream& out) { out << dump.view(); }});
        fabric_written = std::move(dump).str();
    }

    /// A failure is logged once, although each round tries again.
    void write(Status status, std::optional<Guid> port) {
        std::string failure;
        try {
            status_file.write(std::move(status), port);
        } catch (const std::exception& error) {
            failure = error.what();
        }
        const std::scoped_lock lock(mutex);
        if (std::exchange(status_failure, failure).empty() && !failure.empty())
            log(Notice::StatusNotSaved, "the status is not saved: " + failure);
    }

    std::shared_ptr<StatusBoard> board;
    StatusFile status_file;
    std::string fabric_written;

    std::mutex mutex;  ///< For the members below.
    Log log;
    std::optional<State> due_state;
    std::optional<std::optional<Guid>> sm_port;  ///< Nothing until there is a status to show.
    std::string status_failure;
};

Cache::Cache(std::filesystem::path directory, std::shared_ptr<StatusBoard> board, Log log)
    : directory_(std::move(directory)),
      log_(std::move(log)),
      writer_(new Writer{std::move(board), StatusFile(directory_), {}, {}, log_}),
      poller_([writer = writer_] { writer->write_what_is_due(); }, longest_write) {}

Cache::~Cache() {
    poller_.await_round(longest_write);
    const std::scoped_lock lock(writer_->mutex);
    writer_->log = log_nothing;
}

/// Of the SMs that share the directory, the first to start gets `ibweave.state`. Each other one has
/// a file named after its port, and keeps to that in later runs.
void Cache::choose_file(std::optional<Guid> sm_port) {
    if (!state_name_.empty()) return;
    const std::string own = cache_file_name("state", sm_port);
    const auto is_taken = [&] {
        return claim_.open(directory_ / ".ibweave.lock", O_CREAT | O_RDONLY) &&
               flock(claim_.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    };
    if (!sm_port && is_taken())
        throw InputError("{} is in use by another ibweave", quote(directory_.string()));
    state_name_ =
        !sm_port || std::filesystem::exists(directory_ / own) || is_taken() ? own : state_file_name;
    if (state_name_ != state_file_name)
        log_(Notice::Information,
             "the cache directory is shared with another SM, so the state is kept in " + own);
}

std::optional<StoredState> Cache::load(std::optional<Guid> sm_port) {
    if (!state_name_.empty()) poller_.await_round(longest_write);
    choose_file(sm_port);
    std::error_code unresolved;
    author_ = fmt::format("{}:{}", sm_port ? to_string(*sm_port) : writer_->board->status().host,
                          escape(std::filesystem::canonical(directory_, unresolved).string()));
    publish_as(sm_port);
    const std::string path = directory_ / state_name_;
    try {
        StoredState stored = read_file(path, read_state);
        log_(Notice::Information, "starting from the tables in " + quote(path));
        return stored;
    } catch (const InputError& error) {
        log_(std::filesystem::exists(path) ? Notice::StateUnreadable : Notice::Information,
             fmt::format("routing afresh: {}", error.what()));
        return std::nullopt;
    }
}

void Cache::save(Epoch epoch, std::uint64_t rebalance, const DrainRecord& drains,
                 const Roster& roster) {
    if (state_name_.empty()) return;
    if (poller_.is_slower_than(longest_write))
        log_(Notice::StateNotSaved,
             fmt::format("the state is not saved: a write to {} has taken over {} s",
                         quote(directory_.string()), longest_write.count()));
    const std::scoped_lock lock(writer_->mutex);
    writer_->due_state = {
        directory_ / state_name_, std::move(epoch), rebalance, {author_, drains, roster}};
    poller_.wake();
}

void Cache::publish_as(std::optional<Guid> sm_port) {
    const std::scoped_lock lock(writer_->mutex);
    writer_->sm_port.emplace(sm_port);
}

void Cache::require_published() {
    poller_.await_round(longest_write);
    const std::scoped_lock lock(writer_->mutex);
    if (!writer_->status_failure.empty()) throw InputError(writer_->status_failure);
}

}  // namespace ibweave
