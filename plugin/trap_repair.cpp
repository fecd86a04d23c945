#include "plugin/trap_repair.hpp"

#include "plugin/lft_blocks.hpp"

namespace ibweave {

namespace {

/// Only OpenSM writes the SL-to-VL tables.
bool needs_other_vls(const Sweep& last, const Proposal& proposal) {
    const VlAssignment& wanted = proposal.sweep->unicast().vls;
    const VlAssignment& installed = last.unicast().vls;
    if (std::ranges::any_of(proposal.update->stages,
                            [](const Stage& stage) { return stage.figures.after_activation; }) ||
        wanted.count != installed.count || wanted.maps != installed.maps)
        return true;
    const Fabric& fabric = proposal.sweep->fabric();
    for (LinkIndex link = 0; wanted.count > 1 && link < fabric.link_count(); ++link) {
        if (fabric.links()[link].leads_to_switch() &&
            wanted.port_class[link] !=
                installed.port_class[find_cable_end(last.fabric(), end_at(fabric, link))])
            return true;
    }
    return false;
}

}  // namespace

Rollout& commit_repair(LiveSubnet& live, const std::set<LinkIndex>& dead) {
    Controller& controller = live.supervisor.controller();
    const std::shared_ptr<const Sweep> last = controller.rollout()->shared_sweep();
    const Observation observation = live.observer.observe_loss(controller, *last, dead);
    Proposal proposal = live.supervisor.propose_repair(observation, live.options);
    if (!proposal.update) throw Error("too little of the fabric is left to know it by");
    if (needs_other_vls(*last, proposal)) throw Error("the repair needs other SL-to-VL tables");

    live.observer.is_epoch_confirmed = false;
    live.next_stage_due.reset();
    live.trees.forget_rollout();
    Rollout& rollout = live.supervisor.commit(std::move(proposal));
    const Sweep& sweep = rollout.sweep();
    if (observation.tables) {
        rollout.spell_out(observation.tables->lfts);
        install_lfts(live.opensm.subn, sweep.fabric(), sweep.unicast().lfts, no_lid,
                     sweep.scene().request.workers);
        return rollout;
    }
    rollout.spell_out(last->unicast().lfts);
    for (const Stage& stage : rollout.stages())
        install_entries(live.opensm.subn, sweep.fabric(), stage.entries);
    return rollout;
}

}  // namespace ibweave
