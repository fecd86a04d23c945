// The repair and the proofs that look only at what changed, beside those that look at everything.

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"
#include "topology/hierarchy.hpp"
#include "topology/up_down_paths.hpp"
#include "verify/precedent.hpp"

#include <map>

namespace ibweave::testing {

namespace {

/// Nothing if that splits the fabric.
std::optional<Fabric> without_some_cables(const Fabric& fabric, unsigned count) {
    Inventory parts = inventory_of(fabric);
    for (; count > 0 && !parts.cables.empty(); --count)
        parts.cables.erase(parts.cables.begin() +
                           draw<std::ptrdiff_t>(0, std::ssize(parts.cables) - 1));
    if (split_into_subnets(parts).size() > 1) return std::nullopt;
    return Fabric(std::move(parts));
}

/// Two subnets that see the same faults, of which one prepares for them.
struct PreparedAndNot {
    PreparedAndNot(const Fabric& fabric, const Settings& settings)
        : lids(fresh_lids(fabric, settings)),
          prepared(settings, [this](Severity, const std::string& line) { log += line; }),
          plain(settings, log_nothing) {
        prepared.sweep(fabric, lids);
    }

    /// Returns whether the prepared repair was taken.
    bool sweep(const Fabric& fabric) {
        prepared.prepare_for_faults();
        plain.recall(prepared.memory());
        log.clear();
        prepared.sweep(fabric, lids);
        plain.sweep(fabric, lids);
        EXPECT_THAT(log, Not(HasSubstr("prepared repair is passed over")));
        return log.find("repair was prepared") != std::string::npos;
    }

    void expect_the_same() const {
        EXPECT_TRUE(prepared.unicast().tables == plain.unicast().tables);
        EXPECT_EQ(prepared.unicast().strain, plain.unicast().strain);
        EXPECT_TRUE(lids.lmc() == 0 || prepared.unicast().path_selection.position ==
                                           plain.unicast().path_selection.position);
        EXPECT_EQ(describe_rewrites(*prepared.transition()),
                  describe_rewrites(*plain.transition()));
        EXPECT_EQ(prepared.transition()->safety, plain.transition()->safety);
    }

    std::string log;
    LidMap lids;
    Subnet prepared;
    Subnet plain;
};

}  // namespace

TEST(PreparedRepair, EqualsTheOneFromMemoryOnAWornTree) {
    const Inventory tree = mport(8, 3, {.scramble = true});
    unsigned taken = 0;
    for (unsigned seed = 1; seed <= 12; ++seed) {
        PreparedAndNot both{Fabric(tree), with_lmc(seed % 3)};
        for (const unsigned dead : {1, 2, 4, 5, 8}) {
            taken +=
                both.sweep(Fabric(wear_down(tree, {.dead_links = dead, .seed = seed}))) ? 1 : 0;
            both.expect_the_same();
        }
    }
    EXPECT_GT(taken, 20U);
}

TEST(PreparedRepair, EqualsTheOneFromMemoryOnAnyFabric) {
    unsigned taken = 0;
    check_property(400, [&] {
        const Fabric whole(draw_fabric());
        PreparedAndNot both(whole, with_lmc(draw(0U, 1U)));
        const std::optional<Fabric> worn = without_some_cables(whole, draw(1U, 3U));
        if (!worn || !both.sweep(*worn)) return;
        ++taken;
        PlainJudge judge(*worn);
        judge.send_unicast(both.lids, both.prepared.unicast().tables);
        const Group group = draw_group(*worn, first_multicast_lid);
        judge.send_multicast(group, both.prepared.route_group(group));
        EXPECT_TRUE(judge.finds_all_sound());
        EXPECT_EQ(both.prepared.route_group(group), both.plain.route_group(group));
        both.expect_the_same();
    });
    EXPECT_GT(taken, 30U);
}

TEST(PreparedRepair, IsNotForOtherChanges) {
    const Inventory tree = mport(8, 3, {.dead_links = 1});
    Inventory slower = wear_down(tree, {.dead_links = 1});
    slower.cables.back().rate = {1, Speed::Sdr};
    Inventory with_a_router = wear_down(tree, {.dead_links = 1});
    with_a_router.endpoints.back().kind = EndpointKind::Router;
    Inventory crossed = wear_down(tree, {.dead_links = 1});
    std::swap(crossed.cables.front().one_end, crossed.cables[1].one_end);
    for (const Inventory& later : {tree, mport(8, 3), slower, with_a_router, crossed}) {
        PreparedAndNot both{Fabric(tree), {}};
        EXPECT_FALSE(both.sweep(Fabric(later)));
        both.expect_the_same();
    }
}

TEST(PreparedRepair, IsNotForOtherLids) {
    const Fabric worn(mport(8, 3, {.dead_links = 1}));
    for (const bool swaps : {false, true}) {
        PreparedAndNot both{Fabric(mport(8, 3)), {}};
        std::vector<LidBlock> blocks(worn.endpoint_count());
        for (EndpointIndex port = 0; port < blocks.size(); ++port)
            blocks[port] = both.lids.block(port);
        if (swaps) std::swap(blocks.front(), blocks.back());
        both.lids = LidMap(blocks, 0);
        EXPECT_EQ(both.sweep(worn), !swaps);
        both.expect_the_same();
    }
}

TEST(PreparedRepair, ApproachesEqualFreshOnes) {
    unsigned upset = 0;
    check_property(200, [&] {
        const Workers workers(2);
        const Fabric whole(draw_fabric());
        const std::optional<Fabric> worn = without_some_cables(whole, draw(1U, 3U));
        if (!worn) return;
        const SwitchGraph graph = SwitchGraph(whole).remainder_in(*worn);
        const std::vector<std::uint32_t> rank = find_hierarchy(*worn, graph, workers).rank;
        std::vector<SwitchIndex> bereft;
        for (LinkIndex link = 0; link < whole.link_count(); ++link) {
            if (whole.links()[link].peer_switch != worn->links()[link].peer_switch)
                bereft.push_back(whole.links()[link].owner);
        }
        UpDownPaths kept(whole, SwitchGraph(whole), rank, workers);
        upset += static_cast<unsigned>(kept.lose_cables(*worn, graph, bereft, workers).size());
        const UpDownPaths fresh(*worn, SwitchGraph(*worn), rank, workers);
        for (SwitchIndex target = 0; target < rank.size(); ++target) {
            for (const Link& link : worn->links()) {
                if (!link.leads_to_switch()) continue;
                ASSERT_EQ(kept.approach(target).allows(link.owner, link.peer_switch),
                          fresh.approach(target).allows(link.owner, link.peer_switch));
            }
        }
    });
    EXPECT_GT(upset, 0U);
}

TEST(Revision, FindsPlantedFaultsAndMixesAsTheFullChecksDo) {
    std::map<bool, unsigned> sound;
    std::map<MixSafety, unsigned> mixes;
    check_property(500, [&] {
        const Workers workers(2);
        const std::unique_ptr<Subnet> subnet = routed(draw_fabric());
        const LidMap& lids = subnet->lids();
        const std::optional<Fabric> worn = without_some_cables(subnet->fabric(), draw(0U, 2U));
        if (!worn) return;
        const Precedent precedent(subnet->fabric(), lids, subnet->unicast().tables, workers);
        const std::vector<LinkIndex> lost = precedent.links_lost(*worn, lids).value();
        Subnet repairer({}, log_nothing);
        repairer.recall(subnet->memory());
        repairer.sweep(*worn, lids);
        UnicastTables later = draw(0, 4) > 0 ? repairer.unicast().tables : precedent.tables;
        for (int changes = draw(0, 4); changes > 0; --changes) {
            const SwitchIndex at = draw(0U, worn->switch_count() - 1);
            later.column(static_cast<Lid>(draw(1U, number(lids.highest()))))[at] =
                static_cast<Port>(draw(0U, worn->switches()[at].port_count + 1));
        }
        const Revision revision = precedent.revision(later, lost, workers);

        const bool is_sound = Verifier(*worn, workers).check_unicast(lids, later).empty();
        EXPECT_EQ(Verifier(*worn, workers).check_revision(lids, later, revision).empty(), is_sound);
        EXPECT_EQ(count_rewrites(*worn, revision, later),
                  count_rewrites(*worn, precedent.tables, later));
        ++sound[is_sound];

        Mix whole(*worn, std::vector(worn->link_count(), true));
        Mix revised = whole;
        whole.add_unicast(lids, precedent.tables, later, workers);
        revised.add_revision(revision, later);
        EXPECT_GE(revised.safety(), whole.safety());
        EXPECT_TRUE(!lost.empty() || revised.safety() == whole.safety());
        ++mixes[whole.safety()];
    });
    EXPECT_GT(std::min(sound[true], sound[false]), 50U);
    EXPECT_EQ(mixes.size(), 3U);
}

}  // namespace ibweave::testing
