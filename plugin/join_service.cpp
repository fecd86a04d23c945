#include "plugin/join_service.hpp"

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

/// False if its tree has to wait for a sweep.
bool route_afresh(LiveSubnet& live, Rollout& rollout, Lid lid) {
    make_room_for(live.opensm.subn, lid);
    clear_tree(live.opensm.subn, lid);
    const GroupTable groups = live.trees.groups_in(rollout.sweep());
    if (!groups.has(lid)) {
        rollout.trees().catch_up_with(groups);
        rollout.trees().note_as_cleared(lid);
        return true;
    }
    try {
        return live.trees.route(rollout, lid, LiveTrees::Occasion::Join);
    } catch (const RoutingError& error) {
        live.log(Notice::RefusedGroup, fmt::format("refused to route a group: {}", error.what()));
        return true;
    }
}

}  // namespace

bool has_mlids_to_route(const osm_sm_t& sm) {
    return sm.mlids_req_max > 0 || sm.mlids_req[0] != 0;
}

DirectWriter::MftBlocks route_joins(LiveSubnet& live, Rollout& rollout,
                                    std::span<const MemberRequest> requests) {
    // Otherwise a group has been deleted, and its MLID may be another's by now.
    const bool are_all_known = std::ranges::all_of(requests, [&](const MemberRequest& request) {
        return live.trees.find_group(request.mgid) != nullptr;
    });
    DirectWriter::MftBlocks blocks;
    std::set<Lid> asked = take_mlids_to_route(live.opensm.sm);
    std::set<Lid> whole;
    for (const auto& [mgid, port] : requests) {
        const osm_mgrp_t* group = live.trees.find_group(mgid);
        if (group == nullptr) continue;
        const Lid lid{cl_ntoh16(group->mlid)};
        asked.erase(lid);
        if (const auto leaf = are_all_known && !whole.contains(lid)
                                  ? live.trees.graft_port(rollout, *group, port)
                                  : std::nullopt)
            blocks.emplace(*leaf, mft_block_of(lid));
        else
            whole.insert(lid);
    }
    whole.merge(asked);
    for (const Lid lid : whole) {
        if (!route_afresh(live, rollout, lid)) live.ask_for_reroute();
        blocks.emplace(no_index, mft_block_of(lid));
    }
    return blocks;
}

void leave_joins_to_opensm(LiveSubnet& live, std::span<const MemberRequest> requests) {
    osm_sm_t& sm = live.opensm.sm;
    for (const MemberRequest& request : requests) {
        if (const osm_mgrp_t* group = live.trees.find_group(request.mgid))
            osm_sm_reroute_mlid(&sm, group->mlid);
    }
    if (has_mlids_to_route(sm)) osm_sm_signal(&sm, OSM_SIGNAL_IDLE_TIME_PROCESS_REQUEST);
}

}  // namespace ibweave
