#pragma once

#include "control/supervisor.hpp"
#include "plugin/opensm.hpp"

namespace ibweave {

/// Keeps the status up to date with the SA's groups, at no cost to a join.
class GroupWatch {
public:
    /// The arguments must outlive it.
    GroupWatch(osm_opensm_t& opensm, Supervisor& supervisor)
        : opensm_(opensm), supervisor_(supervisor) {}

    /// At the end of a sweep, with OpenSM's lock.
    void show();

    /// The same at any later time. It does nothing while another thread has the lock.
    void poll();

private:
    osm_opensm_t& opensm_;
    Supervisor& supervisor_;
    std::atomic<bool> has_shown_ = false;  ///< Only a sweep checks the layout of OpenSM's groups.
};

}  // namespace ibweave
