#include "plugin/multicast_step.hpp"

#include <bit>

#include "plugin/mft_blocks.hpp"
#include "support/errors.hpp"

namespace ibweave {

MulticastStep::MulticastStep(osm_subn_t& live, SubnetDriver& subnet, const Policy& policy, Log log)
    : live_(live), subnet_(subnet), policy_(policy), log_(std::move(log)) {}

void MulticastStep::begin_sweep() {
    rules_in_fabric_.reset();
    phase_ = Phase::FirstInSweep;
}

void MulticastStep::route(const osm_mgrp_box_t& box) {
    if (!subnet_.routed()) throw RoutingError("the LFTs are not ibweave's");
    if (!rules_in_fabric_)
        rules_in_fabric_.emplace(policy_.rules, subnet_.fabric(), subnet_.lids(), log_);
    const GroupTable table{[&](Lid lid) { return box_of(lid) != nullptr; },
                           [&](Lid lid) { return read_group(lid); }, phase_ != Phase::LaterInSweep};
    if (phase_ == Phase::FirstInSweep) phase_ = Phase::LaterInSweep;
    const Lid lid{box.mlid};
    install_tree(live_, subnet_.fabric(), lid, subnet_.route_group(lid, table));
    osm_log(&live_.p_osm->log, OSM_LOG_VERBOSE, "ibweave: group %#06x routed, verified\n",
            number(lid));
}

const osm_mgrp_box_t* MulticastStep::box_of(Lid lid) const {
    return static_cast<const osm_mgrp_box_t*>(live_.mboxes[mft_entry_of(lid)]);
}

Group MulticastStep::read_group(Lid lid) const {
    const auto mlid_of = [&](const Mgid& mgid) {
        auto gid = std::bit_cast<ib_gid_t>(mgid);
        const osm_mgrp_t* live = osm_get_mgrp_by_mgid(&live_, &gid);
        return live != nullptr ? Lid{cl_ntoh16(live->mlid)} : no_lid;
    };
    return rules_in_fabric_->group_for(lid, read_live_groups(*box_of(lid), subnet_.fabric()),
                                       mlid_of);
}

}  // namespace ibweave
