#include "table_check.hpp"

namespace ibweave {

const MulticastTree& masks_on(const TableSet& tables, Lid lid) {
    static const MulticastTree none;
    const auto found = tables.multicast.find(lid);
    return found != tables.multicast.end() ? found->second : none;
}

MulticastTables masks_of_no_group(const TableSet& tables) {
    MulticastTables masks = tables.multicast;
    for (const RoutedGroup& routed : tables.groups) {
        for (const Channel& channel : routed.channels) masks.erase(channel.lid);
    }
    return masks;
}

Faults check_tables(const Fabric& fabric, const TableSet& tables,
                    const MulticastTables& other_masks, const Workers& workers) {
    Verifier verifier(fabric, workers);
    Faults faults = verifier.check_unicast(tables.lids, tables.unicast, tables.lanes);
    const auto add = [&](const Faults& more) {
        for (const Fault& fault : more)
            note_faults(faults, fault.kind, fault.count, [&] { return fault.example; });
    };
    for (const auto& [tree, duty] : duties_of_trees(tables.groups))
        add(verifier.check_group(duty, masks_on(tables, duty.lid)));
    for (const auto& [lid, tree] : other_masks) add(verifier.check_masks(lid, tree));
    return faults;
}

}  // namespace ibweave
