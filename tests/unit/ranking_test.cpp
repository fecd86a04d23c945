// The single failures of whatif, beside sweeps that start afresh from the stored state.

#include "emulator/ranking.hpp"

#include "harness/history.hpp"
#include "support/sequences.hpp"

namespace ibweave::testing {

namespace {

auto figures_of_step(const Step& step) {
    const Transition change = step.transition.value_or(Transition{});
    return std::tuple(step.failure, step.cut_off.size(), step.most_routes, step.lower_bound,
                      step.peak_load, describe_rewrites(change), describe_stages(change.stages));
}

void expect_failures_as_if_alone(const Inventory& inventory, const Settings& settings) {
    History history(inventory, 0, settings);
    OfflineSubnet& routed = history.emulator.subnet();
    const RoutedSubnet subnet{
        history.fabric, routed.intent.settings, std::nullopt, {routed.records(), routed.state()}};
    std::vector<Event> failures = single_failures(history.fabric);
    std::mt19937_64 random(failures.size());
    shuffle_repeatably(failures, random);
    failures.resize(std::min<std::size_t>(failures.size(), 16));
    const std::vector<Step> steps = try_failures(subnet, failures, [](std::size_t, std::size_t) {});
    for (std::size_t index = 0; index < failures.size(); ++index) {
        Emulator alone(subnet.settings, std::nullopt, subnet.routing);
        EmulatedFabric emulated(history.fabric, {});
        alone.play(emulated, {});
        ASSERT_EQ(figures_of_step(steps[index]),
                  figures_of_step(alone.play(emulated, {failures[index]})));
    }
}

}  // namespace

TEST(Ranking, NoFailureLeavesATraceInTheNext) {
    check_property(25, [] { expect_failures_as_if_alone(draw_fabric(), with_lmc(draw(0U, 1U))); });
    expect_failures_as_if_alone(mport(8, 3, {.dead_links = 9, .scramble = true}), {});
    expect_failures_as_if_alone(mport(4, 3), with_lmc(2, "mlid"));
    Settings several_vls;
    several_vls.vls = 4;
    expect_failures_as_if_alone(grid({5, 5}, true), several_vls);
}

}  // namespace ibweave::testing
