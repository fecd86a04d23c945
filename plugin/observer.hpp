#pragma once

#include "control/controller.hpp"
#include "plugin/live_fabric.hpp"

namespace ibweave {

/// Makes observations from OpenSM's objects, and knows when the switches have to be read for that.
class Observer {
public:
    struct Seen {
        Observation observation;
        CableEnds bounced;  ///< Cables that were down since the last sweep.
    };

    /// `opensm` must outlive it.
    Observer(osm_opensm_t& opensm, Log log) : opensm_(opensm), log_(std::move(log)) {}

    /// Whether the switches have confirmed all of the epoch's tables.
    void trust_epoch(bool is_trusted) { is_epoch_trusted_ = is_trusted; }

    /// Fills OpenSM's copy of the tables, unless they are known. False if some are still unknown.
    /// It takes OpenSM's lock, which the others need.
    bool read_switches(bool is_new_master);

    /// Notes the links that OpenSM has failed to make Active, for the next observation. False if
    /// those are not the ones that the last has avoided.
    bool note_stuck_links();

    /// The epoch is no longer trusted, as tables are about to be written. Throws
    /// RoutingError if there is no switch.
    Seen observe(Controller& controller, const SiteLists& site, const Workers& workers);

private:
    osm_opensm_t& opensm_;
    Log log_;
    bool is_epoch_trusted_ = false;
    bool has_inactive_links_ = false;
    CableEnds stuck_;
};

}  // namespace ibweave
