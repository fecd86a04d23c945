#include "plan/addressing.hpp"

#include <fmt/format.h>

#include "support/errors.hpp"

namespace ibweave {

namespace {

std::optional<LidLayout> layout_of_the_engine(const Fabric& fabric, const Settings& settings) {
    const Engine* engine = find_engine(settings.engine);
    try {
        return engine != nullptr ? engine->lid_layout(fabric) : std::nullopt;
    } catch (const RoutingError&) {
        // Routing meets the same mismatch, and logs it.
        if (settings.replace_unsuited_engine) return std::nullopt;
        throw;
    }
}

/// What is left after a loss can look like another tree, and a new LMC would renumber all hosts.
unsigned lmc_of_layout(const LidLayout& layout, const LidSpace& space,
                       std::optional<unsigned> recorded) {
    if (!recorded || *recorded < layout.least_lmc) return layout.lmc;
    return std::max(layout.least_lmc, space.largest_fitting(*recorded).value_or(0));
}

unsigned choose_lmc(const Topology& topology, const LidSpace& space, const LidRecords& records,
                    const Settings& settings, const std::optional<LidLayout>& layout,
                    const Log& log) {
    if (settings.lmc.kind == LmcRequest::Kind::Fixed) return settings.lmc.value;
    const std::optional<unsigned> recorded = lmc_on_record(space.fabric(), records);
    const unsigned in_use = recorded.value_or(lmc_found(space.fabric()));
    if (settings.lmc.kind == LmcRequest::Kind::Unchanged) {
        if (!layout) return in_use;
        return settings.renumber ? layout->lmc : lmc_of_layout(*layout, space, recorded);
    }

    const unsigned useful =
        space.largest_fitting(layout ? layout->lmc : useful_lmc(topology)).value_or(0);
    if (settings.renumber || (!recorded && in_use == 0)) return useful;
    // An earlier choice stands, or a switch that comes or goes would renumber the whole fabric.
    if (in_use < useful) {
        log(Notice::LmcKept,
            fmt::format("LMC {} is kept, since it is in use; renumbering would allow LMC {}",
                        in_use, useful));
    }
    return space.largest_fitting(in_use).value_or(0);
}

}  // namespace

Assignment address_fabric(const Topology& topology, const LidRecords& records,
                          const Settings& settings, const Log& log) {
    const Fabric& fabric = topology.fabric();
    const LidSpace space(fabric, settings.lmc_for_switches);
    const std::optional<LidLayout> layout = layout_of_the_engine(fabric, settings);
    const auto find_slots = [&] {
        return layout ? layout->slots
                      : slots_by_position(fabric, topology.hierarchy().host_switches);
    };
    const unsigned lmc = choose_lmc(topology, space, records, settings, layout, log);
    Assignment assignment = assign_lids(space, lmc, records, settings.renumber, find_slots);
    if (assignment.moved > 0 && !settings.renumber) {
        log(Notice::LidsMoved, fmt::format("{} ports get another LID: theirs is taken, differs "
                                           "from the record or does not fit LMC {}",
                                           assignment.moved, lmc));
    }
    if (assignment.reservations_dropped > 0) {
        log(Notice::ReservationsDropped,
            fmt::format("{} absent ports lose their reserved LIDs, for lack of room",
                        assignment.reservations_dropped));
    }
    return assignment;
}

LidMap likely_lids(const Fabric& fabric, const Settings& settings, const LidRecords& records) {
    return address_fabric({fabric, Workers(settings.threads)}, records, settings, log_nothing).lids;
}

}  // namespace ibweave
