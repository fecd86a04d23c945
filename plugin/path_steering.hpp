#pragma once

#include "control/controller.hpp"
#include "plugin/interception.hpp"

namespace ibweave {

/// Makes the SA answer each path query with the LIDs that path selection gives
/// that pair of ports. OpenSM has no hook for this, so its handler is replaced by one that
/// completes the query and passes it on.
class PathSteering {
public:
    PathSteering(osm_opensm_t& opensm, const Controller& controller);

private:
    const Sweep& sweep() const { return controller_.rollout()->sweep(); }
    void handle(osm_madw_t& request, const Interception& next) const;
    void complete(ib_sa_mad_t& query) const;
    EndpointIndex find_port(const ib_gid_t* gid, ib_net16_t lid) const;

    osm_opensm_t& opensm_;
    const Controller& controller_;
    Interception interception_;
};

}  // namespace ibweave
