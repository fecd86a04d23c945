#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <set>

#include "fabric/identifiers.hpp"
#include "plugin/interception.hpp"

namespace ibweave {

/// Sees each link trap before OpenSM does, also those that OpenSM ignores as too many. All members
/// are thread-safe.
class TrapWatch {
public:
    using Time = std::chrono::steady_clock::time_point;

    struct Traps {
        std::set<Lid> issuers;
        std::optional<Time> first;

        void add(Traps others);
    };

    /// `opensm` must outlive it, and it must outlive OpenSM's dispatcher.
    TrapWatch(osm_opensm_t& opensm, std::function<void()> wake);

    Traps take();

private:
    void note(const osm_madw_t& mad);

    std::function<void()> wake_;
    std::mutex mutex_;
    Traps traps_;
    Interception interception_;
};

}  // namespace ibweave
