#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/planted_faults.hpp"
#include "multicast/plain_tree.hpp"
#include "support/errors.hpp"

namespace ibweave::testing {

namespace {

class Fallback : public ::testing::Test {
protected:
    void sweep(const Settings& settings, const Methods& methods,
               const Inventory& inventory = mport(4, 3)) {
        subnet.emplace(
            settings, [&](Severity, const std::string& line) { log.push_back(line); }, methods);
        const Fabric fabric(inventory);
        subnet->sweep(fabric, fresh_lids(fabric));
    }

    static Methods spoilt(std::size_t unicast, std::size_t multicast) {
        return with_planted_faults(standard_methods({}), unicast, multicast);
    }

    Group everyone() const {
        return {.name = "all",
                .receivers = hosts_of(subnet->fabric()),
                .senders = hosts_of(subnet->fabric())};
    }

    std::vector<std::string> log;
    std::optional<Subnet> subnet;
};

}  // namespace

TEST_F(Fallback, FaultyTablesGiveWayToThePlainEngine) {
    sweep({}, spoilt(1, 0));
    EXPECT_EQ(subnet->engine(), Engine::Plain);
    EXPECT_TRUE(subnet->unicast().tables ==
                routed(mport(4, 3), {.engine = Engine::Plain})->unicast().tables);
    EXPECT_THAT(log,
                ElementsAre(HasSubstr("engine tree is passed over: the verifier found dead_end")));
}

TEST_F(Fallback, SoDoesAnEngineThatThrows) {
    Methods methods = standard_methods({.engine = Engine::Tree});
    methods.unicast.front().route = [](const Task&) -> UnicastRouting { throw std::bad_alloc(); };
    sweep({}, methods);
    EXPECT_EQ(subnet->engine(), Engine::Plain);
    EXPECT_THAT(log, ElementsAre(HasSubstr("bad_alloc")));
}

TEST_F(Fallback, RefusalIsTheLastResort) {
    EXPECT_THAT(thrown<RoutingError>([&] { sweep({}, spoilt(2, 0)); }), HasSubstr("no engine"));
    EXPECT_FALSE(subnet->routed());
    EXPECT_EQ(log.size(), 2U);
}

TEST_F(Fallback, AnUnsuitedEngineIsReplacedOnlyOnRequest) {
    Settings settings{.engine = Engine::Mlid};
    const Inventory worn = mport(4, 3, {.dead_links = 1});
    EXPECT_THAT(thrown<RoutingError>([&] { sweep(settings, standard_methods(settings), worn); }),
                HasSubstr("not an m-port n-tree"));
    settings.replace_unsuited_engine = true;
    sweep(settings, standard_methods(settings), worn);
    EXPECT_EQ(subnet->engine(), Engine::Tree);
    EXPECT_THAT(log, ElementsAre(HasSubstr("engine mlid is passed over: the fabric is not")));
}

TEST_F(Fallback, APortWithoutALidDoesNotStopTheOthers) {
    const Fabric fabric(mport(4, 3));
    std::vector<LidBlock> blocks(fabric.endpoint_count());
    for (EndpointIndex port = 2; port < blocks.size(); ++port)
        blocks[port] = {static_cast<Lid>(port), 1};
    for (const Engine engine : {Engine::Tree, Engine::Mlid, Engine::Plain}) {
        log.clear();
        subnet.emplace(Settings{.engine = engine},
                       [&](Severity, const std::string& line) { log.push_back(line); });
        subnet->sweep(fabric, {blocks, 0});
        EXPECT_EQ(subnet->engine(), engine);
        EXPECT_THAT(log, ElementsAre(HasSubstr("ports that cannot be reached: 2")));
    }
}

TEST_F(Fallback, AFaultyTreeGivesWayToAPlainOne) {
    sweep({}, spoilt(0, 1));
    EXPECT_TRUE(subnet->route_group(everyone()) == plain_tree(subnet->fabric(),
                                                              SwitchGraph(subnet->fabric()),
                                                              subnet->unicast().rank, everyone()));
    EXPECT_THAT(
        log, ElementsAre(HasSubstr("the balanced tree of group \"all\" (0xc000) is passed over")));
}

TEST_F(Fallback, ARefusedGroupHasNoTree) {
    sweep({}, spoilt(0, 2));
    EXPECT_THAT(thrown<RoutingError>([&] { subnet->route_group(everyone()); }),
                HasSubstr("has no tree"));
    EXPECT_THAT(subnet->multicast(), IsEmpty());
}

}  // namespace ibweave::testing
