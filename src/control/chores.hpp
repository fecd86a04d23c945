#pragma once

#include <mutex>

#include "control/controller.hpp"
#include "support/poller.hpp"

namespace ibweave {

/// Does on a thread of its own what can wait until the tables are out. Nobody waits for it but its
/// destructor, which gives up all that is optional.
class Chores {
public:
    /// `controller` must outlive it.
    Chores(Controller& controller, Log log);
    Chores(const Chores&) = delete;
    Chores& operator=(const Chores&) = delete;
    ~Chores();

    /// Chores are done in turn. If one throws, that is logged as its `consequence`.
    void post(Notice failure, const char* consequence, std::function<void()> chore);

    // These two are optional.
    void prepare(std::shared_ptr<const Sweep> sweep);

    /// Advice that was cancelled is given now, unless this review outdates it.
    void advise(Review review);

    /// Ends the optional work that has been posted, for the processors are needed.
    void cancel() { std::exchange(stop_, {}).request_stop(); }

private:
    struct Chore {
        Notice failure;
        const char* consequence;
        std::function<void()> run;
    };

    void run_all();

    Controller& controller_;
    Log log_;
    std::stop_source stop_;
    std::optional<Review> owed_;  ///< Only the thread uses it.
    std::mutex mutex_;
    std::vector<Chore> queue_;
    std::optional<Poller> poller_;
};

}  // namespace ibweave
