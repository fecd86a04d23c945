// What runs beside the sweeps: none of it may hold one up.

#include <future>

#include "control/supervisor.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/processes.hpp"

namespace ibweave::testing {

namespace {

std::atomic<bool> mount_hangs = false;

std::string read_word(std::istream& input, const std::string& file_name) {
    if (file_name.ends_with("file")) mount_hangs.wait(true);
    std::string word;
    input >> word;
    return word;
}

/// The tree engine. A fresh routing goes on and on while it `dawdles`, as that of a huge fabric
/// would.
struct SlowEngine : Engine {
    SlowEngine() : Engine(tree_engine().traits()) {}

    UnicastRouting route(const Request& request) const override {
        ++routings;
        while (dawdles)
            request.workers.for_each(1, [](std::size_t, unsigned) { std::this_thread::yield(); });
        return tree_engine().route(request);
    }

    std::optional<Repairs> repairs(const Request& request,
                                   const UnicastState& state) const override {
        return tree_engine().repairs(request, state);
    }

    std::atomic<bool> dawdles = true;
    mutable std::atomic<unsigned> routings = 0;
};

}  // namespace

TEST(FollowedFile, OneOnAMountThatHangsKeepsItsLastContentAndSaysSo) {
    const Scratch scratch;
    const std::string path = scratch.path() / "file";
    FollowedFile<std::string> file(read_word);
    scratch.write("file", "first");
    file.follow(path);
    ASSERT_TRUE(eventually([&] { return file.take().content != nullptr; }));

    mount_hangs = true;
    scratch.write("file", "second");
    file.follow(path);
    EXPECT_TRUE(eventually([&] { return !file.take().error.empty(); }));
    EXPECT_EQ(*file.take().content, "first");
    EXPECT_FALSE(file.take_news());

    mount_hangs = false;
    mount_hangs.notify_all();
    EXPECT_TRUE(eventually([&] {
        const auto news = file.take_news();
        return news && news->error.empty() && *news->content == "second";
    }));
}

TEST(FollowedFile, OneThatHangsCanBeLeftForAnother) {
    const Scratch scratch;
    FollowedFile<std::string> file(read_word);
    mount_hangs = true;
    for (const char* name : {"file", "other"}) {
        scratch.write(name, name);
        file.follow(scratch.path() / name);
    }
    EXPECT_TRUE(eventually([&] { return file.take().error.empty(); }));
    EXPECT_EQ(*file.take().content, "other");
    mount_hangs = false;
    mount_hangs.notify_all();
}

TEST(Poller, ARoundThatHangsIsLeftBehind) {
    std::promise<void> release;
    const auto has_begun = std::make_shared<std::atomic<bool>>();
    {
        const Poller poller(
            [has_begun, end = release.get_future().share()] {
                *has_begun = true;
                end.wait();
            },
            Poller::Patience(1));
        EXPECT_TRUE(eventually([&] { return has_begun->load(); }));
    }
    release.set_value();
    EXPECT_TRUE(eventually([&] { return has_begun.use_count() == 1; }));
}

TEST(Supervisor, ASweepCancelsTheAdviceOnTheLastWhichIsGivenLater) {
    const Scratch scratch;
    const auto badly = routed(mport(8, 3), {.engine = "plain"});
    RoutingState state = badly->state();
    state.engine = state.engine_asked = "tree";
    SlowEngine engine;
    Supervisor supervisor(scratch.path(), "test", log_nothing, {{&engine, &plain_engine()}});
    supervisor.take_charge(StoredState{state});
    const auto sweep = [&] {
        const Observation observation{{badly->fabric(), Workers(1)}, badly->lids()};
        const Rollout& rollout =
            supervisor.commit(supervisor.propose(observation, {}, {{.engine = "tree"}}));
        supervisor.confirm(rollout);
    };
    for (const unsigned sweeps : {1, 2}) {
        sweep();
        ASSERT_TRUE(eventually([&] { return engine.routings == sweeps; }));
    }
    EXPECT_THAT(supervisor.board().status().advice, IsEmpty());
    engine.dawdles = false;
    ASSERT_TRUE(eventually([&] { return !supervisor.board().status().advice.empty(); }));
    EXPECT_EQ(supervisor.board().status().advice.front().code, number(Notice::RebalanceAdvised));
}

}  // namespace ibweave::testing
