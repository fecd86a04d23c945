#pragma once

#include "emulator/emulator.hpp"
#include "emulator/soak.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/property.hpp"

namespace ibweave::testing {

/// A fabric that has been routed once, whole.
struct History {
    explicit History(Inventory inventory, unsigned groups = 0, const Settings& settings = {})
        : fabric(std::move(inventory)),
          world(fabric, random_groups(fabric, groups, std::min(fabric.host_count(), 6U))),
          emulator(settings, std::nullopt),
          first(play({})) {}

    Step play(const Moment& moment) {
        Step step = emulator.play(world, moment);
        EXPECT_EQ(step.failure, "");
        if (!may_pass_over) {
            EXPECT_THAT(step.warnings, Each(Not(HasSubstr("passed over"))));
        }
        EXPECT_EQ(step.lids_moved, 0U);
        return step;
    }

    Transition change(const Moment& moment) { return play(moment).transition.value(); }
    const UnicastTables& tables() { return emulator.subnet().unicast().tables; }

    bool is_sound() {
        const Subnet& subnet = emulator.subnet();
        PlainJudge judge(subnet.fabric(), subnet.unicast().lanes);
        judge.send_unicast(subnet.lids(), tables());
        MulticastTables trees = subnet.multicast();
        for (const auto& [tree, duty] : duties_of_trees(emulator.groups()))
            judge.send_multicast(duty, trees[duty.lid]);
        return judge.finds_all_sound();
    }

    bool may_pass_over = false;
    Fabric fabric;
    World world;
    Emulator emulator;
    Step first;
};

inline std::vector<Moment> draw_history(const World& world) {
    return random_history(world, draw<std::size_t>(1, 12), draw(0, 1000));
}

inline bool leaves_a_switch(World world, const std::vector<Moment>& history) {
    return std::ranges::all_of(history, [&](const Moment& moment) {
        for (const Event& event : moment) world.apply(event);
        return !world.scene().inventory.switches.empty();
    });
}

}  // namespace ibweave::testing
