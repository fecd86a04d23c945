#include <gtest/gtest.h>
#include <pthread.h>
#include <latch>
#include <numeric>
#include <set>

#include "harness/expectations.hpp"
#include "support/parallel.hpp"
#include "support/shift_thread.hpp"
#include "support/thread_pool.hpp"

namespace ibweave::testing {

namespace {

/// While it lasts, the system can start no thread, as their stacks would be too large.
class NoThreads {
public:
    NoThreads() {
        pthread_getattr_default_np(&usual_);
        pthread_attr_t huge;
        pthread_attr_init(&huge);
        pthread_attr_setstacksize(&huge, std::size_t{1} << 60);
        pthread_setattr_default_np(&huge);
        pthread_attr_destroy(&huge);
    }
    NoThreads(const NoThreads&) = delete;
    NoThreads& operator=(const NoThreads&) = delete;
    ~NoThreads() {
        pthread_setattr_default_np(&usual_);
        pthread_attr_destroy(&usual_);
    }

private:
    pthread_attr_t usual_{};
};

/// The numbers that the pool gives out, if `expected` threads meet in its work.
std::multiset<unsigned> workers_of(ThreadPool& pool, unsigned helpers, unsigned expected) {
    std::mutex mutex;
    std::multiset<unsigned> workers;
    std::latch all_in(expected);
    pool.run(helpers, [&](unsigned worker) {
        all_in.arrive_and_wait();
        const std::lock_guard lock(mutex);
        workers.insert(worker);
    });
    return workers;
}

}  // namespace

TEST(Threads, TheCallerWorksAloneUntilSomeCanBeStarted) {
    ThreadPool pool;
    {
        const NoThreads no_threads;
        ASSERT_THROW(std::jthread([] {}), std::system_error);
        EXPECT_THAT(workers_of(pool, 3, 1), ElementsAre(0));
    }
    EXPECT_THAT(workers_of(pool, 3, 4), ElementsAre(0, 1, 2, 3));
    EXPECT_THAT(workers_of(pool, 1, 2), ElementsAre(0, 1));
}

TEST(Threads, EachItemIsDoneOnceInNestedAndConcurrentLoops) {
    const auto count_items = [] {
        const Workers workers(4);
        std::vector<int> visits(600);
        std::vector<std::size_t> by_worker(workers.count());
        workers.for_each(30, [&](std::size_t row, unsigned worker) {
            ++by_worker.at(worker);
            workers.for_each(20,
                             [&](std::size_t column, unsigned) { ++visits[20 * row + column]; });
        });
        EXPECT_THAT(visits, Each(1));
        EXPECT_EQ(std::reduce(by_worker.begin(), by_worker.end()), 30U);
    };
    for (int round = 0; round < 100; ++round) {
        const std::jthread other(count_items);
        count_items();
    }
}

TEST(Threads, ATasksExceptionReachesTheCaller) {
    for (std::size_t bad = 0; bad < 50; ++bad) {
        const auto task = [&](std::size_t item, unsigned) {
            if (item >= bad) throw std::runtime_error("spoilt");
        };
        EXPECT_EQ(thrown<std::runtime_error>([&] { Workers(4).for_each(50, task); }), "spoilt");
    }
}

TEST(ShiftThread, DoesNoRoundWhileItIsTakenOverAndCatchesUpAfterwards) {
    int rounds = 0;
    ShiftThread thread([&] {
        ++rounds;
        return std::nullopt;
    });
    for (int turn = 0; turn < 1000; ++turn) {
        thread.wake();
        if (!thread.take_over()) thread.await_end_of_round();
        const int before = rounds;
        thread.wake();
        std::this_thread::yield();
        EXPECT_EQ(rounds, before);
        thread.catch_up();
        EXPECT_EQ(rounds, before + 1);
    }
}

TEST(ShiftThread, DoesTheRoundThatTheLastOneHasAskedFor) {
    std::latch rounds(2);
    std::optional<ShiftThread::Time> next =
        std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
    ShiftThread thread([&] {
        rounds.count_down();
        return std::exchange(next, std::nullopt);
    });
    thread.wake();
    rounds.wait();
    thread.stop();
    EXPECT_FALSE(next);
}

}  // namespace ibweave::testing
