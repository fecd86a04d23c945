// Ways to keep OpenSM from writes of its own.

#pragma once

#include <mutex>
#include <vector>

#include "plugin/opensm.hpp"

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

    enum class Scope : std::uint8_t {
        Nothing,
        Tables,  ///< The LFTs and MFTs, which the plugin completes by itself.
        Sweep    ///< Also the ports' settings, for which another sweep then has to follow.
    };

    void begin(Scope scope);

    /// True if the sweep was given up.
    bool end();

    /// It needs no lock.
    void poll();

private:
    osm_opensm_t& opensm_;
    std::mutex mutex_;
    Scope scope_ = Scope::Nothing;
    bool has_given_up_ = false;
};

}  // namespace ibweave
