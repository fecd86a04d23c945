#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/planted_faults.hpp"
#include "multicast/plain_tree.hpp"
#include "support/errors.hpp"

namespace ibweave::testing {

namespace {

class Fallback : public ::testing::Test {
protected:
    void sweep(const Settings& settings, const PlantedFaults::ByEngine& spoilt,
               std::size_t spoilt_tree_builders = 0, const Inventory& inventory = mport(4, 3)) {
        log.clear();
        subnet.emplace(
            settings, [&](Notice, const std::string& line) { log.push_back(line); }, PreviousRun{},
            faults.emplace(spoilt, spoilt_tree_builders).algorithms);
        subnet->sweep(Fabric(inventory));
    }

    Group everyone() const {
        return {.name = "all",
                .receivers = hosts_of(subnet->fabric()),
                .senders = hosts_of(subnet->fabric())};
    }

    std::vector<std::string> log;
    std::optional<PlantedFaults> faults;
    std::optional<OfflineSubnet> subnet;
};

}  // namespace

TEST_F(Fallback, FaultyTablesGiveWayToThePlainEngine) {
    sweep({}, {{"tree", Spoilt::Lfts}});
    EXPECT_EQ(subnet->last().lfts().engine->name(), "plain");
    EXPECT_TRUE(subnet->unicast().lfts == routed(mport(4, 3), {.engine = "plain"})->unicast().lfts);
    EXPECT_THAT(log,
                ElementsAre(HasSubstr("engine tree is passed over: the verifier found dead_end")));
}

TEST_F(Fallback, AutoGoesDownTheWholeChain) {
    const std::vector<std::string> chain{"dor", "general", "tree", "plain"};
    PlantedFaults::ByEngine spoilt;
    for (const std::string& engine : chain) {
        sweep({}, spoilt, 0, grid({9, 9}, false));
        EXPECT_EQ(subnet->last().lfts().engine->name(), engine);
        EXPECT_EQ(log.size(), spoilt.size());
        EXPECT_THAT(log, Each(HasSubstr("is passed over: the verifier found")));
        PlainJudge judge(subnet->fabric());
        judge.send_unicast(subnet->lids(), subnet->unicast().lfts);
        EXPECT_TRUE(judge.finds_all_sound());
        spoilt[engine] = Spoilt::Lfts;
    }
    EXPECT_THAT(thrown<RoutingError>([&] {
                    sweep({}, spoilt, 0, grid({9, 9}, false));
                }),
                HasSubstr("no engine"));
}

TEST(Registry, EveryEngineHasItsOwnNameAndEndsInPlain) {
    for (const Engine* engine : all_engines()) {
        const Engines chain = engines_to_try(engine->name(), all_engines());
        EXPECT_EQ(chain.front(), engine);
        EXPECT_EQ(chain.back(), &plain_engine());
    }
}

TEST_F(Fallback, SoDoesAnEngineThatThrows) {
    sweep({}, {{"tree", Spoilt::Throws}});
    EXPECT_EQ(subnet->last().lfts().engine->name(), "plain");
    EXPECT_THAT(log, ElementsAre(HasSubstr("engine tree is passed over: it ran out of memory")));
}

TEST_F(Fallback, RefusalIsTheLastResort) {
    EXPECT_THAT(thrown<RoutingError>([&] {
                    sweep({}, {{"tree", Spoilt::Lfts}, {"plain", Spoilt::Lfts}});
                }),
                HasSubstr("no engine"));
    EXPECT_EQ(subnet->controller.rollout(), nullptr);
    EXPECT_EQ(log.size(), 2U);
}

TEST_F(Fallback, AnUnsuitedEngineIsReplacedOnlyOnRequest) {
    Settings settings{.engine = "mlid"};
    Inventory doubled = mport(4, 3);
    add_cable(doubled, doubled.cables[0].one_end.owner, doubled.cables[0].other_end.owner);
    EXPECT_THAT(thrown<RoutingError>([&] { sweep(settings, {}, 0, doubled); }),
                HasSubstr("not an m-port n-tree"));
    settings.replace_unsuited_engine = true;
    sweep(settings, {}, 0, doubled);
    EXPECT_EQ(subnet->last().lfts().engine->name(), "tree");
    EXPECT_THAT(log, ElementsAre(HasSubstr("engine mlid is passed over: the fabric is not")));
}

TEST_F(Fallback, APortWithoutALidDoesNotStopTheOthers) {
    const Fabric fabric(mport(4, 3));
    std::vector<LidBlock> blocks(fabric.endpoint_count());
    for (EndpointIndex port = 2; port < blocks.size(); ++port)
        blocks[port] = {static_cast<Lid>(port), 1};
    for (const char* engine : {"tree", "mlid", "plain"}) {
        log.clear();
        subnet.emplace(Settings{.engine = engine},
                       [&](Notice, const std::string& line) { log.push_back(line); });
        route_unicast(*subnet, fabric, {blocks, 0});
        EXPECT_EQ(subnet->last().lfts().engine->name(), engine);
        EXPECT_THAT(log, ElementsAre(HasSubstr("ports that cannot be reached: 2")));
    }
}

TEST_F(Fallback, AFaultyTreeGivesWayToAPlainOne) {
    sweep({}, {}, 1);
    EXPECT_TRUE(route_group(*subnet, everyone()) == plain_tree(subnet->fabric(),
                                                               SwitchGraph(subnet->fabric()),
                                                               subnet->unicast().rank, everyone()));
    EXPECT_THAT(
        log, ElementsAre(HasSubstr("the balanced tree of group \"all\" (0xc000) is passed over")));
}

TEST_F(Fallback, ARefusedGroupHasNoTree) {
    sweep({}, {}, 2);
    EXPECT_THAT(thrown<RoutingError>([&] { route_group(*subnet, everyone()); }),
                HasSubstr("has no tree"));
    EXPECT_THAT(subnet->mfts(), IsEmpty());
}

}  // namespace ibweave::testing
