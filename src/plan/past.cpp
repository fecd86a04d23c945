#include "plan/past.hpp"

#include "plan/replacement.hpp"

namespace ibweave {

Past::Past(Epoch epoch, const Observation& observation, const Log& log)
    : sweep(epoch.sweep), is_first(!sweep), state(epoch.state()), trees(std::move(epoch.trees)) {
    if (state) fit_to(*observation.survey.fabric, log);
    // A first routing of a cold subnet has no transition.
    const std::optional<ReadTables>& tables = observation.tables;
    if (tables && (state || tables->lfts.highest_lid() != no_lid || !tables->sick.empty()))
        read = &*tables;
}

void Past::fit_to(const Fabric& fabric, const Log& log) {
    if (auto next = inherit_places(*state, trees, fabric, log))
        state = std::make_shared<const UnicastState>(std::move(*next));
    const auto has_a_place = [&](const Switch& node) {
        return state->grid && state->grid->places.contains(node.guid);
    };
    const SwitchIndex known =
        std::max({switches_on_both(state->home_routes(), fabric),
                  switches_on_both(state->in_switches(), fabric),
                  static_cast<SwitchIndex>(std::ranges::count_if(fabric.switches(), has_a_place))});
    if (2 * known >= fabric.switch_count()) return;
    log(Notice::StateOfOtherFabric,
        "routing afresh, as the earlier tables know fewer than half of the switches");
    sweep.reset();
    state.reset();
    trees.clear();
}

}  // namespace ibweave
