#include "verify/table_check.hpp"

namespace ibweave {

const MulticastTree& masks_on(const TableSet& tables, Lid lid) {
    static const MulticastTree none;
    const auto found = tables.multicast.find(lid);
    return found != tables.multicast.end() ? found->second : none;
}

Mfts masks_of_no_group(const TableSet& tables) {
    Mfts masks = tables.multicast;
    for (const RoutedGroup& routed : tables.groups) {
        for (const Channel& channel : routed.channels) masks.erase(channel.lid);
    }
    return masks;
}

Faults check_tables(const Fabric& fabric, const TableSet& tables, const Mfts& other_masks,
                    const Workers& workers) {
    Proof proof = verify_lfts(fabric, tables.lids, tables.unicast, tables.vls, workers);
    const auto add = [&](const TreeProof& tree) {
        for (const Fault& fault : tree.faults)
            note_faults(proof.faults, fault.kind, fault.count, [&] { return fault.example; });
        proof.dependencies.add(tree.turns);
    };
    for (const auto& [tree, served] : groups_by_tree(tables.groups))
        add(verify_group(proof, served, masks_on(tables, served.lid)));
    for (const auto& [lid, tree] : other_masks) add(verify_tree(proof, lid, tree));
    return std::move(proof.faults);
}

}  // namespace ibweave
