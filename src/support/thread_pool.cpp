#include "support/thread_pool.hpp"

namespace ibweave {

void ThreadPool::run(unsigned helpers, const std::function<void(unsigned)>& work) {
    if (helpers == 0) {
        work(0);
        return;
    }
    grow_to(helpers);
    std::unique_lock lock(mutex_);
    work_ = &work;
    helpers_wanted_ = helpers;
    lock.unlock();
    work_posted_.notify_all();

    work(0);

    lock.lock();
    helpers_wanted_ = 0;
    helpers_done_.wait(lock, [&] { return helpers_running_ == 0; });
}

void ThreadPool::grow_to(unsigned count) {
    try {
        while (threads_.size() < count)
            threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
    } catch (const std::exception&) {
        // The caller does the share of those that are missing, and the next run tries again.
    }
}

void ThreadPool::serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (work_posted_.wait(lock, stop, [&] { return helpers_wanted_ > 0; })) {
        const unsigned helper = helpers_wanted_--;
        ++helpers_running_;
        lock.unlock();
        (*work_)(helper);
        lock.lock();
        if (--helpers_running_ == 0) helpers_done_.notify_one();
    }
}

}  // namespace ibweave
