#pragma once

#include "plugin/direct_writer.hpp"

namespace ibweave {

/// Does what OpenSM does after joins and leaves, short of writing. All members need its lock, and
/// those that return blocks say which may have changed in its copy of the MFTs.
class JoinService {
public:
    /// `live` must outlive it.
    explicit JoinService(LiveSubnet& live) : live_(live) {}

    /// Serves the requests that change one port or add one branch. It notes the MLIDs of the
    /// others, and those that the SA has asked OpenSM to route.
    DirectWriter::MftBlocks graft(Rollout& rollout, std::span<const MemberRequest> requests);

    /// Whether a member waits for one of those, and not only a branch that is to go.
    bool has_newcomers() const { return has_newcomers_; }
    DirectWriter::MftBlocks route_groups(Rollout& rollout);

    /// OpenSM does nothing by itself for a change of JoinState.
    void leave_to_opensm(std::span<const MemberRequest> requests);

private:
    bool route(Rollout& rollout, Lid lid);

    LiveSubnet& live_;
    std::set<Lid> to_route_;
    bool has_newcomers_ = false;
};

}  // namespace ibweave
