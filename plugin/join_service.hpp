#pragma once

#include "plugin/direct_writer.hpp"

namespace ibweave {

/// Whether the SA has asked OpenSM to route some MLID.
bool has_mlids_to_route(const osm_sm_t& sm);

/// Does what OpenSM does after joins and leaves, short of writing: it routes the MLIDs that the SA
/// has asked for, and those of the `requests`. Returns the blocks that may have changed. It needs
/// OpenSM's lock.
DirectWriter::MftBlocks route_joins(LiveSubnet& live, Rollout& rollout,
                                    std::span<const MemberRequest> requests);

/// Leaves them all to OpenSM, which does nothing by itself for a change of JoinState.
void leave_joins_to_opensm(LiveSubnet& live, std::span<const MemberRequest> requests);

}  // namespace ibweave
