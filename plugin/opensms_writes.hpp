// Ways to keep OpenSM from writes of its own.

#pragma once

#include <mutex>
#include <vector>

#include "fabric/fabric.hpp"
#include "plugin/smp_queue.hpp"

namespace ibweave {

/// OpenSM writes all tables of a part that is new to it, whatever its copy says. This hides those
/// marks, once the plugin has done that work. Both members need OpenSM's lock.
class ForcedWrites {
public:
    void hide(osm_subn_t& subnet);

    /// Congestion control, which is set up later in the sweep, goes by the same marks.
    void show();

private:
    std::vector<std::pair<unsigned*, unsigned>> hidden_;
};

/// OpenSM queues all writes of a step at once, and waits for a timeout for each that follows a
/// loss. This takes them off its queue, from a thread that is not the sweeping one.
class QueueWatch {
public:
    /// `opensm` must outlive it.
    explicit QueueWatch(osm_opensm_t& opensm) : opensm_(opensm) {}

    /// What may be withdrawn beside the LFTs and MFTs, which the plugin completes by itself.
    struct Scope {
        bool has_settings = false;  ///< Those of the ports, for which a sweep then has to follow.
        std::shared_ptr<const Fabric>
            vls_of;  ///< It completes these switches' SL-to-VL tables too.
    };

    void begin(Scope scope);

    /// True if the sweep was given up.
    bool end();

    /// Ten times in a second, and without OpenSM's lock. True if the wire stands still.
    bool poll();

private:
    osm_opensm_t& opensm_;
    std::mutex mutex_;
    std::optional<Scope> scope_;
    bool has_given_up_ = false;
    std::optional<ib_net64_t> next_smp_;
    unsigned polls_waiting_ = 0;  ///< Of that SMP.
};

}  // namespace ibweave
