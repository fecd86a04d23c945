#pragma once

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
    };

    explicit FollowedFile(Reader reader)
        : poller_([shared = shared_, reader] { shared->read_if_due(reader); }, short_wait) {}

    /// Has the file at `path` read now, and waits a little for that. An empty path names no file.
    void follow(const std::string& path) {
        std::unique_lock lock(shared_->mutex);
        shared_->path = path;
        shared_->is_asked = true;
        const bool has_content = shared_->latest.content != nullptr;
        lock.unlock();
        if (!path.empty()) poller_.await_round(has_content ? short_wait : hang);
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

    struct Shared {
        void read_if_due(Reader reader) {
            std::unique_lock lock(mutex);
            const bool is_due = std::exchange(is_asked, false);
            const std::string wanted = path;
            Reading next{wanted.empty() ? nullptr : latest.content};
            lock.unlock();
            if (is_due) file = WatchedFile(wanted);
            if (!is_due && !file.poll()) return;
            next.stamp = file.stamp();
            try {
                // It could never be read again, and the wait for its writer would outlast it.
                if (std::filesystem::is_fifo(file.path()))
                    throw InputError("{}: is a pipe, not a file", file.path());
                next.content = std::make_shared<const Content>(read_file(file.path(), reader));
            } catch (const std::exception& error) {
                next.error = error.what();
            }
            lock.lock();
            latest = std::move(next);
        }

        WatchedFile file;  ///< Only the thread uses it.
        std::mutex mutex;
        std::string path;
        bool is_asked = false;
        Reading latest{.error = "the file has not been read yet"};
    };

    std::pair<Reading, bool> hand_out() {
        const bool hangs = poller_.has_taken_longer_than(hang);
        const std::scoped_lock lock(shared_->mutex);
        Reading reading = shared_->latest;
        if (hangs) reading.error = escape(shared_->path) + ": reading it does not come to an end";
        if (shared_->path.empty()) reading = {};
        const std::pair seen(reading.stamp, reading.error);
        return {std::move(reading), std::exchange(seen_, seen) != seen};
    }

    std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
    std::pair<FileStamp, std::string> seen_;
    Poller poller_;
};

}  // namespace ibweave
