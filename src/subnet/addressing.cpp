#include "subnet/addressing.hpp"

#include <fmt/core.h>

#include "lids/lmc_choice.hpp"
#include "support/errors.hpp"
#include "topology/mport_tree.hpp"

namespace ibweave {

namespace {

std::optional<MportTree> tree_for_mlid(const Fabric& fabric, const Settings& settings) {
    if (settings.engine != Engine::Mlid) return std::nullopt;
    try {
        return recognise_mport_tree(fabric);
    } catch (const RoutingError&) {
        // The sweep meets the same mismatch, and logs it.
        if (settings.replace_unsuited_engine) return std::nullopt;
        throw;
    }
}

unsigned choose_lmc(const LidSpace& space, const LidRecords& records, const Settings& settings,
                    const std::optional<MportTree>& tree, const Log& log) {
    if (settings.lmc.kind == LmcRequest::Kind::Fixed) return settings.lmc.value;
    const std::optional<unsigned> recorded = lmc_on_record(space.fabric(), records);
    const unsigned in_use = recorded.value_or(lmc_found(space.fabric()));
    if (settings.lmc.kind == LmcRequest::Kind::Unchanged) {
        return tree ? lmc_for(tree->roots.size()) : in_use;
    }
    const unsigned useful =
        space
            .largest_fitting(tree ? lmc_for(tree->roots.size())
                                  : useful_lmc(space.fabric(), Workers(settings.threads)))
            .value_or(0);
    if (settings.renumber || (!recorded && in_use == 0)) return useful;

    // An earlier choice stands, or a switch that comes or goes would renumber the whole fabric.
    if (in_use < useful) {
        log(Severity::Warning,
            fmt::format("LMC {} is kept, since it is in use; renumbering would allow LMC {}",
                        in_use, useful));
    }
    return space.largest_fitting(in_use).value_or(0);
}

}  // namespace

Assignment address_fabric(const Fabric& fabric, const LidRecords& records, const Settings& settings,
                          const Log& log) {
    const LidSpace space(fabric, settings.lmc_for_switches);
    const std::optional<MportTree> tree = tree_for_mlid(fabric, settings);
    const auto find_slots = [&] {
        if (tree) return tree->hosts;
        return slots_by_position(fabric,
                                 find_hierarchy(fabric, Workers(settings.threads)).host_switches);
    };
    Assignment assignment = assign_lids(space, choose_lmc(space, records, settings, tree, log),
                                        records, settings.renumber, find_slots);
    if (assignment.moved > 0 && !settings.renumber) {
        log(Severity::Warning, fmt::format("{} ports get another LID: theirs is taken, differs "
                                           "from the record or does not fit LMC {}",
                                           assignment.moved, assignment.lids.lmc()));
    }
    if (assignment.reservations_dropped > 0) {
        log(Severity::Warning,
            fmt::format("{} absent ports lose their reserved LIDs, for lack of room",
                        assignment.reservations_dropped));
    }
    return assignment;
}

}  // namespace ibweave
