#include <sstream>

#include "harness/expectations.hpp"
#include "harness/multicasts.hpp"
#include "harness/property.hpp"
#include "theses/collective/schedule_chooser.hpp"
#include "theses/collective/schedule_file.hpp"

namespace ibweave::testing {
namespace {

ScheduleChooser on_own_tables(const Fabric& fabric) {
    ScheduleChooser chooser(fabric, {.flits = 8, .start_up = 4});
    chooser.use_tables(fresh_tables(fabric, {}, {}, log_nothing));
    return chooser;
}

TEST(ScheduleChooser, EveryCandidateOnAnyFabricIsSoundAndRunsOnTables) {
    check_property(25, [] {
        const int kind = draw(0, 3);
        const Fabric fabric(kind == 0   ? draw_fabric()
                            : kind == 1 ? draw_tree()
                                        : grid({2 * draw(2U, 3U), 4}, kind == 2));
        if (fabric.host_count() == 0) return discard_case();
        const ScheduleChooser chooser = on_own_tables(fabric);
        const SendSchedule multicasts =
            random_multicasts(fabric, draw(1U, 10U), draw(1U, 10U), draw(0U, 20U), draw(1U, 99U));
        const std::vector<ScheduleRequest> requests = chooser.candidates({});
        EXPECT_EQ(requests.at(0).type, PartitionType::None);
        for (const ScheduleRequest& request : requests) {
            const SendSchedule schedule = chooser.plan(multicasts, request);
            const ScheduleCost cost = check_schedule(fabric, schedule);
            EXPECT_TRUE(is_dilated(request.type) || cost.relays == 0);
            EXPECT_EQ(chooser.time(schedule, Carrier::Tables).flits_lost, 0);
            std::stringstream file;
            write_schedule(file, fabric, chooser.grid(), schedule);
            EXPECT_EQ(read_schedule(file, "schedule", fabric, chooser.grid()), schedule);
        }
    });
}

TEST(ScheduleChooser, AMessageEntersEachBlockOnce) {
    const Fabric fabric(mport(6, 3, {.scramble = true}));
    const ScheduleChooser chooser = on_own_tables(fabric);
    const SendSchedule broadcast = random_multicasts(fabric, 1, 1, fabric.host_count(), 1);
    const auto sends_between_blocks = [&](PartitionType type) {
        return std::ranges::count(chooser.plan(broadcast, {type}).at(0).sends, Phase::Distribute,
                                  &Send::phase);
    };
    EXPECT_EQ(sends_between_blocks(PartitionType::Leaves), 18 - 1);
    EXPECT_EQ(sends_between_blocks(PartitionType::Subtrees), 6 - 1);
}

TEST(ScheduleChooser, AHotSourceSendsEachMessageOnceAndGainsByThat) {
    const Fabric fabric(mport(8, 3));
    const ScheduleChooser chooser = on_own_tables(fabric);
    const SendSchedule multicasts = random_multicasts(fabric, 64, 1, 32, 1);
    const std::vector<ScheduleRequest> requests{{}, {PartitionType::Leaves}};
    for (const Multicast& multicast : chooser.plan(multicasts, requests[1]))
        EXPECT_EQ(std::ranges::count(multicast.sends, multicast.source, &Send::from), 1);
    const std::vector<double> cycles =
        chooser.choose(multicasts, requests, false, Workers()).cycles;
    EXPECT_GT(cycles[0], 2 * cycles[1]);
}

}  // namespace
}  // namespace ibweave::testing
