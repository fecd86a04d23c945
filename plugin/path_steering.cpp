#include "plugin/path_steering.hpp"

namespace ibweave {

PathSteering::PathSteering(osm_opensm_t& opensm, const Controller& controller)
    : opensm_(opensm),
      controller_(controller),
      interception_(opensm.disp, opensm.sa.pr_disp_h,
                    std::bind_front(&PathSteering::handle, this)) {}

/// This runs on OpenSM's worker threads. The subnet changes only under the exclusive lock.
void PathSteering::handle(osm_madw_t& request, const Interception& next) const {
    cl_plock_acquire(&opensm_.lock);
    if (controller_.rollout() != nullptr) complete(*osm_madw_get_sa_mad_ptr(&request));
    cl_plock_release(&opensm_.lock);
    next.pass_on(request);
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
