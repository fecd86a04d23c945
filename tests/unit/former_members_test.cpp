#include "plan/groups/former_members.hpp"

#include "harness/judged_history.hpp"

namespace ibweave::testing {

TEST(FormerMembers, GetTheTreesThatTheSwitchesHoldWhicheverWayTheyRun) {
    const GroupTable no_groups{[](Lid) { return false; }, [](Lid) { return Group{}; }};
    check_property(60, [&] {
        const auto subnet = routed(draw_small_shape());
        const auto fabric = subnet->last().scene().fabric;
        Group group = random_groups(*fabric, 1, draw(2U, 8U)).front();
        group.lid = first_multicast_lid;
        group.senders.resize(draw<std::size_t>(1, group.senders.size()));
        if (draw(0, 1) == 0) group.receivers.erase(group.receivers.begin());
        const Mfts read{{group.lid, route_group(*subnet, group)}};

        OfflineSubnet successor({}, fail_on_log);
        ReadTables tables = read_from(*fabric, subnet->unicast().lfts);
        tables.mfts = read;
        Rollout& rollout = route_unicast(successor, *fabric, subnet->lids(), tables);
        const FormerMembers former(fabric, read, {});
        rollout.trees().start_from(read);
        rollout.trees().route_unasked(group.lid, former.added_to(no_groups, *fabric));
        SwitchWriter nowhere;
        rollout.advance(nowhere, NewLinks::Active);
        EXPECT_TRUE(successor.mfts() == read);
        EXPECT_EQ(total_of(figures_of(rollout.stages())).masks, 0U);
    });
}

}  // namespace ibweave::testing
