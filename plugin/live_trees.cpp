#include "plugin/live_trees.hpp"

#include <bit>

#include "plugin/live_fabric.hpp"
#include "plugin/live_groups.hpp"
#include "plugin/mft_blocks.hpp"

namespace ibweave {

LiveTrees::LiveTrees(osm_opensm_t& opensm, Supervisor& supervisor, Courier& courier)
    : guard(opensm, courier),
      kept(opensm, supervisor.log()),
      opensm_(opensm),
      supervisor_(supervisor),
      records_(courier.records) {}

void LiveTrees::forget_rollout() {
    policy_.reset();
    guard.forget();
}

const GroupPolicy& LiveTrees::policy_in(const Sweep& sweep) {
    if (!policy_)
        policy_.emplace(supervisor_.policy().rules, sweep.fabric(), sweep.lids(),
                        supervisor_.log());
    return *policy_;
}

GroupTable LiveTrees::groups_in(const Sweep& sweep) {
    return kept.members().added_to(live_groups(opensm_.subn, sweep.fabric(), policy_in(sweep)),
                                   sweep.fabric());
}

bool LiveTrees::route(Rollout& rollout, Lid lid, Occasion occasion) {
    const Sweep& sweep = rollout.sweep();
    // In a sweep OpenSM asks for all groups under one hold of its lock, so none is deleted
    // meanwhile.
    const bool may_have_lost_groups = occasion == Occasion::Join || !policy_;
    GroupTable groups = groups_in(sweep);
    groups.may_have_lost_groups = may_have_lost_groups;
    const MulticastTree& tree = rollout.trees().route(lid, groups);
    const std::optional<MulticastTree> in_the_way =
        occasion == Occasion::Join ? guard.tree_in_the_way(sweep.fabric(), lid, tree)
                                   : std::nullopt;
    install(sweep.fabric(), lid, in_the_way ? *in_the_way : tree);
    guard.note_installed(lid, tree);
    osm_log(&opensm_.log, OSM_LOG_VERBOSE, "ibweave: group %#06x routed, verified\n", number(lid));
    return !in_the_way;
}

void LiveTrees::install(const Fabric& fabric, const Mfts& trees) {
    if (!trees.empty()) make_room_for(opensm_.subn, trees.rbegin()->first);
    for (const auto& [lid, tree] : trees) {
        clear_tree(opensm_.subn, lid);
        try {
            install(fabric, lid, tree);
        } catch (const RoutingError& error) {
            supervisor_.log()(Notice::RefusedGroup,
                              fmt::format("refused to route a group: {}", error.what()));
        }
    }
}

void LiveTrees::install(const Fabric& fabric, Lid lid, const MulticastTree& tree) {
    refused_.insert(lid);
    install_tree(opensm_.subn, records_, fabric, lid, tree);
    refused_.erase(lid);
}

bool LiveTrees::is_a_member(const osm_mgrp_t& group, Guid port) const {
    const osm_port_t* live = osm_get_port_by_alias_guid(&opensm_.subn, cl_hton64(number(port)));
    return live != nullptr && osm_mgrp_get_mcm_port(&group, live->guid) != nullptr;
}

MulticastTree LiveTrees::graft(Rollout& rollout, const osm_mgrp_t& group, Guid port,
                               bool are_masks_confirmed) {
    const Sweep& sweep = rollout.sweep();
    const Lid lid{cl_ntoh16(group.mlid)};
    const auto mgid = std::bit_cast<Mgid>(group.mcmember_rec.mgid.raw);
    const osm_port_t* live = osm_get_port_by_alias_guid(&opensm_.subn, cl_hton64(number(port)));
    const auto member =
        live != nullptr ? sweep.fabric().find_endpoint(Guid{cl_ntoh64(live->guid)}) : std::nullopt;
    if (!member || refused_.contains(lid) || kept.members().has(lid) ||
        cl_qlist_count(&osm_get_mbox_by_mlid(&opensm_.subn, group.mlid)->mgrp_list) > 1 ||
        !policy_in(sweep).lets_all_send(mgid))
        return {};
    const bool is_member = is_a_member(group, port);
    MulticastTree ports = rollout.set_member(lid, *member, is_member);
    if (ports.empty() && is_member && are_masks_confirmed && !rollout.has_stages_left()) {
        const Lid partner = policy_in(sweep).partner_of(
            mgid, std::bind_front(live_mlid_of, std::ref(opensm_.subn)));
        ports = rollout.trees().graft_member(lid, *member, partner);
    }
    if (!set_ports_in_masks(opensm_.subn, sweep.fabric(), lid, ports, is_member)) return {};
    for (const SwitchPort output : ports) guard.note_member(lid, output, is_member);
    return ports;
}

}  // namespace ibweave
