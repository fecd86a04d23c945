#include "plugin/join_service.hpp"

#include "plugin/live_groups.hpp"
#include "plugin/mft_blocks.hpp"

namespace ibweave {

namespace {

std::set<Lid> take_mlids_to_route(osm_sm_t& sm) {
    std::set<Lid> lids;
    for (unsigned entry = 0; entry <= sm.mlids_req_max; ++entry) {
        if (std::exchange(sm.mlids_req[entry], 0) != 0) lids.insert(first_multicast_lid + entry);
    }
    sm.mlids_req_max = 0;
    return lids;
}

}  // namespace

DirectWriter::MftBlocks JoinService::graft(Rollout& rollout,
                                           std::span<const MemberRequest> requests) {
    LiveTrees& trees = live_.trees;
    // The tree on such an MLID may be that of a group that is gone.
    for (const MemberRequest& request : requests) to_route_.insert(request.founded_or_deleted);
    to_route_.erase(no_lid);
    // A request may also leave the MGID to the SA.
    const bool are_all_known = std::ranges::all_of(requests, [&](const MemberRequest& request) {
        return find_live_group(live_.opensm.subn, request.mgid) != nullptr;
    });
    const bool are_masks_confirmed =
        live_.observer.is_epoch_confirmed && !trees.guard.has_unchecked_writes;
    DirectWriter::MftBlocks blocks;
    std::set<Lid> asked = take_mlids_to_route(live_.opensm.sm);
    for (const MemberRequest& request : requests) {
        const osm_mgrp_t* group = find_live_group(live_.opensm.subn, request.mgid);
        if (group == nullptr) continue;
        const Lid lid{cl_ntoh16(group->mlid)};
        asked.erase(lid);
        const MulticastTree ports =
            are_all_known && !to_route_.contains(lid)
                ? trees.graft(rollout, *group, request.port, are_masks_confirmed)
                : MulticastTree{};
        for (const SwitchPort output : ports) blocks.emplace(output.owner, mft_block_of(lid));
        if (!ports.empty()) continue;
        to_route_.insert(lid);
        has_newcomers_ |= trees.is_a_member(*group, request.port);
    }
    to_route_.merge(asked);
    return blocks;
}

DirectWriter::MftBlocks JoinService::route_groups(Rollout& rollout) {
    DirectWriter::MftBlocks blocks;
    has_newcomers_ = false;
    for (const Lid lid : std::exchange(to_route_, {})) {
        if (!route(rollout, lid)) live_.ask_for_reroute();
        blocks.emplace(no_index, mft_block_of(lid));
    }
    return blocks;
}

/// False if its tree has to wait for a sweep.
bool JoinService::route(Rollout& rollout, Lid lid) {
    make_room_for(live_.opensm.subn, lid);
    clear_tree(live_.opensm.subn, lid);
    const GroupTable groups = live_.trees.groups_in(rollout.sweep());
    if (!groups.has(lid)) {
        rollout.trees().catch_up_with(groups);
        rollout.trees().note_as_cleared(lid);
        return true;
    }
    try {
        return live_.trees.route(rollout, lid, LiveTrees::Occasion::Join);
    } catch (const RoutingError& error) {
        live_.log(Notice::RefusedGroup, fmt::format("refused to route a group: {}", error.what()));
        rollout.trees().note_as_cleared(lid);
        return true;
    }
}

void JoinService::leave_to_opensm(std::span<const MemberRequest> requests) {
    osm_sm_t& sm = live_.opensm.sm;
    to_route_.merge(take_mlids_to_route(sm));
    for (const MemberRequest& request : requests) {
        if (const osm_mgrp_t* group = find_live_group(live_.opensm.subn, request.mgid))
            to_route_.insert(Lid{cl_ntoh16(group->mlid)});
    }
    has_newcomers_ = false;
    for (const Lid lid : std::exchange(to_route_, {}))
        osm_sm_reroute_mlid(&sm, cl_hton16(static_cast<std::uint16_t>(lid)));
}

}  // namespace ibweave
