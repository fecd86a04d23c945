#include "plugin/groups.hpp"

#include <fmt/core.h>

#include "plugin/live_fabric.hpp"
#include "support/errors.hpp"

namespace ibweave {

Group read_live_group(const osm_mgrp_box_t& box, const Fabric& fabric) {
    std::vector<EndpointIndex> members;
    for (cl_list_item_t* item = cl_qlist_head(&box.mgrp_list); item != cl_qlist_end(&box.mgrp_list);
         item = cl_qlist_next(item)) {
        const auto* group = reinterpret_cast<const osm_mgrp_t*>(
            reinterpret_cast<const char*>(item) - offsetof(osm_mgrp_t, list_item));
        for_each_in<osm_mcm_alias_guid_t>(
            group->mcm_alias_port_tbl, [&](const osm_mcm_alias_guid_t& alias) {
                const Guid guid{cl_ntoh64(alias.p_base_mcm_port->port->guid)};
                if (const auto member = fabric.find_endpoint(guid)) members.push_back(*member);
            });
    }
    members = as_member_list(std::move(members));
    return {.lid = Lid{box.mlid}, .receivers = members, .senders = members};
}

void install_tree(osm_subn_t& subnet, const Fabric& fabric, Lid lid, const MulticastTree& tree) {
    const unsigned entry = number(lid) - number(first_multicast_lid);
    std::vector<osm_mcast_tbl_t*> tables;
    tables.reserve(tree.size());
    for (const SwitchPort output : tree) {
        osm_mcast_tbl_t& table =
            live_switch(subnet, fabric.switches()[output.owner].guid).mcast_tbl;
        if (entry >= table.num_entries || entry >= table.mft_depth) {
            throw RoutingError(fmt::format("the multicast table of {} has room for {} LIDs only",
                                           switch_name(fabric, output.owner), table.num_entries));
        }
        tables.push_back(&table);
    }
    for (std::size_t bit = 0; bit < tree.size(); ++bit) {
        osm_mcast_tbl_set(tables[bit], static_cast<std::uint16_t>(lid),
                          static_cast<std::uint8_t>(tree[bit].port));
    }
}

}  // namespace ibweave
