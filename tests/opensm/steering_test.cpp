// The commands that tell a pair's LID, against the path records of the real SA.

#include <map>

#include "opensm/fixture.hpp"
#include "opensm/status_fixture.hpp"

namespace ibweave::testing {

namespace {

/// By the GUIDs of the source and the destination.
using LidsByPair = std::map<std::pair<std::string, std::string>, unsigned>;

class Steering : public InOpenSm, public ::testing::WithParamInterface<const char*> {
protected:
    SmSetup setup(bool steers) const {
        return {.options = fmt::format(
                    "ibweave.engine={} ibweave.steer-paths={:d} ibweave.policy={}", GetParam(),
                    steers, (live->scratch().path() / "policy.json").string()),
                .extra = "lmc 2"};
    }

    /// Pairs across leaves in both directions, so that some wrap round the order of the hosts.
    LidsByPair ask_the_sa() const {
        const std::vector<EndpointIndex> hosts = hosts_of(live->fabric());
        LidsByPair lids;
        for (const auto& [from, to] : {std::pair(1, 14), {17, 2}, {8, 10}, {13, 1}}) {
            const Guid source = live->fabric().endpoints()[hosts[from]].guid;
            const Guid target = live->fabric().endpoints()[hosts[to]].guid;
            const std::string answer =
                live->client({"saquery", "--sgid-to-dgid", gid_of(source) + "-" + gid_of(target)});
            lids[{to_string(source), to_string(target)}] = static_cast<unsigned>(
                std::stoul(answer.substr(answer.find_first_of("0123456789", answer.find("dlid")))));
        }
        return lids;
    }

    /// Once the cache has caught up with a subnet of that many hosts. The dump that is listed
    /// still has those that are gone.
    void expect_commands_to_give(const LidsByPair& wanted, std::size_t hosts) const {
        const Scratch& home = live->scratch();
        ASSERT_TRUE(comes_to_show(home, "/tables/host_ports", hosts));
        const auto json_of = [&](Words command) {
            command.insert(command.end(), {"--tables", home.path(), "--json"});
            return nlohmann::json::parse(run_ibweave(home, command).output);
        };
        nlohmann::json listing;
        ASSERT_TRUE(eventually([&] {
            return (listing = json_of({"lids", "fabric.topo"}))["lids"].size() ==
                   hosts * (hosts - 1);
        })) << listing;
        LidsByPair listed;
        for (const nlohmann::json& row : listing["lids"])
            listed[{row["source"], row["destination"]}] = row["lid"];
        for (const auto& [pair, lid] : wanted) {
            EXPECT_EQ(listed[pair], lid);
            EXPECT_EQ(
                json_of({"trace", "fabric.topo", pair.first, pair.second, "--select-path"})["lid"],
                lid);
        }
    }

private:
    static std::string gid_of(Guid port) {
        const std::uint64_t bits = number(port);
        return fmt::format("fe80::{:x}:{:x}:{:x}:{:x}", bits >> 48, bits >> 32 & 0xFFFF,
                           bits >> 16 & 0xFFFF, bits & 0xFFFF);
    }
};

}  // namespace

TEST_P(Steering, TheCommandsGiveWhatTheSaGivesAndNoFaultChangesThat) {
    simulate({"mport", "6", "2"});
    const Scratch& home = live->scratch();
    home.write("policy.json", "{}");
    live->start_sm_and_wait(setup(true));
    const LidsByPair steered = ask_the_sa();
    expect_commands_to_give(steered, 18);

    live->change("Unlink " + host(4));
    live->set_cable(live->fabric(), live->fabric().link_index(0, Port{4}), false);
    live->sweep();
    ASSERT_EQ(ask(home, {"drain", "L2-00000"}).status, 0);
    EXPECT_EQ(ask_the_sa(), steered);
    expect_commands_to_give(steered, 17);

    EXPECT_EQ(live->stop_sm(), 0);
    live->change("Unlink " + host(9));
    live->start_sm_and_wait(setup(true));
    EXPECT_EQ(ask_the_sa(), steered);
    expect_commands_to_give(steered, 16);
    EXPECT_EQ(status_in(home)["tables"]["engine"], GetParam());

    EXPECT_EQ(live->stop_sm(), 0);
    live->change("ReLink " + host(9));
    live->start_sm_and_wait(setup(false));
    const LidsByPair base = ask_the_sa();
    EXPECT_NE(base, steered);
    expect_commands_to_give(base, 17);
}

INSTANTIATE_TEST_SUITE_P(Engine, Steering, ::testing::Values("tree", "mlid"),
                         [](const auto& tested) { return tested.param; });

}  // namespace ibweave::testing
