#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>

#include "control/watched_file.hpp"
#include "formats/text/line_reader.hpp"
#include "support/errors.hpp"
#include "support/poller.hpp"
#include "support/text.hpp"

namespace ibweave {

/// Reads a file whenever it changes, on a thread of its own, so that a mount that hangs holds up
/// nobody else. All members are thread-safe.
template <typename Content>
class FollowedFile {
public:
    using Reader = Content (*)(std::istream&, const std::string&);

    struct Reading {
        std::shared_ptr<const Content> content;  ///< The last that was good, or null.
        FileStamp stamp;
        std::string error;  ///< Why `content` is not what the file has now.

        bool is_overdue() const { return error.ends_with(unread) || error.ends_with(too_slow); }
    };

    explicit FollowedFile(Reader reader) : reader_(reader) {}

    /// Turns to the file at `path`, and refreshes that. An empty path names no file.
    void follow(const std::string& path) {
        std::unique_lock lock(mutex_);
        if (path != path_) start_on(path);
        lock.unlock();
        refresh();
    }

    /// Has the file read now, and waits a little for that.
    void refresh() {
        std::unique_lock lock(mutex_);
        shelf_->is_asked = true;
        const std::shared_ptr<Poller> poller = poller_;
        lock.unlock();
        const Reading last = take();
        if (poller) poller->await_round(last.content || last.stamp.is_missing ? short_wait : hang);
        take();
    }

    Reading take() { return hand_out().first; }

    /// Nothing unless it differs from the last reading that any member has seen.
    std::optional<Reading> take_news() {
        auto [reading, is_news] = hand_out();
        return is_news ? std::optional(std::move(reading)) : std::nullopt;
    }

private:
    /// A repair may be waiting, and a reading that comes later calls for a sweep of its own.
    static constexpr Poller::Patience short_wait{500};
    static constexpr Poller::Patience hang{2000};

    static constexpr const char* unread = ": it has not been read yet";
    static constexpr const char* too_slow = ": reading it takes too long";

    /// All that the thread shares, as that may outlive the rest.
    struct Shelf {
        std::atomic<bool> is_asked = false;
        std::mutex mutex;
        Reading latest;
    };

    /// Each path has its own thread, since that of the last may hang for ever.
    void start_on(const std::string& path) {
        const auto last = std::exchange(shelf_, std::make_shared<Shelf>());
        path_ = path;
        poller_.reset();
        if (path.empty()) return;
        const std::scoped_lock lock(last->mutex);
        shelf_->latest = {last->latest.content, {}, escape(path) + unread};
        const auto round = [shelf = shelf_, reader = reader_, path,
                            file = WatchedFile()]() mutable {
            const bool is_asked = shelf->is_asked.exchange(false);
            if (is_asked) file = WatchedFile(path);
            if (is_asked || file.poll()) read(file, reader, *shelf);
        };
        poller_ = std::make_shared<Poller>(round, short_wait);
    }

    static void read(const WatchedFile& file, Reader reader, Shelf& shelf) {
        Reading next{shelf.latest.content, file.stamp()};
        try {
            // It could never be read again, and the wait for its writer would outlast it.
            if (std::filesystem::is_fifo(file.path()))
                throw InputError("{}: is a pipe, not a file", file.path());
            next.content = std::make_shared<const Content>(read_file(file.path(), reader));
        } catch (const std::exception& error) {
            next.error = error.what();
        }
        const std::scoped_lock lock(shelf.mutex);
        shelf.latest = std::move(next);
    }

    std::pair<Reading, bool> hand_out() {
        const std::scoped_lock lock(mutex_);
        const std::scoped_lock shelf_lock(shelf_->mutex);
        Reading reading = shelf_->latest;
        if (poller_ && poller_->is_slower_than(hang)) reading.error = escape(path_) + too_slow;
        const std::pair seen(reading.stamp, reading.error);
        return {std::move(reading), std::exchange(seen_, seen) != seen};
    }

    Reader reader_;
    std::mutex mutex_;  ///< For the members below.
    std::string path_;
    std::shared_ptr<Shelf> shelf_ = std::make_shared<Shelf>();
    std::shared_ptr<Poller> poller_;
    std::pair<FileStamp, std::string> seen_;
};

}  // namespace ibweave
