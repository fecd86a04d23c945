// The adaptive scheme with escape VLs, and its proof.

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/property.hpp"
#include "network/escape_proof.hpp"
#include "support/errors.hpp"
#include "theses/collective/partition.hpp"
#include "traffic/patterns.hpp"
#include "traffic/run.hpp"

namespace ibweave::testing {
namespace {

using Moves = std::vector<GridRouting::Move>;

struct EscapeGrid {
    EscapeGrid(const std::vector<unsigned>& sides, bool wraps)
        : fabric(grid(sides, wraps)),
          routing(fabric, find_grid(fabric).value(), GridRouting::Scheme::AdaptiveEscape) {}

    Moves moves(SwitchIndex at, SwitchIndex target) const {
        return routing.moves({at}, fabric.management_endpoint(target));
    }

    Fabric fabric;
    GridRouting routing;
};

/// The scheme with no way out of its adaptive VL.
class WithoutEscape : public GridRouting {
public:
    using GridRouting::GridRouting;

    void route(const Header& header, const Position& position,
               std::vector<Exit>& exits) const override {
        GridRouting::route(header, position, exits);
        exits.back().vls = mask_of(adaptive_vl);
    }
};

TEST(EscapeVls, APacketMayTakeEitherOfItsNextTwoAxes) {
    const EscapeGrid torus({5, 5, 5}, true);
    std::vector<std::size_t> counts;
    for (const SwitchIndex target : {1, 6, 31}) counts.push_back(torus.moves(0, target).size());
    EXPECT_THAT(counts, ElementsAre(2, 3, 3));
    const Moves open = torus.moves(0, 31);
    EXPECT_NE(open[0].link, open[1].link);
    EXPECT_EQ(open[0].link, open[2].link);
    EXPECT_NE(open[2].vl, GridRouting::adaptive_vl);
}

TEST(EscapeVls, AreProvenAndDrainOnAnyGridUnderAnySwitching) {
    check_property(25, [] {
        const EscapeGrid whole({draw(3U, 6U), draw(3U, 6U), draw(2U, 3U)}, draw(0, 3) > 0);
        EXPECT_TRUE(whole.routing.is_deadlock_free());
        Parameters network{.switching = static_cast<Switching>(draw(0, 2)),
                           .packet_flits = draw(1U, 8U),
                           .link_delay = draw(1U, 2U),
                           .switch_delay = draw(0U, 1U),
                           .route_delay = draw(0U, 1U)};
        network.buffer_flits =
            draw(network.switching == Switching::Wormhole ? 1U : network.packet_flits, 10U);
        const RunResult run =
            simulate(whole.fabric, whole.routing, network,
                     make_workload(whole.fabric, {"uniform", draw(1U, 12U)}, {}, 1),
                     {.load = 1, .warm_up = 0, .window = 300, .seed = draw(1U, 99U)});
        EXPECT_EQ(run.deadlock, "");
        EXPECT_EQ(run.flits_delivered, run.flits_due);
        EXPECT_LE(run.fullest_buffer, network.buffer_flits);
    });
}

TEST(EscapeVls, TheProofFindsPlantedFaults) {
    const EscapeGrid torus({6, 5}, true);
    const auto is_proven_with = [&](auto spoil) {
        return has_sound_escape(torus.fabric, [&](SwitchIndex at, SwitchIndex target) {
            Moves moves = torus.moves(at, target);
            spoil(moves, at);
            return moves;
        });
    };
    EXPECT_TRUE(is_proven_with([](Moves&, SwitchIndex) {}));
    EXPECT_FALSE(is_proven_with([](Moves& moves, SwitchIndex) { moves.back().vl = Vl{0}; }));
    EXPECT_FALSE(is_proven_with([](Moves& moves, SwitchIndex at) {
        if (at == 7) moves.pop_back();
    }));
}

TEST(EscapeVls, TheProofSeesACycleThatOnlyAdaptiveMovesClose) {
    // All goes one way round a ring, with the dateline between its last switch and its first. An
    // adaptive move back over the dateline lets a worm that holds VL 0 wait for VL 1 again.
    const Fabric fabric(ring(5));
    const auto is_proven = [&](bool may_go_back) {
        const auto link_between = [&](SwitchIndex from, SwitchIndex to) {
            return fabric.link_index(
                from, std::ranges::find(fabric.links_of(from), to, &Link::peer_switch)->port);
        };
        return has_sound_escape(fabric, [&](SwitchIndex at, SwitchIndex target) {
            Moves moves{{link_between(at, (at + 1) % 5), at > target ? Vl{1} : Vl{0}}};
            if (may_go_back)
                moves.push_back({link_between(at, (at + 4) % 5), GridRouting::adaptive_vl});
            return moves;
        });
    };
    EXPECT_TRUE(is_proven(false));
    EXPECT_FALSE(is_proven(true));
}

TEST(EscapeVls, WithoutThemPacketsThatChooseDeadlockAndAreNamed) {
    const Fabric fabric(grid({6, 6}, true));
    const WithoutEscape routing(fabric, find_grid(fabric).value(),
                                GridRouting::Scheme::AdaptiveEscape);
    const Workload workload = make_workload(fabric, {"uniform", 8}, {}, 1);
    Parameters network{.packet_flits = 8, .buffer_flits = 8, .link_delay = 1, .switch_delay = 0};
    EXPECT_THAT(simulate(fabric, routing, network, workload, {.load = 1}).deadlock,
                HasSubstr("VL 2 -> "));
    network.switching = Switching::Interleaved;
    EXPECT_THROW(simulate(fabric, routing, network, workload, {}), InputError);
}

}  // namespace
}  // namespace ibweave::testing
