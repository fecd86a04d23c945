#include "plugin/layout_guard.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace ibweave {

namespace {

template <typename Object>
const Object* first_in(const cl_qmap_t& map) {
    return cl_qmap_count(&map) > 0 ? reinterpret_cast<const Object*>(cl_qmap_head(&map)) : nullptr;
}

bool ports_match(const osm_node_t& node) {
    for (unsigned port = 0; port < node.physp_tbl_size; ++port) {
        const osm_physp_t& physical = node.physp_table[port];
        if (physical.port_guid != 0 && (physical.p_node != &node || physical.port_num != port))
            return false;
    }
    return true;
}

bool switch_matches(const osm_subn_t& subnet, const osm_switch_t& live) {
    const osm_node_t* node = osm_get_node_by_guid(&subnet, cl_qmap_key(&live.map_item));
    return node != nullptr && live.p_node == node && node->sw == &live &&
           node->node_info.node_guid == cl_qmap_key(&live.map_item) &&
           live.num_ports == node->physp_tbl_size && live.mcast_tbl.num_ports == live.num_ports &&
           live.lft_size % IB_SMP_DATA_SIZE == 0 && ports_match(*node);
}

bool port_matches(const osm_port_t& port) {
    if (port.guid != cl_qmap_key(&port.map_item)) return false;
    const osm_physp_t* first = port.p_node->physp_table;
    return port.p_physp >= first && port.p_physp < first + port.p_node->physp_tbl_size &&
           port.p_physp->port_guid == port.guid;
}

bool group_matches(const osm_mgrp_box_t& box, unsigned mlid) {
    if (box.mlid != mlid) return false;
    if (cl_qlist_count(&box.mgrp_list) == 0) return true;
    const auto& group = *reinterpret_cast<const osm_mgrp_t*>(
        reinterpret_cast<const char*>(cl_qlist_head(&box.mgrp_list)) -
        offsetof(osm_mgrp_t, list_item));
    return cl_ntoh16(group.mlid) == mlid && group.mcmember_rec.mlid == group.mlid &&
           group.mcm_alias_port_tbl.state == CL_INITIALIZED;
}

bool is_handler_of(const cl_dispatcher_t& dispatcher, cl_disp_reg_handle_t handle,
                   cl_disp_msgid_t message) {
    if (dispatcher.reg_vec.state != CL_INITIALIZED || message >= dispatcher.reg_vec.size ||
        handle == nullptr || dispatcher.reg_vec.p_ptr_array[message] != handle)
        return false;
    const auto& handler = *static_cast<const cl_disp_reg_info_t*>(handle);
    return handler.msg_id == message && handler.p_disp == &dispatcher;
}

}  // namespace

/// OpenSM's constructor begins by zeroing the structure.
bool main_structure_has_our_size() {
    constexpr std::uint64_t untouched = ~std::uint64_t{0};
    std::vector room(2 * sizeof(osm_opensm_t) / sizeof untouched, untouched);
    osm_opensm_construct(reinterpret_cast<osm_opensm_t*>(room.data()));
    while (room.back() == untouched) room.pop_back();
    return room.size() * sizeof untouched == sizeof(osm_opensm_t);
}

bool layout_matches(const osm_opensm_t& opensm) {
    return opensm.sm.p_log == &opensm.log && opensm.sm.p_lock == &opensm.lock &&
           opensm.sm.p_subn == &opensm.subn && opensm.sm.lid_mgr.p_subn == &opensm.subn &&
           opensm.sa.p_subn == &opensm.subn && opensm.sm.p_vl15 == &opensm.vl15 &&
           opensm.vl15.p_stats == &opensm.stats;
}

/// OpenSM fills in a request, which is not sent.
bool mad_wrapper_matches(osm_opensm_t& opensm) {
    constexpr std::uint32_t timeout = 0x1234;
    constexpr cl_disp_msgid_t on_failure = 0x5678;
    constexpr std::uint8_t port = 0x9a;
    const osm_dr_path_t path{1, {0, port}};
    osm_madw_context_t context{};
    context.lft_context.node_guid = opensm.subn.sm_port_guid;
    osm_madw_t* mad = osm_prepare_req_set(&opensm.sm, &path, &port, 1, IB_MAD_ATTR_NODE_DESC, 0,
                                          FALSE, 0, timeout, on_failure, &context);
    if (mad == nullptr) return true;
    const bool matches = mad->timeout == timeout && mad->fail_msg == on_failure &&
                         mad->context.lft_context.node_guid == opensm.subn.sm_port_guid &&
                         mad->h_bind == opensm.sm.mad_ctrl.h_bind &&
                         osm_madw_get_smp_ptr(mad)->initial_path[1] == port;
    osm_mad_pool_put(&opensm.mad_pool, mad);
    return matches;
}

const char* find_mismatch_for_the_caretaker(const osm_opensm_t& opensm) {
    const osm_sm_t& sm = opensm.sm;
    const osm_sa_t& sa = opensm.sa;
    if (!is_handler_of(opensm.disp, sm.trap_disp_h, OSM_MSG_MAD_NOTICE) ||
        !is_handler_of(opensm.disp, sm.pi_disp_h, OSM_MSG_MAD_PORT_INFO) ||
        !is_handler_of(opensm.disp, sm.si_disp_h, OSM_MSG_MAD_SWITCH_INFO) ||
        sm.signal_event.state != CL_INITIALIZED || sm.signal_lock.state != CL_INITIALIZED ||
        sm.signal_mask >> OSM_SIGNAL_MAX != 0)
        return "osm_sm_t";
    if (!is_handler_of(opensm.disp, sa.cpi_disp_h, OSM_MSG_MAD_CLASS_PORT_INFO) ||
        !(opensm.sa_set_disp_initialized != 0
              ? is_handler_of(opensm.sa_set_disp, sa.mcmr_set_disp_h, OSM_MSG_MAD_MCMEMBER_RECORD)
              : is_handler_of(opensm.disp, sa.mcmr_disp_h, OSM_MSG_MAD_MCMEMBER_RECORD)))
        return "osm_sa_t";
    if (opensm.vl15.max_wire_smps != opensm.subn.opt.max_wire_smps ||
        opensm.vl15.max_wire_smps2 != opensm.subn.opt.max_wire_smps2)
        return "osm_vl15_t";
    return nullptr;
}

const char* find_mismatched_structure(const osm_subn_t& subnet) {
    const auto* live = first_in<osm_switch_t>(subnet.sw_guid_tbl);
    if (live != nullptr && !switch_matches(subnet, *live)) return "osm_switch_t or osm_node_t";
    const auto* port = first_in<osm_port_t>(subnet.port_guid_tbl);
    if (port != nullptr && !port_matches(*port)) return "osm_port_t";
    void* const* box =
        std::ranges::find_if(subnet.mboxes, [](const void* some) { return some != nullptr; });
    if (box != std::end(subnet.mboxes) &&
        !group_matches(*static_cast<const osm_mgrp_box_t*>(*box),
                       IB_LID_MCAST_START_HO + static_cast<unsigned>(box - subnet.mboxes)))
        return "osm_mgrp_t";
    return nullptr;
}

}  // namespace ibweave
