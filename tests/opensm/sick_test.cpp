// Switches that ignore the SM, answer Busy or die among the writes, in the real OpenSM.

#include <csignal>

#include "opensm/status_fixture.hpp"
#include "opensm/wire_fixture.hpp"

namespace ibweave::testing {

namespace {

class WithASickSwitch : public OnTheWire {
protected:
    void start_tree(unsigned group_count = 3) {
        start({"mport", "8", "2"}, recorded({.options = "ibweave.policy=policy.json"}),
              group_count);
        live->scratch().write("policy.json", "{}");
    }

    SwitchIndex named(const std::string& name) const { return switch_named(*whole, name); }

    LinkIndex cable_between(const std::string& one, const std::string& other) const {
        const Link& link =
            *std::ranges::find(whole->links_of(named(one)), named(other), &Link::peer_switch);
        return whole->link_index(link.owner, link.port);
    }

    /// OpenSM logs no SUBNET UP after a sweep with errors, and does not sweep again at once.
    void settle_despite_errors() {
        ASSERT_TRUE(eventually([&] {
            const std::size_t ended = live->times_logged("SUBNET UP");
            const std::size_t failed = live->times_logged("Errors during initialization");
            live->sm().signal(SIGHUP);
            eventually([&] {
                return live->times_logged("SUBNET UP") > ended ||
                       live->times_logged("Errors during initialization") > failed;
            });
            return live->times_logged("SUBNET UP") > ended;
        }));
        settle();
    }

    /// On the real cabling and by the real tables, but for the hosts of one switch.
    unsigned pairs_cut_off(SwitchIndex except = no_index) const {
        const Fabric fabric = live->discover();
        const LftDump tables = live->read_unicast(fabric);
        unsigned count = 0;
        for (const EndpointIndex target : hosts_of(fabric)) {
            for (SwitchIndex from = 0; from < fabric.switch_count(); ++from) {
                if (fabric.hosts_on(from) == 0 || from == except ||
                    fabric.endpoints()[target].attached_switch == except)
                    continue;
                const Lid lid = fabric.endpoints()[target].lid;
                if (trace_route(fabric, tables.lids, tables.lfts, from, lid).ending !=
                    Route::Ending::Arrived)
                    count += fabric.hosts_on(from);
            }
        }
        return count;
    }

    bool carries_routes(SwitchIndex at) const {
        PlainJudge judge(*whole);
        judge.send_unicast(find_owners(*whole), on_switches().lfts);
        return std::ranges::any_of(judge.host_routes, [&](const auto& load) {
            return whole->links()[load.first].peer_switch == at;
        });
    }

    void expect_named(const std::string& name) const {
        EXPECT_TRUE(eventually([&] {
            const auto status = status_in(live->scratch());
            return status["state"] == "in_charge" &&
                   status["errors"].dump().find(name) != std::string::npos;
        })) << status_in(live->scratch());
        live->await_rest();  // The status names it before the tables that go round it are written.
    }

    std::size_t losses_on_the_wire() const {
        return std::ranges::count_if(live->packets(),
                                     [](const WireRecord& packet) { return packet.has_timed_out; });
    }
};

class WithEachSickness : public WithASickSwitch, public ::testing::WithParamInterface<Sickness> {};

TEST_P(WithEachSickness, ASpineIsRoutedRoundNamedAndDrainedAndThenComesBack) {
    start_tree();
    const Lfts first = installed->lfts;
    // Both of its tables have to change when it loses this cable.
    const SwitchPort branch = installed->mfts.at(groups.front().lid).back();
    const SwitchIndex spine = branch.owner;
    const std::string name = whole->switches()[spine].description;
    make_sick(spine, GetParam());
    toggle(whole->link_index(spine, branch.port));
    settle_despite_errors();
    toggle(cable_between("L1-00002", name == "L2-00001" ? "L2-00002" : "L2-00001"));
    settle_despite_errors();
    judge_writes();
    EXPECT_EQ(pairs_cut_off(), 0U);
    EXPECT_FALSE(carries_routes(spine));
    expect_named(name);
    PlainJudge judge(*whole);
    for (const Group& group : groups) judge.send_multicast(group, installed->mfts[group.lid]);
    EXPECT_TRUE(judge.finds_all_sound());
    if (GetParam().effect != Sickness::Effect::Silent) {
        EXPECT_THAT(ask(live->scratch(), {"drain", name}).output, HasSubstr("safe to pull"));
        EXPECT_EQ(ask(live->scratch(), {"undrain", name}).status, 0);
    }

    heal(spine);
    for (const LinkIndex cable : std::set(down)) toggle(cable);
    settle_despite_errors();
    EXPECT_TRUE(eventually([&] { return on_switches().lfts == first; }));
    settle();
    expect_sound();
    EXPECT_TRUE(comes_to_show(live->scratch(), "/errors", nlohmann::json::array()));
}

TEST_P(WithEachSickness, TheHostsOfALeafKeepTheirRoutesAndNoSpineThatTheyUseIsCalledDrained) {
    start_tree();
    make_sick(named("L1-00003"), GetParam());
    request("join", *whole, 4, every(2, 0, *whole));
    live->change("Unlink " + host(30));
    settle_despite_errors();
    toggle(cable_between("L1-00005", "L2-00001"));
    settle_despite_errors();
    expect_named("L1-00003");
    // OpenSM takes the links of a silent switch out of Active. Any other still sends packets for
    // L1-00005 to L2-00001, which has to take them round.
    const bool is_silent = GetParam().effect == Sickness::Effect::Silent;
    EXPECT_EQ(pairs_cut_off(is_silent ? named("L1-00003") : no_index), 0U);
    if (GetParam().attribute != Sickness::lft) return;
    const Outcome drain = ask(live->scratch(), {"drain", "L2-00002"});
    EXPECT_EQ(drain.status, 1);
    EXPECT_THAT(drain.output + drain.errors, HasSubstr("its hosts still use it"));
}

INSTANTIATE_TEST_SUITE_P(Kind, WithEachSickness,
                         ::testing::Values(Sickness::silent(), Sickness::deaf_to(Sickness::lft),
                                           Sickness::mute_on(Sickness::lft),
                                           Sickness::busy_for(Sickness::lft, Sickness::sets),
                                           Sickness::deaf_to(Sickness::mft),
                                           Sickness::busy_for(Sickness::mft)),
                         [](const auto& kind) { return std::to_string(kind.index); });

TEST_F(WithASickSwitch, OneThatIbsimMakesIgnoreLftsStopsNoRepair) {
    start_tree();
    live->change("Error " + name_of(named("L2-00002")) + " 100 25");
    live->change("Unlink " + host(30));
    live->await_log("IBW214");
    toggle(cable_between("L1-00005", "L2-00001"));
    live->await_log("of which had lost their cable");
    settle_despite_errors();
    live->sm().signal(SIGSTOP);
    live->change("Error " + name_of(named("L2-00002")) + " 0 25");
    EXPECT_EQ(pairs_cut_off(), 0U);
    live->sm().signal(SIGCONT);
    live->await_log("takes its tables again");
}

TEST_F(WithASickSwitch, ARestartBesideADeafOrASilentOneRoutesRoundIt) {
    for (const Sickness sickness : {Sickness::deaf_to(Sickness::lft), Sickness::silent()}) {
        start({"torus", "5,6"}, recorded());
        live->stop_sm();
        make_sick(14, sickness);
        toggle(cables[7]);
        live->start_sm_and_wait(recorded());
        settle();
        judge_writes();
        EXPECT_EQ(pairs_cut_off(14), 0U);
    }
}

TEST_F(WithASickSwitch, OneThatDiesAmongTheWritesCostsFewTimeouts) {
    // The first change has stages, and the second is written at once.
    for (const char* change : {R"({"drain": ["L2-00003"]})", ""}) {
        start({"mport", "8", "3"},
              recorded({.options = "ibweave.policy=policy.json", .extra = "lmc 3"}));
        live->delay_losses(hardware_timeout);
        const SwitchIndex victim = named("L2-00000");
        make_sick(victim, Sickness::silent().from_lft_write(3));
        if (*change != '\0')
            live->scratch().write("policy.json", change);
        else
            live->change("Unlink " + name_of(named("L1-00020")));
        live->await_log("IBW214");
        expect_named("L2-00000");
        // Stock engines wait for each of the hundreds of blocks to or through that switch.
        EXPECT_THAT(losses_on_the_wire(), AllOf(::testing::Gt(0U), ::testing::Lt(30U))) << change;
        EXPECT_EQ(pairs_cut_off(), 0U);
    }
}

TEST_F(WithASickSwitch, ABusyAnswerToALeaveFormsNoRingWithTheNextJoin) {
    start_tree(0);
    const std::vector<EndpointIndex> hosts = hosts_of(*whole);
    const Group group = request("join", *whole, 1, {hosts[0], hosts[4], hosts[8]});
    request("join", *whole, 2, {hosts[0], hosts[12]});
    settle();
    forget_the_wire();
    make_sick(named("L1-00002"), Sickness::busy_for(Sickness::mft, Sickness::sets));
    request("leave", *whole, 1, {hosts[8]});
    request("join", *whole, 1, {hosts[9], hosts[16]});
    expect_named("L1-00002");
    settle();
    judge_writes();
    heal(named("L1-00002"));
    settle();
    settle();
    judge_writes();
    const std::vector members{hosts[0], hosts[4], hosts[9], hosts[16]};
    EXPECT_TRUE(
        tables_are_sound(*whole, {{.lid = group.lid, .receivers = members, .senders = members}}));
}

class WithBadSlToVlTables : public WithEachSickness {};

TEST_P(WithBadSlToVlTables, ASwitchIsFoundOutInFewTimeoutsAndGetsThemLater) {
    start({"torus", "5,5"}, recorded({.options = "ibweave.vls=4", .extra = "qos TRUE"}), 0);
    const SwitchIndex at = 12;
    const Words query{"smpquery", "sl2vl", std::to_string(number(whole->switches()[at].lid)), "2"};
    const std::string maps = live->client(query);
    live->stop_sm();
    live->start_sm_and_wait(recorded({.extra = "qos TRUE", .engine = "updn", .plugins = "(null)"}));
    live->stop_sm();
    ASSERT_NE(live->client(query), maps);

    live->delay_losses(hardware_timeout);
    make_sick(at, GetParam());
    live->start_sm(recorded({.options = "ibweave.vls=4", .extra = "qos TRUE"}));
    live->await_log("does not confirm its SL-to-VL tables");
    expect_named(whole->switches()[at].description);
    // OpenSM would send all 30 in each of its sweeps.
    EXPECT_LT(live->times_logged("SubnSet(SLtoVLMappingTable)"),
              30U * live->times_logged("ibweave: engine"));
    heal(at);
    settle();
    live->await_log("takes its tables again");
    settle();
    EXPECT_EQ(live->client(query), maps);
}

INSTANTIATE_TEST_SUITE_P(Kind, WithBadSlToVlTables,
                         ::testing::Values(Sickness::busy_for(Sickness::sl_to_vl, Sickness::sets),
                                           Sickness::deaf_to(Sickness::sl_to_vl)),
                         [](const auto& kind) { return std::to_string(kind.index); });

TEST_F(OnTheWire, TheMftOfASwitchThatHasNoTopYetIsReadAllTheSame) {
    simulate({"mport", "4", "2"});
    live->start_sm_and_wait(recorded({.environment = {"RECORD_ALL=wire"}}));
    std::set<std::uint64_t> read;
    for (const WireRecord& packet : live->packets()) {
        if (packet.smp.method == Sickness::gets && be16toh(packet.smp.attr_id) == Sickness::mft)
            read.insert(packet.node_guid);
    }
    EXPECT_EQ(read.size(), live->discover().switch_count());
}

TEST_F(WithASickSwitch, OneThatRefusesAHigherTopIsRoutedRound) {
    simulate({"mport", "8", "2"});
    // The last spine gets the highest LID.
    const std::string late = "\"S-02000000010000b0\"";
    live->change("Unlink " + late);
    live->start_sm_and_wait(recorded());
    whole.emplace(live->discover());
    make_sick(named("L2-00002"), Sickness::busy_for(Sickness::switch_info, Sickness::sets));
    live->change("ReLink " + late);
    expect_named("L2-00002");
    EXPECT_EQ(pairs_cut_off(), 0U);
    heal(named("L2-00002"));
    settle();
    live->await_log("takes its tables again");
}

TEST_F(WithASickSwitch, ATakeoverThatTakesSeveralSweepsComesToAnEnd) {
    start({"mport", "8", "2"}, recorded({.extra = "sm_priority 15"}), 0);
    const Scratch home;
    const auto standby = launch_standby(home, {.environment = {"PRELOAD=" IBWEAVE_WIRE_RECORDER}});
    ASSERT_TRUE(reaches_state(home, "standby"));
    // OpenSM asks a switch for its description only once, but the plugin probes by that.
    for (const char* name : {"L2-00002", "L2-00003"}) {
        make_sick(named(name), Sickness::deaf_to(Sickness::lft));
        live->change(fmt::format("Error {} 100 16", name_of(named(name))));
    }
    live->stop_sm_unseen_by(*standby);
    EXPECT_TRUE(comes_to_show(home, "/state", "in_charge"));
    EXPECT_THAT(home.read("opensm.log"), AllOf(HasSubstr("IBW126"), HasSubstr("IBW214")));
}

/// A cable whose repair on two VLs blanks entries, and the LFT writes up to the end of that stage.
std::pair<LinkIndex, std::uint32_t> repair_that_blanks(const Fabric& fabric) {
    for (const LinkIndex cable : cables_between_switches(fabric)) {
        OfflineSubnet subnet({.vls = 2}, log_nothing);
        subnet.sweep(fabric);
        subnet.sweep(fabric.without_cable(cable));
        std::uint64_t writes = 0;
        for (const Stage& stage : subnet.rollout().stages()) {
            writes += stage.figures.blocks;
            if (stage.figures.blanked > 0) return {cable, writes};
        }
    }
    throw std::runtime_error("no repair blanks an entry");
}

TEST_F(WithASickSwitch, TheSaAnswersFromTheFinalTablesWhileEntriesAreBlank) {
    start({"random", "20", "4", "2"}, recorded({.options = "ibweave.vls=2", .extra = "qos TRUE"}),
          0);
    const auto [cable, writes] = repair_that_blanks(*whole);
    live->delay_losses(std::chrono::hours(1));
    for (SwitchIndex at = 0; at < whole->switch_count(); ++at)
        make_sick(at, Sickness::deaf_to(Sickness::lft).from_lft_write(writes + 1));
    toggle(cable);
    ASSERT_TRUE(eventually([&, last = writes] { return applied_writes().size() == last; }));

    const Lfts lfts = on_switches().lfts;
    unsigned asked = 0;
    for (const EndpointIndex source : hosts_of(*whole)) {
        for (const EndpointIndex target : hosts_of(*whole)) {
            const Endpoint& from = whole->endpoints()[source];
            const Lid lid = whole->endpoints()[target].lid;
            if (lfts.entry(from.attached_switch, lid) != no_port || ++asked > 5) continue;
            EXPECT_THAT(live->client({"saquery", "--src-to-dst",
                                      fmt::format("{}:{}", number(from.lid), number(lid))}),
                        HasSubstr("PathRecord dump"));
        }
    }
    EXPECT_GT(asked, 0U);
}

}  // namespace

}  // namespace ibweave::testing
