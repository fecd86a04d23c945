#include "plugin/path_steering.hpp"

#include <stdexcept>

/// OpenSM exports its handler, but declares it in no header.
extern "C" void osm_pr_rcv_process(void* administrator, void* request);

namespace ibweave {

PathSteering::PathSteering(osm_opensm_t& opensm, const Controller& controller)
    : opensm_(opensm), controller_(controller) {
    cl_disp_unregister(opensm.sa.pr_disp_h);
    opensm.sa.pr_disp_h = cl_disp_register(&opensm.disp, OSM_MSG_MAD_PATH_RECORD, handle, this);
    if (opensm.sa.pr_disp_h != CL_DISP_INVALID_HANDLE) return;
    opensm.sa.pr_disp_h =
        cl_disp_register(&opensm.disp, OSM_MSG_MAD_PATH_RECORD, osm_pr_rcv_process, &opensm.sa);
    throw std::runtime_error("OpenSM did not accept the handler");
}

/// This runs on OpenSM's worker threads. The subnet changes only under the exclusive lock.
void PathSteering::handle(void* context, void* request) noexcept {
    const auto& self = *static_cast<const PathSteering*>(context);
    cl_plock_acquire(&self.opensm_.lock);
    if (self.controller_.rollout() != nullptr)
        self.complete(*osm_madw_get_sa_mad_ptr(static_cast<osm_madw_t*>(request)));
    cl_plock_release(&self.opensm_.lock);
    osm_pr_rcv_process(&self.opensm_.sa, request);
}

/// A LID that the query names is left as it is. Replies travel to the source's LID, so that is
/// chosen as the destination would choose it.
void PathSteering::complete(ib_sa_mad_t& query) const {
    auto& path = *static_cast<ib_path_rec_t*>(ib_sa_mad_get_payload_ptr(&query));
    const auto names = [&](ib_net64_t field) { return (query.comp_mask & field) != 0; };
    const EndpointIndex source = find_port(names(IB_PR_COMPMASK_SGID) ? &path.sgid : nullptr,
                                           names(IB_PR_COMPMASK_SLID) ? path.slid : 0);
    const EndpointIndex destination = find_port(names(IB_PR_COMPMASK_DGID) ? &path.dgid : nullptr,
                                                names(IB_PR_COMPMASK_DLID) ? path.dlid : 0);
    if (source == no_index || destination == no_index) return;

    const auto chosen = [&](EndpointIndex from, EndpointIndex to) {
        return cl_hton16(static_cast<std::uint16_t>(
            select_lid(sweep().unicast().path_selection, sweep().lids(), from, to)));
    };
    if (!names(IB_PR_COMPMASK_DLID)) path.dlid = chosen(source, destination);
    if (!names(IB_PR_COMPMASK_SLID)) path.slid = chosen(destination, source);
    query.comp_mask |= IB_PR_COMPMASK_DLID | IB_PR_COMPMASK_SLID;
}

/// no_index for a group, a port of another subnet, or one that is unknown or has no LID.
EndpointIndex PathSteering::find_port(const ib_gid_t* gid, ib_net16_t lid) const {
    if (gid == nullptr) return sweep().lids().owner(Lid{cl_ntoh16(lid)});
    const bool local = ib_gid_is_link_local(gid) != 0 ||
                       ib_gid_get_subnet_prefix(gid) == opensm_.subn.opt.subnet_prefix;
    const osm_port_t* port =
        local ? osm_get_port_by_alias_guid(&opensm_.subn, gid->unicast.interface_id) : nullptr;
    const auto found = port != nullptr ? sweep().fabric().find_endpoint(Guid{cl_ntoh64(port->guid)})
                                       : std::nullopt;
    return found && sweep().lids().block(*found).size > 0 ? *found : no_index;
}

}  // namespace ibweave
