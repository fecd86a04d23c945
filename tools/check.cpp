#include <fmt/core.h>

#include "commands.hpp"
#include "inputs.hpp"
#include "lids/lmc_choice.hpp"
#include "report.hpp"
#include "verify/verifier.hpp"

namespace ibweave {

namespace {

void check_multicast(Verifier& verifier, const TableSet& tables, Report& report) {
    const auto add = [&](const Faults& faults) {
        for (const Fault& fault : faults)
            note_faults(report.faults, fault.kind, fault.count, [&] { return fault.example; });
    };
    MulticastTables unclaimed = tables.multicast;
    const MulticastTree no_masks;
    for (const auto& [tree, duty] : duties_of_trees(tables.groups)) {
        unclaimed.erase(duty.lid);
        const auto masks = tables.multicast.find(duty.lid);
        add(verifier.check_group(duty, masks != tables.multicast.end() ? masks->second : no_masks));
    }
    for (const auto& [lid, tree] : unclaimed) add(verifier.check_masks(lid, tree));
    if (unclaimed.empty()) return;
    report.warnings.push_back(
        fmt::format("multicast LIDs whose members are unknown: {}; they are checked for loops and "
                    "duplicates, but lost copies need --groups",
                    unclaimed.size()));
}

}  // namespace

ExitCode check(const CheckOptions& options) {
    const Fabric fabric = load_fabric(options.fabric);
    const TableSet tables = load_tables(options.tables, fabric);
    const Workers workers(options.threads);
    Verifier verifier(fabric, workers);
    Report report{.fabric = fabric,
                  .lids = tables.lids,
                  .faults = verifier.check_unicast(tables.lids, tables.unicast, tables.lanes),
                  .lanes = tables.lanes.count};
    check_multicast(verifier, tables, report);
    if (lmc_found(fabric) > tables.lids.lmc()) {
        report.warnings.push_back(
            fmt::format("the hosts in the dump have LMC {}, but the tables serve LMC {} only",
                        lmc_found(fabric), tables.lids.lmc()));
    }
    measure(report, tables.unicast, tables.multicast, tables.groups, options.ignore_speeds,
            workers);
    print_report(report, options.json);
    return report.faults.empty() ? ExitCode::Sound : ExitCode::Faulty;
}

}  // namespace ibweave
