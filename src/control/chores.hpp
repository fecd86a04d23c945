#pragma once

#include <mutex>

#include "control/controller.hpp"
#include "support/poller.hpp"

namespace ibweave {

/// Does on a thread of its own what can wait until the tables are out. Nobody waits for it but its
/// destructor, and it keeps only the work for the latest sweep.
class Chores {
public:
    /// `controller` must outlive it.
    Chores(Controller& controller, Log log)
        : controller_(controller), log_(std::move(log)), poller_([this] { run(); }) {}
    Chores(const Chores&) = delete;
    Chores& operator=(const Chores&) = delete;
    ~Chores() { cancel(); }

    /// Calls `report`, prepares for faults if asked to, and gives advice: on this review, or else
    /// on an earlier one that was cancelled and still holds.
    void post(std::function<void()> report, Review review, bool prepares);

    /// Gives up all but the report, for the processors are needed.
    void cancel() { stop_.request_stop(); }

private:
    struct Work {
        std::function<void()> report;
        std::shared_ptr<const Sweep> to_prepare;
        std::stop_token stop;
    };

    void run();
    void prepare(const Work& work);
    void attempt(Notice failure, const char* consequence, const std::function<void()>& chore) const;

    Controller& controller_;
    Log log_;
    std::stop_source stop_;
    std::mutex mutex_;  ///< For the next two.
    std::optional<Work> next_;
    std::shared_ptr<const Review> owed_;
    Poller poller_;
};

}  // namespace ibweave
