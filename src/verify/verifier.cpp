#include "verify/verifier.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "verify/lane_turns.hpp"
#include "verify/multicast_check.hpp"
#include "verify/unicast_check.hpp"

namespace ibweave {

namespace {

void check_lids(const Fabric& fabric, const LidMap& lids, Faults& faults) {
    for (EndpointIndex endpoint = 0; endpoint < fabric.endpoint_count(); ++endpoint) {
        const LidBlock block = lids.block(endpoint);
        if (std::has_single_bit(block.size) && number(block.base) % block.size == 0) continue;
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

}  // namespace

Faults Verifier::check_unicast(const LidMap& lids, const UnicastTables& tables,
                               const Lanes& lanes) {
    if (tables.switch_count() != fabric_.switch_count()) {
        throw std::invalid_argument("the tables are those of another fabric");
    }
    Faults faults;
    check_lids(fabric_, lids, faults);
    lanes_ = lanes;
    if (auto turns =
            lanes.count == 1 ? collect_turns(fabric_, lids, tables, workers_) : std::nullopt) {
        if (dependencies_.emplace(fabric_, std::move(*turns)).cycle().empty()) return faults;
    }
    TurnSet turns = follow_all_routes(fabric_, lids, tables, faults);
    if (lanes.count > 1) {
        LaneTurns found = collect_lane_turns(fabric_, lids, std::array{Version{&tables, &lanes}},
                                             std::vector(fabric_.link_count(), true), workers_);
        turns = std::move(found.of_hosts);
        turns.insert_all(found.of_others);
    }
    const Cycle& cycle = dependencies_.emplace(fabric_, std::move(turns)).cycle();
    if (!cycle.empty())
        faults.push_back({FaultKind::CreditLoop, 1, describe_cycle(fabric_, cycle)});
    return faults;
}

Faults Verifier::check_revision(const LidMap& lids, const UnicastTables& tables,
                                const Revision& revision) {
    std::optional<TurnSet> turns = collect_revised_turns(fabric_, lids, tables, revision);
    if (!turns ||
        !dependencies_.emplace(fabric_, std::move(*turns), revision.turns_before).cycle().empty())
        return check_unicast(lids, tables);
    lanes_ = {};
    Faults faults;
    check_lids(fabric_, lids, faults);
    return faults;
}

Faults Verifier::check_group(const Group& group, const MulticastTree& tree) {
    require_well_formed(fabric_, tree);
    Faults faults;
    check_turns(group, flood_group(fabric_, group, tree, faults), faults);
    return faults;
}

Faults Verifier::check_masks(Lid lid, const MulticastTree& tree) {
    require_well_formed(fabric_, tree);
    // The sender of a one-way tree is not in the masks, so packets start from every switch.
    Group group = group_in_masks(fabric_, lid, tree);
    group.senders.clear();
    for (const SwitchPort output : tree)
        group.senders.push_back(fabric_.management_endpoint(output.owner));
    sort_and_drop_repeats(group.senders);
    Faults faults;
    std::vector<Turn> turns = flood_group(fabric_, group, tree, faults);
    std::erase_if(faults,
                  [](const Fault& fault) { return fault.kind == FaultKind::MulticastLoss; });
    check_turns(group, std::move(turns), faults);
    return faults;
}

/// A tree with other faults is not installed, so its turns must not count against later ones.
void Verifier::check_turns(const Group& group, std::vector<Turn> turns, Faults& faults) {
    if (!faults.empty() || !dependencies_.value().cycle().empty()) return;
    if (lanes_.count > 1) {
        turns = on_their_lanes(
            fabric_, turns, std::array<const Lanes*, 1>{&lanes_}, group.service_level,
            [&](SwitchIndex at) {
                const auto sender =
                    std::ranges::lower_bound(group.senders, fabric_.management_endpoint(at));
                return sender != group.senders.end() && *sender < fabric_.end_of_endpoints(at);
            });
    }
    const Cycle cycle = dependencies_->add_if_safe(turns);
    if (cycle.empty()) return;
    faults.push_back({FaultKind::CreditLoop, 1,
                      fmt::format("group {:#06x} closes {}", number(group.lid),
                                  describe_cycle(fabric_, cycle))});
}

}  // namespace ibweave
