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
        bool has_inactive_links = false;
    };

    /// `opensm` must outlive it.
    Observer(osm_opensm_t& opensm, Log log) : opensm_(opensm), log_(std::move(log)) {}

    /// Fills OpenSM's copy of the tables, unless they are known. It takes OpenSM's lock, which the
    /// other two need.
    void read_switches(bool is_new_master);

    /// Throws RoutingError if there is no switch.
    Seen observe(Controller& controller, const SiteLists& site, const Workers& workers);

    /// Takes the links that are not Active for stuck. False if other links were stuck before.
    bool note_stuck_links();

    bool is_epoch_confirmed = false;  ///< The switches hold all of its tables.
    bool is_all_read = true;          ///< Or else some have not answered.

private:
    osm_opensm_t& opensm_;
    Log log_;
    CableEnds stuck_;
};

}  // namespace ibweave
