#include "plugin/live_groups.hpp"

#include <bit>

namespace ibweave {

namespace {

SaGroup read_live_group(const osm_mgrp_t& live, const Fabric& fabric) {
    SaGroup group{std::bit_cast<Mgid>(live.mcmember_rec.mgid.raw),
                  cl_ntoh32(live.mcmember_rec.sl_flow_hop) >> 28};
    for_each_in<osm_mcm_alias_guid_t>(
        live.mcm_alias_port_tbl, [&](const osm_mcm_alias_guid_t& alias) {
            // Most members join by their port's own GUID, and following the pointers is slow.
            auto member = fabric.find_endpoint(Guid{cl_ntoh64(alias.alias_guid)});
            if (!member)
                member = fabric.find_endpoint(Guid{cl_ntoh64(alias.p_base_mcm_port->port->guid)});
            if (!member) return;
            group.members.push_back(*member);
            if ((alias.scope_state & (IB_JOIN_STATE_FULL | IB_JOIN_STATE_NON)) != 0)
                group.listeners.push_back(*member);
        });
    return group;
}

std::vector<SaGroup> read_live_groups(const osm_mgrp_box_t& box, const Fabric& fabric) {
    std::vector<SaGroup> groups;
    for (cl_list_item_t* item = cl_qlist_head(&box.mgrp_list); item != cl_qlist_end(&box.mgrp_list);
         item = cl_qlist_next(item)) {
        const char* start = reinterpret_cast<const char*>(item) - offsetof(osm_mgrp_t, list_item);
        groups.push_back(read_live_group(*reinterpret_cast<const osm_mgrp_t*>(start), fabric));
    }
    return groups;
}

}  // namespace

const osm_mgrp_t* find_live_group(osm_subn_t& subnet, const Mgid& mgid) {
    auto gid = std::bit_cast<ib_gid_t>(mgid);
    return osm_get_mgrp_by_mgid(&subnet, &gid);
}

Lid live_mlid_of(osm_subn_t& subnet, const Mgid& mgid) {
    const osm_mgrp_t* live = find_live_group(subnet, mgid);
    return live != nullptr ? Lid{cl_ntoh16(live->mlid)} : no_lid;
}

GroupTable live_groups(osm_subn_t& subnet, const Fabric& fabric, const GroupPolicy& policy) {
    const auto box_of = [&subnet](Lid lid) {
        return static_cast<const osm_mgrp_box_t*>(subnet.mboxes[mft_entry_of(lid)]);
    };
    const auto mlid_of = std::bind_front(live_mlid_of, std::ref(subnet));
    return {[box_of](Lid lid) { return box_of(lid) != nullptr; },
            [&fabric, &policy, box_of, mlid_of](Lid lid) {
                return policy.group_for(lid, read_live_groups(*box_of(lid), fabric), mlid_of);
            }};
}

}  // namespace ibweave
