#pragma once

#include "emulator/emulator.hpp"
#include "emulator/soak.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"

namespace ibweave::testing {

inline bool waits(const Step& step) {
    return ::testing::Value(step.warnings, Contains(HasSubstr("wait for a rebalance")));
}

/// A fabric that has been routed once, whole.
struct History {
    explicit History(Inventory inventory, unsigned groups = 0, const Settings& settings = {})
        : fabric(std::move(inventory)),
          emulated(fabric, random_groups(fabric, groups, std::min(fabric.host_count(), 6U))),
          emulator(settings, std::nullopt),
          first(play({})) {}

    Step play(const EventBatch& batch) {
        Step step = emulator.play(emulated, batch);
        EXPECT_EQ(step.failure, "");
        if (!may_pass_over) {
            EXPECT_THAT(step.warnings, Each(Not(HasSubstr("passed over"))));
        }
        EXPECT_EQ(step.lids_moved, 0U);
        return step;
    }

    Transition change(const EventBatch& batch) { return play(batch).transition.value(); }

    /// Brings all parts back, and rebalances if a warning says that routes wait for that.
    void restore() {
        if (waits(play(emulated.restoration()))) play({{Event::Kind::Rebalance}});
    }

    const Lfts& tables() { return emulator.subnet().unicast().lfts; }

    bool is_sound() {
        const OfflineSubnet& subnet = emulator.subnet();
        PlainJudge judge(subnet.fabric(), subnet.unicast().vls);
        judge.send_unicast(subnet.lids(), tables());
        Mfts trees = subnet.mfts();
        for (const auto& [tree, served] : groups_by_tree(emulator.subnet().groups()))
            judge.send_multicast(served, trees[served.lid]);
        return judge.finds_all_sound();
    }

    bool may_pass_over = false;
    Fabric fabric;
    EmulatedFabric emulated;
    Emulator emulator;
    Step first;
};

inline std::vector<EventBatch> draw_history(const EmulatedFabric& emulated) {
    return random_history(emulated, draw<std::size_t>(1, 12), draw(0, 1000));
}

inline bool leaves_a_switch(EmulatedFabric emulated, const std::vector<EventBatch>& history) {
    return std::ranges::all_of(history, [&](const EventBatch& batch) {
        for (const Event& event : batch) emulated.apply(event);
        return !emulated.discovery().inventory.switches.empty();
    });
}

}  // namespace ibweave::testing
