#include "control/former_master.hpp"

#include "drain/drain_request.hpp"
#include "drain/usable_fabric.hpp"
#include "support/sequences.hpp"
#include "update/ranks_behind.hpp"

namespace ibweave {

namespace {

/// Blank entries tell nothing, as a switch may have rebooted or be new.
bool contradicts(const Lfts& read, const Lfts& stored) {
    bool differs = false;
    for (Lid lid{1}; !differs && lid <= std::min(read.highest_lid(), stored.highest_lid());
         lid = lid + 1) {
        for_each_difference(read.column(lid), stored.column(lid), [&](SwitchIndex at) {
            differs |= read.entry(at, lid) != no_port && stored.entry(at, lid) != no_port;
        });
    }
    return differs;
}

}  // namespace

FormerMaster::FormerMaster(const Observation& observation, const UnicastState* state)
    : observation_(observation), fabric_(*observation.survey.fabric) {
    if (!observation.tables) return;
    if (state != nullptr &&
        2 * switches_on_both(state->in_switches(), fabric_) >= fabric_.switch_count())
        stored_ = view_.emplace(state->in_switches(), fabric_).lfts();
    has_routed_ = !stored_ || contradicts(observation.tables->lfts, *stored_);
}

const PartUsage& FormerMaster::usage() const {
    return usage_.get([&] {
        const ReadTables& tables = *observation_.tables;
        // What a sick switch holds is not what the master meant it to.
        const std::vector<bool> is_sick =
            switches_unless(&SickSwitch::takes_lfts, tables.sick, fabric_);
        std::vector<bool> telling = tables.active_links;
        for (LinkIndex link = 0; link < fabric_.link_count(); ++link) {
            if (is_sick[fabric_.links()[link].owner]) telling[link] = false;
        }
        return PartUsage(observation_.survey.topology, tables.lfts, telling);
    });
}

bool FormerMaster::uses(const Drain& drain) const {
    return observation_.tables && drain.link != no_index && usage().carries_traffic(drain.link);
}

/// Not all of our engines keep to an up*/down* order, so the state shows what to expect.
bool FormerMaster::passes_for_ibweave() const {
    const auto has_order = [&](const Lfts& lfts) {
        return ranks_behind(fabric_, lfts, indices(fabric_.switch_count())).has_value();
    };
    return passes_for_ibweave_.get([&] {
        return stored_ && !usage().has_gaps() &&
               (has_order(observation_.tables->lfts) || !has_order(*stored_));
    });
}

std::vector<std::string> FormerMaster::find_drains_beside(std::span<const std::string> known,
                                                          bool current) const {
    if (!has_routed_) return {};
    const UsableFabric usable(fabric_, observation_.lids,
                              DrainRequest(fabric_, observation_.lids, known, nullptr).decide({}));
    // These were damped, or waited for their routes.
    std::optional<PartUsage> earlier;
    if (stored_ && current)
        earlier.emplace(observation_.survey.topology, *stored_, view_->known_links());
    std::vector<bool> suspect = observation_.tables->active_links;
    for (const LinkIndex cable : cables_between_switches(fabric_)) {
        if (!usable.has_cable(cable) ||
            (earlier && view_->known_links()[cable] && earlier->is_idle(cable)))
            suspect[cable] = false;
    }
    std::vector<std::string> names;
    for (const LinkIndex part : usage().find_drained(suspect))
        names.push_back(drain_name(fabric_, part));
    return names;
}

}  // namespace ibweave
