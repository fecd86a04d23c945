#include "plugin/smp.hpp"

namespace ibweave {

void send_smp(osm_sm_t& sm, const osm_switch_t& live, ib_net16_t attribute, unsigned modifier,
              std::span<const std::byte> payload) {
    osm_physp_t* port = osm_node_get_physp_ptr(live.p_node, 0);
    if (port == nullptr) return;
    const ib_net64_t guid = osm_node_get_node_guid(live.p_node);
    const boolean_t is_a_set = payload.empty() ? FALSE : TRUE;
    osm_madw_context_t context{};
    if (attribute == IB_MAD_ATTR_LIN_FWD_TBL)
        context.lft_context = {guid, is_a_set};
    else
        context.mft_context = {guid, is_a_set};
    const osm_dr_path_t* path = osm_physp_get_dr_path_ptr(port);
    const ib_net64_t key = ib_port_info_get_m_key(&port->port_info);
    const ib_api_status_t status =
        payload.empty()
            ? osm_req_get(&sm, path, attribute, cl_hton32(modifier), FALSE, key, 0,
                          CL_DISP_MSGID_NONE, &context)
            : osm_req_set(&sm, path, reinterpret_cast<const std::uint8_t*>(payload.data()),
                          payload.size(), attribute, cl_hton32(modifier), FALSE, key, 0,
                          CL_DISP_MSGID_NONE, &context);
    if (status != IB_SUCCESS) sm.p_subn->subnet_initialization_error = TRUE;
}

}  // namespace ibweave
