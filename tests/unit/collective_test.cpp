#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/property.hpp"
#include "network/grid_routing.hpp"
#include "support/errors.hpp"
#include "theses/collective/planner.hpp"
#include "theses/collective/schedule_file.hpp"
#include "topology/generate/graphs.hpp"
#include "traffic/one_port.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <numeric>
#include <set>
#include <sstream>

namespace ibweave::testing {
namespace {

using enum PartitionType;

/// Hosts are named by the digits of their coordinates.
struct WholeGrid {
    WholeGrid(const std::vector<unsigned>& sides, bool wraps, unsigned hosts = 1)
        : fabric(build_network(grid_graph(sides, wraps), hosts)),
          embedding{shape(sides, wraps), std::vector<Grid::Place>(fabric.switch_count())} {
        std::iota(embedding.places.begin(), embedding.places.end(), 0);
    }

    static Grid shape(const std::vector<unsigned>& sides, bool wraps) {
        std::vector<Grid::Axis> axes;
        axes.reserve(sides.size());
        for (const unsigned side : sides) axes.push_back({side, wraps});
        return Grid(axes);
    }

    EndpointIndex host(std::string_view digits) const {
        Grid::Place place = 0;
        for (std::size_t axis = 0; axis < digits.size(); ++axis)
            place = embedding.grid.with(place, axis, digits[axis] - '0');
        return fabric.management_endpoint(place) + 1;
    }

    std::string name(EndpointIndex host) const {
        std::string digits;
        for (std::size_t axis = 0; axis < embedding.grid.axes().size(); ++axis)
            digits += std::to_string(
                embedding.grid.coordinate(fabric.endpoints()[host].attached_switch, axis));
        return digits;
    }

    SendSchedule plan(std::string_view source, const std::vector<std::string_view>& destinations,
                      const ScheduleRequest& request = {}) const {
        Multicast multicast{host(source)};
        for (const std::string_view digits : destinations)
            multicast.destinations.push_back(host(digits));
        std::ranges::sort(multicast.destinations);
        return plan_sends(fabric, embedding, {multicast}, request);
    }

    std::string words(const SendSchedule& schedule) const {
        std::vector<std::string> sends;
        for (const Send& send : schedule.at(0).sends)
            sends.push_back(name(send.from) + ">" + name(send.to));
        return fmt::format("{}", fmt::join(sends, " "));
    }

    SendSchedule draw_multicasts(unsigned count) const {
        const std::vector<EndpointIndex> hosts = hosts_of(fabric);
        std::vector<Group> groups(count);
        for (Group& group : groups) {
            group.senders = {hosts[draw<std::size_t>(0, hosts.size() - 1)]};
            for (int left = draw(0, 30); left > 0; --left)
                group.receivers.push_back(hosts[draw<std::size_t>(0, hosts.size() - 1)]);
            sort_and_drop_repeats(group.receivers);
        }
        return multicasts_of(groups);
    }

    Fabric fabric;
    Embedding embedding;
};

std::vector<unsigned> draw_multiples_of(unsigned dilation, unsigned axes) {
    std::vector<unsigned> sides(axes);
    for (unsigned& side : sides) side = dilation * (dilation == 2 ? draw(2U, 3U) : draw(1U, 2U));
    return sides;
}

/// By place, axis and whether forward: the distributors that use that link.
std::map<std::tuple<Grid::Place, std::size_t, bool>, unsigned> link_cover(
    const Grid& grid, const Partition& partition) {
    std::map<std::tuple<Grid::Place, std::size_t, bool>, unsigned> cover;
    for (const auto& [offset, direction] : partition.distributors()) {
        for (const Grid::Place block : partition.blocks()) {
            for (std::size_t axis = 0; axis < grid.axes().size(); ++axis) {
                if (grid.coordinate(block, axis) != 0) continue;
                for (unsigned along = 0; along < grid.axes()[axis].side; ++along) {
                    const Grid::Place place = grid.with(block + offset, axis, along);
                    cover[{place, axis, true}] += direction != Direction::Negative ? 1 : 0;
                    cover[{place, axis, false}] += direction != Direction::Positive ? 1 : 0;
                }
            }
        }
    }
    return cover;
}

TEST(Collective, UMeshAndUTorusSendAsPublished) {
    const WholeGrid mesh({4, 4}, false);
    const WholeGrid torus({4, 4}, true);
    const std::vector<std::string_view> destinations{"03", "11", "23", "30", "32"};
    EXPECT_EQ(mesh.words(mesh.plan("21", destinations)), "21>23 21>11 23>32 11>03 23>30");
    EXPECT_EQ(torus.words(torus.plan("21", destinations)), "21>32 21>30 32>11 21>23 32>03");
    EXPECT_EQ(check_schedule(torus.fabric, torus.plan("21", destinations)).steps, 3);
}

TEST(Collective, TheSendsOfOneStepShareNoLinkOfAMeshAndNoVlOfATorus) {
    check_property(60, [] {
        const bool wraps = draw(0, 1) == 1;
        const WholeGrid whole(draw_multiples_of(3, draw(2U, 3U)), wraps);
        const GridRouting routing(whole.fabric, whole.embedding, GridRouting::Scheme::Directed);
        const SendSchedule schedule =
            plan_sends(whole.fabric, whole.embedding, whole.draw_multicasts(1), {});
        EXPECT_EQ(check_schedule(whole.fabric, schedule).steps,
                  std::bit_width(schedule[0].destinations.size()));
        std::map<EndpointIndex, unsigned> step_of;
        std::set<std::tuple<unsigned, LinkIndex, Vl>> taken;
        for (const Send& send : schedule[0].sends) {
            const unsigned step = step_of[send.to] = ++step_of[send.from];
            const Endpoint& from = whole.fabric.endpoints()[send.from];
            Position position{from.attached_switch,
                              whole.fabric.link_index(from.attached_switch, from.attached_port),
                              Vl{0}};
            while (position.at != whole.fabric.endpoints()[send.to].attached_switch) {
                const GridRouting::Move move =
                    routing
                        .moves(position, send.to, wraps ? Direction::Positive : Direction::Shortest)
                        .at(0);
                EXPECT_TRUE(taken.insert({step, move.link, wraps ? move.vl : Vl{0}}).second);
                position = {whole.fabric.links()[move.link].peer_switch,
                            whole.fabric.reverse(move.link), move.vl};
            }
        }
    });
}

TEST(Collective, ACubeOfDilationFourHasTheStatedDistributors) {
    const Grid grid = WholeGrid::shape({8, 8, 8}, true);
    std::vector<std::size_t> counts;
    for (const PartitionType type : {One, Two, Three, Four})
        counts.push_back(Partition(grid, type, 4).distributors().size());
    EXPECT_THAT(counts, ElementsAre(16, 64, 32, 64));
}

TEST(Collective, DistributorsShareNoPlaceAndCoverTheLinksEvenly) {
    check_property(80, [] {
        const auto type = static_cast<PartitionType>(draw(1, 4));
        const unsigned dilation = type == Four ? 2 * draw(1U, 2U) : draw(2U, 4U);
        const Grid grid = WholeGrid::shape(draw_multiples_of(dilation, draw(2U, 4U)), true);
        const Partition partition(grid, type, dilation);
        std::set<Grid::Place> places;
        for (const Partition::Distributor& distributor : partition.distributors()) {
            for (const Grid::Place block : partition.blocks()) {
                EXPECT_TRUE(places.insert(block + distributor.offset).second);
                EXPECT_EQ(partition.block_of(block + distributor.offset), block);
            }
        }
        const auto cover = link_cover(grid, partition);
        EXPECT_EQ(cover.size(), 2 * grid.axes().size() * grid.size());
        EXPECT_THAT(cover, Each(::testing::Pair(::testing::_, type == Two    ? dilation
                                                              : type == Four ? dilation / 2
                                                                             : 1)));
    });
}

TEST(Collective, TheThreePhasesGoThroughOneHostOfEachBlock) {
    const WholeGrid torus({8, 8}, true);
    const SendSchedule schedule =
        torus.plan("15", {"00", "23", "76", "55"}, {Two, 4, Balancing::Off});
    EXPECT_EQ(torus.words(schedule), "15>11 15>55 11>23 11>00 55>76");
    EXPECT_EQ(schedule[0].sends[1].phase, Phase::Distribute);
    EXPECT_EQ(schedule[0].sends[2].phase, Phase::Collect);
    EXPECT_EQ(check_schedule(torus.fabric, schedule).relays, 1);
}

TEST(Collective, BalancingGivesEachHostTheSameNumberOfMulticasts) {
    const WholeGrid torus({4, 4}, true);
    const SendSchedule alike(32, {torus.host("00"), {torus.host("33")}});
    std::map<EndpointIndex, unsigned> represents;
    for (const Multicast& multicast : plan_sends(torus.fabric, torus.embedding, alike, {Two, 2}))
        ++represents[multicast.sends[0].phase == Phase::Balance ? multicast.sends[0].to
                                                                : multicast.source];
    EXPECT_EQ(represents.size(), 16);
    EXPECT_THAT(represents, Each(::testing::Pair(::testing::_, 2)));
}

TEST(Collective, EveryScheduleIsSoundIsReadBackAndDrains) {
    check_property(60, [] {
        const bool wraps = draw(0, 1) == 1;
        const auto type = static_cast<PartitionType>(draw(0, wraps ? 4 : 2));
        const unsigned dilation = type == Four ? 2 : draw(2U, 3U);
        const WholeGrid whole(draw_multiples_of(dilation, draw(2U, 3U)), wraps, draw(1U, 2U));
        const auto balancing = static_cast<Balancing>(draw(0, type == Two || type == Four ? 2 : 1));
        const SendSchedule schedule =
            plan_sends(whole.fabric, whole.embedding, whole.draw_multicasts(draw(1U, 12U)),
                       {type, dilation, balancing});
        check_schedule(whole.fabric, schedule);
        std::stringstream file;
        write_schedule(file, whole.fabric, whole.embedding, schedule);
        EXPECT_EQ(read_schedule(file, "schedule", whole.fabric, whole.embedding), schedule);
        const RunResult run = simulate_schedule(whole.fabric, whole.embedding, schedule,
                                                {.flits = 12, .start_up = 1});
        EXPECT_EQ(run.deadlock, "");
        EXPECT_EQ(run.flits_delivered, run.flits_due);
    });
}

TEST(Collective, EachStepTakesAStartUpAndTheMessage) {
    const WholeGrid mesh({4, 4}, false);
    const SendSchedule schedule = mesh.plan("21", {"03", "11", "23", "30", "32"});
    EXPECT_NEAR(
        simulate_schedule(mesh.fabric, mesh.embedding, schedule, {.flits = 1000, .start_up = 300})
            .measures.cycles,
        3 * 1300, 30);
}

TEST(Collective, TheCheckerFindsPlantedFaults) {
    const WholeGrid mesh({4, 4}, false);
    const auto verdict = [&](auto spoil) {
        SendSchedule schedule = mesh.plan("21", {"03", "11", "23", "30", "32"});
        spoil(schedule[0].sends);
        return thrown<RoutingError>([&] { check_schedule(mesh.fabric, schedule); });
    };
    EXPECT_THAT(verdict([](auto& sends) { sends.pop_back(); }), HasSubstr("never reached"));
    EXPECT_THAT(verdict([](auto& sends) { sends.push_back(sends[1]); }), HasSubstr("has already"));
    EXPECT_THAT(verdict([](auto& sends) { std::swap(sends[0], sends[2]); }),
                HasSubstr("before it has received"));
}

}  // namespace
}  // namespace ibweave::testing
