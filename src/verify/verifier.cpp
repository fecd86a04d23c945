#include "verify/verifier.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <stdexcept>

#include "verify/graft_check.hpp"
#include "verify/multicast_check.hpp"
#include "verify/unicast_check.hpp"
#include "verify/vl_turns.hpp"

namespace ibweave {

namespace {

void check_lids(const Fabric& fabric, const LidMap& lids, Faults& faults) {
    for (EndpointIndex endpoint = 0; endpoint < fabric.endpoint_count(); ++endpoint) {
        const LidBlock block = lids.block(endpoint);
        if (block.is_valid()) continue;
        note_faults(faults, FaultKind::MissingLid, 1, [&] {
            return endpoint_name(fabric, endpoint) +
                   (block.size == 0 ? " has no LID"
                                    : fmt::format(" has LIDs {} to {}, which no LMC can give",
                                                  number(block.base), number(block.last())));
        });
    }
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        const Lid last = fabric.switches()[at].last_routable_lid;
        if (lids.highest() <= last) continue;
        note_faults(faults, FaultKind::DeadEnd, 1, [&] {
            return fmt::format("LID {} is in use, but the table of {} ends at {}",
                               number(lids.highest()), switch_name(fabric, at), number(last));
        });
    }
}

void require_well_formed(const Fabric& fabric, const MulticastTree& tree) {
    if (std::ranges::adjacent_find(tree, std::greater_equal{}) != tree.end() ||
        (!tree.empty() && tree.back().owner >= fabric.switch_count())) {
        throw std::invalid_argument("a multicast tree is unsorted or names an unknown switch");
    }
}

/// Nothing unless every entry leads on and the turns close no cycle. Every route then arrives.
std::optional<Dependencies> prove_without_following(const Fabric& fabric, const LidMap& lids,
                                                    const Lfts& lfts, const Workers& workers,
                                                    const Revision* revision) {
    std::optional<TurnSet> turns = revision != nullptr
                                       ? collect_revised_turns(fabric, lids, lfts, *revision)
                                       : collect_turns(fabric, lids, lfts, workers);
    if (!turns) return std::nullopt;
    if (revision != nullptr)
        return Dependencies(fabric, std::move(*turns), Dependencies::Acyclic{});
    Dependencies dependencies(fabric, std::move(*turns));
    return dependencies.cycle().empty() ? std::optional(std::move(dependencies)) : std::nullopt;
}

TreeProof check_turns(const Proof& beside, const Group& group, std::vector<Turn> turns,
                      Faults faults) {
    if (!faults.empty() || !beside.dependencies.cycle().empty()) return {std::move(faults)};
    const Fabric& fabric = beside.dependencies.fabric();
    if (beside.vls.count > 1) {
        const auto sends = [&](SwitchIndex at) {
            const auto sender =
                std::ranges::lower_bound(group.senders, fabric.management_endpoint(at));
            return sender != group.senders.end() && *sender < fabric.end_of_endpoints(at);
        };
        turns = on_their_vls(fabric, turns, std::array{&beside.vls}, group.sl, sends);
    }
    const Cycle cycle = beside.dependencies.cycle_with(turns);
    if (cycle.empty()) return {.turns = std::move(turns)};
    return {{{FaultKind::CreditLoop, 1,
              fmt::format("group {:#06x} closes {}", number(group.lid),
                          describe_cycle(fabric, cycle))}}};
}

}  // namespace

Proof verify_lfts(const Fabric& fabric, const LidMap& lids, const Lfts& lfts,
                  const VlAssignment& vls, const Workers& workers, const Revision* revision) {
    if (lfts.switch_count() != fabric.switch_count())
        throw std::invalid_argument("the tables are those of another fabric");
    Faults faults;
    check_lids(fabric, lids, faults);
    if (vls.count == 1) {
        if (auto proven = prove_without_following(fabric, lids, lfts, workers, revision))
            return {std::move(faults), vls, std::move(*proven)};
        if (revision != nullptr) return verify_lfts(fabric, lids, lfts, vls, workers);
    }

    TurnSet turns = follow_all_routes(fabric, lids, lfts, faults);
    if (vls.count > 1) {
        VlTurns found = collect_vl_turns(fabric, lids, std::array{Version{&lfts, &vls}},
                                         std::vector(fabric.link_count(), true),
                                         sources_of_data(fabric), workers);
        turns = std::move(found.of_hosts);
        turns.insert_all(found.of_others);
    }
    Dependencies dependencies(fabric, std::move(turns));
    if (!dependencies.cycle().empty()) {
        faults.push_back({FaultKind::CreditLoop, 1, describe_cycle(fabric, dependencies.cycle())});
        for (const ChannelIndex channel : dependencies.cycle())
            faults.back().switches.insert(fabric.links()[channel % fabric.link_count()].owner);
    }
    return {std::move(faults), vls, std::move(dependencies)};
}

TreeProof verify_group(const Proof& beside, const Group& group, const MulticastTree& tree) {
    const Fabric& fabric = beside.dependencies.fabric();
    require_well_formed(fabric, tree);
    Faults faults;
    std::vector<Turn> turns = flood_group(fabric, group, tree, faults);
    return check_turns(beside, group, std::move(turns), std::move(faults));
}

std::optional<std::vector<Turn>> verify_graft(const Proof& beside, const MulticastTree& tree,
                                              const MulticastTree& graft, SwitchPort port) {
    const Dependencies& dependencies = beside.dependencies;
    require_well_formed(dependencies.fabric(), graft);
    if (beside.vls.count > 1 || !dependencies.cycle().empty()) return std::nullopt;
    auto turns = follow_graft(dependencies.fabric(), tree, graft, port);
    return turns && dependencies.cycle_with(*turns).empty() ? turns : std::nullopt;
}

TreeProof verify_tree(const Proof& beside, Lid lid, const MulticastTree& tree) {
    const Fabric& fabric = beside.dependencies.fabric();
    require_well_formed(fabric, tree);
    // The sender of a one-way tree is not in the masks, so packets start from every switch.
    Group group = group_in_masks(fabric, lid, tree);
    group.senders.clear();
    for (const SwitchPort output : tree)
        group.senders.push_back(fabric.management_endpoint(output.owner));
    sort_and_drop_repeats(group.senders);

    Faults faults;
    std::vector<Turn> turns = flood_group(fabric, group, tree, faults);
    std::erase_if(faults,
                  [](const Fault& fault) { return fault.kind == FaultKind::MulticastLoss; });
    return check_turns(beside, group, std::move(turns), std::move(faults));
}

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
