// OpenSM's queue of SMPs that wait for a place on the wire. It has a lock of its own.

#pragma once

#include <functional>
#include <optional>

#include "fabric/identifiers.hpp"
#include "plugin/opensm.hpp"

namespace ibweave {

/// The context of an SMP about a node's tables or description begins with that node's GUID.
inline Guid node_of(const osm_madw_t& mad) {
    return Guid{cl_ntoh64(mad.context.nd_context.node_guid)};
}

/// OpenSM hears of no loss of its own SMPs by a message, and the plugin does.
inline bool is_opensms_own(const osm_madw_t& mad) {
    return mad.fail_msg == CL_DISP_MSGID_NONE;
}

/// Whether any is queued, on the wire, or has an answer that is not handled yet.
bool has_smps_outstanding(osm_opensm_t& opensm);

/// The transaction ID of the next to go out. Nothing if the queue is empty.
std::optional<ib_net64_t> next_in_queue(osm_opensm_t& opensm);

/// Whether OpenSM is amid its step for multicast, which it queues all at once.
bool has_mft_writes_queued(osm_opensm_t& opensm);

/// Drops the SMPs that `is_withdrawn` chooses, as if they had never been queued.
void withdraw_smps(osm_opensm_t& opensm,
                   const std::function<bool(const osm_madw_t&)>& is_withdrawn);

}  // namespace ibweave
