#pragma once

#include <functional>
#include <mutex>

#include "formats/state/status_file.hpp"
#include "support/log.hpp"

namespace ibweave {

/// Keeps the status in memory. All members are thread-safe, and none waits for a file.
class StatusBoard {
public:
    /// The sweep that a message is about.
    enum class About : std::uint8_t { PresentSweep, LastSweep };

    explicit StatusBoard(std::string writer);

    /// Files a warning or an error, which stays for as long as it holds.
    void note(Notice notice, const std::string& text, About about = About::PresentSweep);
    void forget(Notice notice);

    /// Drops the messages that this sweep has outdated.
    void end_sweep(bool have_tables_changed);

    void update(const std::function<void(Status&)>& change);
    void set_state(Status::State state);

    Status status() const;

private:
    struct Entry {
        Notice notice;
        std::string text;
        About about;
    };

    mutable std::mutex mutex_;
    Status status_;
    std::vector<Entry> entries_;
};

/// Only whoever routes can say that a part is free of traffic.
void withdraw_promises(Status& status);

std::uint64_t seconds_since_1970();

}  // namespace ibweave
