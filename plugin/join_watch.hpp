#pragma once

#include <chrono>
#include <list>
#include <mutex>
#include <optional>

#include "formats/config/policy_file.hpp"
#include "plugin/interception.hpp"

namespace ibweave {

/// A request to join or to leave that the SA has dealt with, granted or not.
struct MemberRequest {
    Mgid mgid{};
    Guid port{};                      ///< It may be an alias.
    Lid founded_or_deleted = no_lid;  ///< The MLID, if the request has made or ended the group.
};

/// Learns who joins and leaves, and keeps OpenSM from sending all MFTs again for that. All members
/// are thread-safe.
class JoinWatch {
public:
    /// `opensm` must outlive it, and it must outlive OpenSM's dispatchers.
    JoinWatch(osm_opensm_t& opensm, std::function<void()> wake);

    std::vector<MemberRequest> take();

    /// At the end of a sweep: the caller sees to the MLIDs that OpenSM is asked to route.
    void step_in();

    /// OpenSM is to do that again, as it does in a sweep.
    void step_aside();

    /// The requests so far are served. It returns when to call it again, if that is needed.
    using Time = std::chrono::steady_clock::time_point;
    std::optional<Time> rest();

private:
    void handle_request(osm_madw_t& mad, const Interception& next);
    void handle_class_query(osm_madw_t& mad, const Interception& next);
    Lid mlid_of(const Mgid& mgid) const;
    void disable_multicast();
    void restore_multicast();
    void drop_opensms_signal();

    osm_opensm_t& opensm_;
    std::function<void()> wake_;
    std::mutex handlers_mutex_;  ///< Held around OpenSM's handlers, which take its lock.
    std::mutex mutex_;           ///< For the next five.
    std::vector<MemberRequest> requests_;
    bool is_in_ = false;
    bool is_handling_ = false;
    bool is_multicast_disabled_ = false;  ///< By us.
    bool has_woken_the_sweeper_ = false;  ///< Since the last request.
    std::list<Interception> interceptions_;
};

}  // namespace ibweave
